//! The models that a node could run: tested in folds, and then trained on all rows.

use itertools::Itertools;
use serde::Serialize;
use tacit_learn::features::Features;
use tacit_learn::{Kind, Recipe, SavedModel, Scheme, TrainError, train_each};

use crate::attempts::{OfEach, attempt_each};
use crate::channels::{ChosenColumns, with_columns};
use crate::forward::SchemeInputs;
use crate::node_choice::{NodeChoice, Purpose};
use crate::node_data::NodeData;
use crate::node_evaluation::Evaluator;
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

/// A model's score and cost, and the recipe that they stand for.
pub(super) struct Tested {
    pub score: Option<Score>,
    errors: Option<Errors>,
    pub cost: Cost,
    recipe: Recipe,
}

impl Reading {
    pub fn of(node: &NodeData, columns: ChosenColumns, options: &Options) -> Self {
        let dataset = with_columns(&node.dataset, &columns.on_all_rows);
        Self {
            inputs: SchemeInputs::choose(&dataset, Purpose::Training, options),
            columns,
            drops_columns: false,
        }
    }

    /// What the candidate that makes this `choice` is called.
    pub(super) fn title(&self, choice: NodeChoice) -> String {
        if self.drops_columns {
            format!("{choice} on fewer channels")
        } else {
            choice.to_string()
        }
    }

    /// Forward in time if the node has enough rows for that, and otherwise on the paper's folds.
    pub(super) fn test(
        &self,
        node: &NodeData,
        choices: &[NodeChoice],
        options: &Options,
        progress: &ProgressCounter,
    ) -> Result<OfEach<Tested>, Error> {
        let recipe = |choice: &NodeChoice| {
            self.inputs
                .added_to(choice.recipe(&node.name, Purpose::Training, options))
        };
        let recipes: Vec<_> = choices.iter().map(recipe).collect();
        let evaluator = || Evaluator::new(node, &self.columns, options, progress);
        match &node.forward {
            Some(test) if node.dataset.target.holds_numbers() => {
                attempt_each(&recipes, node.value_count(), |recipe| {
                    let tested = number::evaluate(
                        node,
                        &test.folds,
                        recipe,
                        &self.columns,
                        options,
                        progress,
                    )?;
                    Ok(Tested {
                        score: None,
                        errors: Some(Errors::of(
                            &node.dataset,
                            &test.folds,
                            &tested.beliefs,
                            recipe.features,
                        )),
                        cost: tested.cost,
                        recipe: tested.recipe,
                    })
                })
            }
            Some(test) => {
                let tested = evaluator()
                    .forward(test, &recipes, &self.inputs)?
                    .into_iter();
                let tested = tested.map_ok(|tested| Tested {
                    score: Some(tested.score),
                    errors: None,
                    cost: tested.cost,
                    recipe: tested.recipe,
                });
                Ok(tested.collect())
            }
            None => {
                let tested = evaluator().held_out(&recipes)?.into_iter().zip(recipes);
                let tested = tested.map(|(tested, recipe)| {
                    tested.map(|tested| Tested {
                        score: tested.score,
                        errors: None,
                        cost: tested.cost,
                        recipe,
                    })
                });
                Ok(tested.collect())
            }
        }
    }

    pub(super) fn train(
        &self,
        node: &NodeData,
        choices: &[NodeChoice],
        options: &Options,
        progress: &ProgressCounter,
    ) -> Result<OfEach<TrainedCandidate>, Error> {
        let tested = self.test(node, choices, options, progress)?;
        let recipes: Vec<_> = tested
            .iter()
            .flatten()
            .map(|tested| tested.recipe)
            .collect();
        let dataset = with_columns(&node.dataset, &self.columns.on_all_rows);
        let mut models = train_each(&dataset, &recipes).into_iter();
        progress.advance(choices.len())?;

        let candidate = |tested: Result<Tested, TrainError>| {
            let tested = tested?;
            let model = models.next().expect("each that was tested was trained")?;
            Ok(self.candidate(node, tested, model))
        };
        Ok(tested.into_iter().map(candidate).collect())
    }

    fn candidate(
        &self,
        node: &NodeData,
        tested: Tested,
        saved_model: SavedModel,
    ) -> TrainedCandidate {
        TrainedCandidate {
            recipe: tested.recipe,
            tested_bytes: tested.cost.model_bytes,
            drops_columns: self.drops_columns,
            candidate: Candidate {
                scheme: tested.recipe.scheme,
                model: tested.recipe.kind,
                channels: node.channel_names(&self.columns.on_all_rows),
                features: tested.recipe.features(),
                behaviour: tacit_learn::describe(&saved_model),
                score: tested.score,
                errors: tested.errors,
                cost: tested.cost.with_model_bytes(saved_model.program.len()),
                saved_model,
            },
        }
    }
}
