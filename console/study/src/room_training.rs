//! Training every node, and then every zone that has more to choose than its nodes' models.

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use tacit_recording::{DatasetError, Recording};

use crate::node_choice::{NodeChoice, Purpose, refuse_misfits};
use crate::node_data::NodeData;
use crate::progress::ProgressCounter;
use crate::train::{NodeTraining, Trainer, step_count, untrained};
use crate::zone::{self, Finalist, Wanted, ZoneData};
use crate::{Error, OnProgress, Options, ZoneTraining, parallel};

#[derive(Clone, Debug, Serialize)]
pub struct Training {
    pub simulated: bool,
    /// Empty if only schemes or models that span a zone were asked for.
    pub nodes: Vec<NodeTraining>,
    /// Those that had more to choose than each node's model. Their choice overrides their nodes'.
    pub zones: Vec<ZoneTraining>,
}

/// Trains every model for every node. A node that cannot train says why, and the others still do.
pub fn train(
    recording: &Recording,
    options: &Options,
    on_progress: OnProgress,
) -> Result<Training, Error> {
    let zones = recording.zones.iter().filter(|zone| !zone.spans.is_empty());
    let hold_numbers: Vec<_> = zones.map(|zone| zone.holds_numbers).collect();
    let has_numbers = hold_numbers.contains(&true);
    refuse_misfits(options, &hold_numbers)?;
    let choices = NodeChoice::all(Purpose::Training, options)?;
    if recording.nodes.is_empty() {
        return Err(Error::NoSamples);
    }

    let nodes_learn =
        !choices.is_empty() || has_numbers && !NodeChoice::for_numbers(options).is_empty();
    let zones = zones_with_a_choice(recording, options, !nodes_learn)?;
    let logs = if nodes_learn {
        &recording.nodes[..]
    } else {
        &[]
    };
    let prepared: Vec<Result<NodeData, DatasetError>> = logs
        .par_iter()
        .map(|log| NodeData::new(recording, log))
        .collect();
    let trainable = || prepared.iter().flatten();
    let node_steps: usize = trainable()
        .map(|node| step_count(node, &choices, options))
        .sum();
    let total_steps = node_steps + zones.len() * zone::STEPS;
    let value_count = trainable().map(NodeData::value_count).max().unwrap_or(0);
    let row_count = trainable()
        .map(|node| node.dataset.times.len())
        .max()
        .unwrap_or(0);

    let trainer = Trainer {
        recording,
        choices,
        options,
        progress: ProgressCounter::new(on_progress, total_steps),
    };
    let jobs: Vec<_> = logs.iter().zip(&prepared).collect();
    let trained = parallel::within_memory(row_count, || {
        parallel::map_jobs(&jobs, value_count, |&(log, prepared)| match prepared {
            Ok(node) => trainer.train_node(log, node),
            Err(error) => Ok((untrained(log, error), None)),
        })
    })?;
    let mut nodes = Vec::new();
    let mut finalists = Vec::new();
    for ((training, winner), node) in trained.into_iter().zip(&prepared) {
        if let (Ok(node), Some(winner)) = (node, winner) {
            finalists.push(Finalist {
                node,
                index: winner.index,
                candidate: training.candidates[winner.index].clone(),
                recipe: winner.recipe,
                reading: winner.reading,
            });
        }
        nodes.push(training);
    }

    let train_zone = |zone: &ZoneData| {
        let own = finalists
            .iter()
            .filter(|finalist| zone.nodes.contains(&finalist.node.name));
        let datasets = zones.iter().map(|zone| &zone.dataset);
        let sets = options
            .thresholds
            .iter()
            .map(|set| set.for_zone(&zone.dataset, datasets.clone()));
        let options = &Options {
            thresholds: sets.collect(),
            ..options.clone()
        };
        zone::train(
            zone,
            &own.collect_vec(),
            recording,
            options,
            &trainer.progress,
        )
    };
    Ok(Training {
        simulated: recording.simulated,
        nodes,
        zones: zones.iter().map(train_zone).try_collect()?,
    })
}

/// A zone that cannot learn is left to its nodes, which say why. If they train nothing, and no zone
/// can learn, that is an error.
fn zones_with_a_choice(
    recording: &Recording,
    options: &Options,
    are_alone: bool,
) -> Result<Vec<ZoneData>, Error> {
    let mut zones = Vec::new();
    let mut failure = Error::Dataset(DatasetError::NoLabels);
    for logs in ZoneData::nodes_by_zone(recording, options) {
        if Wanted::has_choice(logs.len(), options) {
            match ZoneData::new(recording, &logs) {
                Ok(Some(zone)) => zones.push(zone),
                Ok(None) => failure = Error::NoTruth,
                Err(cause) => failure = cause.into(),
            }
        }
    }
    if zones.is_empty() && are_alone {
        return Err(failure);
    }
    Ok(zones)
}
