//! From a dataset to a node's program, and how such programs do on rows that they have not seen.

mod budget;
mod describe;
mod error;
mod forward;
mod lesson;
mod merit;
mod number;
mod out_of_fold;
mod program;
mod recipe;
mod rule;
mod trials;

pub use describe::describe;
pub use error::TrainError;
pub use forward::{ForwardRun, forward_runs};
use lesson::{Lesson, in_groups};
pub use merit::cost_of_packets;
pub(crate) use merit::{number_quality, quality};
pub use number::{NumberRun, forward_numbers};
pub use out_of_fold::{OutOfFold, out_of_fold};
use program::{Unsettled, settle_each};
pub(crate) use recipe::max_delay_samples;
pub use recipe::{MAX_NODE_ROWS, Recipe, default_max_delay, max_lag};
pub use rule::Firmness;
use tacit_recording::Dataset;

use crate::folds::has_several_classes;
use crate::samples::Samples;
use crate::{Input, SavedModel};

/// The program for a node, from all of the labelled rows.
pub fn train(dataset: &Dataset, recipe: &Recipe) -> Result<SavedModel, TrainError> {
    train_each(dataset, &[*recipe]).remove(0)
}

/// The same for each of `recipes`. Neighbours that are shown the same share much of the work.
pub fn train_each(dataset: &Dataset, recipes: &[Recipe]) -> Vec<Result<SavedModel, TrainError>> {
    let target = &dataset.target;
    let rows = target.labelled_rows();
    let can_learn = has_several_classes(&target.labels, &rows);
    let check = |recipe: &Recipe| {
        recipe.check(dataset, dataset.columns.len())?;
        can_learn.then_some(()).ok_or(TrainError::OneClass)
    };
    in_groups(recipes, check, |recipes| {
        let samples = Samples::of(dataset, recipes[0].features().reads_clock());
        let lesson = Lesson::new(&samples, &rows, &recipes[0]);
        let probes = probes(&samples, &rows);
        let saved = |recipe: &Recipe, program, number| SavedModel {
            scheme: recipe.scheme,
            model: recipe.kind.name().into(),
            classes: target.shown_classes(),
            number,
            period: dataset.period,
            program,
            inputs: dataset.columns.iter().map(Input::from).collect(),
            probes: probes.clone(),
        };

        if target.holds_numbers() {
            let of_number = |recipe| {
                let (program, scale) = number::train_program(&lesson, &rows, recipe)?;
                Ok(saved(recipe, program, Some(scale)))
            };
            return Ok(recipes.iter().map(of_number).collect());
        }
        let unsettled = Unsettled::train_each(&lesson, recipes);
        let programs = recipes
            .iter()
            .zip(settle_each(&lesson, &rows, recipes, unsettled));
        Ok(programs
            .map(|(recipe, program)| Ok(saved(recipe, program?, None)))
            .collect())
    })
}

/// The readings a quarter and three quarters of the way through each class's rows.
pub(crate) fn probes(samples: &Samples, rows: &[usize]) -> Vec<Vec<i16>> {
    let mut rows_by_class = vec![Vec::new(); samples.classes()];
    for &row in rows {
        rows_by_class[samples.label(row).index()].push(row);
    }
    rows_by_class.retain(|rows| !rows.is_empty());

    let mut probes = Vec::new();
    for rows in rows_by_class {
        for quarters in [1, 3] {
            let row = rows[rows.len() * quarters / 4];
            probes.push(samples.readings(row).to_vec());
        }
    }
    probes
}
