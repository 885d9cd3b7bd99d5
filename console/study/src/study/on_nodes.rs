//! The experiments in which each node runs its own model, and the sink combines their labels.

use itertools::Itertools;
use rayon::prelude::*;
use tacit_learn::TrainError;
use tacit_learn::features::Features;
use tacit_learn::score::{ForwardScore, Risks};
use tacit_recording::{Dataset, DatasetError, Recording};

use super::context::StudyContext;
use super::node_tests::{TestedNode, test_node};
use super::packed_labels::PackedLabels;
use super::result::SchemeResult;
use super::room::{ConstantNode, Room, Voice};
use crate::attempts::{OfEach, add_new_notes, attempt_all};
use crate::forward::ForwardTest;
use crate::node_choice::{NodeChoice, Purpose};
use crate::node_data::{NodeData, why_node_cannot_learn};
use crate::{Error, Options, Outlook, parallel};

/// The nodes that have something to learn.
#[derive(Default)]
pub(super) struct Learners {
    pub nodes: Vec<NodeData>,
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
        let prepare = |log| {
            let mut node = NodeData::new(recording, log)?;
            if node.forward.as_ref().map(|own| &own.folds) != forward.map(|room| &room.folds) {
                node.forward =
                    forward.map(|room| ForwardTest::new(&node.dataset, room.folds.clone()));
            }
            Ok(node)
        };
        let prepared: Vec<_> = recording.nodes.par_iter().map(prepare).collect();
        let node_count = prepared.iter().flatten().count();
        let purpose = Purpose::Study { node_count };
        for (log, prepared) in recording.nodes.iter().zip(prepared) {
            match prepared {
                Ok(node) => {
                    add_new_notes(notes, node.notes(purpose.max_rows(), options));
                    nodes.push(node);
                }
                Err(error) => {
                    notes.push(why_node_cannot_learn(log, &error));
                    if let DatasetError::OneClass { class, .. } = &error {
                        constant_nodes.push(ConstantNode::new(log, class));
                    }
                }
            }
        }

        if options.tune && !purpose.allows_tuning() {
            notes.push(
                "With so many nodes, their models are not tuned. `tacit train` tunes them."
                    .to_owned(),
            );
        }
        Self {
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
    let node_count = learners.nodes.len();
    let largest = learners.nodes.iter().map(NodeData::value_count).max();
    let by_node = parallel::map_jobs(&learners.nodes, largest.unwrap_or(0), |node| {
        test_node(context, node, Purpose::Study { node_count }, choices)
    })?;
    let attempts = attempt_all(choices, context.value_count(), |&choice| {
        let place = choices.iter().take_while(|&&other| other != choice).count();
        combine(
            context,
            room,
            choice,
            by_node.iter().map(|own: &OfEach<_>| &own[place]),
        )
    })?;

    notes.extend(attempts.notes);
    notes.extend(shared_label_note(room, learners, &attempts.successes));
    Ok(attempts.successes)
}

/// The room's result, from each node's.
fn combine<'a>(
    context: &StudyContext,
    room: &Room,
    choice: NodeChoice,
    of_nodes: impl Iterator<Item = &'a Result<TestedNode, TrainError>>,
) -> Result<SchemeResult, Error> {
    let tested: Vec<_> = of_nodes
        .map(|node| node.as_ref().map_err(Clone::clone))
        .try_collect()?;
    let of_nodes: Vec<_> = tested
        .iter()
        .map(|node| node.predictions.map(PackedLabels::unpacked))
        .collect();
    let result = SchemeResult::new(
        choice.scheme,
        choice.kind,
        context.dataset,
        &room.predictions(context, &of_nodes.iter().collect_vec()),
        tested.iter().map(|node| node.result.clone()).collect(),
        tested.iter().map(|node| node.recipe).collect(),
        tested.iter().map(|node| node.seconds).sum(),
    )?;

    let Some(test) = context.forward else {
        return Ok(result);
    };
    Ok(result.with_forward_test(room_outlook(context.dataset, test, room, &tested)))
}

/// Its risks are the nodes' mean, and its features are those of the first node that reads the
/// clock, or else of the first.
fn room_outlook(
    dataset: &Dataset,
    test: &ForwardTest,
    room: &Room,
    nodes: &[&TestedNode],
) -> Outlook {
    let of_fold = |fold: usize| {
        let beliefs: Vec<_> = nodes
            .iter()
            .map(|node| node.beliefs[fold].unpacked())
            .collect();
        room.labels(&beliefs.iter().map(Vec::as_slice).collect_vec())
    };
    let labels: Vec<_> = (0..test.folds.count()).map(of_fold).collect();
    let score = ForwardScore::of_labels(dataset, &test.folds, &labels);

    let outlooks = nodes.iter().filter_map(|node| node.outlook.as_ref());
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
