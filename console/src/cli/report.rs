use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, ensure, eyre};
use serde_json::json;
use tacit_lab::{Event, FULL, Lab, NodeEntry, ReportRow, Zone};
use tacit_learn::Belief;
use tacit_recording::ZoneLog;
use tacit_recording::time::{DAY, LabTime, Length};
use tacit_study::deployment::{Deployment, NodeRecord, ZoneRecord};
use tacit_study::{Provenance, report};

use super::output;
use crate::collector::Client;

/// Show what a deployment really did
///
/// Packets received and lost, stale time, F1 and delay, for each node and zone.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit report
  tacit report --from 2026-03-14 --to 2026-03-21 --out week")]
pub struct Args {
    /// As 14:30, 2026-03-14 or "2026-03-14 14:30" [default: the first packet]
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// Up to, and not including [default: now]
    #[arg(long, value_name = "TIME")]
    to: Option<String>,
    /// Write a page, its figures and its tables into this folder
    #[arg(long, visible_alias = "report", value_name = "DIR")]
    out: Option<PathBuf>,
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let lab = Lab::open(folder)?;
    let nothing = |when: &str| eyre!("the lab heard no packets{when}. `tacit run` collects them");
    let live = Client::attach(folder)?
        .map(|mut client| client.snapshot())
        .transpose()?;
    let last_heard = lab.last_report()?.ok_or_else(|| nothing(""))?.heard;
    let now = live.map_or(last_heard, |snapshot| snapshot.now.max(last_heard));
    let asked = super::trial::span(
        args.from.as_deref(),
        args.to.as_deref(),
        now,
        &lab.config.time_zone,
    )?;
    // No heartbeat is longer than a day, so the day before holds what each node was believed to say.
    let rows = lab.reports(asked.start - DAY..asked.end)?;
    let span =
        asked.start.max(rows.first().map_or(now, |row| row.heard))..asked.end.min(now.just_after());
    ensure!(
        !rows.is_empty() && !span.is_empty(),
        nothing(" between --from and --to")
    );

    let labels = lab.labels()?;
    let zone = |zone: &Zone| ZoneRecord {
        name: zone.name.clone(),
        truth: labels.timeline(&zone.name).clone(),
        classes: zone.classes.clone(),
        rule: zone.rule,
    };
    let zones: Vec<_> = lab.config.zones.iter().map(zone).collect();
    let was_there =
        |node: &&NodeEntry| !node.retired || rows.iter().any(|row| row.node == Some(node.number));
    let entries: Vec<_> = lab.roster.nodes.iter().filter(was_there).collect();
    let nodes: Vec<_> = entries
        .iter()
        .map(|node| record(&lab, node, &rows, &span))
        .collect();
    let deployment = Deployment {
        simulated: entries.iter().any(|node| node.simulated),
        collector_off_s: collector_off(&rows, &span).as_seconds(),
        ..Deployment::new(span, lab.config.time_zone.clone(), &nodes, &zones)
    };

    let ids: BTreeSet<_> = rows
        .iter()
        .map(|row| &row.model)
        .filter(|id| !id.is_empty() && *id != FULL)
        .collect();
    let models = ids.into_iter().filter_map(|id| lab.model(id).ok());
    let models: Vec<_> = models
        .map(|it| json!({ "id": it.id, "tacit": it.tacit, "created": it.created, "about": it.about }))
        .collect();
    let settings: serde_json::Map<_, _> = entries
        .iter()
        .map(|node| (node.name.clone(), json!(node.settings())))
        .collect();
    let truths: Vec<_> = zones
        .into_iter()
        .map(|zone| ZoneLog {
            spans: zone.truth.spans(deployment.span.clone()),
            name: zone.name,
        })
        .collect();
    let settings = json!({ "nodes": settings, "zones": lab.config.zones, "models": models });
    let provenance = Provenance::new(vec![lab.config.name.clone()], &truths, settings);

    if let Some(folder) = &args.out {
        note!(
            "Wrote {}",
            report::of_deployment(&deployment, &provenance)?
                .write(folder)?
                .display()
        );
    }
    if args.json {
        return output::json(&provenance.beside(&deployment));
    }
    say!(
        "{}\n\n{}",
        deployment.summary(),
        report::packet_grid(&deployment)
    );
    say!(
        "{}",
        report::record_grid(&deployment).to_string().trim_end()
    );
    Ok(())
}

/// The sink's belief counts from when it heard, so a delay includes the link's.
fn record(lab: &Lab, node: &NodeEntry, rows: &[ReportRow], span: &Range<LabTime>) -> NodeRecord {
    let zone = node
        .zone
        .as_ref()
        .and_then(|zone| lab.config.zone(zone).ok())
        .map(|zone| zone.name.clone());
    let mut record = NodeRecord {
        name: node.name.clone(),
        zone,
        ..NodeRecord::default()
    };
    let (mut is_auditing, mut lost, mut models) = (false, 0, Vec::new());
    for row in rows
        .iter()
        .filter(|row| row.node == Some(node.number) || row.event == Event::Stop)
    {
        let since = record.beliefs.last_change().unwrap_or(LabTime::MIN);
        let belief = match row.event {
            event if event.is_answer() => Some((row.heard, Belief::of_class(&row.class))),
            Event::Gap if *record.beliefs.last() == Belief::Stale => {
                Some((row.heard, Belief::Unknown))
            }
            Event::Stale => Some((row.time, Belief::Stale)),
            Event::Stop => Some((row.time, Belief::Unknown)),
            _ => None,
        };
        if let Some((time, belief)) = belief {
            record.beliefs.paint(time.max(since)..LabTime::MAX, belief);
        }

        // A row counts the samples that came before it, under the model of the row before.
        let was_auditing = is_auditing;
        if !row.model.is_empty() {
            is_auditing = row.model != FULL;
        }
        if !span.contains(&row.heard) {
            continue;
        }
        let packets = &mut record.packets;
        *(if was_auditing {
            &mut packets.audit
        } else {
            &mut packets.streamed
        }) += row.streamed as usize;
        lost += row.lost;
        // A first report without a class says nothing of the room: it is upkeep.
        let is_upkeep =
            row.event == Event::Heartbeat || row.event == Event::First && row.class.is_empty();
        packets.heartbeats += usize::from(is_upkeep);
        packets.changes += usize::from(row.event.is_packet() && !is_upkeep);
        record.resets += usize::from(row.event == Event::Reset);
        if !row.model.is_empty() && !models.contains(&&row.model) {
            models.push(&row.model);
        }
    }
    let title = |id: &String| match lab.model(id) {
        Ok(model) if id != FULL => format!("{id} ({})", model.title()),
        _ => id.clone(),
    };
    record.models = models.into_iter().map(title).collect();
    record.packets.lost = lost.max(0) as usize;
    record
}

/// The time in `span` between a collector's stop and the next row.
fn collector_off(rows: &[ReportRow], span: &Range<LabTime>) -> Length {
    let stops = rows
        .iter()
        .enumerate()
        .filter(|(_, row)| row.event == Event::Stop);
    let off = stops.map(|(at, stop)| {
        rows.get(at + 1).map_or(span.end, |next| next.heard) - stop.time.max(span.start)
    });
    off.filter(|&length| length > Length::ZERO).sum()
}
