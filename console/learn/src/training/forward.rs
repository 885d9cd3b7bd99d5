//! What a node would have answered on the rows after those that its program had learned from.

use std::collections::HashMap;

use itertools::Itertools;
use rayon::prelude::*;
use tacit_protocol::Label;
use tacit_recording::Dataset;

use super::error::TrainError;
use super::lesson::{Lesson, in_groups};
use super::program::Unsettled;
use super::recipe::Recipe;
use super::rule::Firmness;
use super::trials::{Change, Follower, Trials, Truth};
use crate::folds::{ForwardFolds, has_several_classes};
use crate::quantise::{QuantiseError, traces_to_bytes};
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

/// For each of `recipes`, trains a program in each fold, on that fold's `columns`, and runs it to
/// the end of the dataset. `carry_on` is told of each fold how many recipes have done it, and
/// cancels by returning false.
pub fn forward_runs(
    dataset: &Dataset,
    recipes: &[Recipe],
    folds: &ForwardFolds,
    columns: &[Vec<usize>],
    carry_on: &(dyn Fn(usize) -> bool + Sync),
) -> Vec<Result<ForwardRun, TrainError>> {
    let check = |recipe: &Recipe| {
        let mut counts = columns.iter().map(Vec::len);
        counts.try_for_each(|count| recipe.check(dataset, count))
    };
    in_groups(recipes, check, |recipes| {
        let reads_clock = recipes[0].features().reads_clock();
        let sets = columns.iter().unique().collect_vec().into_par_iter();
        let samples: HashMap<_, _> = sets
            .map(|columns| (columns, Samples::new(dataset, columns, reads_clock)))
            .collect();
        let test = |fold: usize| {
            let tested = TestedFold::new(&samples[&columns[fold]], recipes, folds, fold);
            carry_on(recipes.len())
                .then_some(tested)
                .ok_or(TrainError::Cancelled)
        };
        let tested = (0..folds.count()).into_par_iter().with_max_len(1).map(test);
        let tested = tested.collect::<Result<Vec<_>, _>>()?;

        let run =
            |(place, recipe): (usize, &Recipe)| ForwardRun::of(&tested, place, recipe.firmness);
        Ok(recipes.par_iter().enumerate().map(run).collect())
    })
}

impl ForwardRun {
    /// Of the recipe at this `place`.
    fn of(
        folds: &[TestedFold],
        place: usize,
        firmness: Option<Firmness>,
    ) -> Result<Self, QuantiseError> {
        let ladders: Vec<_> = folds
            .iter()
            .map(|fold| fold.by_recipe[place].as_deref().map_err(Clone::clone))
            .try_collect()?;
        // A fold whose smoothing takes up all the delay has only one rung.
        let rungs_at = |rung: usize| {
            let ladders = ladders.iter();
            ladders.map(move |rungs| rungs.get(rung).or(rungs.last()))
        };
        let longest = ladders.iter().map(|rungs| rungs.len()).max().unwrap_or(0);
        let total_merit = |rung| rungs_at(rung).flatten().map(|rung| rung.merit).sum();
        let firmness =
            firmness.unwrap_or_else(|| Firmness::with_highest((0..longest).map(total_merit)));

        let chosen = rungs_at(firmness.rung);
        let sizes = chosen.clone().flatten().map(|rung| rung.program_bytes);
        Ok(Self {
            labels: chosen
                .zip(folds)
                .map(|(rung, fold)| fold.labels(rung))
                .collect(),
            firmness,
            program_bytes: sizes.max().unwrap_or(0),
        })
    }
}

struct TestedFold<'a> {
    samples: &'a Samples<'a>,
    first_row: usize,
    /// The only label of a node that had seen nothing change by the time of a fold that was cut for
    /// its room. It has no rungs then.
    constant: Label,
    by_recipe: Vec<Result<Vec<TestedRung>, QuantiseError>>,
}

/// One fold's model under one rule.
struct TestedRung {
    changes: Vec<Change>,
    /// Multiplied by the rows that it was tested on, so that folds can be added up.
    merit: f64,
    program_bytes: usize,
}

impl<'a> TestedFold<'a> {
    fn new(samples: &'a Samples, recipes: &[Recipe], folds: &ForwardFolds, fold: usize) -> Self {
        let dataset = samples.dataset;
        let training = folds.training(fold, dataset);
        let first_row = folds.newest_on(fold, dataset).start;
        let by_recipe = if has_several_classes(&dataset.target.labels, &training) {
            let lesson = Lesson::new(samples, &training, &recipes[0]);
            let truth = Truth::on(dataset, folds.tested(fold, dataset));
            test_each(&lesson, recipes, first_row, &truth)
        } else {
            recipes.iter().map(|_| Ok(Vec::new())).collect()
        };
        Self {
            samples,
            first_row,
            constant: training
                .first()
                .map_or(Label::NONE, |&row| samples.label(row)),
            by_recipe,
        }
    }

    fn labels(&self, rung: Option<&TestedRung>) -> Vec<Label> {
        let Some(rung) = rung else {
            return vec![self.constant; self.samples.dataset.times.len()];
        };
        let mut follower = Follower::new(&rung.changes);
        self.samples
            .answers(self.first_row, |row| follower.label_on(row))
    }
}

/// The rungs of each recipe's model, which runs from `first_row` on.
fn test_each(
    lesson: &Lesson,
    recipes: &[Recipe],
    first_row: usize,
    truth: &Truth,
) -> Vec<Result<Vec<TestedRung>, QuantiseError>> {
    let samples = lesson.samples;
    let trained = Unsettled::train_each(lesson, recipes);
    let mut trials = Trials::new(
        samples,
        trained.iter().flatten().map(Unsettled::model_and_rules),
    );
    let answered = (first_row..samples.dataset.times.len()).filter(|&row| samples.is_complete(row));
    let traces = traces_to_bytes(&lesson.design.traces);
    samples.visit_features(&traces, &answered.collect_vec(), |row, features| {
        trials.step(row, features)
    });

    let mut by_model = trials.changes();
    let tested_rows = truth.row_count() as f64;
    let rungs = |trained: &Result<Unsettled, QuantiseError>| {
        let unsettled = trained.as_ref().map_err(Clone::clone)?;
        let rung = |(rung, changes): (_, Vec<_>)| {
            Ok(TestedRung {
                merit: truth.merit(&changes) * tested_rows,
                program_bytes: unsettled.settled(Firmness { rung })?.len(),
                changes,
            })
        };
        by_model
            .next()
            .into_iter()
            .flatten()
            .enumerate()
            .map(rung)
            .collect()
    };
    trained.iter().map(rungs).collect()
}
