//! The experiments in which each node runs its own model, and the sink combines their labels.

use itertools::Itertools;
use rayon::prelude::*;
use tacit_learn::Recipe;
use tacit_learn::features::Features;
use tacit_learn::score::{ForwardScore, Risks};
use tacit_recording::{Dataset, DatasetError, Recording, class_count};

use super::context::StudyContext;
use super::result::{NodeResult, SchemeResult};
use super::room::{ConstantNode, Room, Voice};
use crate::attempts::attempt_all;
use crate::channels::ChosenColumns;
use crate::forward::{ForwardTest, Inputs, SchemeInputs};
use crate::node_choice::{NodeChoice, Purpose};
use crate::node_data::{NodeData, why_node_cannot_learn};
use crate::node_evaluation::{ForwardEvaluation, NodeEvaluation, evaluate, evaluate_forward};

use crate::{Cost, Error, Options, Outlook, Score};

/// The nodes that have something to learn.
#[derive(Default)]
pub(super) struct Learners {
    pub nodes: Vec<NodeData>,
    /// For each of them, what a model is shown when it is tested forward.
    inputs: Vec<SchemeInputs>,
    constant_nodes: Vec<ConstantNode>,
}

impl Learners {
    /// They are tested forward on the room's folds. Adds to `notes` what there is to say of each.
    pub fn of(
        recording: &Recording,
        forward: Option<&ForwardTest>,
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Self {
        let mut nodes = Vec::new();
        let mut constant_nodes = Vec::new();
        for log in &recording.nodes {
            match NodeData::new(recording, log) {
                Ok(mut node) => {
                    node.forward =
                        forward.map(|room| ForwardTest::new(&node.dataset, room.folds.clone()));
                    add_new_notes(notes, &node.notes);
                    nodes.push(node);
                }
                Err(error) => {
                    notes.push(why_node_cannot_learn(log, &error));
                    if let DatasetError::OneClass { class, .. } = &error {
                        constant_nodes.push(ConstantNode {
                            placement: log.placement(),
                            count: class_count(class).unwrap_or(0),
                        });
                    }
                }
            }
        }

        let inputs = |node: &NodeData| SchemeInputs::choose(&node.dataset, options);
        Self {
            inputs: nodes.par_iter().map(inputs).collect(),
            nodes,
            constant_nodes,
        }
    }

    /// Of all nodes together.
    pub fn fold_count(&self) -> usize {
        self.nodes
            .iter()
            .map(|node| node.folds.count() + node.forward_fold_count())
            .sum()
    }

    pub fn room(&self, context: &StudyContext) -> Room {
        let voices = self.nodes.iter().map(|node| Voice {
            placement: &node.placement,
            dataset: &node.dataset,
        });
        Room::new(
            context,
            &context.dataset.target.classes,
            &voices.collect_vec(),
            &self.constant_nodes,
        )
    }
}

fn add_new_notes(notes: &mut Vec<String>, more: &[String]) {
    for note in more {
        if !notes.contains(note) {
            notes.push(note.clone());
        }
    }
}

/// A result for each of `choices` that every learner can run. The others are added to `notes`.
pub(super) fn run(
    context: &StudyContext,
    learners: &Learners,
    room: &Room,
    choices: &[NodeChoice],
    notes: &mut Vec<String>,
) -> Result<Vec<SchemeResult>, Error> {
    if learners.nodes.is_empty() {
        return Ok(Vec::new());
    }
    let attempts = attempt_all(choices, context.value_count(), |&choice| {
        run_choice(context, learners, room, choice)
    })?;

    notes.extend(attempts.notes);
    notes.extend(shared_label_note(room, learners, &attempts.successes));
    Ok(attempts.successes)
}

fn run_choice(
    context: &StudyContext,
    learners: &Learners,
    room: &Room,
    choice: NodeChoice,
) -> Result<SchemeResult, Error> {
    let nodes = &learners.nodes;
    // Every node is tried even if one fails, so that the progress reaches its total.
    let outcomes: Vec<_> = nodes
        .iter()
        .zip(&learners.inputs)
        .map(|(node, inputs)| test_node(context, node, choice, inputs.under(choice.scheme)))
        .collect();
    let tested = outcomes.into_iter().collect::<Result<Vec<_>, _>>()?;

    let of_nodes = tested.iter().map(|node| &node.reproduction.predictions);
    let predictions = room.predictions(context, &of_nodes.collect_vec());
    let result = SchemeResult::new(
        choice.scheme,
        choice.kind,
        context.dataset,
        &predictions,
        nodes
            .iter()
            .zip(&tested)
            .map(|(node, tested)| tested.result(node))
            .collect(),
        tested.iter().map(|tested| tested.recipe).collect(),
        tested
            .iter()
            .map(|tested| tested.reproduction.seconds)
            .sum(),
    )?;

    let forward: Option<Vec<_>> = tested
        .iter()
        .map(|tested| tested.forward.as_ref())
        .collect();
    let (Some(test), Some(forward)) = (context.forward, forward) else {
        return Ok(result);
    };
    let costs = forward.iter().map(|node| node.cost.clone());
    Ok(SchemeResult {
        forward_cost: costs.reduce(Cost::combine),
        ..result.with_outlook(room_outlook(context.dataset, test, room, &forward))
    })
}

struct TestedNode {
    /// On the paper's folds and on days left out, with the readings alone.
    reproduction: NodeEvaluation,
    forward: Option<ForwardEvaluation>,
    /// For the program that the node would get.
    recipe: Recipe,
}

impl TestedNode {
    fn result(&self, node: &NodeData) -> NodeResult {
        let outlook = self
            .forward
            .as_ref()
            .and_then(|forward| forward.score.outlook.clone());
        NodeResult {
            name: node.name.clone(),
            score: self
                .reproduction
                .score
                .clone()
                .map(|score| Score { outlook, ..score }),
            cost: self.reproduction.cost.clone(),
            forward_cost: self.forward.as_ref().map(|forward| forward.cost.clone()),
        }
    }
}

fn test_node(
    context: &StudyContext,
    node: &NodeData,
    choice: NodeChoice,
    inputs: &Inputs,
) -> Result<TestedNode, Error> {
    let StudyContext {
        options, progress, ..
    } = context;
    let plain = choice.recipe(&node.name, Purpose::Study, options);
    let recipe = Recipe {
        features: inputs.features,
        ..plain
    };
    let columns = ChosenColumns::all(node);

    let reproduction = evaluate(node, &plain, &columns.on_all_rows, options, progress);
    let forward = node
        .forward
        .as_ref()
        .map(|test| evaluate_forward(node, test, &recipe, inputs, &columns, options, progress));
    let forward = forward.transpose()?;
    Ok(TestedNode {
        reproduction: reproduction?,
        recipe: forward.as_ref().map_or(recipe, |forward| forward.recipe),
        forward,
    })
}

/// Its risks are the nodes' mean, and its features are those of the first node that reads the clock, or else of the first.
fn room_outlook(
    dataset: &Dataset,
    test: &ForwardTest,
    room: &Room,
    nodes: &[&ForwardEvaluation],
) -> Outlook {
    let of_fold = |fold: usize| {
        let beliefs: Vec<_> = nodes
            .iter()
            .map(|node| node.beliefs[fold].as_slice())
            .collect();
        room.labels(&beliefs)
    };
    let labels: Vec<_> = (0..test.folds.count()).map(of_fold).collect();
    let score = ForwardScore::of_labels(dataset, &test.folds, &labels);

    let outlooks = nodes.iter().filter_map(|node| node.score.outlook.as_ref());
    let risks = Risks::mean(&Vec::from_iter(outlooks.clone().map(|node| node.risks)));
    let features = outlooks
        .map(|node| node.features)
        .find_or_first(|features| features.reads_clock());
    test.outlook(&score, features.unwrap_or(Features::READINGS), risks)
}

/// Nodes that share a label may do worse together than the best of them alone, and users should
/// know.
fn shared_label_note(room: &Room, learners: &Learners, results: &[SchemeResult]) -> Option<String> {
    let shared = room.first_shared_zone()?;
    let f1_together = SchemeResult::best(results)?.f1();
    let (name, f1_alone) = results
        .iter()
        .flat_map(|result| &result.nodes)
        .filter_map(|node| Some((&node.name, node.score.as_ref()?.deciding_f1())))
        .max_by(|(_, a), (_, b)| a.total_cmp(b))?;

    let mut note = format!(
        "{} nodes share one label. Each guesses it alone, and the rule \"{}\" combines them.",
        shared.node_count, shared.rule
    );
    let is_whole_room = shared.node_count == learners.nodes.len();
    if is_whole_room && f1_alone > f1_together {
        note += &format!(
            " {name} alone reaches an F1 of {f1_alone:.3}, against {f1_together:.3} together: try \
             fused, --features {name}, another --combine, or --one-node for all channels on one board."
        );
    }
    Some(note)
}
