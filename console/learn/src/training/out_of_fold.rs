//! What a node would have answered on rows that its program had not learned from.

use std::slice::ChunksExact;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use tacit_node::model::Model;
use tacit_node::settle::{Evidence, Rule};
use tacit_protocol::Label;
use tacit_recording::Dataset;

use super::program::train_program;
use super::recipe::{Recipe, TrainError};
use crate::folds::Folds;
use crate::quantise::{QuantiseError, parse};
use crate::samples::Samples;

#[derive(Clone, Debug, PartialEq)]
pub struct OutOfFold {
    /// For every row, labelled or not.
    pub labels: Vec<Label>,
    /// The largest of the folds' programs.
    pub program_bytes: usize,
    /// Fitting and predicting, summed over the folds.
    pub seconds: f64,
}

/// The labels of a node that runs through the whole dataset, always on the program of the row's
/// own fold.
///
/// Its state starts afresh only after a gap or a fault: stratified folds change just where the
/// label does, so a restart there would give the label away. `carry_on` is called after each fold,
/// and cancels by returning false.
pub fn out_of_fold(
    dataset: &Dataset,
    recipe: &Recipe,
    folds: &Folds,
    carry_on: &(dyn Fn() -> bool + Sync),
) -> Result<OutOfFold, TrainError> {
    recipe.check(dataset, dataset.columns.len())?;
    let samples = Samples::of(dataset, recipe.features().reads_clock());
    let trained = (0..folds.count())
        .into_par_iter()
        .map(|fold| {
            let trained = TrainedFold::new(&samples, recipe, folds, fold)?;
            carry_on().then_some(trained).ok_or(TrainError::Cancelled)
        })
        .collect::<Result<Vec<_>, _>>()?;

    let start = Instant::now();
    let labels = run_through(&samples, folds, &trained)?;
    let training_time: Duration = trained.iter().map(|fold| fold.training_time).sum();
    let program_sizes = trained.iter().map(|fold| fold.program.len());
    Ok(OutOfFold {
        labels,
        program_bytes: program_sizes.max().unwrap_or(0),
        seconds: (training_time + start.elapsed()).as_secs_f64(),
    })
}

struct TrainedFold {
    program: Vec<u8>,
    /// Of the complete rows that it answers for, one after another.
    features: Vec<i16>,
    training_time: Duration,
}

/// A fold's program, ready to take its next row.
struct LoadedFold<'a> {
    model: Model<'a>,
    rule: Rule,
    rows_left: ChunksExact<'a, i16>,
}

impl TrainedFold {
    fn new(
        samples: &Samples,
        recipe: &Recipe,
        folds: &Folds,
        fold: usize,
    ) -> Result<Self, QuantiseError> {
        let start = Instant::now();
        let training = folds.training(fold, &samples.dataset.target.labels);
        let program = train_program(samples, &training, recipe)?;

        let answered: Vec<_> = folds
            .answered(fold)
            .filter(|&row| samples.is_complete(row))
            .collect();
        let features = samples.features(parse(&program)?.traces(), &answered);
        Ok(Self {
            program,
            features,
            training_time: start.elapsed(),
        })
    }

    fn load(&self) -> Result<LoadedFold<'_>, QuantiseError> {
        let model = parse(&self.program)?;
        Ok(LoadedFold {
            rule: model.rule(),
            rows_left: self.features.chunks_exact(model.features()),
            model,
        })
    }
}

impl LoadedFold<'_> {
    fn step(&mut self, evidence: &mut Evidence) -> Label {
        let features = self.rows_left.next();
        let features = features.expect("a fold has features for each of its complete rows");
        let verdict = self.model.judge(features);
        let margin = |rival, held| verdict.margin(rival, held);
        Label(evidence.step(&self.rule, verdict.classes(), verdict.winner(), margin))
    }
}

/// One evidence state runs along all the rows, and only the program changes with the fold.
fn run_through(
    samples: &Samples,
    folds: &Folds,
    trained: &[TrainedFold],
) -> Result<Vec<Label>, QuantiseError> {
    let loaded = trained.iter().map(TrainedFold::load);
    let mut loaded = loaded.collect::<Result<Vec<_>, _>>()?;

    let mut evidence = Evidence::EMPTY;
    Ok(samples.answers(0, |row| {
        if samples.action(row).follows_break() {
            evidence.restart();
        }
        loaded[usize::from(folds.of_rows()[row])].step(&mut evidence)
    }))
}
