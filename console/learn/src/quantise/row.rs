//! Rounds one row of weights.

use tacit_node::model::weights::{GRADE_MASK, grade};

/// Short of the format's limit. That leaves room for rounding, and for a score below all that a row can give.
const LOAD: f64 = 65_000.0;
const LARGEST_WEIGHT: f64 = (i16::MAX - GRADE_MASK) as f64;

/// What the load of one is worth in a constant.
const FEATURE_RANGE: f64 = 32_768.0;

/// Graded weights cost a node twice the time, so they must be this much nearer to be chosen.
const GRADED_ADVANTAGE: f64 = 2.0;

/// `constant + weights . x`, for features near `centres` that stray by about `spreads`.
pub struct Row {
    pub weights: Vec<f64>,
    pub constant: f64,
    pub centres: Vec<f64>,
    pub spreads: Vec<f64>,
}

pub struct Rounded {
    pub graded: bool,
    pub weights: Vec<i16>,
    /// Takes up the weights' errors at the row's centres.
    pub constant: f64,
    /// What is left of those errors, as a standard deviation.
    error: f64,
}

impl Row {
    /// The largest factor at which the weights fit, along with a constant of `constant_share` times its size.
    pub fn largest_scale(&self, constant_share: f64) -> f64 {
        let magnitudes = || self.weights.iter().map(|weight| weight.abs());
        let load = magnitudes().sum::<f64>() + constant_share * self.constant.abs() / FEATURE_RANGE;
        (LOAD / load).min(LARGEST_WEIGHT / magnitudes().fold(0.0, f64::max))
    }

    /// The row times `scale`. It is plain if that is off by no more than `tolerance`, in the row's own units.
    pub fn rounded(&self, scale: f64, tolerance: f64) -> Rounded {
        let plain = self.round_each(scale, false);
        if plain.error <= tolerance * scale {
            return plain;
        }
        let graded = self.round_each(scale, true);
        if graded.error * GRADED_ADVANTAGE < plain.error {
            graded
        } else {
            plain
        }
    }

    /// What plain weights at `scale` are off by, in the row's own units.
    pub fn plain_error(&self, scale: f64) -> f64 {
        self.round_each(scale, false).error / scale
    }

    fn round_each(&self, scale: f64, graded: bool) -> Rounded {
        let (mut weights, mut constant, mut variance) = (Vec::new(), self.constant * scale, 0.0);
        for ((weight, centre), spread) in self.weights.iter().zip(&self.centres).zip(&self.spreads)
        {
            let wanted = weight * scale;
            let weight = if graded {
                nearest_graded(wanted)
            } else {
                wanted.round() as i16
            };
            let error = wanted
                - if graded {
                    graded_value(weight)
                } else {
                    weight.into()
                };
            constant += error * centre;
            variance += (error * spread).powi(2);
            weights.push(weight);
        }
        Rounded {
            graded,
            weights,
            constant,
            error: f64::sqrt(variance),
        }
    }
}

impl Rounded {
    pub fn weight_bytes(&self) -> impl Iterator<Item = u8> {
        self.weights.iter().flat_map(|weight| weight.to_le_bytes())
    }
}

fn graded_value(weight: i16) -> f64 {
    f64::from(weight) / f64::from(1 << grade(weight))
}

fn nearest_graded(wanted: f64) -> i16 {
    if wanted == 0.0 {
        return 0;
    }
    let widened = |code: i16| wanted * f64::from(1 << grade(code));
    let code = (0..=GRADE_MASK)
        .rfind(|&code| widened(code).abs() <= LARGEST_WEIGHT)
        .unwrap_or(0);
    let (low_bits, spacing) = (f64::from(code), f64::from(GRADE_MASK + 1));
    (((widened(code) - low_bits) / spacing).round() * spacing + low_bits) as i16
}
