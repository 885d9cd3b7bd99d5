//! Writes a quadratic function as a constant and a signed sum of squares.

use nalgebra::DMatrix;

use crate::Gaussian;
use crate::quantise::Sample;

/// A term of fewer nats than this, one standard deviation out, is rounding noise.
const NEGLIGIBLE: f64 = 1e-7;

/// A pivot may make a root's other terms this large, in roots of a nat. Squares that then cancel each other
/// would cost their sum its precision.
const LARGEST_TERM: f64 = 24.0;

/// About how many standard deviations a sample lies from the origin.
const REACH: f64 = 3.0;

/// `(constant + weights . x)^2`, over the features of its chain so far.
#[derive(Default)]
pub struct Square {
    /// The feature that it adds to the chain. With one weight, it starts a chain.
    pub feature: usize,
    pub weights: Vec<f64>,
    pub constant: f64,
    pub is_added: bool,
}

/// `[z, 1]' matrix [z, 1]`, where `z` is `features` in standard deviations from `origin`.
pub struct Quadratic<'a> {
    features: &'a [usize],
    origin: &'a [f64],
    spreads: &'a [f64],
    matrix: DMatrix<f64>,
}

pub fn precision(gaussian: &Gaussian, row: usize, column: usize) -> f64 {
    let width = gaussian.mean.len();
    match gaussian.precision.len() == width * width {
        true => gaussian.precision[row * width + column],
        false if row == column => gaussian.precision[row],
        false => 0.0,
    }
}

impl<'a> Quadratic<'a> {
    pub fn zero(features: &'a [usize], origin: &'a [f64], sample: &'a Sample) -> Self {
        let size = features.len() + 1;
        Self {
            features,
            origin,
            spreads: &sample.spreads,
            matrix: DMatrix::zeros(size, size),
        }
    }

    /// Adds `sign` times the part of a Gaussian's score that depends on these features.
    pub fn plus(mut self, sign: f64, gaussian: &Gaussian) -> Self {
        let last = self.features.len();
        let offset = |feature: usize| self.origin[feature] - gaussian.mean[feature];
        for (i, &row) in self.features.iter().enumerate() {
            for (j, &column) in self.features.iter().enumerate() {
                let entry = -sign * precision(gaussian, row, column) / 2.0;
                self.matrix[(i, j)] += entry * self.spreads[row] * self.spreads[column];
                self.matrix[(i, last)] += entry * self.spreads[row] * offset(column);
                self.matrix[(last, last)] += entry * offset(row) * offset(column);
            }
            self.matrix[(last, i)] = self.matrix[(i, last)];
        }
        self
    }

    /// Completes the square on one feature after another, the largest first. Appends the squares in the
    /// node's order, and gives the constant that is left.
    pub fn factor(mut self, squares: &mut Vec<Square>) -> f64 {
        let last = self.features.len();
        let mut left: Vec<usize> = (0..last).collect();
        let (mut lines, mut lone) = (Vec::new(), Vec::new());
        for end in (0..last).rev() {
            let size = |at: &usize| self.matrix[(left[*at], left[*at])].abs();
            let largest = (0..=end)
                .max_by(|a, b| size(a).total_cmp(&size(b)))
                .unwrap_or(end);
            left.swap(largest, end);
            let pivot = left[end];
            let others = left[..end]
                .iter()
                .map(|&other| self.matrix[(pivot, other)].abs());
            let coupling = others.fold(self.matrix[(pivot, last)].abs() / REACH, f64::max);
            let mut diagonal = self.matrix[(pivot, pivot)];
            if coupling.max(diagonal.abs()) < NEGLIGIBLE {
                lines.push((vec![0.0; last + 1], false));
                continue;
            }
            // Classes with equal variances leave no square to complete. Borrow one, and pay it back apart.
            if coupling > 4.0 * diagonal.abs()
                && REACH * coupling > LARGEST_TERM * diagonal.abs().sqrt()
            {
                let mut line = vec![0.0; last + 1];
                line[pivot] = coupling.sqrt();
                lone.push(self.square(&[pivot], &line, diagonal < 0.0));
                diagonal += coupling.copysign(if diagonal < 0.0 { -1.0 } else { 1.0 });
                self.matrix[(pivot, pivot)] = diagonal;
            }
            let line = self.matrix.column(pivot) / diagonal.abs().sqrt();
            self.matrix.ger(-diagonal.signum(), &line, &line, 1.0);
            lines.push((line.as_slice().to_vec(), diagonal > 0.0));
        }
        let chain = lines.iter().rev().enumerate();
        squares.extend(
            chain.map(|(end, (line, is_added))| self.square(&left[..=end], line, *is_added)),
        );
        squares.append(&mut lone);
        self.matrix[(last, last)]
    }

    /// The square of `line . [z, 1]`, of which only the entries in `chain` count.
    fn square(&self, chain: &[usize], line: &[f64], is_added: bool) -> Square {
        let weights: Vec<f64> = chain
            .iter()
            .map(|&at| line[at] / self.spreads[self.features[at]])
            .collect();
        let at_origin: f64 = chain
            .iter()
            .zip(&weights)
            .map(|(&at, weight)| weight * self.origin[self.features[at]])
            .sum();
        let feature = self.features[chain[chain.len() - 1]];
        Square {
            feature,
            weights,
            constant: line[self.features.len()] - at_origin,
            is_added,
        }
    }
}
