//! The experiments in which each node runs its own model, and the sink combines their labels.

use tacit_recording::{DatasetError, Recording, Watch, class_count};

use super::context::StudyContext;
use super::result::{NodeResult, Programs, SchemeResult};
use super::room::{ConstantNode, Room};
use crate::Error;
use crate::attempts::attempt_all;
use crate::node_choice::{NodeChoice, Purpose};
use crate::node_data::{NodeData, why_node_cannot_learn};
use crate::node_evaluation::{NodeEvaluation, evaluate};
use crate::score::Predictions;

/// The nodes that have something to learn.
#[derive(Default)]
pub(super) struct Learners {
    pub nodes: Vec<NodeData>,
    constant_nodes: Vec<ConstantNode>,
}

impl Learners {
    /// Adds to `notes` what there is to say of each node.
    pub fn of(recording: &Recording, notes: &mut Vec<String>) -> Self {
        let mut nodes = Vec::new();
        let mut constant_nodes = Vec::new();
        for log in &recording.nodes {
            match NodeData::new(recording, log) {
                Ok(node) => {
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

        Self {
            nodes,
            constant_nodes,
        }
    }

    /// Of all nodes together.
    pub fn fold_count(&self) -> usize {
        self.nodes.iter().map(|node| node.folds.count()).sum()
    }

    pub fn room(&self, context: &StudyContext) -> Room {
        let logs: Vec<_> = context.recording.nodes.iter().collect();
        Room::new(
            context.dataset,
            &Watch::all(context.recording, &logs),
            &self.nodes,
            &self.constant_nodes,
            &context.options.rules,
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
        run_choice(context, &learners.nodes, room, choice)
    })?;

    notes.extend(attempts.notes);
    notes.extend(shared_label_note(room, learners, &attempts.successes));
    Ok(attempts.successes)
}

fn run_choice(
    context: &StudyContext,
    nodes: &[NodeData],
    room: &Room,
    choice: NodeChoice,
) -> Result<SchemeResult, Error> {
    let mut recipes = Vec::new();
    let mut outcomes = Vec::new();
    // Every node is tried even if one fails, so that the progress reaches its total.
    for node in nodes {
        let recipe = choice.recipe(&node.name, Purpose::Study, context.options);
        outcomes.push(evaluate(
            node,
            &recipe,
            None,
            context.options,
            &context.progress,
        ));
        recipes.push(recipe);
    }
    let evaluations = outcomes.into_iter().collect::<Result<Vec<_>, _>>()?;

    let predictions = room_predictions(context, room, &evaluations);
    let seconds = evaluations
        .iter()
        .map(|evaluation| evaluation.seconds)
        .sum();
    let node_results = nodes
        .iter()
        .zip(evaluations)
        .map(|(node, evaluation)| NodeResult {
            name: node.name.clone(),
            score: evaluation.score,
            cost: evaluation.cost,
        });
    SchemeResult::new(
        choice.scheme,
        choice.kind,
        context.dataset,
        &predictions,
        node_results.collect(),
        Programs::ToTrain(recipes),
        seconds,
    )
}

/// There are predictions for days left out only if the room and every node have enough days.
fn room_predictions(
    context: &StudyContext,
    room: &Room,
    evaluations: &[NodeEvaluation],
) -> Predictions {
    let of_nodes = || evaluations.iter().map(|evaluation| &evaluation.predictions);
    let paper: Vec<_> = of_nodes().map(|node| node.paper.as_slice()).collect();
    let by_day: Option<Vec<_>> = match context.folds.by_day {
        Some(_) => of_nodes().map(|node| node.by_day.as_deref()).collect(),
        None => None,
    };
    Predictions {
        paper: room.labels(&paper),
        by_day: by_day.map(|by_day| room.labels(&by_day)),
    }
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
             --features {name}, another --combine, or --one-node for all channels on one board."
        );
    }
    Some(note)
}
