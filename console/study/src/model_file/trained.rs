//! From a training to its file.

use std::ops::Range;

use jiff::Timestamp;
use serde_json::{Value, json};
use tacit_learn::fusion::ZoneModel;
use tacit_learn::{SavedModel, Timetable};
use tacit_recording::{Channel, Dataset, DatasetError, NodeLog, Recording};

use super::{Decision, ModelFile, NodeModel, Ranges, SavedZoneModel};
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
            let rule = options.rule_of(&node.zone);
            let zone = node.zone.clone();
            file.add_node(node, rule);
            file.add_timetable(&zone, &log.name, recording);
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

    /// Lets `model`, which learned from `recording`, decide `zone` in place of its nodes' own
    /// models. `scores` holds its promise as `expected`.
    pub fn add_zone_model(
        &mut self,
        zone: &str,
        model: &ZoneModel,
        scores: Value,
        poor: bool,
        recording: &Recording,
    ) {
        let learned = model.members.iter().map(|member| {
            let log = recording.node(&member.node);
            log.map(|log| Learned::of(&member.program, log, recording))
                .unwrap_or_default()
        });
        let (spans, ranges): (Vec<_>, _) = learned.map(|own| (own.span, own.ranges)).unzip();
        let spans = spans.into_iter().flatten();
        let saved = SavedZoneModel {
            learned_from: spans
                .reduce(|one, other| one.start.min(other.start)..one.end.max(other.end)),
            ranges,
            poor,
            scores,
            model: model.clone(),
        };
        self.set_zone_model(zone, saved);
        if let Some(first) = model.members.first() {
            self.add_timetable(zone, &first.node, recording);
        }
    }

    /// From the rows of `node`, if `zone` holds a number.
    fn add_timetable(&mut self, zone: &str, node: &str, recording: &Recording) {
        if let Some(log) = recording.node(node)
            && recording
                .labels_of(log)
                .is_some_and(|labels| labels.holds_numbers)
            && let Ok((dataset, _)) = Dataset::of_node(recording, log)
            && let Some(zone) = self.zones.iter_mut().find(|known| known.name == zone)
        {
            zone.timetable = Some(Timetable::of(&dataset, &dataset.target.labelled_rows()));
        }
    }
}

impl NodeModel {
    fn of(
        training: &NodeTraining,
        candidate: &Candidate,
        log: &NodeLog,
        recording: &Recording,
    ) -> Self {
        let learned = Learned::of(&candidate.saved_model, log, recording);
        let name_of_labels = || recording.labels_of(log).unwrap_or_default().name.clone();
        Self {
            name: log.name.clone(),
            zone: log.zone.clone().unwrap_or_else(name_of_labels),
            model: candidate.saved_model.clone(),
            learned_from: learned.span,
            ranges: learned.ranges,
            poor: training.recommended.is_none(),
            scores: json!(candidate),
        }
    }
}

/// What a model saw of one node's labelled rows.
#[derive(Default)]
struct Learned {
    span: Option<Range<Timestamp>>,
    ranges: Ranges,
}

impl Learned {
    fn of(model: &SavedModel, log: &NodeLog, recording: &Recording) -> Self {
        let labels = recording.labels_of(log).unwrap_or_default();
        let spans = labels.along(&log.times).enumerate();
        let labelled_rows: Vec<_> = spans
            .filter_map(|(row, span)| span.and(Some(row)))
            .collect();
        let timestamps = |(&first, &last): (&usize, &usize)| {
            log.times[first].timestamp()..log.times[last].just_after().timestamp()
        };
        let span = labelled_rows
            .first()
            .zip(labelled_rows.last())
            .map(timestamps);

        let is_read =
            |channel: &&Channel| model.inputs.iter().any(|input| input.name == channel.name);
        let mut ranges = Ranges::new();
        for channel in log.channels.iter().filter(is_read) {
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
        Self { span, ranges }
    }
}
