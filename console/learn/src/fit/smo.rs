//! A two-class SVM with a Gaussian kernel, by sequential minimal optimisation with second-order choice of
//! pairs (Fan, Chen and Lin, 2005).

/// How far a row may be on the wrong side of its margin. libsvm's default.
const TOLERANCE: f32 = 1e-3;
const CACHE_BYTES: usize = 96 << 20;
/// The solver starts on this many rows, and takes in others only once they prove to matter.
const FIRST_ROWS: usize = 400;

/// Points stored feature by feature, so that a kernel row vectorises. The kernel is `exp(-distance^2)`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Points(Vec<Vec<f32>>);

impl Points {
    pub fn new(width: usize) -> Self {
        Self(vec![Vec::new(); width])
    }

    pub fn len(&self) -> usize {
        self.0[0].len()
    }

    pub fn push(&mut self, point: impl Iterator<Item = f32>) {
        self.0
            .iter_mut()
            .zip(point)
            .for_each(|(feature, value)| feature.push(value));
    }

    pub fn point(&self, at: usize) -> impl Iterator<Item = f32> {
        self.0.iter().map(move |feature| feature[at])
    }

    pub fn subset(&self, chosen: &[usize]) -> Self {
        Self(
            self.0
                .iter()
                .map(|feature| chosen.iter().map(|&at| feature[at]).collect())
                .collect(),
        )
    }

    /// The kernel between `point` and each of these.
    pub fn kernel(&self, point: impl Iterator<Item = f32>) -> Vec<f32> {
        let mut row = vec![0.0; self.len()];
        for (feature, own) in self.0.iter().zip(point) {
            row.iter_mut()
                .zip(feature)
                .for_each(|(sum, other)| *sum += (own - other) * (own - other));
        }
        row.iter_mut()
            .for_each(|squared| *squared = decay(*squared));
        row
    }
}

/// `exp(-x)` to about six digits, without the library call that would stop a loop from vectorising.
fn decay(x: f32) -> f32 {
    // Adding this rounds to a whole number, and leaves it in the low bits.
    const ROUND: f32 = 12_582_912.0;
    let power = -(if x < 40.0 { x } else { 40.0 }) * std::f32::consts::LOG2_E;
    let whole = power + ROUND;
    let rest = (power - (whole - ROUND)) * std::f32::consts::LN_2;
    let series = [120.0, 24.0, 6.0, 2.0, 1.0, 1.0]
        .iter()
        .fold(1.0 / 720.0, |sum, factorial| sum * rest + 1.0 / factorial);
    f32::from_bits(series.to_bits().wrapping_add(whole.to_bits() << 23))
}

/// Each point's signed weight, and the bias. A point's `bound` is its penalty, negated for the first class.
pub(super) fn solve(points: &Points, bounds: &[f32]) -> (Vec<f32>, f32) {
    let mut weights = vec![0.0; bounds.len()];
    // Each point's sign, less its score without the bias.
    let mut residuals: Vec<f32> = bounds.iter().map(|bound| bound.signum()).collect();
    let side = |is_second| (0..bounds.len()).filter(move |&at| (bounds[at] > 0.0) == is_second);
    let spread = |is_second| side(is_second).step_by(2 * side(is_second).count() / FIRST_ROWS + 1);
    let mut chosen: Vec<_> = spread(false).chain(spread(true)).collect();
    let mut is_chosen = vec![false; bounds.len()];
    loop {
        chosen.iter().for_each(|&at| is_chosen[at] = true);
        let pick = |values: &[f32]| chosen.iter().map(|&at| values[at]).collect::<Vec<_>>();
        let mut solved = pick(&weights);
        let bias = optimise(
            &points.subset(&chosen),
            &pick(bounds),
            &mut solved,
            &mut pick(&residuals),
        );
        for (&at, solved) in chosen.iter().zip(solved) {
            let change = solved - std::mem::replace(&mut weights[at], solved);
            if change != 0.0 {
                let kernel = points.kernel(points.point(at));
                residuals
                    .iter_mut()
                    .zip(kernel)
                    .for_each(|(residual, near)| *residual -= change * near);
            }
        }
        let shortfall = |at: usize| bounds[at].signum() * (residuals[at] - bias);
        let others = || (0..bounds.len()).filter(|&at| !is_chosen[at]);
        if others().all(|at| shortfall(at) <= TOLERANCE) {
            return (weights, bias);
        }
        chosen.extend(others().filter(|&at| shortfall(at) > -0.02));
    }
}

/// Optimises `weights` from where they stand, and gives the bias.
fn optimise(points: &Points, bounds: &[f32], weights: &mut [f32], residuals: &mut [f32]) -> f32 {
    let count = bounds.len();
    let (mut cache, mut cached) = (vec![Vec::new(); count], 0);
    let (floors, ceilings): (Vec<_>, Vec<_>) = bounds
        .iter()
        .map(|bound| (bound.min(0.0), bound.max(0.0)))
        .unzip();
    let (mut scores, mut bias) = (vec![0.0; count], 0.0);
    // Single precision can keep the last pairs from ever meeting the tolerance.
    for _ in 0..100 * count {
        if cached * count * size_of::<f32>() > CACHE_BYTES {
            (cache, cached) = (vec![Vec::new(); count], 0);
        }
        let mut load = |cache: &mut [Vec<f32>], at: usize| {
            if cache[at].is_empty() {
                cache[at] = points.kernel(points.point(at));
                cached += 1;
            }
        };
        for (score, ((weight, ceiling), &residual)) in scores
            .iter_mut()
            .zip(weights.iter().zip(&ceilings).zip(&*residuals))
        {
            *score = if weight < ceiling { residual } else { f32::MIN };
        }
        let (up, highest) = top(&scores);
        for (score, ((weight, floor), &residual)) in scores
            .iter_mut()
            .zip(weights.iter().zip(&floors).zip(&*residuals))
        {
            *score = if weight > floor {
                highest - residual
            } else {
                f32::MIN
            };
        }
        let gap = largest(&scores);
        bias = highest - gap / 2.0;
        if gap < TOLERANCE {
            break;
        }
        load(&mut cache, up);
        let curvature = |near: f32| if near < 1.0 { 2.0 - 2.0 * near } else { 1e-7 };
        for (score, &near) in scores.iter_mut().zip(&cache[up]) {
            *score = if *score > 0.0 {
                *score * *score / curvature(near)
            } else {
                0.0
            };
        }
        let (down, _) = top(&scores);
        load(&mut cache, down);
        let (headroom, footroom) = (ceilings[up] - weights[up], weights[down] - floors[down]);
        let step = ((highest - residuals[down]) / curvature(cache[up][down]))
            .min(headroom)
            .min(footroom);
        weights[up] = if step == headroom {
            ceilings[up]
        } else {
            weights[up] + step
        };
        weights[down] = if step == footroom {
            floors[down]
        } else {
            weights[down] - step
        };
        for ((residual, near_up), near_down) in
            residuals.iter_mut().zip(&cache[up]).zip(&cache[down])
        {
            *residual -= step * (near_up - near_down);
        }
    }
    bias
}

/// Folds eight lanes side by side, which vectorises where a single running result would not.
pub(super) fn fold_lanes(values: &[f32], start: f32, fold: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<8>();
    let lanes = chunks.iter().fold([start; 8], |lanes, chunk| {
        std::array::from_fn(|at| fold(lanes[at], chunk[at]))
    });
    lanes.iter().chain(rest).copied().fold(start, &fold)
}

fn largest(values: &[f32]) -> f32 {
    fold_lanes(values, f32::MIN, |a, b| if b > a { b } else { a })
}

/// The place and value of the first of the largest.
fn top(values: &[f32]) -> (usize, f32) {
    let most = largest(values);
    (
        values.iter().position(|&value| value == most).unwrap_or(0),
        most,
    )
}
