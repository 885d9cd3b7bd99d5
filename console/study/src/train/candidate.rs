//! One model that a node could run: tested in folds, and then trained on all rows.

use std::fmt;

use serde::Serialize;
use tacit_learn::features::Features;
use tacit_learn::{Kind, Recipe, SavedModel, Scheme};

use crate::channels::ChosenColumns;
use crate::forward::SchemeInputs;
use crate::node_choice::{NodeChoice, Purpose};
use crate::node_data::NodeData;
use crate::node_evaluation::{evaluate, evaluate_forward};
use crate::progress::ProgressCounter;
use crate::recommend::Contender;
use crate::{Cost, Error, Errors, Options, Score, number};

#[derive(Clone, Debug, Serialize)]
pub struct Candidate {
    pub scheme: Scheme,
    pub model: Kind,
    /// The channels that it reads. The node powers no other.
    pub channels: Vec<String>,
    /// What it is shown of them.
    #[serde(skip)]
    pub features: Features,
    /// What it remembers, and how soon it reports a change, in a sentence.
    pub behaviour: Option<String>,
    /// `None` where all labels came from clusters.
    #[serde(flatten)]
    pub score: Option<Score>,
    /// In the place of that, for a number.
    #[serde(flatten)]
    pub errors: Option<Errors>,
    #[serde(flatten)]
    pub cost: Cost,
    /// Trained on all rows, and ready to upload.
    #[serde(skip)]
    pub saved_model: SavedModel,
}

impl Candidate {
    /// Higher for the better of one node's candidates, by the scores alone.
    pub fn merit(&self) -> f64 {
        match (&self.score, &self.errors) {
            (Some(score), _) => score.deciding_f1(),
            (None, Some(errors)) => -errors.mae,
            (None, None) => 0.0,
        }
    }
}

pub(super) struct TrainedCandidate {
    pub candidate: Candidate,
    pub recipe: Recipe,
    tested_bytes: usize,
    pub drops_columns: bool,
}

impl TrainedCandidate {
    /// `None` if it has no score.
    pub fn contender(&self) -> Option<Contender<'_>> {
        Some(Contender {
            score: self.candidate.score.as_ref()?,
            cost: &self.candidate.cost,
            scheme: self.candidate.scheme,
            kind: self.candidate.model,
            drops_channels: self.drops_columns,
            tested_bytes: self.tested_bytes,
            handicap: 0.0,
        })
    }
}

/// What a group of candidates reads.
pub(crate) struct Reading {
    pub columns: ChosenColumns,
    pub inputs: SchemeInputs,
    pub drops_columns: bool,
}

impl Reading {
    pub fn of(node: &NodeData, columns: ChosenColumns, options: &Options) -> Self {
        let dataset = node.dataset.with_columns(&columns.on_all_rows);
        Self {
            inputs: SchemeInputs::choose(&dataset, options),
            columns,
            drops_columns: false,
        }
    }
}

pub(super) struct CandidatePlan<'a> {
    pub choice: NodeChoice,
    pub reading: &'a Reading,
}

/// A model's score and cost, and the recipe that they stand for.
pub(super) struct Tested {
    pub score: Option<Score>,
    errors: Option<Errors>,
    pub cost: Cost,
    recipe: Recipe,
}

impl CandidatePlan<'_> {
    /// Forward in time if the node has enough rows for that, and otherwise on the paper's folds.
    pub fn test(
        &self,
        node: &NodeData,
        options: &Options,
        progress: &ProgressCounter,
    ) -> Result<Tested, Error> {
        let columns = &self.reading.columns;
        let inputs = self.reading.inputs.under(self.choice.scheme);
        let recipe = Recipe {
            features: inputs.features,
            ..self.choice.recipe(&node.name, Purpose::Training, options)
        };
        let Some(test) = &node.forward else {
            let tested = evaluate(node, &recipe, &columns.on_all_rows, options, progress)?;
            return Ok(Tested {
                score: tested.score,
                errors: None,
                cost: tested.cost,
                recipe,
            });
        };
        if node.dataset.target.holds_numbers() {
            let tested = number::evaluate(node, &test.folds, &recipe, columns, options, progress)?;
            return Ok(Tested {
                score: None,
                errors: Some(Errors::of(
                    &node.dataset,
                    &test.folds,
                    &tested.beliefs,
                    inputs.features,
                )),
                cost: tested.cost,
                recipe: tested.recipe,
            });
        }
        let tested = evaluate_forward(node, test, &recipe, inputs, columns, options, progress)?;
        Ok(Tested {
            score: Some(tested.score),
            errors: None,
            cost: tested.cost,
            recipe: tested.recipe,
        })
    }

    pub fn train(
        &self,
        node: &NodeData,
        options: &Options,
        progress: &ProgressCounter,
    ) -> Result<TrainedCandidate, Error> {
        // The step for the final model comes first, so that it counts even if a fold fails.
        progress.advance(1)?;
        let tested = self.test(node, options, progress)?;
        let tested_bytes = tested.cost.model_bytes;

        let columns = &self.reading.columns.on_all_rows;
        let saved_model = tacit_learn::train(&node.dataset.with_columns(columns), &tested.recipe)?;
        let candidate = Candidate {
            scheme: self.choice.scheme,
            model: self.choice.kind,
            channels: node.channel_names(columns),
            features: tested.recipe.features(),
            behaviour: tacit_learn::describe(&saved_model),
            score: tested.score,
            errors: tested.errors,
            cost: tested.cost.with_model_bytes(saved_model.program.len()),
            saved_model,
        };
        Ok(TrainedCandidate {
            candidate,
            recipe: tested.recipe,
            tested_bytes,
            drops_columns: self.reading.drops_columns,
        })
    }
}

impl fmt::Display for CandidatePlan<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.reading.drops_columns {
            write!(formatter, "{} on fewer channels", self.choice)
        } else {
            write!(formatter, "{}", self.choice)
        }
    }
}
