//! What a node would have answered on the rows after those that its program had learned from.

use rayon::prelude::*;
use tacit_protocol::Label;
use tacit_recording::Dataset;

use super::program::{Unsettled, train_unsettled};
use super::recipe::{Recipe, TrainError};
use super::rule::{Firmness, merit};
use crate::folds::{ForwardFolds, has_several_classes};
use crate::quantise::{QuantiseError, parse, with_rule};
use crate::samples::Samples;

#[derive(Clone, Debug, PartialEq)]
pub struct ForwardRun {
    /// For each fold, a label for every row. It is [`Label::NONE`] before the fold's model is
    /// [the newest](ForwardFolds::newest_on).
    pub labels: Vec<Vec<Label>>,
    /// The recipe's, or else the one that did best over all the folds.
    pub firmness: Firmness,
    /// The largest of the folds' programs.
    pub program_bytes: usize,
}

/// Trains a program in each fold, on that fold's `columns`, and runs it to the end of the dataset.
/// `carry_on` is called after each fold, and cancels by returning false.
pub fn forward_run(
    dataset: &Dataset,
    recipe: &Recipe,
    folds: &ForwardFolds,
    columns: &[Vec<usize>],
    carry_on: &(dyn Fn() -> bool + Sync),
) -> Result<ForwardRun, TrainError> {
    let tested = (0..folds.count())
        .into_par_iter()
        .map(|fold| {
            recipe.check(dataset, columns[fold].len())?;
            let samples = Samples::new(dataset, &columns[fold], recipe.features().reads_clock());
            let tested = TestedFold::new(&samples, recipe, folds, fold)?;
            carry_on().then_some(tested).ok_or(TrainError::Cancelled)
        })
        .collect::<Result<Vec<_>, _>>()?;

    let rungs = 0..tested
        .iter()
        .map(|fold| fold.rungs.len())
        .max()
        .unwrap_or(0);
    let total_merit = |rung| {
        let merits = tested.iter().map(|fold| fold.rung(Firmness(rung)).merit);
        merits.sum()
    };
    let best = Firmness::with_highest(rungs.map(total_merit));
    let firmness = recipe.firmness.unwrap_or(best);

    let chosen = tested.iter().map(|fold| fold.rung(firmness));
    Ok(ForwardRun {
        labels: chosen.clone().map(|rung| rung.labels.clone()).collect(),
        firmness,
        program_bytes: chosen.map(|rung| rung.program_bytes).max().unwrap_or(0),
    })
}

struct TestedFold {
    rungs: Vec<TestedRung>,
}

/// One fold's model under one rule.
struct TestedRung {
    labels: Vec<Label>,
    /// Times the rows that it was tested on.
    merit: f64,
    program_bytes: usize,
}

impl TestedFold {
    fn new(
        samples: &Samples,
        recipe: &Recipe,
        folds: &ForwardFolds,
        fold: usize,
    ) -> Result<Self, QuantiseError> {
        let dataset = samples.dataset;
        let training = folds.training(fold, dataset);
        if !has_several_classes(&dataset.target.labels, &training) {
            let only_class = training
                .first()
                .map_or(Label::NONE, |&row| samples.label(row));
            return Ok(Self::constant(only_class, dataset));
        }
        let Unsettled { program, ladder } = train_unsettled(samples, &training, recipe)?;

        let first_row = folds.newest_on(fold, dataset).start;
        let answered: Vec<_> = (first_row..dataset.times.len())
            .filter(|&row| samples.is_complete(row))
            .collect();
        let tested = folds.tested(fold, dataset);

        let mut rungs = Vec::new();
        for answers in ladder.run(samples, &answered, &parse(&program)?) {
            let mut answers = answers.into_iter();
            let next_answer = |_| {
                answers
                    .next()
                    .expect("there is an answer for each complete row")
            };
            let labels = samples.answers(first_row, next_answer);
            let given: Vec<_> = tested.iter().map(|&row| labels[row]).collect();
            let rule = ladder.rule(Firmness(rungs.len()));
            rungs.push(TestedRung {
                merit: merit(dataset, &tested, &given) * tested.len() as f64,
                program_bytes: with_rule(&program, rule)?.len(),
                labels,
            });
        }
        Ok(Self { rungs })
    }

    /// Of a node that had seen nothing change by the time of a fold that was cut for its room.
    fn constant(label: Label, dataset: &Dataset) -> Self {
        let rung = TestedRung {
            labels: vec![label; dataset.times.len()],
            merit: 0.0,
            program_bytes: 0,
        };
        Self { rungs: vec![rung] }
    }

    /// A fold whose smoothing takes up all the delay has only one.
    fn rung(&self, firmness: Firmness) -> &TestedRung {
        &self.rungs[firmness.0.min(self.rungs.len() - 1)]
    }
}
