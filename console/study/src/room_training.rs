//! Training every node, and then every zone that has more to choose than its nodes' models.

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use tacit_recording::{DatasetError, NodeLog, Recording};

use crate::node_choice::{NodeChoice, Purpose, refuse_misfits};
use crate::node_data::{NodeData, why_node_cannot_learn};
use crate::progress::ProgressCounter;
use crate::train::{NodeTraining, TrainedNode, Trainer, step_count};
use crate::zone::{self, Wanted, ZoneData};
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
    let node_steps = |node| step_count(node, &choices, options);
    let node_steps: usize = prepared.iter().flatten().map(node_steps).sum();
    let trainer = Trainer {
        recording,
        choices,
        options,
        progress: ProgressCounter::new(on_progress, node_steps + zones.len() * zone::STEPS),
    };

    let nodes = train_nodes(&trainer, logs, &prepared)?;
    let zones = zones
        .iter()
        .map(|zone| train_zone(&trainer, zone, &zones, &nodes));
    Ok(Training {
        simulated: recording.simulated,
        zones: zones.try_collect()?,
        nodes: nodes.into_iter().map(|node| node.training).collect(),
    })
}

/// `prepared` has one for each of `logs`.
fn train_nodes<'a>(
    trainer: &Trainer,
    logs: &[NodeLog],
    prepared: &'a [Result<NodeData, DatasetError>],
) -> Result<Vec<TrainedNode<'a>>, Error> {
    let trainable = || prepared.iter().flatten();
    let most_values = trainable().map(NodeData::value_count).max().unwrap_or(0);
    let most_rows = trainable().map(|node| node.dataset.times.len()).max();

    let jobs: Vec<_> = logs.iter().zip(prepared).collect();
    parallel::within_memory(most_rows.unwrap_or(0), || {
        parallel::map_jobs(&jobs, most_values, |&(log, prepared)| match prepared {
            Ok(node) => trainer.train_node(log, node),
            Err(error) => Ok(TrainedNode::untrained(
                log,
                why_node_cannot_learn(log, error),
            )),
        })
    })
}

/// `zones` and `nodes` are all the room's.
fn train_zone(
    trainer: &Trainer,
    zone: &ZoneData,
    zones: &[ZoneData],
    nodes: &[TrainedNode],
) -> Result<ZoneTraining, Error> {
    let mut finalists = Vec::from_iter(nodes.iter().filter_map(|node| node.finalist.as_ref()));
    finalists.retain(|finalist| zone.nodes.contains(&finalist.node.name));

    let mut options = trainer.options.clone();
    for set in &mut options.thresholds {
        *set = set.for_zone(&zone.dataset, zones.iter().map(|other| &other.dataset));
    }
    zone::train(
        zone,
        &finalists,
        trainer.recording,
        &options,
        &trainer.progress,
    )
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
