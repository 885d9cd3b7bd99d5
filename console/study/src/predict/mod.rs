//! Running saved models on a recording in the node's own code, and scoring them if it has labels.
//!
//! `matching` finds each model's node, `samples` gives it that node's readings, `node` runs it, or
//! `zone` one that spans several, `room` combines the answers, and `scores` or `number_scores`
//! judges them.

mod error;
mod matching;
mod node;
mod number_scores;
mod result;
mod room;
mod room_scores;
mod samples;
mod scores;
mod zone;

use std::collections::BTreeMap;

pub use error::PredictError;
use itertools::Itertools;
pub use matching::Rename;
use node::NodeRun;
pub use number_scores::{NumberScores, NumberStretch};
use rayon::prelude::*;
pub use result::{Fallback, NodePrediction, Packets, Prediction, PromiseCheck, ZonePrediction};
use room_scores::room_scores;
pub(crate) use samples::as_log;
pub use scores::{Baseline, Scores, Stretch};
use tacit_learn::SavedModel;
use tacit_recording::time::LabTime;
use tacit_recording::{Dataset, NodeLog, Recording, ZoneLog};
use zone::ZoneRun;

use crate::Options;
use crate::model_file::ModelFile;
use crate::replay::{Replay, Transmission};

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
    let mut columns = room::columns(file, &runs, &mut notes);
    let found = room_scores(file, &runs, recording, &times, &columns).unwrap_or_default();
    let gives_numbers = file.gives_numbers();
    if !gives_numbers {
        room::respell(&mut columns, &file.spellings);
    }
    let rows_of_class = rows_of_class(&columns[0], &times);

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

fn rows_of_class(column: &ZoneLog, times: &[LabTime]) -> BTreeMap<String, usize> {
    let classes = column.along(times).flatten().map(|span| &*span.class);
    let mut rows_of_class = BTreeMap::new();
    for (rows, class) in classes.dedup_with_count() {
        *rows_of_class.entry(class.to_owned()).or_default() += rows;
    }
    rows_of_class
}

impl Source {
    /// Every time at which any node has a row.
    fn times(&self) -> Vec<LabTime> {
        let of_samples = self.recording.nodes.iter().map(|node| &node.times);
        let all = of_samples.chain(self.empty_rows.values());
        all.kmerge().copied().dedup().collect()
    }

    /// Every time at which one of `logs` has a row.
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
