//! One node's models of a number: tested forward in time, and then trained on all rows.

use std::fmt;

use itertools::iproduct;
use tacit_learn::features::Features;
use tacit_learn::folds::{ForwardFolds, MIN_NUMBER_ROWS, missing_days};
use tacit_learn::score::{ForwardDeviation, Risks};
use tacit_learn::{NumberRun, Recipe, forward_numbers};
use tacit_protocol::Label;

use super::{Errors, NumberBaseline, NumberContender, NumberOutlook, NumberVerdict};
use crate::attempts::attempt_all;
use crate::channels::ChosenColumns;
use crate::forward::{Inputs, limits_of};
use crate::node_choice::{NodeChoice, Purpose};
use crate::node_data::NodeData;
use crate::node_evaluation::{answer_changes, cost, counting_folds, streaming_cost};
use crate::progress::ProgressCounter;
use crate::replay::{Replay, Transmission};
use crate::{Candidate, Error, NodeTraining, Options, text};

/// It leaves the name and the zone to the caller.
pub(crate) fn train_node(
    node: &NodeData,
    choices: &[NodeChoice],
    options: &Options,
    progress: &ProgressCounter,
) -> Result<NodeTraining, Error> {
    let Some(test) = &node.forward else {
        return Ok(NodeTraining {
            sentence: format!(
                "{} cannot learn: a model of a number is tested on later rows, and that takes \
                 {MIN_NUMBER_ROWS} that you labelled yourself. Label more time.",
                node.name
            ),
            ..NodeTraining::default()
        });
    };
    let mut notes = node.notes.clone();
    let readings = Reading::all(node, choices.len(), options, progress, &mut notes)?;
    let plans = iproduct!(&readings, choices).map(|(reading, &choice)| Plan { choice, reading });
    let attempts = attempt_all(&Vec::from_iter(plans), node.value_count(), |plan| {
        let candidate = plan.train(node, &test.folds, options, progress)?;
        Ok((candidate, plan.reading.drops_columns))
    })?;
    notes.extend(attempts.notes);
    let (candidates, drops_columns): (Vec<_>, Vec<_>) = attempts.successes.into_iter().unzip();

    let contenders = candidates.iter().zip(drops_columns);
    let contenders = contenders.filter_map(|(candidate, drops_channels)| {
        Some(NumberContender {
            errors: candidate.errors.as_ref()?,
            cost: &candidate.cost,
            drops_channels,
        })
    });
    let title = |index: usize| {
        let Candidate {
            model, channels, ..
        } = &candidates[index];
        format!("{model}, on {}", text::list(channels))
    };
    let baselines = NumberBaseline::forward(&node.dataset, &test.folds);
    let days_needed = missing_days(&node.dataset);
    let contenders = Vec::from_iter(contenders);
    let verdict = NumberVerdict::among(
        &contenders,
        title,
        &baselines,
        days_needed,
        options.tolerance,
    );

    let winner = verdict.as_ref().filter(|verdict| verdict.is_recommended);
    let recommended = winner.map(|verdict| verdict.index);
    if let Some(index) = recommended {
        notes.extend(limits_of(
            candidates[index].features,
            Risks::default(),
            &node.dataset,
        ));
    }
    Ok(NodeTraining {
        rows: node.dataset.times.len(),
        candidates,
        recommended,
        days_needed,
        number: Some(NumberOutlook {
            expected: verdict.as_ref().and_then(|verdict| verdict.expected),
            baselines,
        }),
        sentence: verdict.map_or_else(|| node.why_no_model_fits(), |verdict| verdict.sentence),
        notes,
        streaming: Some(streaming_cost(node, options)),
        ..NodeTraining::default()
    })
}

/// How far [`train_node`] advances the progress.
pub(crate) fn step_count(node: &NodeData, choices: usize, options: &Options) -> usize {
    // One for each fold, and one for all rows.
    let steps = node.forward_fold_count() + 1;
    if node.may_drop_channels(options) {
        steps * (2 * choices + 1)
    } else {
        steps * choices
    }
}

/// What a group of candidates reads.
struct Reading {
    columns: ChosenColumns,
    features: Features,
    drops_columns: bool,
}

impl Reading {
    /// All columns, and then those that earn their energy if they are fewer.
    fn all(
        node: &NodeData,
        choices: usize,
        options: &Options,
        progress: &ProgressCounter,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Self>, Error> {
        let columns = if options.keep_channels {
            ChosenColumns::all(node)
        } else {
            ChosenColumns::distinct(node, notes)
        };
        let mut readings = vec![Self::of(node, columns, false, options)];
        if node.may_drop_channels(options) {
            let on_all = &readings[0];
            let fewer = ChosenColumns::cheapest(node, on_all.features.senses, options, progress)?;
            if fewer.on_all_rows.len() < on_all.columns.on_all_rows.len() {
                readings.push(Self::of(node, fewer, true, options));
            } else {
                progress.advance(choices * (node.forward_fold_count() + 1))?;
            }
        }
        Ok(readings)
    }

    /// What tells the higher numbers from the lower, in any season and on holidays, is taken to tell
    /// the number too.
    fn of(node: &NodeData, columns: ChosenColumns, drops_columns: bool, options: &Options) -> Self {
        let halves = node
            .dataset
            .with_columns(&columns.on_all_rows)
            .without_numbers();
        Self {
            features: Inputs::choose(&halves, options).features,
            columns,
            drops_columns,
        }
    }
}

struct Plan<'a> {
    choice: NodeChoice,
    reading: &'a Reading,
}

impl Plan<'_> {
    fn train(
        &self,
        node: &NodeData,
        folds: &ForwardFolds,
        options: &Options,
        progress: &ProgressCounter,
    ) -> Result<Candidate, Error> {
        // The step for the final model comes first, so that it counts even if a fold fails.
        progress.advance(1)?;
        let Reading {
            columns, features, ..
        } = self.reading;
        let dataset = &node.dataset;
        let mut recipe = Recipe {
            features: *features,
            ..self.choice.recipe(&node.name, Purpose::Training, options)
        };
        let mut run = counting_folds(folds.count(), progress, |after_fold| {
            forward_numbers(dataset, &recipe, folds, &columns.in_folds, after_fold)
        })?;
        recipe.firmness = Some(run.firmness);
        let columns = &columns.on_all_rows;
        let saved_model = tacit_learn::train(&dataset.with_columns(columns), &recipe)?;

        let traffic = replay_newest(node, columns, folds, &run, options).traffic;
        if options.loss > 0.0 {
            for (numbers, sends) in run.numbers.iter_mut().zip(&run.sends) {
                *numbers = replay(node, columns, numbers, sends, options).heard(numbers, f64::NAN);
            }
        }
        let score = ForwardDeviation::of_numbers(dataset, folds, &run.numbers);
        Ok(Candidate {
            scheme: self.choice.scheme,
            model: self.choice.kind,
            channels: node.channel_names(columns),
            features: *features,
            behaviour: tacit_learn::describe(&saved_model),
            score: None,
            errors: Some(Errors::of(&score, *features)),
            cost: cost(node, traffic, saved_model.program.len(), columns, options),
            saved_model,
        })
    }
}

impl fmt::Display for Plan<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.choice.kind.fmt(formatter)?;
        if self.reading.drops_columns {
            formatter.write_str(" on fewer channels")?;
        }
        Ok(())
    }
}

/// Of a node that gets each fold's model in turn.
fn replay_newest(
    node: &NodeData,
    columns: &[usize],
    folds: &ForwardFolds,
    run: &NumberRun,
    options: &Options,
) -> Replay {
    let numbers = folds.newest(&run.numbers, &node.dataset);
    let sends = folds.newest(&run.sends, &node.dataset);
    replay(node, columns, &numbers, &sends, options)
}

/// What crosses the air: the `sends`, and the news of each fault.
fn replay(
    node: &NodeData,
    columns: &[usize],
    numbers: &[f64],
    sends: &[bool],
    options: &Options,
) -> Replay {
    let soundness = |number: &f64| {
        if number.is_nan() {
            Label::NONE
        } else {
            Label(0)
        }
    };
    let soundness: Vec<_> = numbers.iter().map(soundness).collect();
    let mut changes = answer_changes(&node.dataset, columns, &soundness);
    for (has_changed, sends) in changes.iter_mut().zip(sends) {
        *has_changed |= sends;
    }
    Replay::run(
        &node.dataset,
        &node.name,
        Transmission::AnswerChanges(&changes),
        options,
    )
}
