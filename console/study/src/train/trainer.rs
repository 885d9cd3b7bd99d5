//! Training one node: on all its channels, then on fewer, and against the baselines.

use itertools::Itertools;
use tacit_learn::folds::MIN_NUMBER_ROWS;
use tacit_learn::{Recipe, Scheme};
use tacit_recording::{NodeLog, Recording};

use super::advice::Advice;
use super::candidate::TrainedCandidate;
use super::channel_set::ChannelSet;
use super::{Candidate, NodeTraining};
use crate::attempts::Attempts;
use crate::channels::{ChosenColumns, giveaway_notes};
use crate::forward::limits;
use crate::node_choice::{NodeChoice, Purpose};
use crate::node_data::NodeData;
use crate::progress::ProgressCounter;
use crate::{Baseline, Cost, Error, Options, ScoredRows};

pub(crate) struct Trainer<'a> {
    pub recording: &'a Recording,
    /// For a node whose labels are classes.
    pub choices: Vec<NodeChoice>,
    pub options: &'a Options,
    pub progress: ProgressCounter<'a>,
}

pub(crate) struct TrainedNode<'a> {
    pub training: NodeTraining,
    /// `None` if no model is recommended.
    pub finalist: Option<Finalist<'a>>,
}

/// The model that a node would run alone, with all that it takes to test it again in its zone.
pub(crate) struct Finalist<'a> {
    pub node: &'a NodeData,
    /// Among the node's candidates.
    pub index: usize,
    pub candidate: Candidate,
    pub recipe: Recipe,
    pub channel_set: ChannelSet,
}

impl TrainedNode<'_> {
    /// `sentence` says why it has no candidates.
    pub fn untrained(log: &NodeLog, sentence: String) -> Self {
        let training = NodeTraining {
            name: log.name.clone(),
            zone: log.zone.clone(),
            sentence,
            ..NodeTraining::default()
        };
        Self {
            training,
            finalist: None,
        }
    }
}

impl Trainer<'_> {
    pub fn train_node<'a>(
        &self,
        log: &NodeLog,
        node: &'a NodeData,
    ) -> Result<TrainedNode<'a>, Error> {
        let choices = &choices_of(node, &self.choices, self.options);
        if let Some(sentence) = why_nothing_can_be_tried(node, choices) {
            return Ok(TrainedNode::untrained(log, sentence));
        }

        let mut notes = node.notes(Purpose::Training.max_rows(), self.options);
        let on_all = self.on_all_columns(node, &mut notes);
        let on_fewer = self.on_fewer_columns(node, &on_all, choices.len())?;
        let channel_sets = [&on_all].into_iter().chain(&on_fewer);
        let trained = self.train_candidates(node, choices, channel_sets, &mut notes)?;
        if node.has_truth {
            notes.extend(giveaway_notes(&node.dataset, self.recording));
        }

        let streaming = node.streaming_cost(self.options);
        let advice = self.advise(node, &trained, &on_all, &streaming)?;
        let finalist = advice.recommended.map(|index| {
            let winner = &trained[index];
            Finalist {
                node,
                index,
                candidate: winner.candidate.clone(),
                recipe: winner.recipe,
                channel_set: on_fewer.filter(|_| winner.drops_columns).unwrap_or(on_all),
            }
        });
        if let Some(Finalist { candidate, .. }) = &finalist {
            let Candidate { score, errors, .. } = candidate;
            notes.extend(limits(score.as_ref(), errors.as_ref(), &node.dataset));
        }

        let candidates = Vec::from_iter(trained.into_iter().map(|trained| trained.candidate));
        let training = NodeTraining {
            name: log.name.clone(),
            zone: log.zone.clone(),
            classes: node.dataset.target.shown_classes(),
            rows: node.dataset.times.len(),
            scored_rows: scored_rows(node, &candidates),
            candidates,
            recommended: advice.recommended,
            expected: advice.expected,
            days_needed: advice.days_needed,
            baselines: advice.baselines,
            number: advice.number,
            sentence: advice.sentence,
            notes,
            streaming: Some(streaming),
        };
        Ok(TrainedNode { training, finalist })
    }

    /// Each of `choices` on each of `channel_sets`. Those that fail are added to `notes`.
    fn train_candidates<'a>(
        &self,
        node: &NodeData,
        choices: &[NodeChoice],
        channel_sets: impl Iterator<Item = &'a ChannelSet>,
        notes: &mut Vec<String>,
    ) -> Result<Vec<TrainedCandidate>, Error> {
        let mut outcomes = Vec::new();
        for channel_set in channel_sets {
            let titles = choices.iter().map(|&choice| channel_set.title(choice));
            let trained = channel_set.train(node, choices, self.options, &self.progress)?;
            outcomes.extend(titles.zip(trained));
        }
        let attempts = Attempts::of(outcomes.into_iter());
        notes.extend(attempts.notes);
        Ok(attempts.successes)
    }

    fn advise(
        &self,
        node: &NodeData,
        trained: &[TrainedCandidate],
        on_all: &ChannelSet,
        streaming: &Cost,
    ) -> Result<Advice, Error> {
        let options = self.options;
        if let Some(test) = &node.forward
            && node.dataset.target.holds_numbers()
        {
            return Ok(Advice::of_number(node, trained, &test.folds, options));
        }
        let baselines = self.baselines(node, on_all)?;
        Ok(Advice::new(node, trained, baselines, streaming, options))
    }

    /// Unless the node must keep them, columns that tell nothing are left off and added to `notes`.
    fn on_all_columns(&self, node: &NodeData, notes: &mut Vec<String>) -> ChannelSet {
        let columns = if self.options.keep_channels {
            ChosenColumns::all(node)
        } else {
            ChosenColumns::distinct(node, notes)
        };
        ChannelSet::of(node, columns, self.options)
    }

    /// The columns that earn their energy, unless the node must keep them all or all of them do.
    fn on_fewer_columns(
        &self,
        node: &NodeData,
        on_all: &ChannelSet,
        choice_count: usize,
    ) -> Result<Option<ChannelSet>, Error> {
        if !node.may_drop_channels(self.options) {
            return Ok(None);
        }
        let senses = on_all.inputs.under(Scheme::Settled).features.senses;
        let columns = ChosenColumns::cheapest(node, senses, self.options, &self.progress)?;
        if columns.on_all_rows.len() >= on_all.columns.on_all_rows.len() {
            self.progress
                .advance(choice_count * steps_per_candidate(node))?;
            return Ok(None);
        }
        Ok(Some(ChannelSet {
            drops_columns: true,
            ..ChannelSet::of(node, columns, self.options)
        }))
    }

    /// Those that need no sensor, and the best of the same models under `debounced`.
    fn baselines(&self, node: &NodeData, on_all: &ChannelSet) -> Result<Vec<Baseline>, Error> {
        let Some(test) = &node.forward else {
            return Ok(Vec::new());
        };
        let choices = debounced(&self.choices);
        let tested = on_all.test(node, &choices, self.options, &self.progress)?;
        let debounced = choices.iter().zip(tested).filter_map(|(choice, tested)| {
            let tested = tested.ok()?;
            Some(Baseline::of_model(
                choice.to_string(),
                &tested.score?.outlook?,
                &tested.cost,
            ))
        });

        let mut baselines = test.baselines();
        baselines.extend(debounced.min_by(|a, b| b.macro_f1.total_cmp(&a.macro_f1)));
        Ok(baselines)
    }
}

/// Those that suit the node's labels.
fn choices_of(node: &NodeData, for_classes: &[NodeChoice], options: &Options) -> Vec<NodeChoice> {
    if node.dataset.target.holds_numbers() {
        NodeChoice::for_numbers(options)
    } else {
        for_classes.to_vec()
    }
}

/// The classifiers of `choices`, each once, under `debounced`.
fn debounced(choices: &[NodeChoice]) -> Vec<NodeChoice> {
    let classifiers = choices.iter().filter(|choice| choice.scheme.is_on_node());
    let kinds = classifiers.map(|choice| choice.kind).unique();
    kinds
        .map(|kind| NodeChoice {
            scheme: Scheme::Debounced,
            kind,
        })
        .collect()
}

fn why_nothing_can_be_tried(node: &NodeData, choices: &[NodeChoice]) -> Option<String> {
    let name = &node.name;
    if choices.is_empty() {
        return Some(format!(
            "None of what was asked for suits the labels of {name}."
        ));
    }
    (node.dataset.target.holds_numbers() && node.forward.is_none()).then(|| {
        format!(
            "{name} cannot learn: a model of a number is tested on later rows, and that takes \
             {MIN_NUMBER_ROWS} that you labelled yourself. Label more time."
        )
    })
}

fn scored_rows(node: &NodeData, candidates: &[Candidate]) -> Option<ScoredRows> {
    let any_score = candidates.first().and_then(|first| first.score.as_ref());
    ScoredRows::of(&node.dataset, node.forward.as_ref(), any_score).filter(|_| node.has_truth)
}

/// It is trained in every fold, and then on all rows.
fn steps_per_candidate(node: &NodeData) -> usize {
    match &node.forward {
        Some(test) => test.folds.count() + 1,
        None => node.folds.count() + 1,
    }
}

pub(crate) fn step_count(node: &NodeData, for_classes: &[NodeChoice], options: &Options) -> usize {
    let choices = &choices_of(node, for_classes, options);
    let candidate_steps = choices.len() * steps_per_candidate(node);
    let mut steps = candidate_steps + debounced(choices).len() * node.forward_fold_count();
    if node.may_drop_channels(options) {
        // To choose the columns, and then for every model again.
        steps += node.forward_fold_count() + 1 + candidate_steps;
    }
    steps
}
