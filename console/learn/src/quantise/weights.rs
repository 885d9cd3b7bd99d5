//! Rounds one row of weights to 16 bits.

use tacit_node::model::weights::{GRADE_MASK, grade};

/// The most that a row's magnitudes may add up to. It is short of the format's limit, to leave room
/// for rounding, and for a score below all that a row can give.
const LARGEST_LOAD: f64 = 65_000.0;
const LARGEST_WEIGHT: f64 = (i16::MAX - GRADE_MASK) as f64;

/// A constant this large adds as much to a sum as a weight of one can.
const FEATURE_RANGE: f64 = 32_768.0;

/// Graded weights cost a node twice the time, so they must be this much nearer to be chosen.
const GRADED_ADVANTAGE: f64 = 2.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grading {
    Plain,
    /// A weight's low bits say how far its product is shifted.
    Graded,
}

impl Grading {
    fn nearest_code(self, wanted: f64) -> i16 {
        match self {
            Self::Plain => wanted.round() as i16,
            Self::Graded => nearest_graded_code(wanted),
        }
    }

    fn value(self, code: i16) -> f64 {
        match self {
            Self::Plain => f64::from(code),
            Self::Graded => f64::from(code) / divisor(code),
        }
    }
}

/// `constant + weights . x`, for features near `centres` that stray by about `spreads`.
pub struct WeightRow {
    pub weights: Vec<f64>,
    pub constant: f64,
    pub centres: Vec<f64>,
    pub spreads: Vec<f64>,
}

pub struct RoundedRow {
    pub grading: Grading,
    codes: Vec<i16>,
    /// Takes up the weights' errors at the row's centres.
    pub constant: f64,
    /// What is left of those errors, as a standard deviation.
    error: f64,
}

impl WeightRow {
    /// The largest factor at which the weights fit, along with `constant_share` of the constant.
    pub fn largest_scale(&self, constant_share: f64) -> f64 {
        let magnitudes = self.weights.iter().map(|weight| weight.abs());
        let constant_load = constant_share * self.constant.abs() / FEATURE_RANGE;
        let load = magnitudes.clone().sum::<f64>() + constant_load;
        let heaviest = magnitudes.fold(0.0, f64::max);
        (LARGEST_LOAD / load).min(LARGEST_WEIGHT / heaviest)
    }

    /// The row times `scale`. It is plain if that is off by no more than `tolerance`, in the row's
    /// own units.
    pub fn rounded(&self, scale: f64, tolerance: f64) -> RoundedRow {
        let plain = self.rounded_as(Grading::Plain, scale);
        if plain.error <= tolerance * scale {
            return plain;
        }
        let graded = self.rounded_as(Grading::Graded, scale);
        if graded.error * GRADED_ADVANTAGE < plain.error {
            graded
        } else {
            plain
        }
    }

    /// What plain weights at `scale` are off by, in the row's own units.
    pub fn plain_error(&self, scale: f64) -> f64 {
        self.rounded_as(Grading::Plain, scale).error / scale
    }

    fn rounded_as(&self, grading: Grading, scale: f64) -> RoundedRow {
        let mut codes = Vec::new();
        let mut constant = self.constant * scale;
        let mut variance = 0.0;
        for (feature, weight) in self.weights.iter().enumerate() {
            let wanted = weight * scale;
            let code = grading.nearest_code(wanted);
            let error = wanted - grading.value(code);
            codes.push(code);
            constant += error * self.centres[feature];
            variance += (error * self.spreads[feature]).powi(2);
        }
        RoundedRow {
            grading,
            codes,
            constant,
            error: f64::sqrt(variance),
        }
    }
}

impl RoundedRow {
    pub fn weight_bytes(&self) -> impl Iterator<Item = u8> {
        self.codes.iter().flat_map(|code| code.to_le_bytes())
    }
}

/// What a node divides the product by, for a graded weight with these low bits.
fn divisor(code: i16) -> f64 {
    f64::from(1 << grade(code))
}

fn nearest_graded_code(wanted: f64) -> i16 {
    if wanted == 0.0 {
        return 0;
    }
    let finest_grade = (0..=GRADE_MASK)
        .rfind(|&low_bits| (wanted * divisor(low_bits)).abs() <= LARGEST_WEIGHT)
        .unwrap_or(0);

    // The nearest code that ends in those bits.
    let widened = wanted * divisor(finest_grade);
    let low_bits = f64::from(finest_grade);
    let spacing = f64::from(GRADE_MASK + 1);
    (((widened - low_bits) / spacing).round() * spacing + low_bits) as i16
}
