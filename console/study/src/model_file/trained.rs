//! From a training to its file.

use std::collections::BTreeMap;

use serde_json::json;
use tacit_recording::time::LabTime;
use tacit_recording::{Dataset, DatasetError, NodeLog, Recording};

use super::{Decision, ModelFile, NodeModel};
use crate::{Candidate, NodeTraining, Options, Provenance};

impl ModelFile {
    /// With the candidate that was chosen for each node that has one.
    pub fn of_training<'a>(
        chosen: impl IntoIterator<Item = (&'a NodeTraining, &'a Candidate)>,
        recording: &Recording,
        options: &Options,
        provenance: &Provenance,
    ) -> Self {
        let mut file = Self {
            heartbeat_s: options.heartbeat_s,
            simulated: recording.simulated,
            provenance: json!(provenance),
            ..Self::default()
        };
        for (training, candidate) in chosen {
            let Some(log) = recording.node(&training.name) else {
                continue;
            };
            let node = NodeModel::of(training, candidate, log, recording);
            let rule = options.rules.get(&node.zone).copied().unwrap_or_default();
            file.add_node(node, rule);
        }

        for log in &recording.nodes {
            if !file.nodes.iter().any(|node| node.name == log.name)
                && let Some(zone) = &log.zone
                && let Err(DatasetError::OneClass { class, .. }) = Dataset::of_node(recording, log)
            {
                file.add_zone(zone, Decision::Constant { class });
            }
        }
        file
    }
}

impl NodeModel {
    fn of(
        training: &NodeTraining,
        candidate: &Candidate,
        log: &NodeLog,
        recording: &Recording,
    ) -> Self {
        let labels = recording.labels_of(log).unwrap_or_default();
        let spans = labels.along(&log.times).enumerate();
        let labelled_rows: Vec<_> = spans
            .filter_map(|(row, span)| span.and(Some(row)))
            .collect();
        let time_of = |row: &usize| log.times[*row];
        let ends = labelled_rows
            .first()
            .map(time_of)
            .zip(labelled_rows.last().map(time_of).map(LabTime::just_after));

        let mut ranges = BTreeMap::new();
        for channel in log
            .channels
            .iter()
            .filter(|channel| candidate.channels.contains(&channel.name))
        {
            let values = || {
                labelled_rows
                    .iter()
                    .map(|&row| channel.values[row])
                    .filter(|value| value.is_finite())
            };
            if let Some((least, greatest)) =
                values().reduce(f64::min).zip(values().reduce(f64::max))
            {
                ranges.insert(channel.name.clone(), [least, greatest]);
            }
        }
        Self {
            name: log.name.clone(),
            zone: log.zone.clone().unwrap_or_else(|| labels.name.clone()),
            model: candidate.saved_model.clone(),
            learned_from: ends.map(|(start, end)| start.timestamp()..end.timestamp()),
            ranges,
            poor: training.recommended.is_none(),
            scores: json!(candidate),
        }
    }
}
