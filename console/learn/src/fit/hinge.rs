//! Finds the plane of a two-class linear SVM.
//!
//! Sensor data has few features and many rows, so this solves the primal problem, by Newton's
//! method. The hinge's corner is rounded off, ever more tightly, and only rows near or inside the
//! margin take part. A `rounding` is half the width of that corner, in margins.

use nalgebra::{DMatrix, DVector};

use super::algebra::{add_outer_product, add_scaled, dot, factorise};

/// Of the points beyond the corner, only the nearest so many take part until others prove to
/// matter.
const SPARE_POINTS: usize = 64;

/// A problem with more points starts from the answer for every [`SAMPLE_STRIDE`]th of them.
const SMALL_PROBLEM: usize = 400;
const SAMPLE_STRIDE: usize = 6;
const SAMPLE_ROUNDING: f64 = 0.5;

/// With this penalty for all points together and this rounding, the problem is smooth, and the
/// true answer is a few steps from its own.
const SMOOTH_TOTAL_PENALTY: f64 = 10.0;
const SMOOTH_ROUNDING: f64 = 1.0;

const MAX_NEWTON_STEPS: usize = 500;
/// Newton's method ends when a step promises to lower the objective by less than this.
const RELATIVE_TOLERANCE: f64 = 1e-6;
const ABSOLUTE_TOLERANCE: f64 = 1e-12;

const MAX_LINE_TRIALS: usize = 40;
/// A step is long enough once this share of the slope is left.
const FLAT_ENOUGH: f64 = 0.1;

/// A point is a row followed by a one, negated for the first class. So a plane's last weight is its
/// bias, and a point's shortfall from the margin is `1 - plane . point`.
pub struct HingeProblem {
    features: usize,
    points: Vec<f64>,
    weights: Vec<f64>,
}

/// A point that does not take part yet.
struct WaitingPoint<'a> {
    shortfall: f64,
    point: &'a [f64],
    weight: f64,
}

struct NewtonStep {
    direction: DVector<f64>,
    /// The objective's slope along `direction`, which is negative.
    slope: f64,
}

impl HingeProblem {
    pub fn with_capacity(features: usize, rows: usize) -> Self {
        Self {
            features,
            points: Vec::with_capacity((features + 1) * rows),
            weights: Vec::with_capacity(rows),
        }
    }

    /// `sign` is -1 for the first class, and 1 for the second.
    pub fn push_row(&mut self, values: impl Iterator<Item = f64>, sign: f64, weight: f64) {
        self.points.extend(values.map(|value| sign * value));
        self.points.push(sign);
        self.weights.push(weight);
    }

    fn push_point(&mut self, point: &[f64], weight: f64) {
        self.points.extend_from_slice(point);
        self.weights.push(weight);
    }

    fn len(&self) -> usize {
        self.weights.len()
    }

    fn points(&self) -> impl Iterator<Item = &[f64]> {
        self.points.chunks_exact(self.features + 1)
    }

    fn weighted_points(&self) -> impl Iterator<Item = (&[f64], f64)> {
        self.points().zip(self.weights.iter().copied())
    }

    /// A rough plane, for [`Self::refine`] to start from.
    pub fn first_guess(&self, penalty: f64) -> Vec<f64> {
        if self.len() <= SMALL_PROBLEM {
            let smooth_penalty = SMOOTH_TOTAL_PENALTY / self.weights.iter().sum::<f64>();
            let mut plane = vec![0.0; self.features + 1];
            self.descend(&mut plane, penalty.min(smooth_penalty), SMOOTH_ROUNDING);
            return plane;
        }

        let mut sample = Self::with_capacity(self.features, self.len().div_ceil(SAMPLE_STRIDE));
        for (point, weight) in self.weighted_points().step_by(SAMPLE_STRIDE) {
            sample.push_point(point, weight * SAMPLE_STRIDE as f64);
        }
        let mut plane = sample.first_guess(penalty);
        sample.refine(&mut plane, penalty, &[SAMPLE_ROUNDING]);
        plane
    }

    /// Moves `plane` to the optimum for each of the falling `roundings` in turn.
    pub fn refine(&self, plane: &mut [f64], penalty: f64, roundings: &[f64]) {
        let mut previous_rounding = roundings[0];
        for &rounding in roundings {
            self.descend_near_margin(plane, penalty, rounding, previous_rounding);
            previous_rounding = rounding;
        }
    }

    /// Starts on the points within `reach` of the margin, and takes in any that cross the corner.
    fn descend_near_margin(&self, plane: &mut [f64], penalty: f64, rounding: f64, reach: f64) {
        let mut active = Self::with_capacity(self.features, 0);
        let mut waiting: Vec<_> = self
            .weighted_points()
            .map(|(point, weight)| WaitingPoint {
                shortfall: shortfall(plane, point),
                point,
                weight,
            })
            .collect();

        let mut wanted = count_within(&waiting, reach);
        loop {
            let staying = waiting.len().saturating_sub(wanted + SPARE_POINTS);
            waiting.select_nth_unstable_by(staying, |a, b| a.shortfall.total_cmp(&b.shortfall));
            for nearest in waiting.drain(staying..) {
                active.push_point(nearest.point, nearest.weight);
            }

            active.descend(plane, penalty, rounding);

            for other in &mut waiting {
                other.shortfall = shortfall(plane, other.point);
            }
            let crossed = count_within(&waiting, rounding);
            if crossed == 0 {
                return;
            }
            wanted = crossed.min(active.len());
        }
    }

    /// Newton's method, on all the points.
    fn descend(&self, plane: &mut [f64], penalty: f64, rounding: f64) {
        let mut shortfalls: Vec<_> = self.points().map(|point| shortfall(plane, point)).collect();
        for _ in 0..MAX_NEWTON_STEPS {
            let Some(step) = self.newton_step(plane, &shortfalls, penalty, rounding) else {
                return;
            };
            let direction = step.direction.as_slice();

            // What a whole step takes from each shortfall, and does to the weights' own cost.
            let gains: Vec<_> = self.points().map(|point| dot(direction, point)).collect();
            let weights_slope = dot(&plane[..self.features], direction);
            let weights_curvature = dot(&direction[..self.features], direction);
            let length = step_length(step.slope, |length| {
                let points = shortfalls.iter().zip(&gains).zip(&self.weights);
                let relief = points.map(|((shortfall, gain), weight)| {
                    weight * gain * hinge_slope(shortfall - length * gain, rounding)
                });
                weights_slope + length * weights_curvature - penalty * relief.sum::<f64>()
            });

            add_scaled(plane, length, direction);
            add_scaled(&mut shortfalls, -length, &gains);
        }
    }

    /// `None` if `plane` is as good as optimal.
    fn newton_step(
        &self,
        plane: &[f64],
        shortfalls: &[f64],
        penalty: f64,
        rounding: f64,
    ) -> Option<NewtonStep> {
        let mut downhill = -DVector::from_column_slice(plane);
        downhill[self.features] = 0.0;
        // The bias is free, but its one here keeps the step finite when no point is on the corner.
        let mut curvature = DMatrix::identity(plane.len(), plane.len());
        let mut objective = downhill.norm_squared() / 2.0;

        for ((point, weight), &shortfall) in self.weighted_points().zip(shortfalls) {
            if shortfall > -rounding {
                let cost = penalty * weight;
                let pull = cost * hinge_slope(shortfall, rounding);
                objective += cost * shortfall.max(0.0);
                add_scaled(downhill.as_mut_slice(), pull, point);
                if shortfall < rounding {
                    add_outer_product(&mut curvature, cost * 0.5 / rounding, point);
                }
            }
        }

        let direction = factorise(&curvature).solve(&downhill);
        let promised_fall = direction.dot(&downhill);
        if promised_fall <= RELATIVE_TOLERANCE * objective + ABSOLUTE_TOLERANCE {
            return None;
        }
        Some(NewtonStep {
            direction,
            slope: -promised_fall,
        })
    }
}

fn shortfall(plane: &[f64], point: &[f64]) -> f64 {
    1.0 - dot(plane, point)
}

/// How many of `points` are inside the margin, or less than `reach` outside it.
fn count_within(points: &[WaitingPoint], reach: f64) -> usize {
    let within = points.iter().filter(|point| point.shortfall > -reach);
    within.count()
}

fn hinge_slope(shortfall: f64, rounding: f64) -> f64 {
    (shortfall * (0.5 / rounding) + 0.5).clamp(0.0, 1.0)
}

#[derive(Clone, Copy)]
struct Trial {
    length: f64,
    slope: f64,
}

/// Roughly where the rising `slope_at`, which starts at the negative `first_slope`, crosses zero.
fn step_length(first_slope: f64, slope_at: impl Fn(f64) -> f64) -> f64 {
    let mut too_short = Trial {
        length: 0.0,
        slope: first_slope,
    };
    let mut too_long = None;
    let mut length = 1.0;
    for _ in 0..MAX_LINE_TRIALS {
        let slope = slope_at(length);
        if slope.abs() < -FLAT_ENOUGH * first_slope {
            return length;
        }
        if slope < 0.0 {
            too_short = Trial { length, slope };
        } else {
            too_long = Some(Trial { length, slope });
        }

        length = match too_long {
            None => length * 4.0,
            Some(too_long) => {
                // Where a straight line would cross zero, but never close to either end.
                let share = too_short.slope / (too_short.slope - too_long.slope);
                too_short.length + (too_long.length - too_short.length) * share.clamp(0.2, 0.8)
            }
        };
    }
    too_short.length
}
