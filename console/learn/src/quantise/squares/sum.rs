//! The bytes of one sum of squares.

use std::ops::Range;

use tacit_node::model::squares::{
    ABSENT, ADDED, BIAS_BYTES, BIAS_LIMIT, FRESH, GRADED, LAST, ROOT_BITS, SHIFT_MASK, WIDE,
};

use super::factor::Square;
use crate::quantise::sample::Sample;
use crate::quantise::weights::{Grading, WeightRow};

const ROOT_UNIT: f64 = (1 << ROOT_BITS) as f64;
const BIAS_UNIT: f64 = 256.0;

/// The error that plain weights may give a root, in its last bits.
const TOLERANCE: f64 = 2.0;

/// The error that is worth a shorter shift.
const SHORT_SHIFT_TOLERANCE: f64 = 0.5;

/// The constants that fit three bytes.
const NARROW_CONSTANTS: Range<i32> = -1 << 23..1 << 23;

/// One score: a bias and signed squares.
pub struct Sum<'a> {
    /// `None` for a class that never wins.
    pub bias: Option<f64>,
    pub squares: Vec<Square>,
    /// Where the squares that are taken from the score must be most exact.
    pub centre_of_taken: &'a [f64],
    /// Likewise for those that are added to it.
    pub centre_of_added: &'a [f64],
}

impl Sum<'_> {
    /// Encodes `scale` times this sum.
    pub fn append_to(&self, bytes: &mut Vec<u8>, scale: f64, sample: &Sample) {
        let bias = match self.bias {
            Some(bias) => {
                let rounded = (bias * scale * BIAS_UNIT).round() as i32;
                rounded.clamp(ABSENT + 1, BIAS_LIMIT - 1)
            }
            None => ABSENT,
        };
        bytes.extend(&bias.to_le_bytes()[..BIAS_BYTES]);

        // The format has no empty sum.
        let squares = if self.squares.is_empty() {
            &[Square::zero()][..]
        } else {
            &self.squares
        };
        let root_unit = ROOT_UNIT * scale.sqrt();
        let mut chain = Vec::new();
        for (position, square) in squares.iter().enumerate() {
            chain.truncate(square.weights.len() - 1);
            chain.push(square.feature);

            let root = self.root(square, &chain, root_unit, sample);
            let is_last = position + 1 == squares.len();
            let flags = flag(ADDED, square.is_added) | flag(LAST, is_last);
            append_root(&root, square.feature as u8, flags, bytes);
        }
    }

    /// What `square` is the square of, over the features of its `chain`.
    fn root(&self, square: &Square, chain: &[usize], unit: f64, sample: &Sample) -> WeightRow {
        let centre = if square.is_added {
            self.centre_of_added
        } else {
            self.centre_of_taken
        };
        let on_chain = |values: &[f64]| chain.iter().map(|&feature| values[feature]).collect();
        WeightRow {
            weights: square.weights.iter().map(|weight| weight * unit).collect(),
            constant: square.constant * unit,
            centres: on_chain(centre),
            spreads: on_chain(&sample.spreads),
        }
    }
}

fn append_root(root: &WeightRow, feature: u8, flags: u8, bytes: &mut Vec<u8>) {
    let shift = choose_shift(root);
    let divisor = power_of_two(shift);
    // A class narrower than a hundredth of a step is widened. One step off still costs it thousands
    // of nats.
    let rounded = root.rounded(divisor.min(largest_scale(root, shift)), TOLERANCE);

    // A shift rounds down, by half a bit on average.
    let lost_to_shift = (1.0 - 1.0 / divisor) / 2.0;
    let constant = (rounded.constant / divisor + lost_to_shift).round() as i32;
    let is_wide = !NARROW_CONSTANTS.contains(&constant);
    let constant_bytes = if is_wide { 4 } else { 3 };

    let is_graded = rounded.grading == Grading::Graded;
    let starts_chain = root.weights.len() == 1;
    bytes.push(feature | flag(GRADED, is_graded) | flag(FRESH, starts_chain));
    bytes.push(shift | flags | flag(WIDE, is_wide));
    bytes.extend(rounded.weight_bytes());
    bytes.extend(&constant.to_le_bytes()[..constant_bytes]);
}

/// The longest shift gives the finest weights, but each bit beyond whole bytes costs an ATmega
/// seven cycles.
fn choose_shift(root: &WeightRow) -> u8 {
    let longest = (0..=SHIFT_MASK)
        .rfind(|&shift| power_of_two(shift) <= largest_scale(root, shift))
        .unwrap_or(0);
    let whole_bytes = longest / 8 * 8;
    (whole_bytes..longest)
        .find(|&shift| root.plain_error(power_of_two(shift)) <= SHORT_SHIFT_TOLERANCE)
        .unwrap_or(longest)
}

/// The constant is added after the shift, so it takes the less room the longer that is.
fn largest_scale(root: &WeightRow, shift: u8) -> f64 {
    root.largest_scale(1.0 / power_of_two(shift))
}

fn power_of_two(exponent: u8) -> f64 {
    2f64.powi(exponent.into())
}

fn flag(bit: u8, is_set: bool) -> u8 {
    if is_set { bit } else { 0 }
}
