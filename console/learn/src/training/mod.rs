//! From a dataset to a node's program, and how such programs do on rows that they have not seen.

mod budget;
mod describe;
mod forward;
mod number;
mod out_of_fold;
mod program;
mod recipe;
mod rule;

pub use budget::MAX_NODE_ROWS;
pub use describe::describe;
pub use forward::{ForwardRun, forward_run};
pub(crate) use number::number_quality;
pub use number::{NumberRun, forward_numbers};
pub use out_of_fold::{OutOfFold, out_of_fold};
use program::train_program;
pub(crate) use recipe::max_delay_samples;
pub use recipe::{Recipe, TrainError, default_max_delay, max_lag};
pub(crate) use rule::quality;
pub use rule::{Firmness, cost_of_packets};
use tacit_recording::Dataset;

use crate::folds::has_several_classes;
use crate::samples::Samples;
use crate::{Input, SavedModel};

/// The program for a node, from all of the labelled rows.
pub fn train(dataset: &Dataset, recipe: &Recipe) -> Result<SavedModel, TrainError> {
    recipe.check(dataset, dataset.columns.len())?;
    let rows = dataset.target.labelled_rows();
    if !has_several_classes(&dataset.target.labels, &rows) {
        return Err(TrainError::OneClass);
    }

    let samples = Samples::of(dataset, recipe.features().reads_clock());
    let (program, classes, number) = if dataset.target.holds_numbers() {
        let (program, scale) = number::train_program(&samples, &rows, recipe)?;
        (program, Vec::new(), Some(scale))
    } else {
        let program = train_program(&samples, &rows, recipe)?;
        (program, dataset.target.classes.clone(), None)
    };
    Ok(SavedModel {
        scheme: recipe.scheme,
        model: recipe.kind.name().into(),
        classes,
        number,
        period: dataset.period,
        program,
        inputs: dataset.columns.iter().map(Input::from).collect(),
        probes: probes(&samples, &rows),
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
