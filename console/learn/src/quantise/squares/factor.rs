//! Writes a quadratic function as a constant and a signed sum of squares.

use nalgebra::{DMatrix, DVector};

use crate::Gaussian;

/// A term of fewer nats than this, one standard deviation out, is rounding noise.
const NEGLIGIBLE: f64 = 1e-7;

/// A pivot is weak if the other entries of its row are this many times larger.
const WEAK_PIVOT: f64 = 4.0;

/// A pivot may make a root's other terms this large, in roots of a nat. Squares that then cancel
/// each other would cost their sum its precision.
const LARGEST_TERM: f64 = 24.0;

/// About how many standard deviations a sample lies from the origin.
const REACH: f64 = 3.0;

/// `(constant + weights . x)^2`, over the features of its chain so far.
pub struct Square {
    /// The feature that it adds to the chain. With one weight, it starts a chain.
    pub feature: usize,
    pub weights: Vec<f64>,
    pub constant: f64,
    pub is_added: bool,
}

impl Square {
    pub fn zero() -> Self {
        Self {
            feature: 0,
            weights: vec![0.0],
            constant: 0.0,
            is_added: false,
        }
    }
}

/// `[z, 1]' matrix [z, 1]`, where `z` is `features` in `spreads` from `origin`.
pub struct Quadratic<'a> {
    features: &'a [usize],
    origin: &'a [f64],
    spreads: &'a [f64],
    matrix: DMatrix<f64>,
}

/// `(line . [z, 1])^2`
struct Root {
    line: DVector<f64>,
    is_added: bool,
}

impl<'a> Quadratic<'a> {
    pub fn zero(features: &'a [usize], origin: &'a [f64], spreads: &'a [f64]) -> Self {
        let size = features.len() + 1;
        Self {
            features,
            origin,
            spreads,
            matrix: DMatrix::zeros(size, size),
        }
    }

    /// Adds `sign` times the part of a Gaussian's score that depends on these features.
    pub fn add(&mut self, sign: f64, gaussian: &Gaussian) {
        let last = self.features.len();
        let offset = |feature: usize| self.origin[feature] - gaussian.mean[feature];
        for (i, &row) in self.features.iter().enumerate() {
            for (j, &column) in self.features.iter().enumerate() {
                let entry = -sign * gaussian.precision_at(row, column) / 2.0;
                self.matrix[(i, j)] += entry * self.spreads[row] * self.spreads[column];
                self.matrix[(i, last)] += entry * self.spreads[row] * offset(column);
                self.matrix[(last, last)] += entry * offset(row) * offset(column);
            }
            self.matrix[(last, i)] = self.matrix[(i, last)];
        }
    }

    /// Completes the square on one feature after another, the largest first. Appends the squares in
    /// the node's order, and gives the constant that is left.
    pub fn factor_into(mut self, squares: &mut Vec<Square>) -> f64 {
        let last = self.features.len();
        // Pivots gather at its end, so each root covers a beginning of it.
        let mut chain: Vec<usize> = (0..last).collect();
        let mut roots = Vec::new();
        let mut repayments = Vec::new();
        for end in (0..last).rev() {
            let largest = self.position_of_largest_pivot(&chain[..=end]);
            chain.swap(largest, end);
            roots.push(self.complete_square(chain[end], &chain[..end], &mut repayments));
        }

        for (end, root) in roots.iter().rev().enumerate() {
            squares.push(self.square(&chain[..=end], root));
        }
        squares.append(&mut repayments);
        self.matrix[(last, last)]
    }

    fn position_of_largest_pivot(&self, candidates: &[usize]) -> usize {
        let sizes = candidates.iter().map(|&i| self.matrix[(i, i)].abs());
        let largest = sizes.enumerate().max_by(|(_, a), (_, b)| a.total_cmp(b));
        largest.map_or(0, |(position, _)| position)
    }

    /// Takes every term that has `pivot` out of the matrix, as one square.
    fn complete_square(
        &mut self,
        pivot: usize,
        others: &[usize],
        repayments: &mut Vec<Square>,
    ) -> Root {
        let last = self.features.len();
        let linear_term = self.matrix[(pivot, last)].abs() / REACH;
        let cross_terms = others.iter().map(|&i| self.matrix[(pivot, i)].abs());
        let coupling = cross_terms.fold(linear_term, f64::max);
        let size = self.matrix[(pivot, pivot)].abs();
        if coupling.max(size) < NEGLIGIBLE {
            return Root {
                line: DVector::zeros(last + 1),
                is_added: false,
            };
        }
        if coupling > WEAK_PIVOT * size && REACH * coupling > LARGEST_TERM * size.sqrt() {
            repayments.push(self.borrow_square(pivot, coupling));
        }

        let diagonal = self.matrix[(pivot, pivot)];
        let line = self.matrix.column(pivot) / diagonal.abs().sqrt();
        self.matrix.ger(-diagonal.signum(), &line, &line, 1.0);
        Root {
            line,
            is_added: diagonal > 0.0,
        }
    }

    /// Classes with equal variances leave no square to complete. This strengthens the pivot by
    /// `amount`, and gives the square that pays it back.
    fn borrow_square(&mut self, pivot: usize, amount: f64) -> Square {
        let diagonal = &mut self.matrix[(pivot, pivot)];
        let is_negative = *diagonal < 0.0;
        *diagonal += if is_negative { -amount } else { amount };

        let mut line = DVector::zeros(self.features.len() + 1);
        line[pivot] = amount.sqrt();
        let repayment = Root {
            line,
            is_added: is_negative,
        };
        self.square(&[pivot], &repayment)
    }

    /// In the features' own units. Of the root's entries, only those in `chain` count.
    fn square(&self, chain: &[usize], root: &Root) -> Square {
        let mut weights = Vec::new();
        let mut at_origin = 0.0;
        for &i in chain {
            let feature = self.features[i];
            let weight = root.line[i] / self.spreads[feature];
            weights.push(weight);
            at_origin += weight * self.origin[feature];
        }
        Square {
            feature: self.features[chain[chain.len() - 1]],
            weights,
            constant: root.line[self.features.len()] - at_origin,
            is_added: root.is_added,
        }
    }
}
