//! Training rows, as far as rounding needs to know them.

/// Enough to see a fault in one row of two hundred.
const MOST_ROWS: usize = 1_024;

pub struct Sample<'a> {
    pub rows: Vec<&'a [i16]>,
    pub means: Vec<f64>,
    /// Standard deviations, and at least one step: a switch that seldom closes must be right when it does.
    pub spreads: Vec<f64>,
}

impl<'a> Sample<'a> {
    pub fn of(features: &'a [i16], width: usize) -> Self {
        let all = features.chunks_exact(width);
        let stride = all.len().div_ceil(MOST_ROWS).max(1);
        let rows: Vec<_> = all.step_by(stride).collect();
        let column = |at: usize| mean_and_deviation(rows.iter().map(|row| f64::from(row[at])));
        let (means, spreads) = (0..width)
            .map(column)
            .map(|(mean, deviation)| (mean, deviation.max(1.0)))
            .unzip();
        Self {
            rows,
            means,
            spreads,
        }
    }

    /// The standard deviation of a weighted sum.
    pub fn deviation(&self, weights: &[f64]) -> f64 {
        let sum = |row: &&[i16]| {
            weights
                .iter()
                .zip(*row)
                .map(|(weight, &at)| weight * f64::from(at))
                .sum()
        };
        mean_and_deviation(self.rows.iter().step_by(4).map(sum)).1
    }
}

fn mean_and_deviation(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let (count, sum, squares) = values.fold((0.0f64, 0.0, 0.0), |(count, sum, squares), value| {
        (count + 1.0, sum + value, squares + value * value)
    });
    let mean = sum / count.max(1.0);
    (
        mean,
        (squares / count.max(1.0) - mean * mean).max(0.0).sqrt(),
    )
}
