//! Checking that a lab's files can be written and read, and that nothing in them goes unseen.

use std::collections::BTreeSet;
use std::io::Write;

use color_eyre::eyre::{Result, WrapErr, ensure};
use tacit_lab::names::{counted, listed};
use tacit_lab::{Lab, Labels, NodeEntry};
use tacit_recording::time::LabTime;

use super::check::{Check, Verdict};

/// A whole block, since a full disk may still take an empty file.
const TEST_WRITE: [u8; 4_096] = [0; 4_096];

pub fn check(lab: &Lab) -> Vec<Check> {
    let mut checks = vec![Check::of("lab", try_writing(lab))];
    match lab.labels() {
        Ok(labels) => checks.extend(check_labels(lab, &labels)),
        Err(error) => checks.push(Check::failed("labels", error)),
    }
    checks.push(Check::of("models", read_models(lab)));
    for node in &lab.roster.nodes {
        if let Err(error) = read_samples(lab, node) {
            checks.push(Check::failed(&format!("samples of {}", node.name), error));
        }
    }
    checks.extend(note_nodes_out_of_use(lab));
    checks.extend(note_unread_files(lab));
    checks
}

fn try_writing(lab: &Lab) -> Result<String> {
    tempfile::tempfile_in(lab.folder())
        .and_then(|mut file| file.write_all(&TEST_WRITE))
        .wrap_err("cannot write in the lab's folder. Check its permissions and the free space")?;
    Ok(format!("{} takes writes", lab.folder().display()))
}

fn check_labels(lab: &Lab, labels: &Labels) -> Vec<Check> {
    let mut checks = Vec::new();
    for name in labels.labelled_zones() {
        let zone = match lab.config.zone(name) {
            Ok(zone) => zone,
            // No problem for certain, since a zone that was removed leaves its labels.
            Err(error) => {
                let finding = format!("some are not used: {error}, or correct labels.csv");
                checks.push(Check::new(Verdict::Note, "labels", finding));
                continue;
            }
        };
        let spans = labels.timeline(name).spans(LabTime::ALWAYS);
        let classes: BTreeSet<_> = spans.iter().map(|span| &span.class).collect();
        for error in classes.iter().filter_map(|class| zone.label(class).err()) {
            let finding = format!("{error}, or correct labels.csv");
            checks.push(Check::new(Verdict::Problem, "labels", finding));
        }
    }
    if checks.is_empty() {
        let edits = counted(labels.last_edit() as usize, "edit");
        checks.push(Check::new(Verdict::Ok, "labels", edits));
    }
    checks
}

fn read_models(lab: &Lab) -> Result<String> {
    let models = lab.models()?;
    let zone_models = lab.zone_models()?;
    for link in models.iter().filter_map(|stored| stored.zone.as_ref()) {
        ensure!(
            zone_models.iter().any(|stored| stored.id == link.model),
            "models/{}.json is missing. Restore it, or train again",
            link.model
        );
    }
    Ok(format!("{} stored", models.len() + zone_models.len()))
}

fn read_samples(lab: &Lab, node: &NodeEntry) -> Result<()> {
    for day in lab.sample_days(node)? {
        lab.samples_of_day(node, day)?;
    }
    Ok(())
}

fn note_nodes_out_of_use(lab: &Lab) -> impl Iterator<Item = Check> {
    let mut findings = Vec::new();
    if !lab.recovered_nodes.is_empty() {
        findings.push(format!(
            "nodes.toml lacks {}, whose samples are still read. Restore the file, or give them \
             zones with `tacit node set`",
            listed(lab.recovered_nodes.iter().map(String::as_str))
        ));
    }
    if !lab.roster.removed.is_empty() {
        let removed = counted(lab.roster.removed.len(), "removed node");
        findings.push(format!("{removed}; `tacit node list --removed` names them"));
    }
    findings
        .into_iter()
        .map(|finding| Check::new(Verdict::Note, "nodes", finding))
}

fn note_unread_files(lab: &Lab) -> Option<Check> {
    let unread = lab.unread_files();
    let paths: Vec<_> = unread.iter().map(|path| path.to_string_lossy()).collect();
    let finding = format!(
        "not read, since Tacit did not name them: {}",
        listed(paths.iter().map(AsRef::as_ref))
    );
    (!unread.is_empty()).then(|| Check::new(Verdict::Note, "other files", finding))
}
