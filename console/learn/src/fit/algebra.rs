//! The linear algebra that the trainers share. Inner loops work on slices, which vectorise.

use nalgebra::{Cholesky, DMatrix, Dyn};

/// What stands in for a pivot that is not positive, as a share of the largest diagonal entry.
const SUBSTITUTE_PIVOT: f64 = 1e-12;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `sums += scale * values`
pub fn add_scaled(sums: &mut [f64], scale: f64, values: &[f64]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += scale * value;
    }
}

/// Adds `scale * values * values'` to the lower triangle of `matrix`.
pub fn add_outer_product(matrix: &mut DMatrix<f64>, scale: f64, values: &[f64]) {
    let height = matrix.nrows();
    let columns = matrix.as_mut_slice().chunks_exact_mut(height);
    for (diagonal, (column, value)) in columns.zip(values).enumerate() {
        add_scaled(&mut column[diagonal..], scale * value, &values[diagonal..]);
    }
}

/// Factorises a symmetric matrix, given its lower triangle. Rounding can leave one that should be
/// positive definite just short of it, which a little more on the diagonal mends.
pub fn factorise(matrix: &DMatrix<f64>) -> Cholesky<f64, Dyn> {
    let substitute = SUBSTITUTE_PIVOT * matrix.diagonal().amax().max(1.0);
    Cholesky::new_with_substitute(matrix.clone(), substitute).expect("the substitute is positive")
}
