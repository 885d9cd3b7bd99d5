//! The Gaussian kernel `exp(-distance^2)`, written so that its loops vectorise.

use std::f32::consts::{LN_2, LOG2_E};

use serde::{Deserialize, Serialize};

/// Points stored feature by feature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Points {
    features: Vec<Vec<f32>>,
}

impl Points {
    pub fn new(width: usize) -> Self {
        Self {
            features: vec![Vec::new(); width],
        }
    }

    pub fn push(&mut self, point: impl Iterator<Item = f32>) {
        for (feature, value) in self.features.iter_mut().zip(point) {
            feature.push(value);
        }
    }

    pub fn subset(&self, chosen: &[usize]) -> Self {
        let features = self.features.iter().map(|values| pick(values, chosen));
        Self {
            features: features.collect(),
        }
    }

    /// The kernel between `point` and each of these.
    pub fn kernel_row(&self, point: impl Iterator<Item = f32>) -> Vec<f32> {
        let mut row = vec![0.0; self.features[0].len()];
        for (feature, value) in self.features.iter().zip(point) {
            for (squared_distance, other) in row.iter_mut().zip(feature) {
                *squared_distance += (value - other) * (value - other);
            }
        }
        for entry in &mut row {
            *entry = exp_of_minus(*entry);
        }
        row
    }

    /// The kernel between one of these and each of them.
    pub fn kernel_row_of(&self, point: usize) -> Vec<f32> {
        self.kernel_row(self.features.iter().map(|feature| feature[point]))
    }
}

pub fn pick(values: &[f32], chosen: &[usize]) -> Vec<f32> {
    chosen.iter().map(|&index| values[index]).collect()
}

/// Folds eight lanes side by side, which vectorises where a single running result would not.
pub fn fold_lanes(values: &[f32], start: f32, fold: impl Fn(f32, f32) -> f32) -> f32 {
    const LANES: usize = 8;
    let (chunks, rest) = values.as_chunks::<LANES>();
    let lanes = chunks.iter().fold([start; LANES], |lanes, chunk| {
        std::array::from_fn(|lane| fold(lanes[lane], chunk[lane]))
    });
    lanes.iter().chain(rest).copied().fold(start, &fold)
}

/// `exp(-x)` to about six digits, without the library call that would stop a loop from vectorising.
fn exp_of_minus(x: f32) -> f32 {
    /// Past this the result is as good as zero, and its exponent could wrap.
    const LARGEST: f32 = 40.0;
    /// 1.5 * 2^23. Adding it rounds to a whole number, and leaves that in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    const FRACTION_BITS: u32 = 23;

    // exp(-x) = 2^power = 2^whole * exp(rest)
    let limited = if x < LARGEST { x } else { LARGEST };
    let power = -limited * LOG2_E;
    let whole = power + ROUNDER;
    let rest = (power - (whole - ROUNDER)) * LN_2;

    let mut series = 1.0 / 720.0_f32;
    for factorial in [120.0, 24.0, 6.0, 2.0, 1.0, 1.0] {
        series = series * rest + 1.0 / factorial;
    }
    let exponent = whole.to_bits() << FRACTION_BITS;
    f32::from_bits(series.to_bits().wrapping_add(exponent))
}
