//! One model that a node could run: tested in folds, and then trained on all rows.

use std::fmt;

use serde::Serialize;
use tacit_learn::{Kind, SavedModel, Scheme};

use crate::channels::ChosenColumns;
use crate::node_choice::{NodeChoice, Purpose};
use crate::node_data::NodeData;
use crate::node_evaluation::evaluate;
use crate::progress::ProgressCounter;
use crate::recommend::Contender;
use crate::{Cost, Error, Options, Score};

#[derive(Clone, Debug, Serialize)]
pub struct Candidate {
    pub scheme: Scheme,
    pub model: Kind,
    /// The channels that it reads. The node powers no other.
    pub channels: Vec<String>,
    /// What it remembers, and how soon it reports a change, in a sentence.
    pub behaviour: Option<String>,
    /// `None` where all labels came from clusters.
    #[serde(flatten)]
    pub score: Option<Score>,
    #[serde(flatten)]
    pub cost: Cost,
    /// Trained on all rows, and ready to upload.
    #[serde(skip)]
    pub saved_model: SavedModel,
}

pub(super) struct TrainedCandidate {
    pub candidate: Candidate,
    tested_bytes: usize,
}

impl TrainedCandidate {
    /// `None` if it has no score.
    pub fn contender(&self) -> Option<Contender<'_>> {
        Some(Contender {
            score: self.candidate.score.as_ref()?,
            cost: &self.candidate.cost,
            tested_bytes: self.tested_bytes,
        })
    }
}

pub(super) struct CandidatePlan<'a> {
    pub choice: NodeChoice,
    /// `None` for all.
    pub columns: Option<&'a ChosenColumns>,
}

impl CandidatePlan<'_> {
    pub fn train(
        &self,
        node: &NodeData,
        options: &Options,
        progress: &ProgressCounter,
    ) -> Result<TrainedCandidate, Error> {
        // The step for the final model comes first, so that it counts even if a fold fails.
        progress.advance(1)?;
        let recipe = self.choice.recipe(&node.name, Purpose::Training, options);
        let evaluation = evaluate(node, &recipe, self.columns, options, progress)?;
        let tested_bytes = evaluation.cost.model_bytes;

        let dataset = match self.columns {
            Some(chosen) => &node.dataset.with_columns(&chosen.on_all_rows),
            None => &node.dataset,
        };
        let saved_model = tacit_learn::train(dataset, &recipe)?;

        let candidate = Candidate {
            scheme: self.choice.scheme,
            model: self.choice.kind,
            channels: dataset
                .columns
                .iter()
                .map(|column| column.name.clone())
                .collect(),
            behaviour: tacit_learn::describe(&saved_model),
            score: evaluation.score,
            cost: evaluation.cost.with_model_bytes(saved_model.program.len()),
            saved_model,
        };
        Ok(TrainedCandidate {
            candidate,
            tested_bytes,
        })
    }
}

impl fmt::Display for CandidatePlan<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.columns {
            Some(_) => write!(formatter, "{} on fewer channels", self.choice),
            None => write!(formatter, "{}", self.choice),
        }
    }
}
