//! What a node would have answered on rows that its program had not learned from.

use std::slice::ChunksExact;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use tacit_node::model::Model;
use tacit_node::settle::{Evidence, Rule};
use tacit_protocol::Label;
use tacit_recording::Dataset;

use super::error::TrainError;
use super::lesson::{Lesson, in_groups};
use super::program::{Unsettled, settle_each};
use super::recipe::Recipe;
use crate::folds::Folds;
use crate::quantise::{QuantiseError, parse, traces_to_bytes};
use crate::samples::Samples;

#[derive(Clone, Debug, PartialEq)]
pub struct OutOfFold {
    /// For every row, labelled or not.
    pub labels: Vec<Label>,
    /// The largest of the folds' programs.
    pub program_bytes: usize,
    /// Predicting, and an even share of all the recipes' fitting, summed over the folds.
    pub seconds: f64,
}

/// For each of `recipes`, the labels of a node that runs through the whole dataset, always on the
/// program of the row's own fold.
///
/// Its state starts afresh only after a gap or a fault: stratified folds change just where the
/// label does, so a restart there would give the label away. `carry_on` is told of each fold how
/// many recipes have done it, and cancels by returning false.
pub fn out_of_fold(
    dataset: &Dataset,
    recipes: &[Recipe],
    folds: &Folds,
    carry_on: &(dyn Fn(usize) -> bool + Sync),
) -> Vec<Result<OutOfFold, TrainError>> {
    let check = |recipe: &Recipe| recipe.check(dataset, dataset.columns.len());
    in_groups(recipes, check, |recipes| {
        let samples = Samples::of(dataset, recipes[0].features().reads_clock());
        let train = |fold| {
            let trained = TrainedFold::new(&samples, recipes, folds, fold);
            carry_on(recipes.len())
                .then_some(trained)
                .ok_or(TrainError::Cancelled)
        };
        let trained = (0..folds.count()).into_par_iter().map(train);
        let trained = trained.collect::<Result<Vec<_>, _>>()?;
        let run = |place| run_through(&samples, folds, &trained, place);
        Ok((0..recipes.len()).into_par_iter().map(run).collect())
    })
}

struct TrainedFold {
    /// One for each recipe.
    programs: Vec<Result<Vec<u8>, QuantiseError>>,
    /// Of the complete rows that it answers for, one after another.
    features: Vec<i16>,
    width: usize,
    /// For each recipe.
    training_time: Duration,
}

/// A fold's program, ready to take its next row.
struct LoadedFold<'a> {
    model: Model<'a>,
    bytes: usize,
    rule: Rule,
    rows_left: ChunksExact<'a, i16>,
}

impl TrainedFold {
    fn new(samples: &Samples, recipes: &[Recipe], folds: &Folds, fold: usize) -> Self {
        let start = Instant::now();
        let training = folds.training(fold, &samples.dataset.target.labels);
        let lesson = Lesson::new(samples, &training, &recipes[0]);
        let unsettled = Unsettled::train_each(&lesson, recipes);

        let answered: Vec<_> = folds
            .answered(fold)
            .filter(|&row| samples.is_complete(row))
            .collect();
        let traces = &lesson.design.traces;
        Self {
            programs: settle_each(&lesson, &training, recipes, unsettled),
            features: samples.features(&traces_to_bytes(traces), &answered),
            width: samples.channels() + traces.len(),
            training_time: start.elapsed() / recipes.len() as u32,
        }
    }

    fn load(&self, place: usize) -> Result<LoadedFold<'_>, QuantiseError> {
        let program = self.programs[place].as_ref().map_err(Clone::clone)?;
        let model = parse(program)?;
        Ok(LoadedFold {
            bytes: program.len(),
            rule: model.rule(),
            rows_left: self.features.chunks_exact(self.width),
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

/// For the recipe at this `place`. One evidence state runs along all the rows, and only the program
/// changes with the fold.
fn run_through(
    samples: &Samples,
    folds: &Folds,
    trained: &[TrainedFold],
    place: usize,
) -> Result<OutOfFold, QuantiseError> {
    let start = Instant::now();
    let loaded = trained.iter().map(|fold| fold.load(place));
    let mut loaded = loaded.collect::<Result<Vec<_>, _>>()?;

    let mut evidence = Evidence::EMPTY;
    let labels = samples.answers(0, |row| {
        if samples.action(row).follows_break() {
            evidence.restart();
        }
        loaded[usize::from(folds.of_rows()[row])].step(&mut evidence)
    });
    let training_time: Duration = trained.iter().map(|fold| fold.training_time).sum();
    Ok(OutOfFold {
        labels,
        program_bytes: loaded.iter().map(|fold| fold.bytes).max().unwrap_or(0),
        seconds: (training_time + start.elapsed()).as_secs_f64(),
    })
}
