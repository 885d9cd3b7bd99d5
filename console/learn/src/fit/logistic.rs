//! Multinomial logistic regression with penalised weights and free biases, by Newton's method.

use nalgebra::{DMatrix, DVector};

use super::moments::Scaling;
use super::{NEVER, add_outer, add_scaled, dot, factorise, pairs};
use crate::rows::PerClass;
use crate::{Fitted, Rows};

/// A problem with more rows starts from the answer for a sample of them.
const SMALL: usize = 600;
const MAX_STEPS: usize = 50;
/// A row adds next to no curvature between two classes whose probabilities have a smaller product.
const FLAT: f64 = 1e-4;
/// A score this far below the best has no probability worth an `exp`.
const HOPELESS: f64 = -16.0;

pub(super) fn fit(rows: &Rows, penalty: f64) -> Fitted {
    let (scaling, counts, width) = (Scaling::of(rows), rows.counts(), rows.width());
    let present: Vec<_> = (0..rows.classes())
        .filter(|&class| counts[class] > 0)
        .collect();
    let solution = solve(&scaling.apply(rows), &present, penalty);
    let mut planes = vec![scaling.unscaled_plane(&vec![0.0; width], NEVER); rows.classes()];
    for (&class, plane) in present
        .iter()
        .zip(solution.as_slice().chunks_exact(width + 1))
    {
        planes[class] = scaling.unscaled_plane(&plane[..width], plane[width]);
    }
    Fitted::Linear(planes)
}

/// The weights and then the bias, for each class that is present.
fn solve(rows: &Rows, present: &[usize], penalty: f64) -> DVector<f64> {
    let mut planes = if rows.len() > SMALL {
        solve(&rows.thinned(rows.len() / 5), present, penalty)
    } else {
        DVector::zeros(present.len() * (rows.width() + 1))
    };
    if present.len() < 2 {
        return planes;
    }
    let mut here = Slope::at(&planes, rows, present, penalty);
    for _ in 0..MAX_STEPS {
        let step = factorise(&here.curvature).solve(&here.downhill);
        if step.dot(&here.downhill) < 1e-3 * here.loss {
            return planes + step;
        }
        let mut trials = (0..12).map(|shortened| &planes + &step * 0.4_f64.powi(shortened));
        let better = trials.find_map(|trial| {
            let there = Slope::at(&trial, rows, present, penalty);
            (there.loss < here.loss).then_some((trial, there))
        });
        let Some(better) = better else { break };
        (planes, here) = better;
    }
    planes
}

struct Slope {
    loss: f64,
    downhill: DVector<f64>,
    curvature: DMatrix<f64>,
}

impl Slope {
    fn at(planes: &DVector<f64>, rows: &Rows, present: &[usize], penalty: f64) -> Self {
        let (width, size, classes) = (rows.width(), rows.width() + 1, present.len());
        let mut downhill = planes
            .map_with_location(|at, _, weight| if at % size == width { 0.0 } else { -weight });
        let mut loss = downhill.norm_squared() / 2.0;
        // The loss's curvature is a sum over pairs of classes, and most rows are in doubt between one at most.
        let mut between: Vec<_> = pairs(classes)
            .map(|pair| (pair, DMatrix::zeros(size, size)))
            .collect();
        let mut point = vec![1.0; size];
        let mut shares = PerClass::<f64>::default();
        let shares = &mut shares[..classes];
        for (row, class) in rows.iter() {
            let own = present.partition_point(|&other| other < class);
            for (score, plane) in shares.iter_mut().zip(planes.as_slice().chunks_exact(size)) {
                *score = dot(plane, row) + plane[width];
            }
            let best = shares.iter().copied().fold(f64::MIN, f64::max);
            let behind = best - shares[own];
            for share in shares.iter_mut() {
                let gap = *share - best;
                *share = if gap == 0.0 {
                    1.0
                } else if gap < HOPELESS {
                    0.0
                } else {
                    gap.exp()
                };
            }
            let total: f64 = shares.iter().sum();
            if total == 1.0 && behind == 0.0 {
                continue;
            }
            let cost = penalty * rows.weights[class];
            loss += cost * (behind + total.ln());
            point[..width].copy_from_slice(row);
            for (at, downhill) in downhill.as_mut_slice().chunks_exact_mut(size).enumerate() {
                shares[at] /= total;
                add_scaled(downhill, cost * (f64::from(at == own) - shares[at]), &point);
            }
            for ((a, b), sum) in &mut between {
                let doubt = shares[*a] * shares[*b];
                if doubt > FLAT {
                    add_outer(sum.as_mut_slice(), size, cost * doubt, &point);
                }
            }
        }
        // Moving every bias alike changes nothing, so they too need a little curvature.
        let ridge =
            planes.map_with_location(|at, _, _| if at % size == width { 1e-2 } else { 1.0 });
        let mut curvature = DMatrix::from_diagonal(&ridge);
        for ((a, b), mut sum) in between {
            sum.fill_upper_triangle_with_lower_triangle();
            for (down, across, sign) in [(a, a, 1.0), (b, b, 1.0), (b, a, -1.0)] {
                let mut block = curvature.view_mut((down * size, across * size), (size, size));
                block.zip_apply(&sum, |entry, sum| *entry += sign * sum);
            }
        }
        Self {
            loss,
            downhill,
            curvature,
        }
    }
}
