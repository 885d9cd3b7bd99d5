//! Linear models.

use tacit_node::model::Kernel;
use tacit_node::model::planes::{GRADED, MAX_SHIFT};

use super::row::Row;
use super::{ABSENT_BIAS, Encoded, Sample};
use crate::Plane;

/// A margin's fractional bits. Scores keep up to as many again, so that classes seldom tie.
const MARGIN_BITS: i32 = 8;

/// The error that plain weights may have, as a share of the score's standard deviation.
const TOLERANCE: f64 = 5e-4;

/// The largest constant that the format allows. No plane with weights reaches it.
const CERTAIN: f64 = 32_767.0 * 65_536.0 - 1.0;

pub fn by_class(planes: &[Plane], sample: &Sample) -> Encoded {
    let less = |plane: &Plane, other: &Plane| Plane {
        weights: plane
            .weights
            .iter()
            .zip(&other.weights)
            .map(|(own, other)| own - other)
            .collect(),
        bias: plane.bias - other.bias,
    };
    let is_absent = |plane: &Plane| is_flat(plane) && plane.bias <= ABSENT_BIAS;
    // Only differences count. Without what the classes share, the weights have their bits to themselves.
    let present: Vec<_> = planes.iter().filter(|plane| !is_absent(plane)).collect();
    let mean = |of: &dyn Fn(&Plane) -> f64| {
        present
            .iter()
            .map(|plane| of(plane) / present.len() as f64)
            .sum()
    };
    let shared = Plane {
        weights: (0..sample.means.len())
            .map(|at| mean(&|plane| plane.weights[at]))
            .collect(),
        bias: mean(&|plane| plane.bias),
    };
    let own: Vec<_> = planes
        .iter()
        .map(|plane| {
            if is_absent(plane) {
                plane.clone()
            } else {
                less(plane, &shared)
            }
        })
        .collect();
    match &own[..] {
        [first, second] => encode(Kernel::Pairs, &[less(first, second)], sample),
        _ => encode(Kernel::Planes, &own, sample),
    }
}

pub fn by_pair(planes: &[Plane], sample: &Sample) -> Encoded {
    // On the node, a pair's score is the lead of its first class.
    let negated = |plane: &Plane| Plane {
        weights: plane.weights.iter().map(|weight| -weight).collect(),
        bias: -plane.bias,
    };
    encode(
        Kernel::Pairs,
        &planes.iter().map(negated).collect::<Vec<_>>(),
        sample,
    )
}

fn is_flat(plane: &Plane) -> bool {
    plane.weights.iter().all(|&weight| weight == 0.0)
}

fn encode(kernel: Kernel, planes: &[Plane], sample: &Sample) -> Encoded {
    let row = |plane: &Plane| Row {
        weights: plane.weights.clone(),
        constant: plane.bias,
        centres: sample.means.clone(),
        spreads: sample.spreads.clone(),
    };
    let room = |plane: &Plane| row(plane).largest_scale(1.0).log2().floor() as i32;
    // Below `MARGIN_BITS`, a step of a reading is worth over a hundred nats, and margins come out smaller.
    let score_bits = planes
        .iter()
        .filter(|plane| !is_flat(plane))
        .map(room)
        .fold(2 * MARGIN_BITS, i32::min);
    let mut bytes = vec![(score_bits - MARGIN_BITS).max(0) as u8];
    for plane in planes {
        let shift = if is_flat(plane) {
            0
        } else {
            room(plane).saturating_sub(score_bits).min(MAX_SHIFT.into())
        };
        let tolerance = TOLERANCE * sample.deviation(&plane.weights);
        let rounded = row(plane).rounded(2f64.powi(score_bits + shift), tolerance);
        let is_certain = is_flat(plane) && plane.bias.abs() >= -ABSENT_BIAS;
        let constant = if is_certain {
            CERTAIN.copysign(plane.bias)
        } else {
            rounded.constant.floor()
        };
        bytes.push(shift as u8 | if rounded.graded { GRADED } else { 0 });
        bytes.extend((constant.clamp(-CERTAIN, CERTAIN) as i32).to_le_bytes());
        bytes.extend(rounded.weight_bytes());
    }
    Encoded { kernel, bytes }
}
