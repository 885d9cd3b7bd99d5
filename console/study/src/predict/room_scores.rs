//! How well the room's answers match its labels.

use itertools::Itertools;
use tacit_recording::time::LabTime;
use tacit_recording::{NodeLog, Recording, ZoneLog, compare_classes};

use super::Runs;
use super::scores::{Judgement, Trial, lab_span};
use crate::model_file::{Decision, ModelFile};

/// Against the labels of the zones that the nodes stand in, and of those that never change.
pub(super) fn room_scores(
    file: &ModelFile,
    Runs { nodes, zones }: &Runs,
    recording: &Recording,
    times: &[LabTime],
    columns: &[ZoneLog],
) -> Option<Judgement> {
    let is_constant = |log: &&NodeLog| {
        let zone = file
            .zones
            .iter()
            .find(|zone| Some(&zone.name) == log.zone.as_ref());
        zone.is_some_and(|zone| matches!(zone.decision, Decision::Constant { .. }))
    };
    let mut logs: Vec<_> = nodes.iter().map(|node| node.log).collect();
    logs.extend(zones.iter().flat_map(|zone| &zone.logs));
    logs.extend(recording.nodes.iter().filter(is_constant));
    let truth = ZoneLog::room(recording, &logs).ok()??;

    let mut classes: Vec<String> = match columns {
        [_] => {
            let of_nodes = nodes.iter().flat_map(|node| &node.saved.model.classes);
            let of_zones = zones.iter().flat_map(|zone| &zone.saved.model.classes);
            of_nodes.chain(of_zones).cloned().collect()
        }
        _ if file.gives_numbers() => Vec::new(),
        // Zones can add up to any count.
        _ => [&columns[0], &truth]
            .into_iter()
            .flat_map(classes_of)
            .collect(),
    };
    classes.sort_by(|one, other| compare_classes(one, other));
    classes.dedup();
    let periods = nodes.iter().map(|node| node.period);
    let learned_from = nodes.iter().map(|node| &node.saved.learned_from);
    let learned_from = learned_from.chain(zones.iter().map(|zone| &zone.saved.learned_from));
    let trial = Trial {
        times,
        period: periods.chain(zones.iter().map(|zone| zone.period)).max()?,
        time_zone: &recording.time_zone,
        answers: &columns[0],
        classes,
        truth: &truth,
        learned_from: learned_from.flatten().map(lab_span).collect(),
    };
    let timetable = match &file.zones[..] {
        [only] => only.timetable.as_ref(),
        _ => None,
    };
    Some(trial.judge(timetable))
}

fn classes_of(zone: &ZoneLog) -> impl Iterator<Item = String> {
    zone.spans
        .iter()
        .map(|span| &*span.class)
        .unique()
        .map(str::to_owned)
}
