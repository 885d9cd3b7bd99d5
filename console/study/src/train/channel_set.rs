//! The models on one set of a node's channels: tested in folds, and then trained on all rows.

use itertools::Itertools;
use tacit_learn::folds::ForwardFolds;
use tacit_learn::{Recipe, SavedModel, TrainError, train_each};

use super::candidate::{Candidate, TrainedCandidate};
use crate::attempts::{OfEach, attempt_each};
use crate::channels::{ChosenColumns, with_columns};
use crate::forward::SchemeInputs;
use crate::node_choice::{NodeChoice, Purpose};
use crate::node_data::NodeData;
use crate::node_evaluation::{Evaluator, ForwardEvaluation, NodeEvaluation};
use crate::progress::ProgressCounter;
use crate::{Cost, Error, Errors, Options, Score, number};

/// What a group of candidates reads, and what they are shown of it.
pub(crate) struct ChannelSet {
    pub columns: ChosenColumns,
    pub inputs: SchemeInputs,
    /// It leaves sensors off to save energy.
    pub drops_columns: bool,
}

/// A model's score and cost, and the recipe that they stand for.
pub(super) struct Tested {
    pub score: Option<Score>,
    errors: Option<Errors>,
    pub cost: Cost,
    recipe: Recipe,
}

impl ChannelSet {
    pub(super) fn of(node: &NodeData, columns: ChosenColumns, options: &Options) -> Self {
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
        let recipe = |choice: &NodeChoice| choice.recipe(&node.name, Purpose::Training, options);
        let recipes = choices.iter().map(recipe);
        let recipes = Vec::from_iter(recipes.map(|recipe| self.inputs.added_to(recipe)));
        let evaluator = || Evaluator::new(node, &self.columns, options, progress);
        match &node.forward {
            Some(test) if node.dataset.target.holds_numbers() => {
                attempt_each(&recipes, node.value_count(), |recipe| {
                    self.test_number(node, &test.folds, recipe, options, progress)
                })
            }
            Some(test) => {
                let evaluations = evaluator().forward(test, &recipes, &self.inputs)?;
                Ok(evaluations.into_iter().map_ok(Tested::forward).collect())
            }
            None => {
                let evaluations = evaluator().held_out(&recipes)?.into_iter().zip(recipes);
                let tested = evaluations.map(|(own, recipe)| Ok(Tested::held_out(own?, recipe)));
                Ok(tested.collect())
            }
        }
    }

    fn test_number(
        &self,
        node: &NodeData,
        folds: &ForwardFolds,
        recipe: &Recipe,
        options: &Options,
        progress: &ProgressCounter,
    ) -> Result<Tested, Error> {
        let evaluation = number::evaluate(node, folds, recipe, &self.columns, options, progress)?;
        let errors = Errors::of(&node.dataset, folds, &evaluation.beliefs, recipe.features);
        Ok(Tested {
            score: None,
            errors: Some(errors),
            cost: evaluation.cost,
            recipe: evaluation.recipe,
        })
    }

    pub(super) fn train(
        &self,
        node: &NodeData,
        choices: &[NodeChoice],
        options: &Options,
        progress: &ProgressCounter,
    ) -> Result<OfEach<TrainedCandidate>, Error> {
        let tested = self.test(node, choices, options, progress)?;
        let recipes = Vec::from_iter(tested.iter().flatten().map(|tested| tested.recipe));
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

impl Tested {
    fn forward(evaluation: ForwardEvaluation) -> Self {
        Self {
            score: Some(evaluation.score),
            errors: None,
            cost: evaluation.cost,
            recipe: evaluation.recipe,
        }
    }

    fn held_out(evaluation: NodeEvaluation, recipe: Recipe) -> Self {
        Self {
            score: evaluation.score,
            errors: None,
            cost: evaluation.cost,
            recipe,
        }
    }
}
