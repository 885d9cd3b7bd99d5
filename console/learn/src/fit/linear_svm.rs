//! The linear SVM: one plane for each pair of classes, with hinge loss and an unpenalised bias.

use super::hinge::HingeProblem;
use super::moments::Scaling;
use super::tune::best_setting;
use super::{Model, Trainer, empty_class_score, rows_of_pair};
use crate::fitted::class_pairs;
use crate::{Fitted, Rows};

/// Half the width of the hinge's rounded corner, stage by stage, in margins.
const EXACT_ROUNDINGS: [f64; 3] = [0.5, 0.1, 0.02];
/// Close enough to choose between penalties.
const ROUGH_ROUNDINGS: [f64; 1] = [0.2];

/// Tuning tries these multiples of the penalty, on at most [`TUNING_ROWS`].
const PENALTY_FACTORS: [f64; 4] = [0.01, 0.1, 1.0, 10.0];
const TUNING_ROWS: usize = 900;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinearSvm {
    /// `C`: what a row's loss costs against the size of the weights.
    pub penalty: f64,
}

impl Default for LinearSvm {
    fn default() -> Self {
        Self { penalty: 1.0 }
    }
}

impl Trainer for LinearSvm {
    fn fit(&self, rows: &Rows) -> Model {
        fit_each(rows, &[self.penalty], &EXACT_ROUNDINGS).remove(0)
    }

    fn fit_tuned(&self, rows: &Rows) -> Model {
        let sample = rows.thinned(TUNING_ROWS);
        let penalty = best_setting(
            &sample,
            self.penalty,
            &PENALTY_FACTORS,
            |rows, penalties| fit_each(rows, penalties, &ROUGH_ROUNDINGS),
        );
        Self { penalty }.fit(rows)
    }
}

/// A model for each of the rising `penalties`. Each starts from the one before.
fn fit_each(rows: &Rows, penalties: &[f64], roundings: &[f64]) -> Vec<Model> {
    let scaling = Scaling::of(rows);
    let counts = rows.class_counts();
    let width = rows.width();

    let mut planes_by_penalty = vec![Vec::new(); penalties.len()];
    for (first, second) in class_pairs(rows.classes()) {
        if let Some(score) = empty_class_score(counts[first], counts[second]) {
            for planes in &mut planes_by_penalty {
                planes.push(scaling.flat_plane(score));
            }
            continue;
        }

        let mut problem = HingeProblem::with_capacity(width, counts[first] + counts[second]);
        for row in rows_of_pair(rows, first, second) {
            problem.push_row(scaling.scale_row(row.values), row.sign, row.weight);
        }
        let mut plane = problem.first_guess(penalties[0]);
        for (planes, &penalty) in planes_by_penalty.iter_mut().zip(penalties) {
            problem.refine(&mut plane, penalty, roundings);
            planes.push(scaling.unscaled_plane(&plane[..width], plane[width]));
        }
    }

    let classes = rows.classes();
    planes_by_penalty
        .into_iter()
        .map(|planes| Model::Plain(Fitted::Pairwise { classes, planes }))
        .collect()
}
