//! Choosing one of a trainer's parameters, on unshuffled folds of the training rows.

use super::Model;
use crate::score::Confusion;
use crate::{PerClass, Rows};

const FOLDS: usize = 3;

/// Neighbouring rows are so alike that a smaller gain in F1 is luck.
const LEAST_GAIN: f64 = 0.005;

/// A confusion counts in whole numbers, so rows' weights are counted in sixteenths.
const COUNTS_PER_ROW: f64 = 16.0;

/// One of the multiples of `standard` that `factors` give, which must rise and include 1.
///
/// The standard stays, unless another is better overall and no worse in any fold. `fit_each` makes
/// a model for each of the settings at once, so that it can share work between them.
pub fn best_setting(
    rows: &Rows,
    standard: f64,
    factors: &[f64],
    fit_each: impl Fn(&Rows, &[f64]) -> Vec<Model>,
) -> f64 {
    let settings: Vec<_> = factors.iter().map(|factor| standard * factor).collect();

    let fold_of_row = assign_folds(rows);
    let mut scores = vec![[0.0; FOLDS]; settings.len()];
    for fold in 0..FOLDS {
        let training = rows.filter(|row| fold_of_row[row] != fold);
        let tested = rows.filter(|row| fold_of_row[row] == fold);
        for (scores, model) in scores.iter_mut().zip(fit_each(&training, &settings)) {
            scores[fold] = macro_f1(&model, &tested);
        }
    }

    let standard_position = factors.iter().position(|&factor| factor == 1.0);
    let to_beat = scores[standard_position.expect("the factors include 1")];
    settings
        .into_iter()
        .zip(scores)
        .filter_map(|(setting, scores)| Some((setting, sure_gain(scores, to_beat)?)))
        .max_by(|(_, a), (_, b)| a.total_cmp(b))
        .map_or(standard, |(setting, _)| setting)
}

/// Cuts each class into consecutive blocks.
fn assign_folds(rows: &Rows) -> Vec<usize> {
    let counts = rows.class_counts();
    let mut seen = PerClass::<usize>::default();
    let mut folds = Vec::with_capacity(rows.len());
    for label in rows.labels() {
        let class = label.index();
        folds.push(seen[class] * FOLDS / counts[class]);
        seen[class] += 1;
    }
    folds
}

fn macro_f1(model: &Model, rows: &Rows) -> f64 {
    let mut confusion = Confusion::new(rows.classes());
    for (row, truth) in rows.labelled() {
        let weight = rows.weights[truth.index()] * COUNTS_PER_ROW;
        confusion.add(truth, model.predict(row), weight as u64);
    }
    confusion.macro_f1()
}

/// The mean gain over the folds, unless it is small or any fold loses.
fn sure_gain(scores: [f64; FOLDS], to_beat: [f64; FOLDS]) -> Option<f64> {
    let gains: [f64; FOLDS] = std::array::from_fn(|fold| scores[fold] - to_beat[fold]);
    let mean = gains.iter().sum::<f64>() / FOLDS as f64;
    let never_loses = gains.iter().all(|&gain| gain >= 0.0);
    (never_loses && mean > LEAST_GAIN).then_some(mean)
}
