//! Multinomial logistic regression with penalised weights and free biases, by Newton's method.

use nalgebra::{DMatrix, DVector};

use super::algebra::{add_outer_product, add_scaled, dot, factorise};
use super::moments::Scaling;
use super::{Model, Trainer};
use crate::fitted::{ABSENT_CLASS_SCORE, class_pairs};
use crate::{Fitted, PerClass, Rows};

/// A problem with more rows starts from the answer for one in [`SAMPLE_STRIDE`] of them.
const SMALL_PROBLEM: usize = 600;
const SAMPLE_STRIDE: usize = 5;

const MAX_NEWTON_STEPS: usize = 50;
/// The last step is one that promises to lower the loss by less than this share.
const TOLERANCE: f64 = 1e-3;
/// A step that does not lower the loss is shortened by this factor, and tried again.
const SHORTENING: f64 = 0.4;
const MAX_TRIALS_OF_A_STEP: i32 = 12;

/// A row adds next to no curvature between two classes whose probabilities have a smaller product.
const NEGLIGIBLE_DOUBT: f64 = 1e-4;
/// A score this far below the best has no probability worth an `exp`.
const NEGLIGIBLE_SCORE: f64 = -16.0;
/// Moving every bias alike changes nothing, so they too need a little curvature.
const BIAS_CURVATURE: f64 = 1e-2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Logistic {
    /// `C`: what a row's loss costs against the size of the weights.
    pub penalty: f64,
}

impl Default for Logistic {
    fn default() -> Self {
        Self { penalty: 1.0 }
    }
}

impl Trainer for Logistic {
    fn fit(&self, rows: &Rows) -> Model {
        let scaling = Scaling::of(rows);
        let counts = rows.class_counts();
        let present: Vec<_> = (0..rows.classes())
            .filter(|&class| counts[class] > 0)
            .collect();
        let problem = Problem {
            rows: &scaling.scale_rows(rows),
            present: &present,
            penalty: self.penalty,
        };
        let solution = problem.solve();

        let width = rows.width();
        let solved_planes = solution.as_slice().chunks_exact(width + 1);
        let mut planes = vec![scaling.flat_plane(ABSENT_CLASS_SCORE); rows.classes()];
        for (&class, plane) in present.iter().zip(solved_planes) {
            planes[class] = scaling.unscaled_plane(&plane[..width], plane[width]);
        }
        Model::Plain(Fitted::Linear(planes))
    }
}

/// Its unknowns are `planes`: the weights and then the bias, for each class that is present.
#[derive(Clone, Copy)]
struct Problem<'a> {
    rows: &'a Rows,
    /// The classes that have rows, in rising order.
    present: &'a [usize],
    penalty: f64,
}

/// The loss at some planes, and its derivatives there.
struct Evaluation {
    planes: DVector<f64>,
    loss: f64,
    downhill: DVector<f64>,
    curvature: DMatrix<f64>,
}

/// The loss's curvature is a sum over pairs of classes, and most rows are in doubt between one
/// pair at most.
struct PairCurvature {
    first: usize,
    second: usize,
    lower_triangle: DMatrix<f64>,
}

impl Problem<'_> {
    fn solve(&self) -> DVector<f64> {
        let start = self.first_guess();
        if self.present.len() < 2 {
            return start;
        }

        let mut current = self.evaluate(start);
        for _ in 0..MAX_NEWTON_STEPS {
            let step = factorise(&current.curvature).solve(&current.downhill);
            if step.dot(&current.downhill) < TOLERANCE * current.loss {
                return current.planes + step;
            }
            let better = (0..MAX_TRIALS_OF_A_STEP)
                .map(|trial| self.evaluate(&current.planes + &step * SHORTENING.powi(trial)))
                .find(|trial| trial.loss < current.loss);
            match better {
                Some(better) => current = better,
                None => break,
            }
        }
        current.planes
    }

    fn first_guess(&self) -> DVector<f64> {
        if self.rows.len() <= SMALL_PROBLEM {
            return DVector::zeros(self.present.len() * self.plane_size());
        }
        let rows = &self.rows.thinned(self.rows.len() / SAMPLE_STRIDE);
        Problem { rows, ..*self }.solve()
    }

    fn plane_size(&self) -> usize {
        self.rows.width() + 1
    }

    fn is_bias(&self, unknown: usize) -> bool {
        unknown % self.plane_size() == self.rows.width()
    }

    fn evaluate(&self, planes: DVector<f64>) -> Evaluation {
        let width = self.rows.width();
        let size = self.plane_size();
        let mut downhill =
            planes.map_with_location(
                |unknown, _, weight| {
                    if self.is_bias(unknown) { 0.0 } else { -weight }
                },
            );
        let mut loss = downhill.norm_squared() / 2.0;
        let mut pairs: Vec<_> = class_pairs(self.present.len())
            .map(|(first, second)| PairCurvature {
                first,
                second,
                lower_triangle: DMatrix::zeros(size, size),
            })
            .collect();

        // A row followed by a one.
        let mut point = vec![1.0; size];
        // For each class its score, then its odds against the best, and then its probability.
        let mut shares = PerClass::<f64>::default();
        let shares = &mut shares[..self.present.len()];
        for (row, class) in self.rows.with_class_indices() {
            let truth = self.present.partition_point(|&other| other < class);
            for (score, plane) in shares.iter_mut().zip(planes.as_slice().chunks_exact(size)) {
                *score = dot(plane, row) + plane[width];
            }
            let best = shares.iter().copied().fold(f64::MIN, f64::max);
            let behind_best = best - shares[truth];
            for share in shares.iter_mut() {
                *share = odds(*share - best);
            }
            let total: f64 = shares.iter().sum();
            let is_surely_right = total == 1.0 && behind_best == 0.0;
            if is_surely_right {
                continue;
            }

            let cost = self.penalty * self.rows.weights[class];
            loss += cost * (behind_best + total.ln());
            point[..width].copy_from_slice(row);
            for (plane, downhill) in downhill.as_mut_slice().chunks_exact_mut(size).enumerate() {
                shares[plane] /= total;
                let wanted = if plane == truth { 1.0 } else { 0.0 };
                add_scaled(downhill, cost * (wanted - shares[plane]), &point);
            }
            for pair in &mut pairs {
                let doubt = shares[pair.first] * shares[pair.second];
                if doubt > NEGLIGIBLE_DOUBT {
                    add_outer_product(&mut pair.lower_triangle, cost * doubt, &point);
                }
            }
        }

        Evaluation {
            planes,
            loss,
            downhill,
            curvature: self.whole_curvature(pairs),
        }
    }

    /// Only the blocks on and below the diagonal are filled in.
    fn whole_curvature(&self, pairs: Vec<PairCurvature>) -> DMatrix<f64> {
        let size = self.plane_size();
        let diagonal = DVector::from_fn(self.present.len() * size, |unknown, _| {
            if self.is_bias(unknown) {
                BIAS_CURVATURE
            } else {
                1.0
            }
        });
        let mut curvature = DMatrix::from_diagonal(&diagonal);

        for pair in pairs {
            let mut block = pair.lower_triangle;
            block.fill_upper_triangle_with_lower_triangle();
            let mut add_block = |down: usize, across: usize, sign: f64| {
                let mut place = curvature.view_mut((down * size, across * size), (size, size));
                place.zip_apply(&block, |entry, term| *entry += sign * term);
            };
            add_block(pair.first, pair.first, 1.0);
            add_block(pair.second, pair.second, 1.0);
            add_block(pair.second, pair.first, -1.0);
        }
        curvature
    }
}

/// `exp` of a score less the best one. Most rows need no call of it.
fn odds(relative_score: f64) -> f64 {
    if relative_score == 0.0 {
        1.0
    } else if relative_score < NEGLIGIBLE_SCORE {
        0.0
    } else {
        relative_score.exp()
    }
}
