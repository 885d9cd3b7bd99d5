//! Running saved models on a recording in the node's own code, and scoring them if it has labels.
//!
//! `matching` finds each model's node, `samples` gives it that node's readings, `node` runs it, or
//! `zone` one that spans several, `room` combines the answers, and `scores` or `number_scores` judges them.

mod error;
mod matching;
mod node;
mod number_scores;
mod result;
mod room;
mod samples;
mod scores;
mod zone;

use std::collections::BTreeMap;

pub use error::PredictError;
use itertools::Itertools;
pub use matching::Rename;
use node::{NodeRun, as_column};
pub use number_scores::{NumberScores, NumberStretch};
use rayon::prelude::*;
use result::LABEL;
pub use result::{Fallback, NodePrediction, Packets, Prediction, PromiseCheck, ZonePrediction};
pub(crate) use samples::as_log;
pub use scores::{Baseline, Scores, Stretch};
use scores::{Judgement, Trial, lab_span};
use tacit_learn::SavedModel;
use tacit_recording::time::LabTime;
use tacit_recording::{Dataset, NodeLog, Recording, ZoneLog, compare_classes};
use zone::ZoneRun;

use crate::model_file::{Decision, ModelFile};
use crate::replay::{Replay, Transmission};
use crate::{Options, text};

pub struct Source {
    pub recording: Recording,
    /// For each node, the times of the rows that have no reading, and so are not in the recording.
    pub empty_rows: BTreeMap<String, Vec<LabTime>>,
}

/// The models that the source has nodes for.
struct Runs<'a> {
    nodes: Vec<NodeRun<'a>>,
    zones: Vec<ZoneRun<'a>>,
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
    let runs = Runs::of(file, source, &options, &mut notes)?;
    let mut nodes = Vec::from_iter(
        runs.nodes
            .iter()
            .map(|node| node.prediction(file, recording)),
    );
    nodes.extend(runs.zones.iter().flat_map(|zone| zone.members.clone()));
    nodes.extend(idle_nodes(file, recording, &options)?);
    let zones = runs.zones.iter();
    let zones = Vec::from_iter(zones.map(|zone| zone.prediction(file, recording, &nodes)));

    let times = source.times();
    let mut columns = columns(file, &runs, &mut notes);
    let found = room_scores(file, &runs, recording, &times, &columns).unwrap_or_default();
    let gives_numbers = file.gives_numbers();
    if !gives_numbers {
        respell(&mut columns, &file.spellings);
    }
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
        packets: nodes.iter().map(|node| node.packets).sum(),
        scores: found.scores,
        errors: found.errors,
        gives_numbers,
        nodes,
        zones,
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

    /// The same of some nodes.
    fn times_of<'a>(&'a self, logs: impl Iterator<Item = &'a NodeLog>) -> Vec<LabTime> {
        let all = logs.flat_map(|log| {
            self.empty_rows
                .get(&log.name)
                .into_iter()
                .chain([&log.times])
        });
        all.kmerge().copied().dedup().collect()
    }
}

impl<'a> Runs<'a> {
    fn of(
        file: &'a ModelFile,
        source: &'a Source,
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Result<Self, PredictError> {
        let pairs = matching::pair(file, &source.recording, notes)?;
        let runs = pairs.into_par_iter().map(|(saved, log)| {
            let mut notes = Vec::new();
            NodeRun::of(saved, log, source, options, &mut notes).map(|run| (run, notes))
        });
        let mut nodes = Vec::new();
        for outcome in runs.collect::<Vec<_>>() {
            let (run, own_notes) = outcome?;
            nodes.push(run);
            notes.extend(own_notes);
        }
        let mut zones = Vec::new();
        for (name, saved) in file.zone_models() {
            zones.extend(ZoneRun::of(name, saved, source, options, notes)?);
        }
        Ok(Self { nodes, zones })
    }
}

/// They send only heartbeats.
fn idle_nodes(
    file: &ModelFile,
    recording: &Recording,
    options: &Options,
) -> Result<Vec<NodePrediction>, PredictError> {
    let idle = SavedModel::idle();
    let mut nodes = Vec::new();
    for zone in &file.zones {
        for log in zone.idle().iter().filter_map(|node| recording.node(node)) {
            let (rows, _) = Dataset::unlabelled(recording, &[log])?;
            let traffic = Replay::run(&rows, &log.name, Transmission::Nothing, options).traffic;
            nodes.push(NodePrediction::unscored(
                &log.name, &zone.name, &idle, traffic,
            ));
        }
    }
    Ok(nodes)
}

/// The room's labels, and then each zone's if there are several.
fn columns(file: &ModelFile, runs: &Runs, notes: &mut Vec<String>) -> Vec<ZoneLog> {
    let zones: Vec<_> = file
        .zones
        .iter()
        .filter_map(|zone| {
            Some((
                &zone.name,
                room::zone_answers(zone, &runs.nodes, &runs.zones)?,
            ))
        })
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
