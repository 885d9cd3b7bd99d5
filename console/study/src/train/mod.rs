//! All models side by side for each node, and the one to run.

mod advice;
mod candidate;

use advice::Advice;
pub use candidate::Candidate;
use candidate::CandidatePlan;
use serde::Serialize;
use tacit_recording::{DatasetError, NodeLog, Recording};

use crate::attempts::attempt_all;
use crate::channels::{ChosenColumns, giveaway_notes};
use crate::node_choice::{NodeChoice, Purpose};
use crate::node_data::{NodeData, why_node_cannot_learn};
use crate::node_evaluation::streaming_cost;
use crate::progress::ProgressCounter;
use crate::{Cost, Error, OnProgress, Options, parallel};

#[derive(Clone, Debug, Serialize)]
pub struct Training {
    pub simulated: bool,
    pub nodes: Vec<NodeTraining>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct NodeTraining {
    pub name: String,
    pub zone: Option<String>,
    /// What the confusion matrices count.
    pub classes: Vec<String>,
    pub rows: usize,
    /// Every model on all channels, then on those that earn their energy. Empty if the node cannot
    /// train.
    pub candidates: Vec<Candidate>,
    /// An index into `candidates`. `None` if there are none, or none is any good.
    pub recommended: Option<usize>,
    /// What is recommended and why, or why nothing is.
    pub sentence: String,
    /// Models that did not fit, columns that give the label away, and rows that were left out.
    pub notes: Vec<String>,
    /// The cost of sending every sample.
    pub streaming: Option<Cost>,
}

/// Trains every model for every node. A node that cannot train says why, and the others still do.
pub fn train(
    recording: &Recording,
    options: &Options,
    on_progress: OnProgress,
) -> Result<Training, Error> {
    let choices = NodeChoice::all(Purpose::Training, options)?;
    if recording.nodes.is_empty() {
        return Err(Error::NoSamples);
    }

    let prepared: Vec<Result<NodeData, DatasetError>> = recording
        .nodes
        .iter()
        .map(|log| NodeData::new(recording, log))
        .collect();
    let trainable = || prepared.iter().flatten();
    let total_steps = trainable()
        .map(|node| step_count(node, &choices, options))
        .sum();
    let value_count = trainable().map(NodeData::value_count).max().unwrap_or(0);

    let trainer = Trainer {
        recording,
        choices,
        options,
        progress: ProgressCounter::new(on_progress, total_steps),
    };
    let jobs: Vec<_> = recording.nodes.iter().zip(&prepared).collect();
    let nodes = parallel::within_memory(value_count, || {
        parallel::map_jobs(&jobs, value_count, |&(log, prepared)| match prepared {
            Ok(node) => trainer.train_node(log, node),
            Err(error) => Ok(untrained(log, error)),
        })
    })?;
    Ok(Training {
        simulated: recording.simulated,
        nodes,
    })
}

struct Trainer<'a> {
    recording: &'a Recording,
    choices: Vec<NodeChoice>,
    options: &'a Options,
    progress: ProgressCounter<'a>,
}

impl Trainer<'_> {
    fn train_node(&self, log: &NodeLog, node: &NodeData) -> Result<NodeTraining, Error> {
        let fewer_columns = self.fewer_columns(node)?;
        let mut plans: Vec<_> = self.plans(None).collect();
        if let Some(columns) = &fewer_columns {
            plans.extend(self.plans(Some(columns)));
        }
        let attempts = attempt_all(&plans, node.value_count(), |plan| {
            plan.train(node, self.options, &self.progress)
        })?;

        let mut notes = node.notes.clone();
        notes.extend(attempts.notes);
        if node.has_truth {
            notes.extend(giveaway_notes(&node.dataset, self.recording));
        }

        let trained = attempts.successes;
        let streaming = streaming_cost(node, self.options);
        let advice = Advice::new(node, &trained, &streaming, self.options);
        Ok(NodeTraining {
            name: log.name.clone(),
            zone: log.zone.clone(),
            classes: node.dataset.target.classes.clone(),
            rows: node.dataset.times.len(),
            candidates: trained
                .into_iter()
                .map(|trained| trained.candidate)
                .collect(),
            recommended: advice.recommended,
            sentence: advice.sentence,
            notes,
            streaming: Some(streaming),
        })
    }

    /// The columns that earn their energy, unless the node must keep them all or all of them do.
    fn fewer_columns(&self, node: &NodeData) -> Result<Option<ChosenColumns>, Error> {
        if !may_drop_channels(node, self.options) {
            return Ok(None);
        }
        let chosen = ChosenColumns::of(node, self.options, &self.progress)?;
        if chosen.on_all_rows.len() < node.dataset.columns.len() {
            return Ok(Some(chosen));
        }
        let skipped_steps = self.choices.len() * steps_per_pass(node);
        self.progress.advance(skipped_steps)?;
        Ok(None)
    }

    fn plans<'a>(
        &self,
        columns: Option<&'a ChosenColumns>,
    ) -> impl Iterator<Item = CandidatePlan<'a>> {
        self.choices
            .iter()
            .map(move |&choice| CandidatePlan { choice, columns })
    }
}

fn untrained(log: &NodeLog, error: &DatasetError) -> NodeTraining {
    NodeTraining {
        name: log.name.clone(),
        zone: log.zone.clone(),
        sentence: why_node_cannot_learn(log, error),
        ..NodeTraining::default()
    }
}

fn may_drop_channels(node: &NodeData, options: &Options) -> bool {
    node.has_truth && !options.keep_channels && node.dataset.columns.len() > 1
}

/// A pass trains one model, or chooses columns, in every fold and then on all rows.
fn steps_per_pass(node: &NodeData) -> usize {
    node.folds.count() + 1
}

fn step_count(node: &NodeData, choices: &[NodeChoice], options: &Options) -> usize {
    let mut passes = choices.len();
    if may_drop_channels(node, options) {
        // One to choose the columns, and then every model again.
        passes += 1 + choices.len();
    }
    passes * steps_per_pass(node)
}
