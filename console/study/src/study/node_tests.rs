//! Every scheme and model on one node, kept small until all the nodes have theirs.

use tacit_learn::Recipe;

use super::context::StudyContext;
use super::packed_labels::PackedLabels;
use super::result::NodeResult;
use crate::attempts::OfEach;
use crate::channels::ChosenColumns;
use crate::folds::PerFoldKind;
use crate::forward::SchemeInputs;
use crate::node_choice::{NodeChoice, Purpose};
use crate::node_data::NodeData;
use crate::node_evaluation::{Evaluator, ForwardEvaluation, NodeEvaluation};
use crate::{Error, Outlook, Score};

/// One model on one node.
pub(super) struct TestedNode {
    pub result: NodeResult,
    /// On the paper's folds and on days left out, with the readings alone.
    pub predictions: PerFoldKind<PackedLabels>,
    pub seconds: f64,
    /// What the sink believes in each forward fold, if there are any.
    pub beliefs: Vec<PackedLabels>,
    pub outlook: Option<Outlook>,
    /// For the program that the node would get.
    pub recipe: Recipe,
}

/// One for each of `choices`.
pub(super) fn test_node(
    context: &StudyContext,
    node: &NodeData,
    purpose: Purpose,
    choices: &[NodeChoice],
) -> Result<OfEach<TestedNode>, Error> {
    let options = context.options;
    let inputs = SchemeInputs::choose(&node.dataset, purpose, options);
    let columns = ChosenColumns::all(node);
    let evaluator = Evaluator::new(node, &columns, options, &context.progress);
    let plain_recipe = |choice: &NodeChoice| choice.recipe(&node.name, purpose, options);
    let plain: Vec<_> = choices.iter().map(plain_recipe).collect();
    let recipes: Vec<_> = plain.iter().map(|&plain| inputs.added_to(plain)).collect();

    let reproductions = evaluator.held_out(&plain)?;
    let forward = node
        .forward
        .as_ref()
        .map(|test| evaluator.forward(test, &recipes, &inputs));
    let mut forward = forward.transpose()?.into_iter().flatten();
    let tested = |(reproduction, recipe): (Result<_, _>, _)| {
        let forward = forward.next().transpose()?;
        Ok(TestedNode::new(node, reproduction?, forward, recipe))
    };
    Ok(reproductions.into_iter().zip(recipes).map(tested).collect())
}

impl TestedNode {
    fn new(
        node: &NodeData,
        reproduction: NodeEvaluation,
        forward: Option<ForwardEvaluation>,
        recipe: Recipe,
    ) -> Self {
        let outlook = forward
            .as_ref()
            .and_then(|forward| forward.score.outlook.clone());
        let beliefs = forward.iter().flat_map(|forward| &forward.beliefs);
        Self {
            result: NodeResult {
                name: node.name.clone(),
                score: reproduction.score.map(|score| Score {
                    outlook: outlook.clone(),
                    ..score
                }),
                cost: reproduction.cost,
                forward_cost: forward.as_ref().map(|forward| forward.cost.clone()),
            },
            predictions: reproduction
                .predictions
                .map(|labels| PackedLabels::new(labels)),
            seconds: reproduction.seconds,
            beliefs: beliefs.map(|labels| PackedLabels::new(labels)).collect(),
            recipe: forward.as_ref().map_or(recipe, |forward| forward.recipe),
            outlook,
        }
    }
}
