//! Gaussian models.

mod factor;

use factor::{Quadratic, Square, precision};
use tacit_node::model::Kernel;
use tacit_node::model::squares::{
    ABSENT, ADDED, BIAS_BYTES, BIAS_LIMIT, FRESH, GRADED, LAST, ROOT_BITS, SHIFT_MASK, WIDE,
};

use super::row::Row;
use super::{ABSENT_BIAS, Encoded, Sample, first_faithful};
use crate::{Fitted, Gaussian};

const ROOT_UNIT: f64 = (1 << ROOT_BITS) as f64;
const BIAS_UNIT: f64 = 256.0;

/// The error that plain weights may give a root, in its last bits.
const TOLERANCE: f64 = 2.0;

/// The error that is worth a shorter shift.
const QUICK_TOLERANCE: f64 = 0.5;

/// A sensor gives the same reading for hours, so one near tie that rounding turns can cost many rows. Scores
/// that are a little larger or smaller have the same winner, and are rounded otherwise.
const SCALES: [f64; 7] = [1.0, 1.003, 0.997, 1.007, 0.993, 1.01, 0.99];

/// One score: a bias and signed squares.
struct Sum<'a> {
    /// `None` for a class that never wins.
    bias: Option<f64>,
    squares: Vec<Square>,
    /// Where the squares that are taken, and those that are added, must be most exact.
    centres: [&'a [f64]; 2],
}

pub fn encode(fitted: &Fitted, gaussians: &[Gaussian], sample: &Sample) -> Encoded {
    let telling = telling_features(gaussians);
    let groups: Vec<&[usize]> = match fitted {
        Fitted::Diagonal(_) => telling.chunks(1).collect(),
        _ => vec![&telling],
    };
    let encoded = |sums: &[Sum], scale: f64| Encoded {
        kernel: Kernel::Squares,
        bytes: sums
            .iter()
            .flat_map(|sum| sum.encode(scale, sample))
            .collect(),
    };
    let forms = match gaussians {
        // The difference takes half the bytes and half the time, but two very narrow classes can leave it
        // nothing but rounding.
        [first, second] => vec![
            vec![Sum::difference(first, second, &groups, sample)],
            vec![Sum::one_less_other(first, second, &groups, sample)],
        ],
        _ => {
            let highest = gaussians
                .iter()
                .map(|gaussian| gaussian.bias)
                .fold(f64::MIN, f64::max);
            vec![
                gaussians
                    .iter()
                    .map(|gaussian| Sum::of_class(gaussian, highest, &groups, sample))
                    .collect(),
            ]
        }
    };
    first_faithful(
        forms
            .iter()
            .flat_map(|sums| SCALES.iter().map(|&scale| encoded(sums, scale))),
        fitted,
        sample,
    )
}

fn is_absent(gaussian: &Gaussian) -> bool {
    gaussian.bias <= ABSENT_BIAS
}

/// Leaves out a feature that costs every class the same, as a constant one does. Should it ever move, it
/// would swamp the others.
fn telling_features(gaussians: &[Gaussian]) -> Vec<usize> {
    let present: Vec<_> = gaussians
        .iter()
        .filter(|gaussian| !is_absent(gaussian))
        .collect();
    let width = gaussians[0].mean.len();
    let is_close = |a: f64, b: f64| (a - b).abs() <= 1e-9 * a.abs().max(b.abs());
    let is_idle = |at: usize, own: &Gaussian, first: &Gaussian| {
        let diagonal = precision(own, at, at);
        is_close(diagonal, precision(first, at, at))
            && (diagonal == 0.0 || is_close(own.mean[at], first.mean[at]))
            && (0..width).all(|other| {
                other == at
                    || precision(own, at, other).powi(2)
                        <= 1e-18 * diagonal * precision(own, other, other)
            })
    };
    (0..width)
        .filter(|&at| !present.iter().all(|own| is_idle(at, own, present[0])))
        .collect()
}

/// The squares of `sign` times a Gaussian's score.
fn own_squares(
    sign: f64,
    gaussian: &Gaussian,
    groups: &[&[usize]],
    sample: &Sample,
) -> Vec<Square> {
    let mut squares = Vec::new();
    for group in groups.iter().filter(|_| !is_absent(gaussian)) {
        Quadratic::zero(group, &gaussian.mean, sample)
            .plus(sign, gaussian)
            .factor(&mut squares);
    }
    squares
}

impl<'a> Sum<'a> {
    fn of_class(gaussian: &'a Gaussian, datum: f64, groups: &[&[usize]], sample: &Sample) -> Self {
        let bias = (!is_absent(gaussian)).then_some(gaussian.bias - datum);
        Self {
            bias,
            squares: own_squares(1.0, gaussian, groups, sample),
            centres: [&gaussian.mean; 2],
        }
    }

    /// The first class's lead, with one square for each feature.
    fn difference(
        first: &'a Gaussian,
        second: &'a Gaussian,
        groups: &[&[usize]],
        sample: &Sample,
    ) -> Self {
        let (mut lead, mut squares) = (first.bias - second.bias, Vec::new());
        for group in groups
            .iter()
            .filter(|_| !is_absent(first) && !is_absent(second))
        {
            let quadratic = Quadratic::zero(group, &sample.means, sample)
                .plus(1.0, first)
                .plus(-1.0, second);
            lead += quadratic.factor(&mut squares);
        }
        Self {
            bias: Some(lead),
            squares,
            centres: [&first.mean, &second.mean],
        }
    }

    /// The same lead, with each class's own squares.
    fn one_less_other(
        first: &'a Gaussian,
        second: &'a Gaussian,
        groups: &[&[usize]],
        sample: &Sample,
    ) -> Self {
        let mut squares = own_squares(1.0, first, groups, sample);
        squares.extend(own_squares(-1.0, second, groups, sample));
        Self {
            bias: Some(first.bias - second.bias),
            squares,
            centres: [&first.mean, &second.mean],
        }
    }

    fn encode(&self, scale: f64, sample: &Sample) -> Vec<u8> {
        let root_unit = ROOT_UNIT * scale.sqrt();
        let rounded = |bias: f64| {
            ((bias * scale * BIAS_UNIT).round() as i32).clamp(ABSENT + 1, BIAS_LIMIT - 1)
        };
        let mut bytes = self.bias.map_or(ABSENT, rounded).to_le_bytes()[..BIAS_BYTES].to_vec();
        // The format has no empty sum.
        let zero = [Square {
            weights: vec![0.0],
            ..Square::default()
        }];
        let squares = if self.squares.is_empty() {
            &zero[..]
        } else {
            &self.squares
        };
        let mut chain = Vec::new();
        for (at, square) in squares.iter().enumerate() {
            chain.truncate(square.weights.len() - 1);
            chain.push(square.feature);
            let centres = self.centres[usize::from(square.is_added)];
            let row = Row {
                weights: square
                    .weights
                    .iter()
                    .map(|weight| weight * root_unit)
                    .collect(),
                constant: square.constant * root_unit,
                centres: chain.iter().map(|&feature| centres[feature]).collect(),
                spreads: chain
                    .iter()
                    .map(|&feature| sample.spreads[feature])
                    .collect(),
            };
            let tag = flag(ADDED, square.is_added) | flag(LAST, at + 1 == squares.len());
            encode_row(&row, square.feature as u8, tag, &mut bytes);
        }
        bytes
    }
}

fn flag(bit: u8, is_set: bool) -> u8 {
    if is_set { bit } else { 0 }
}

fn encode_row(row: &Row, feature: u8, tag: u8, bytes: &mut Vec<u8>) {
    // The constant is added after the shift, so it takes the less room the longer that is.
    let room = |shift: u8| row.largest_scale(0.5f64.powi(shift.into()));
    let longest = (0..=SHIFT_MASK)
        .rfind(|&shift| 2f64.powi(shift.into()) <= room(shift))
        .unwrap_or(0);
    // A class narrower than a hundredth of a step is widened. One step off still costs it thousands of nats.
    let round_for = |shift: u8| row.rounded(2f64.powi(shift.into()).min(room(shift)), TOLERANCE);
    // Each bit beyond whole bytes costs an ATmega seven cycles.
    let is_enough = |&shift: &u8| row.plain_error(2f64.powi(shift.into())) <= QUICK_TOLERANCE;
    let shift = (longest & !7..longest).find(is_enough).unwrap_or(longest);
    let (rounded, divisor) = (round_for(shift), 2f64.powi(shift.into()));
    // A shift rounds down, by half a bit on average.
    let constant = (rounded.constant / divisor + (1.0 - 1.0 / divisor) / 2.0).round() as i32;
    let is_wide = !(-1 << 23..1 << 23).contains(&constant);
    bytes.push(feature | flag(GRADED, rounded.graded) | flag(FRESH, row.weights.len() == 1));
    bytes.push(tag | shift | flag(WIDE, is_wide));
    bytes.extend(rounded.weight_bytes());
    bytes.extend(&constant.to_le_bytes()[..3 + usize::from(is_wide)]);
}
