//! Encodes linear models.

use tacit_node::model::Kernel;
use tacit_node::model::planes::{GRADED, MAX_SHIFT};

use super::ABSENT_BIAS;
use super::program::Encoded;
use super::sample::Sample;
use super::weights::{Grading, WeightRow};
use crate::Plane;

/// A margin's fractional bits. Scores keep up to as many again, so that classes seldom tie.
const MARGIN_BITS: i32 = 8;

/// The error that plain weights may have, as a share of the score's standard deviation.
const TOLERANCE: f64 = 5e-4;

/// The largest constant that the format allows. No plane with weights reaches it.
const LARGEST_CONSTANT: f64 = 32_767.0 * 65_536.0 - 1.0;

pub fn encode_by_class(planes: &[Plane], sample: &Sample) -> Encoded {
    // Only differences count. Without what the classes share, the weights have their bits to
    // themselves.
    let shared = mean_of_present(planes, sample.width());
    let mut distinct = planes.to_vec();
    for plane in &mut distinct {
        if !is_absent(plane) {
            *plane = difference(plane, &shared);
        }
    }

    match &distinct[..] {
        [first, second] => encode(Kernel::Pairs, &[difference(first, second)], sample),
        _ => encode(Kernel::Planes, &distinct, sample),
    }
}

pub fn encode_by_pair(planes: &[Plane], sample: &Sample) -> Encoded {
    // On the node, a pair's score is the lead of its first class.
    let leads: Vec<_> = planes.iter().map(negated).collect();
    encode(Kernel::Pairs, &leads, sample)
}

fn encode(kernel: Kernel, planes: &[Plane], sample: &Sample) -> Encoded {
    // Below `MARGIN_BITS`, a step of a reading is worth over a hundred nats, and margins come out
    // smaller.
    let score_bits = planes
        .iter()
        .filter_map(|plane| most_fractional_bits(plane, sample))
        .fold(2 * MARGIN_BITS, i32::min);
    let extra_bits = (score_bits - MARGIN_BITS).max(0);

    let mut parameters = vec![extra_bits as u8];
    for plane in planes {
        append_plane(plane, score_bits, sample, &mut parameters);
    }
    Encoded { kernel, parameters }
}

fn append_plane(plane: &Plane, score_bits: i32, sample: &Sample, bytes: &mut Vec<u8>) {
    let shift = match most_fractional_bits(plane, sample) {
        Some(bits) => bits.saturating_sub(score_bits).min(MAX_SHIFT.into()),
        None => 0,
    };
    let tolerance = TOLERANCE * sample.deviation_of_sum(&plane.weights);
    let rounded = weight_row(plane, sample).rounded(2f64.powi(score_bits + shift), tolerance);

    let is_foregone = is_flat(plane) && plane.bias.abs() >= -ABSENT_BIAS;
    let constant = if is_foregone {
        LARGEST_CONSTANT.copysign(plane.bias)
    } else {
        rounded.constant.floor()
    };
    let constant = constant.clamp(-LARGEST_CONSTANT, LARGEST_CONSTANT) as i32;

    let mut tag = shift as u8;
    if rounded.grading == Grading::Graded {
        tag |= GRADED;
    }
    bytes.push(tag);
    bytes.extend(constant.to_le_bytes());
    bytes.extend(rounded.weight_bytes());
}

/// How fine a plane's weights can be and still fit. `None` for a flat one, which has no limit.
fn most_fractional_bits(plane: &Plane, sample: &Sample) -> Option<i32> {
    if is_flat(plane) {
        return None;
    }
    let largest_scale = weight_row(plane, sample).largest_scale(1.0);
    Some(largest_scale.log2().floor() as i32)
}

fn weight_row(plane: &Plane, sample: &Sample) -> WeightRow {
    WeightRow {
        weights: plane.weights.clone(),
        constant: plane.bias,
        centres: sample.means.clone(),
        spreads: sample.spreads.clone(),
    }
}

fn is_flat(plane: &Plane) -> bool {
    plane.weights.iter().all(|&weight| weight == 0.0)
}

fn is_absent(plane: &Plane) -> bool {
    is_flat(plane) && plane.bias <= ABSENT_BIAS
}

fn mean_of_present(planes: &[Plane], width: usize) -> Plane {
    let present: Vec<_> = planes.iter().filter(|plane| !is_absent(plane)).collect();
    let count = present.len() as f64;
    let mut mean = Plane::flat(width, 0.0);
    for plane in present {
        for (sum, weight) in mean.weights.iter_mut().zip(&plane.weights) {
            *sum += weight / count;
        }
        mean.bias += plane.bias / count;
    }
    mean
}

fn difference(plane: &Plane, other: &Plane) -> Plane {
    let pairs = plane.weights.iter().zip(&other.weights);
    Plane {
        weights: pairs.map(|(weight, other)| weight - other).collect(),
        bias: plane.bias - other.bias,
    }
}

fn negated(plane: &Plane) -> Plane {
    Plane {
        weights: plane.weights.iter().map(|weight| -weight).collect(),
        bias: -plane.bias,
    }
}
