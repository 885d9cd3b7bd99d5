//! Training rows, as far as rounding needs to know them.

/// Enough to see a disagreement in one row of two hundred.
const MOST_ROWS: usize = 1_024;

/// A tolerance needs only a rough deviation, so it is taken on one row in this many.
const DEVIATION_STRIDE: usize = 4;

pub struct Sample<'a> {
    pub rows: Vec<&'a [i16]>,
    pub means: Vec<f64>,
    /// Standard deviations, and at least one step: a switch that seldom closes must be right when
    /// it does.
    pub spreads: Vec<f64>,
}

impl<'a> Sample<'a> {
    pub fn of(features: &'a [i16], width: usize) -> Self {
        let all_rows = features.chunks_exact(width);
        let stride = all_rows.len().div_ceil(MOST_ROWS).max(1);
        let rows: Vec<_> = all_rows.step_by(stride).collect();

        let mut means = Vec::new();
        let mut spreads = Vec::new();
        for feature in 0..width {
            let values = rows.iter().map(|row| f64::from(row[feature]));
            let (mean, deviation) = mean_and_deviation(values);
            means.push(mean);
            spreads.push(deviation.max(1.0));
        }
        Self {
            rows,
            means,
            spreads,
        }
    }

    pub fn width(&self) -> usize {
        self.means.len()
    }

    /// The standard deviation of a weighted sum of the features.
    pub fn deviation_of_sum(&self, weights: &[f64]) -> f64 {
        let sums = self.rows.iter().step_by(DEVIATION_STRIDE).map(|&row| {
            let terms = weights.iter().zip(row);
            terms
                .map(|(weight, &value)| weight * f64::from(value))
                .sum()
        });
        let (_, deviation) = mean_and_deviation(sums);
        deviation
    }
}

fn mean_and_deviation(values: impl ExactSizeIterator<Item = f64>) -> (f64, f64) {
    let count = values.len().max(1) as f64;
    let mut sum = 0.0;
    let mut squares = 0.0;
    for value in values {
        sum += value;
        squares += value * value;
    }
    let mean = sum / count;
    let variance = squares / count - mean * mean;
    (mean, variance.max(0.0).sqrt())
}
