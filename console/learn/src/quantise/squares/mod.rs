//! Encodes Gaussian models, whose scores are sums of squares.

mod factor;
mod sum;

use factor::{Quadratic, Square};
use sum::Sum;
use tacit_node::model::Kernel;

use super::ABSENT_BIAS;
use super::fidelity::first_faithful;
use super::program::Encoded;
use super::sample::Sample;
use crate::{Fitted, Gaussian};

/// A sensor gives the same reading for hours, so one near tie that rounding turns can cost many
/// rows. Scores that are a little larger or smaller have the same winner, and round otherwise.
const SCALES: [f64; 7] = [1.0, 1.003, 0.997, 1.007, 0.993, 1.01, 0.99];

/// Numbers that differ by a smaller share are equal but for rounding.
const ROUNDING_NOISE: f64 = 1e-9;

pub fn encode(fitted: &Fitted, gaussians: &[Gaussian], sample: &Sample) -> Encoded {
    let features = informative_features(gaussians);
    let groups = match fitted {
        Fitted::Diagonal(_) => features.chunks(1).collect(),
        _ => vec![&features[..]],
    };
    let factoring = Factoring { groups, sample };

    let alternatives = match gaussians {
        // The joint form takes half the bytes and half the time, but two very narrow classes can
        // leave it nothing but rounding.
        [first, second] => vec![
            vec![factoring.joint_lead(first, second)],
            vec![factoring.separate_lead(first, second)],
        ],
        _ => vec![factoring.class_scores(gaussians)],
    };
    let encodings = alternatives
        .iter()
        .flat_map(|sums| SCALES.iter().map(|&scale| encode_sums(sums, scale, sample)));
    first_faithful(encodings, fitted, sample)
}

fn encode_sums(sums: &[Sum], scale: f64, sample: &Sample) -> Encoded {
    let mut parameters = Vec::new();
    for sum in sums {
        sum.append_to(&mut parameters, scale, sample);
    }
    Encoded {
        kernel: Kernel::Squares,
        parameters,
    }
}

fn is_absent(gaussian: &Gaussian) -> bool {
    gaussian.bias <= ABSENT_BIAS
}

/// Leaves out a feature that costs every class the same, as a constant one does. Should it ever
/// move, it would swamp the others.
fn informative_features(gaussians: &[Gaussian]) -> Vec<usize> {
    let present: Vec<_> = gaussians.iter().filter(|class| !is_absent(class)).collect();
    let width = gaussians[0].mean.len();
    (0..width)
        .filter(|&feature| {
            present.iter().any(|class| {
                !costs_the_same(feature, class, present[0]) || !is_uncorrelated(feature, class)
            })
        })
        .collect()
}

fn costs_the_same(feature: usize, class: &Gaussian, other: &Gaussian) -> bool {
    let precision = class.precision_at(feature, feature);
    let is_ignored = precision == 0.0;
    is_close(precision, other.precision_at(feature, feature))
        && (is_ignored || is_close(class.mean[feature], other.mean[feature]))
}

fn is_uncorrelated(feature: usize, class: &Gaussian) -> bool {
    let noise = ROUNDING_NOISE.powi(2) * class.precision_at(feature, feature);
    let mut others = (0..class.mean.len()).filter(|&other| other != feature);
    others.all(|other| {
        class.precision_at(feature, other).powi(2) <= noise * class.precision_at(other, other)
    })
}

fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= ROUNDING_NOISE * a.abs().max(b.abs())
}

/// Writes Gaussians' scores as sums.
struct Factoring<'a> {
    /// Features that may be correlated: all in one group for QDA, and each alone for naive Bayes.
    groups: Vec<&'a [usize]>,
    sample: &'a Sample<'a>,
}

impl Factoring<'_> {
    /// A score for each class, less the highest of their biases.
    fn class_scores<'g>(&self, gaussians: &'g [Gaussian]) -> Vec<Sum<'g>> {
        let biases = gaussians.iter().map(|gaussian| gaussian.bias);
        let highest_bias = biases.fold(f64::MIN, f64::max);
        gaussians
            .iter()
            .map(|gaussian| Sum {
                bias: (!is_absent(gaussian)).then_some(gaussian.bias - highest_bias),
                squares: self.squares_of(1.0, gaussian),
                centre_of_taken: &gaussian.mean,
                centre_of_added: &gaussian.mean,
            })
            .collect()
    }

    /// The first class's lead, with one square for each feature.
    fn joint_lead<'g>(&self, first: &'g Gaussian, second: &'g Gaussian) -> Sum<'g> {
        let mut bias = first.bias - second.bias;
        let mut squares = Vec::new();
        if !is_absent(first) && !is_absent(second) {
            for group in &self.groups {
                let mut lead = Quadratic::zero(group, &self.sample.means, &self.sample.spreads);
                lead.add(1.0, first);
                lead.add(-1.0, second);
                bias += lead.factor_into(&mut squares);
            }
        }
        Sum {
            bias: Some(bias),
            squares,
            centre_of_taken: &first.mean,
            centre_of_added: &second.mean,
        }
    }

    /// The same lead, with each class's own squares.
    fn separate_lead<'g>(&self, first: &'g Gaussian, second: &'g Gaussian) -> Sum<'g> {
        let mut squares = self.squares_of(1.0, first);
        squares.extend(self.squares_of(-1.0, second));
        Sum {
            bias: Some(first.bias - second.bias),
            squares,
            centre_of_taken: &first.mean,
            centre_of_added: &second.mean,
        }
    }

    /// The squares of `sign` times a Gaussian's score.
    fn squares_of(&self, sign: f64, gaussian: &Gaussian) -> Vec<Square> {
        let mut squares = Vec::new();
        if !is_absent(gaussian) {
            for group in &self.groups {
                let mut score = Quadratic::zero(group, &gaussian.mean, &self.sample.spreads);
                score.add(sign, gaussian);
                score.factor_into(&mut squares);
            }
        }
        squares
    }
}
