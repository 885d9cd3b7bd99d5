//! All models side by side for one node, and the one to run.

mod advice;
mod candidate;

use advice::Advice;
pub use candidate::Candidate;
pub(crate) use candidate::Reading;
use itertools::Itertools;
use serde::Serialize;
use tacit_learn::folds::MIN_NUMBER_ROWS;
use tacit_learn::score::Expected;
use tacit_learn::{Recipe, Scheme};
use tacit_recording::{DatasetError, NodeLog, Recording};

use crate::attempts::Attempts;
use crate::channels::{ChosenColumns, giveaway_notes};
use crate::forward::limits;
use crate::node_choice::{NodeChoice, Purpose};
use crate::node_data::{NodeData, why_node_cannot_learn};
use crate::progress::ProgressCounter;
use crate::{Baseline, Cost, Error, NumberOutlook, Options, Score, ScoredRows};

#[derive(Clone, Debug, Default, Serialize)]
pub struct NodeTraining {
    pub name: String,
    pub zone: Option<String>,
    /// What the confusion matrices count.
    pub classes: Vec<String>,
    pub rows: usize,
    /// Those of the test that decides.
    pub scored_rows: Option<ScoredRows>,
    /// Every model on all channels, then on those that earn their energy. Empty if the node cannot
    /// train.
    pub candidates: Vec<Candidate>,
    /// An index into `candidates`. `None` if there are none, or none is any good.
    pub recommended: Option<usize>,
    /// What the recommended model, or else the best, should score on days to come. `None` with too
    /// few days.
    pub expected: Option<Expected>,
    /// How many more days on which the label changes it would take to know that.
    pub days_needed: usize,
    /// What simpler ways score in the same test. Empty if that was not forward in time.
    pub baselines: Vec<Baseline>,
    /// In the place of `expected` and `baselines`, where the zone holds a number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub number: Option<NumberOutlook>,
    /// What is recommended and why, or why nothing is.
    pub sentence: String,
    /// Models that did not fit, columns that give the label away, and rows that were left out.
    pub notes: Vec<String>,
    /// The cost of sending every sample.
    pub streaming: Option<Cost>,
}

impl NodeTraining {
    /// With no candidates.
    fn of(log: &NodeLog) -> Self {
        Self {
            name: log.name.clone(),
            zone: log.zone.clone(),
            ..Self::default()
        }
    }

    /// All of a node's candidates are tested alike, so any score tells how.
    pub fn any_score(&self) -> Option<&Score> {
        self.candidates.first()?.score.as_ref()
    }
}

/// What it takes to test a node's recommended model again.
pub(crate) struct Winner {
    /// Among its candidates.
    pub index: usize,
    pub recipe: Recipe,
    pub reading: Reading,
}

pub(crate) struct Trainer<'a> {
    pub recording: &'a Recording,
    /// For a node whose labels are classes.
    pub choices: Vec<NodeChoice>,
    pub options: &'a Options,
    pub progress: ProgressCounter<'a>,
}

impl Trainer<'_> {
    pub fn train_node(
        &self,
        log: &NodeLog,
        node: &NodeData,
    ) -> Result<(NodeTraining, Option<Winner>), Error> {
        let holds_numbers = node.dataset.target.holds_numbers();
        let choices = &choices_of(node, &self.choices, self.options);
        if choices.is_empty() {
            let untrained = NodeTraining {
                sentence: format!(
                    "None of what was asked for suits the labels of {}.",
                    log.name
                ),
                ..NodeTraining::of(log)
            };
            return Ok((untrained, None));
        }
        if holds_numbers && node.forward.is_none() {
            let untrained = NodeTraining {
                sentence: format!(
                    "{} cannot learn: a model of a number is tested on later rows, and that takes \
                     {MIN_NUMBER_ROWS} that you labelled yourself. Label more time.",
                    log.name
                ),
                ..NodeTraining::of(log)
            };
            return Ok((untrained, None));
        }

        let mut notes = node.notes(Purpose::Training.max_rows(), self.options);
        let columns = if self.options.keep_channels {
            ChosenColumns::all(node)
        } else {
            ChosenColumns::distinct(node, &mut notes)
        };
        let on_all = Reading::of(node, columns, self.options);
        let on_fewer = self.on_fewer_columns(node, &on_all, choices.len())?;
        let mut outcomes = Vec::new();
        for reading in [&on_all].into_iter().chain(&on_fewer) {
            let titles = choices.iter().map(|&choice| reading.title(choice));
            outcomes.extend(titles.zip(reading.train(
                node,
                choices,
                self.options,
                &self.progress,
            )?));
        }
        let attempts = Attempts::of(outcomes.into_iter());

        notes.extend(attempts.notes);
        if node.has_truth {
            notes.extend(giveaway_notes(&node.dataset, self.recording));
        }

        let trained = attempts.successes;
        let streaming = node.streaming_cost(self.options);
        let (advice, baselines) = match &node.forward {
            Some(test) if holds_numbers => (
                Advice::of_number(node, &trained, &test.folds, self.options),
                Vec::new(),
            ),
            _ => {
                let baselines = self.baselines(node, &on_all)?;
                (
                    Advice::new(node, &trained, &baselines, &streaming, self.options),
                    baselines,
                )
            }
        };
        if let Some(winner) = advice.recommended.map(|index| &trained[index].candidate) {
            notes.extend(limits(
                winner.score.as_ref(),
                winner.errors.as_ref(),
                &node.dataset,
            ));
        }
        let winner = advice.recommended.map(|index| {
            let winner = &trained[index];
            Winner {
                index,
                recipe: winner.recipe,
                reading: on_fewer.filter(|_| winner.drops_columns).unwrap_or(on_all),
            }
        });
        let first_score = trained
            .first()
            .and_then(|first| first.candidate.score.as_ref());
        let scored_rows = ScoredRows::of(&node.dataset, node.forward.as_ref(), first_score);
        let training = NodeTraining {
            name: log.name.clone(),
            zone: log.zone.clone(),
            classes: node.dataset.target.shown_classes(),
            rows: node.dataset.times.len(),
            scored_rows: scored_rows.filter(|_| node.has_truth),
            candidates: trained
                .into_iter()
                .map(|trained| trained.candidate)
                .collect(),
            recommended: advice.recommended,
            expected: advice.expected,
            days_needed: advice.days_needed,
            baselines,
            number: advice.number,
            sentence: advice.sentence,
            notes,
            streaming: Some(streaming),
        };
        Ok((training, winner))
    }

    /// The columns that earn their energy, unless the node must keep them all or all of them do.
    fn on_fewer_columns(
        &self,
        node: &NodeData,
        on_all: &Reading,
        choice_count: usize,
    ) -> Result<Option<Reading>, Error> {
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
        Ok(Some(Reading {
            drops_columns: true,
            ..Reading::of(node, columns, self.options)
        }))
    }

    /// Those that need no sensor, and the best of the same models under `debounced`.
    fn baselines(&self, node: &NodeData, on_all: &Reading) -> Result<Vec<Baseline>, Error> {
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

pub(crate) fn untrained(log: &NodeLog, error: &DatasetError) -> NodeTraining {
    NodeTraining {
        sentence: why_node_cannot_learn(log, error),
        ..NodeTraining::of(log)
    }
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
