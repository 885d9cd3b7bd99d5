//! The linear SVM: one plane for each pair of classes, with hinge loss and an unpenalised bias.
//!
//! Sensor data has few features and many rows, so this solves the primal problem, by Newton's method. The
//! hinge's corner is rounded off, ever more tightly, and only rows near or inside the margin take part.

use nalgebra::{DMatrix, DVector};

use super::moments::Scaling;
use super::{add_outer, add_scaled, dot, factorise, pairs, walkover};
use crate::{Fitted, Rows};

/// Half the width of the rounded corner, stage by stage, in margins.
const ROUNDINGS: [f64; 3] = [0.5, 0.1, 0.02];
/// Of the rows beyond the corner, only the nearest so many take part, until others prove to matter.
const SPARE: usize = 64;
/// A problem with more rows starts from the answer for a sample of them.
const SMALL: usize = 400;
const MAX_STEPS: usize = 500;

pub(super) fn fit(rows: &Rows, penalty: f64) -> Fitted {
    fit_path(rows, &[penalty], &ROUNDINGS).remove(0)
}

/// A model for each of the rising `penalties`, close enough to choose between them.
pub(super) fn fit_roughly(rows: &Rows, penalties: &[f64]) -> Vec<Fitted> {
    fit_path(rows, penalties, &[0.2])
}

/// Each model starts from the one before.
fn fit_path(rows: &Rows, penalties: &[f64], roundings: &[f64]) -> Vec<Fitted> {
    let (scaling, counts, width) = (Scaling::of(rows), rows.counts(), rows.width());
    let mut models = vec![Vec::new(); penalties.len()];
    for (a, b) in pairs(rows.classes()) {
        if let Some(bias) = walkover(counts[a], counts[b]) {
            models
                .iter_mut()
                .for_each(|planes| planes.push(scaling.unscaled_plane(&vec![0.0; width], bias)));
            continue;
        }
        let mut problem = Problem::with_capacity(width + 1, counts[a] + counts[b]);
        for (row, class) in rows.iter().filter(|&(_, class)| class == a || class == b) {
            let sign = if class == b { 1.0 } else { -1.0 };
            let scaled = row
                .iter()
                .enumerate()
                .map(|(feature, &value)| sign * scaling.scale(feature, value));
            problem.points.extend(scaled.chain([sign]));
            problem.weights.push(rows.weights[class]);
        }
        let mut plane = problem.first_guess(penalties[0]);
        for (planes, &penalty) in models.iter_mut().zip(penalties) {
            problem.refine(&mut plane, penalty, roundings);
            planes.push(scaling.unscaled_plane(&plane[..width], plane[width]));
        }
    }
    models
        .into_iter()
        .map(|planes| Fitted::Pairwise {
            classes: rows.classes(),
            planes,
        })
        .collect()
}

/// A point is a row followed by a one, negated for the first class. So a plane's last weight is its bias,
/// and a point's shortfall from the margin is `1 - plane . point`.
struct Problem {
    size: usize,
    points: Vec<f64>,
    weights: Vec<f64>,
}

/// The slope of the rounded hinge.
fn slope(shortfall: f64, rounding: f64) -> f64 {
    (shortfall * (0.5 / rounding) + 0.5).clamp(0.0, 1.0)
}

impl Problem {
    fn with_capacity(size: usize, rows: usize) -> Self {
        Self {
            size,
            points: Vec::with_capacity(size * rows),
            weights: Vec::with_capacity(rows),
        }
    }

    fn iter(&self) -> impl Iterator<Item = (&[f64], f64)> {
        self.points
            .chunks_exact(self.size)
            .zip(self.weights.iter().copied())
    }

    fn push(&mut self, point: &[f64], weight: f64) {
        self.points.extend_from_slice(point);
        self.weights.push(weight);
    }

    /// The rough answer for a sample of the points.
    fn first_guess(&self, penalty: f64) -> Vec<f64> {
        if self.weights.len() <= SMALL {
            let mut plane = vec![0.0; self.size];
            // A small penalty gives a smooth problem, from whose answer the true one is a few steps away.
            self.descend(
                &mut plane,
                penalty.min(10.0 / self.weights.iter().sum::<f64>()),
                1.0,
            );
            return plane;
        }
        let mut sample = Self::with_capacity(self.size, self.weights.len() / 6 + 1);
        self.iter()
            .step_by(6)
            .for_each(|(point, weight)| sample.push(point, weight * 6.0));
        let mut plane = sample.first_guess(penalty);
        sample.refine(&mut plane, penalty, &ROUNDINGS[..1]);
        plane
    }

    fn refine(&self, plane: &mut [f64], penalty: f64, roundings: &[f64]) {
        let mut reach = roundings[0];
        for &rounding in roundings {
            let mut near = Self::with_capacity(self.size, 0);
            let mut far: Vec<_> = self
                .iter()
                .map(|(point, weight)| (1.0 - dot(plane, point), point, weight))
                .collect();
            let mut wanted = far.iter().filter(|row| row.0 > -reach).count() + SPARE;
            while wanted > 0 {
                let kept = far.len().saturating_sub(wanted);
                far.select_nth_unstable_by(kept, |a, b| a.0.total_cmp(&b.0));
                far.drain(kept..)
                    .for_each(|(_, point, weight)| near.push(point, weight));
                near.descend(plane, penalty, rounding);
                far.iter_mut()
                    .for_each(|row| row.0 = 1.0 - dot(plane, row.1));
                let intruders = far.iter().filter(|row| row.0 > -rounding).count();
                wanted = if intruders > 0 {
                    intruders.min(near.weights.len()) + SPARE
                } else {
                    0
                };
            }
            reach = rounding;
        }
    }

    fn descend(&self, plane: &mut [f64], penalty: f64, rounding: f64) {
        let (size, bias) = (self.size, self.size - 1);
        let mut shortfalls: Vec<_> = self
            .iter()
            .map(|(point, _)| 1.0 - dot(plane, point))
            .collect();
        for _ in 0..MAX_STEPS {
            let mut downhill =
                DVector::from_fn(size, |at, _| if at == bias { 0.0 } else { -plane[at] });
            // The bias is free, but its one here keeps the step finite when no point is on the corner.
            let mut curvature = DMatrix::identity(size, size);
            let mut objective = downhill.norm_squared() / 2.0;
            for ((point, weight), &shortfall) in self.iter().zip(&shortfalls) {
                let cost = penalty * weight;
                if shortfall > -rounding {
                    objective += cost * shortfall.max(0.0);
                    add_scaled(
                        downhill.as_mut_slice(),
                        cost * slope(shortfall, rounding),
                        point,
                    );
                    if shortfall < rounding {
                        add_outer(curvature.as_mut_slice(), size, cost * 0.5 / rounding, point);
                    }
                }
            }
            let step = factorise(&curvature).solve(&downhill);
            let (promise, step) = (step.dot(&downhill), step.as_slice());
            if promise <= 1e-6 * objective + 1e-12 {
                return;
            }
            let gains: Vec<_> = self.iter().map(|(point, _)| dot(step, point)).collect();
            let (along, squared) = (dot(&plane[..bias], step), dot(&step[..bias], step));
            let length = root(-promise, |length| {
                let rows = shortfalls.iter().zip(&gains).zip(&self.weights);
                let relief = rows.map(|((short, gain), weight)| {
                    weight * gain * slope(short - length * gain, rounding)
                });
                along + length * squared - penalty * relief.sum::<f64>()
            });
            add_scaled(plane, length, step);
            add_scaled(&mut shortfalls, -length, &gains);
        }
    }
}

/// Roughly where a rising function, which starts at the negative `at_zero`, crosses zero.
fn root(at_zero: f64, function: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = ((0.0, at_zero), None);
    let mut guess = 1.0;
    for _ in 0..40 {
        let value = function(guess);
        if value.abs() < -0.1 * at_zero {
            return guess;
        }
        if value < 0.0 {
            low = (guess, value);
        } else {
            high = Some((guess, value));
        }
        guess = high.map_or(guess * 4.0, |high| {
            low.0 + (high.0 - low.0) * (low.1 / (low.1 - high.1)).clamp(0.2, 0.8)
        });
    }
    low.0
}
