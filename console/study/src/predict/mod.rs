//! Running saved models on a recording in the node's own code, and scoring them if it has labels.
//!
//! `matching` finds each model's node, `samples` gives it that node's readings, `node` runs it,
//! `room` combines the answers, and `scores` judges them.

mod error;
mod matching;
mod node;
mod result;
mod room;
mod samples;
mod scores;

use std::collections::BTreeMap;
use std::ops::Range;

pub use error::PredictError;
use itertools::Itertools;
pub use matching::Rename;
use node::{NodeRun, as_column};
use result::LABEL;
pub use result::{NodePrediction, Packets, Prediction};
use scores::Trial;
pub use scores::{Baseline, Scores, Stretch};
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{NodeLog, Recording, ZoneLog, compare_classes};

use crate::model_file::{Decision, ModelFile, NodeModel};
use crate::{Options, Traffic, text};

pub struct Source {
    pub recording: Recording,
    /// For each node, the times of the rows that have no reading, and so are not in the recording.
    pub empty_rows: BTreeMap<String, Vec<LabTime>>,
}

/// A model on its node.
struct Running<'a> {
    saved: &'a NodeModel,
    log: &'a NodeLog,
    period: Length,
    run: NodeRun,
}

pub fn predict(file: &ModelFile, source: &Source) -> Result<Prediction, PredictError> {
    let recording = &source.recording;
    if recording.covered().is_none() {
        return Err(PredictError::NoSamples);
    }
    let options = Options {
        heartbeat_s: file.heartbeat_s,
        ..Options::default()
    };

    let mut notes = Vec::new();
    let mut nodes = Vec::new();
    let mut traffic = Traffic::default();
    for (saved, log) in matching::pair(&file.nodes, recording, &mut notes)? {
        let samples = samples::of(saved, log, source, &mut notes)?;
        let run = NodeRun::of(saved, &log.name, &samples, &options, &mut notes)?;
        traffic += run.traffic;
        nodes.push(Running {
            saved,
            log,
            period: samples.period,
            run,
        });
    }

    let times = source.times();
    let mut columns = columns(file, &nodes, &mut notes);
    let predictions: Vec<_> = nodes
        .iter()
        .map(|node| node.prediction(recording))
        .collect();
    let scores = room_scores(file, &nodes, recording, &times, &columns);
    respell(&mut columns, &file.spellings);
    let classes = columns[0]
        .along(&times)
        .flatten()
        .map(|span| &*span.class)
        .dedup_with_count();
    let mut rows_of_class = BTreeMap::new();
    for (rows, class) in classes {
        *rows_of_class.entry(class.to_owned()).or_default() += rows;
    }

    Ok(Prediction {
        rows: times.len(),
        unanswered_rows: times.len() - rows_of_class.values().sum::<usize>(),
        rows_of_class,
        packets: traffic.into(),
        scores,
        nodes: predictions,
        simulated: file.simulated || recording.simulated,
        notes,
        times,
        time_zone: recording.time_zone.clone(),
        columns,
    })
}

impl Source {
    /// Every time at which any node has a row.
    fn times(&self) -> Vec<LabTime> {
        let of_samples = self.recording.nodes.iter().map(|node| &node.times);
        let all = of_samples.chain(self.empty_rows.values());
        all.kmerge().copied().dedup().collect()
    }
}

impl Running<'_> {
    fn prediction(&self, recording: &Recording) -> NodePrediction {
        let model = &self.saved.model;
        let scores = recording.labels_of(self.log).and_then(|truth| {
            let trial = Trial {
                times: &self.log.times,
                period: self.period,
                time_zone: &recording.time_zone,
                answers: &as_column(LABEL, &self.run.answers),
                classes: model.classes.iter().unique().cloned().collect(),
                truth: &truth,
                learned_from: Vec::from_iter(self.learned_from()),
            };
            trial.score()
        });
        let expected = self.saved.promise();
        let f1 = scores.as_ref().map(|scores| scores.macro_f1);
        NodePrediction {
            name: self.log.name.clone(),
            zone: self.saved.zone.clone(),
            model: model.model.clone(),
            scheme: model.scheme,
            channels: model
                .inputs
                .iter()
                .map(|input| input.name.clone())
                .collect(),
            model_bytes: model.program.len(),
            poor: self.saved.poor,
            packets: self.run.traffic.into(),
            scores,
            expected,
            within_expected: expected
                .zip(f1)
                .map(|(promise, f1)| (promise.low..=promise.high).contains(&f1)),
        }
    }

    fn learned_from(&self) -> Option<Range<LabTime>> {
        let span = self.saved.learned_from.as_ref()?;
        Some(span.start.into()..span.end.into())
    }
}

/// The room's labels, and then each zone's if there are several.
fn columns(file: &ModelFile, nodes: &[Running], notes: &mut Vec<String>) -> Vec<ZoneLog> {
    let models: Vec<_> = nodes.iter().map(|node| node.saved).collect();
    let answers: Vec<_> = nodes.iter().map(|node| &node.run.answers).collect();
    let zones: Vec<_> = file
        .zones
        .iter()
        .filter_map(|zone| Some((&zone.name, room::zone_answers(zone, &models, &answers)?)))
        .collect();

    let room = room::room_answers(&Vec::from_iter(zones.iter().map(|(_, answers)| answers)));
    let mut columns = vec![as_column(LABEL, &room)];
    if zones.len() > 1 {
        let names: Vec<_> = zones.iter().map(|(name, _)| name).collect();
        notes.push(format!(
            "The room's label is the head count of {}. It is empty while a zone's class is unknown or is no count.",
            text::list(&names)
        ));
        for (name, answers) in &zones {
            let name = name.strip_suffix("_label").unwrap_or(name);
            columns.push(as_column(&format!("{name}_{LABEL}"), answers));
        }
    }
    columns
}

/// Against the labels of the zones that the nodes stand in, and of those that never change.
fn room_scores(
    file: &ModelFile,
    nodes: &[Running],
    recording: &Recording,
    times: &[LabTime],
    columns: &[ZoneLog],
) -> Option<Scores> {
    let is_constant = |log: &&NodeLog| {
        let zone = file
            .zones
            .iter()
            .find(|zone| Some(&zone.name) == log.zone.as_ref());
        zone.is_some_and(|zone| matches!(zone.decision, Decision::Constant { .. }))
    };
    let mut logs: Vec<_> = nodes.iter().map(|node| node.log).collect();
    logs.extend(recording.nodes.iter().filter(is_constant));
    let truth = ZoneLog::room(recording, &logs).ok()??;

    let mut classes: Vec<String> = match columns {
        [_] => nodes
            .iter()
            .flat_map(|node| node.saved.model.classes.clone())
            .collect(),
        // Zones can add up to any count.
        _ => [&columns[0], &truth]
            .into_iter()
            .flat_map(classes_of)
            .collect(),
    };
    classes.sort_by(|one, other| compare_classes(one, other));
    classes.dedup();
    let trial = Trial {
        times,
        period: nodes.iter().map(|node| node.period).max()?,
        time_zone: &recording.time_zone,
        answers: &columns[0],
        classes,
        truth: &truth,
        learned_from: nodes.iter().filter_map(Running::learned_from).collect(),
    };
    trial.score()
}

fn classes_of(zone: &ZoneLog) -> impl Iterator<Item = String> {
    zone.spans
        .iter()
        .map(|span| &*span.class)
        .unique()
        .map(str::to_owned)
}

/// Lets a script compare a column with the one that was learned. A sum is no class, and stays.
fn respell(columns: &mut [ZoneLog], spellings: &BTreeMap<String, String>) {
    let sums = usize::from(columns.len() > 1);
    for span in columns[sums..]
        .iter_mut()
        .flat_map(|column| &mut column.spans)
    {
        if let Some(written) = spellings.get(&*span.class) {
            span.class = written.as_str().into();
        }
    }
}
