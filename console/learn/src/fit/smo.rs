//! A two-class SVM with a Gaussian kernel, by sequential minimal optimisation with second-order
//! choice of pairs (Fan, Chen and Lin, 2005).
//!
//! A point's `bound` is its penalty, negated for the first class. Its `residual` is its sign, less
//! its score without the bias.

use super::rbf_kernel::{Points, fold_lanes, pick};

/// How far a point may be on the wrong side of its margin. libsvm's default.
const TOLERANCE: f32 = 1e-3;
const CACHE_BYTES: usize = 96 << 20;

/// The solver starts on this many points, and takes in others only once they prove to matter.
const FIRST_POINTS: usize = 400;
/// It then takes in those this far outside the margin too.
const NEAR_MARGIN: f32 = 0.02;

/// Single precision can keep the last pairs from ever meeting the tolerance.
const MAX_STEPS_PER_POINT: usize = 100;
/// The curvature between two points that coincide.
const LEAST_CURVATURE: f32 = 1e-7;

pub struct Solution {
    /// One for each point, with the sign of its class.
    pub weights: Vec<f32>,
    pub bias: f32,
}

pub fn solve(points: &Points, bounds: &[f32]) -> Solution {
    let count = bounds.len();
    let mut weights = vec![0.0; count];
    let mut residuals: Vec<f32> = bounds.iter().map(|bound| bound.signum()).collect();
    let mut active = first_points(bounds);
    let mut is_active = vec![false; count];
    loop {
        let mut subproblem = Subproblem::new(points, &active, bounds, &weights, &residuals);
        let bias = subproblem.optimise();

        for (&point, &solved) in active.iter().zip(&subproblem.weights) {
            let change = solved - weights[point];
            weights[point] = solved;
            is_active[point] = true;
            if change != 0.0 {
                for (residual, kernel) in residuals.iter_mut().zip(points.kernel_row_of(point)) {
                    *residual -= change * kernel;
                }
            }
        }

        let shortfall = |point: usize| bounds[point].signum() * (residuals[point] - bias);
        let others = (0..count).filter(|&point| !is_active[point]);
        if others.clone().all(|point| shortfall(point) <= TOLERANCE) {
            return Solution { weights, bias };
        }
        active.extend(others.filter(|&point| shortfall(point) > -NEAR_MARGIN));
    }
}

/// Evenly spaced points, about as many of one class as of the other.
fn first_points(bounds: &[f32]) -> Vec<usize> {
    let (second_class, first_class): (Vec<_>, Vec<_>) =
        (0..bounds.len()).partition(|&point| bounds[point] > 0.0);
    let mut chosen = Vec::new();
    for class in [first_class, second_class] {
        let stride = 2 * class.len() / FIRST_POINTS + 1;
        chosen.extend(class.into_iter().step_by(stride));
    }
    chosen
}

/// The active points alone. Each step raises one point's weight and lowers another's as much.
struct Subproblem {
    kernel: KernelCache,
    floors: Vec<f32>,
    ceilings: Vec<f32>,
    weights: Vec<f32>,
    residuals: Vec<f32>,
    /// What a choice of a point goes by. The search for the highest is a separate loop, so that
    /// both vectorise.
    merits: Vec<f32>,
}

impl Subproblem {
    fn new(
        points: &Points,
        active: &[usize],
        bounds: &[f32],
        weights: &[f32],
        residuals: &[f32],
    ) -> Self {
        let bounds = pick(bounds, active);
        Self {
            kernel: KernelCache::new(points.subset(active), active.len()),
            floors: bounds.iter().map(|bound| bound.min(0.0)).collect(),
            ceilings: bounds.iter().map(|bound| bound.max(0.0)).collect(),
            weights: pick(weights, active),
            residuals: pick(residuals, active),
            merits: vec![0.0; active.len()],
        }
    }

    /// Optimises the weights from where they stand, and gives the bias.
    fn optimise(&mut self) -> f32 {
        let mut bias = 0.0;
        for _ in 0..MAX_STEPS_PER_POINT * self.weights.len() {
            self.kernel.clear_if_full();

            self.rate_for_rising();
            let highest_residual = largest(&self.merits);
            let rising = position_of(highest_residual, &self.merits);

            self.rate_by_gap_below(highest_residual);
            let widest_gap = largest(&self.merits);
            bias = highest_residual - widest_gap / 2.0;
            if widest_gap < TOLERANCE {
                break;
            }

            self.rate_by_gain_with(rising);
            let falling = position_of(largest(&self.merits), &self.merits);
            self.move_weight(rising, falling, highest_residual - self.residuals[falling]);
        }
        bias
    }

    /// A point whose weight can rise merits its residual.
    fn rate_for_rising(&mut self) {
        let points = self.weights.iter().zip(&self.ceilings).zip(&self.residuals);
        for (merit, ((weight, ceiling), &residual)) in self.merits.iter_mut().zip(points) {
            *merit = if weight < ceiling { residual } else { f32::MIN };
        }
    }

    /// A point whose weight can fall merits the gap between its residual and the highest.
    fn rate_by_gap_below(&mut self, highest_residual: f32) {
        let points = self.weights.iter().zip(&self.floors).zip(&self.residuals);
        for (merit, ((weight, floor), &residual)) in self.merits.iter_mut().zip(points) {
            let gap = highest_residual - residual;
            *merit = if weight > floor { gap } else { f32::MIN };
        }
    }

    /// Turns each gap into what a step between that point and `rising` would gain.
    fn rate_by_gain_with(&mut self, rising: usize) {
        self.kernel.load(rising);
        for (merit, &kernel) in self.merits.iter_mut().zip(&self.kernel.rows[rising]) {
            let gap = *merit;
            let gain = gap * gap / curvature(kernel);
            *merit = if gap > 0.0 { gain } else { 0.0 };
        }
    }

    /// Closes the `gap` between two points' residuals, as far as their bounds allow.
    fn move_weight(&mut self, rising: usize, falling: usize, gap: f32) {
        self.kernel.load(falling);
        let rising_row = &self.kernel.rows[rising];
        let falling_row = &self.kernel.rows[falling];

        let room_to_rise = self.ceilings[rising] - self.weights[rising];
        let room_to_fall = self.weights[falling] - self.floors[falling];
        let wanted = gap / curvature(rising_row[falling]);
        let step = wanted.min(room_to_rise).min(room_to_fall);

        // A weight that reaches its bound must equal it, whatever the rounding.
        if step == room_to_rise {
            self.weights[rising] = self.ceilings[rising];
        } else {
            self.weights[rising] += step;
        }
        if step == room_to_fall {
            self.weights[falling] = self.floors[falling];
        } else {
            self.weights[falling] -= step;
        }

        let kernels = rising_row.iter().zip(falling_row);
        for (residual, (to_rising, to_falling)) in self.residuals.iter_mut().zip(kernels) {
            *residual -= step * (to_rising - to_falling);
        }
    }
}

struct KernelCache {
    points: Points,
    /// One for each point, and empty until it is loaded.
    rows: Vec<Vec<f32>>,
    loaded_bytes: usize,
}

impl KernelCache {
    fn new(points: Points, count: usize) -> Self {
        Self {
            points,
            rows: vec![Vec::new(); count],
            loaded_bytes: 0,
        }
    }

    fn load(&mut self, point: usize) {
        if self.rows[point].is_empty() {
            self.rows[point] = self.points.kernel_row_of(point);
            self.loaded_bytes += size_of_val(self.rows[point].as_slice());
        }
    }

    fn clear_if_full(&mut self) {
        if self.loaded_bytes > CACHE_BYTES {
            self.rows.fill(Vec::new());
            self.loaded_bytes = 0;
        }
    }
}

/// Of the objective, along a step between two points with this `kernel`.
fn curvature(kernel: f32) -> f32 {
    if kernel < 1.0 {
        2.0 - 2.0 * kernel
    } else {
        LEAST_CURVATURE
    }
}

fn largest(values: &[f32]) -> f32 {
    fold_lanes(values, f32::MIN, |a, b| if b > a { b } else { a })
}

fn position_of(wanted: f32, values: &[f32]) -> usize {
    let position = values.iter().position(|&value| value == wanted);
    position.unwrap_or(0)
}
