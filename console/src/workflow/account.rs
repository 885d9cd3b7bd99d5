//! All that a report tells of a lab: the room's use, the notes and the deployment.

use std::ops::Range;

use color_eyre::eyre::{Result, ensure};
use serde_json::json;
use tacit_lab::Lab;
use tacit_recording::time::LabTime;
use tacit_study::Provenance;
use tacit_study::account::{Account, NoteOutcome};

use super::report;
use super::room_use::{self, Query};

pub fn run(
    lab: &Lab,
    query: &Query,
    wanted: &Range<LabTime>,
    now: LabTime,
) -> Result<(Account, Provenance)> {
    let reported = report::run(lab, wanted.clone(), now)?;
    let (deployment, provenance) = reported.map(|own| (own.deployment, own.provenance)).unzip();
    let account = Account {
        deployment,
        room_use: room_use::run(lab, query, wanted, now)?,
        notes: notes(lab, wanted)?,
    };
    let when = if *wanted == LabTime::ALWAYS {
        ""
    } else {
        " between --from and --to"
    };
    ensure!(
        account.deployment.is_some() || account.room_use.is_some() || !account.notes.is_empty(),
        "the lab heard no packets{when}, and has no labels of who was there. `tacit run` collects, \
         and `tacit import` takes in a log"
    );
    let provenance = match provenance {
        Some(of_deployment) => of_deployment,
        None => provenance_of_labels(lab, wanted)?,
    };
    Ok((account, provenance))
}

fn provenance_of_labels(lab: &Lab, span: &Range<LabTime>) -> Result<Provenance> {
    let labels = lab.labels()?;
    let zones = &lab.config.zones;
    let logs = Vec::from_iter(zones.iter().map(|zone| labels.log(zone, span.clone())));
    let sources = vec![lab.config.name.clone()];
    Ok(Provenance::new(sources, &logs, json!({ "zones": zones })))
}

/// The notes about the times in `span`.
pub fn notes(lab: &Lab, span: &Range<LabTime>) -> Result<Vec<NoteOutcome>> {
    let within = lab
        .notes()?
        .into_iter()
        .filter(|note| span.contains(&note.time));
    let outcomes = within.map(|note| NoteOutcome {
        number: note.number,
        zone: note.subject.zone().map(str::to_owned),
        node: note.subject.node().map(str::to_owned),
        by: note.by,
        text: note.text,
        ..NoteOutcome::at(note.time, &lab.config.time_zone)
    });
    Ok(outcomes.collect())
}
