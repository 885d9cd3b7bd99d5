//! From a floating-point model to the bytes that a node runs.
//!
//! A [`Fitted`] here is in the units of the node's features: readings, and then traces.

mod error;
mod fidelity;
mod planes;
mod program;
mod sample;
mod shorten;
mod size;
mod squares;
mod trees;
mod weights;

pub use error::QuantiseError;
use program::Parts;
pub use program::{as_part, has_lasting_trace, parse, reads_clock, with_rule};
pub(crate) use program::{magnified, traces_from_bytes, traces_to_bytes};
use sample::Sample;
pub(crate) use size::tree_program_bytes;
pub use size::{check_fits, head_bytes, program_bytes};
use tacit_node::settle::{Rule, Trace};
use tacit_protocol::{MAX_CHANNELS, MAX_CLASSES, MAX_FEATURES};
pub(crate) use trees::most_in_leaf;

use crate::fitted::ABSENT_CLASS_SCORE;
use crate::{Fitted, Gaussian};

/// A program's length must fit 16 bits.
const MAX_PROGRAM_BYTES: usize = u16::MAX as usize;

/// A bias this low marks a class that the training rows lacked.
const ABSENT_BIAS: f64 = ABSENT_CLASS_SCORE / 10.0;

/// The whole program for `fitted`, which reads the channels `ids` and then `traces` of them.
///
/// `features` are training rows, one after another. They tell where precision matters, and at most
/// a thousand or so are looked at. The result may be too big for a board: see [`check_fits`].
pub fn quantise(
    fitted: &Fitted,
    ids: &[u8],
    traces: &[Trace],
    rule: &Rule,
    features: &[i16],
) -> Result<Vec<u8>, QuantiseError> {
    let width = ids.len() + traces.len();
    check_usable(fitted, ids.len(), width)?;

    let sample = &Sample::of(features, width);
    let encoded = match fitted {
        Fitted::Linear(planes) => planes::encode_by_class(planes, sample),
        Fitted::Pairwise { planes, .. } => planes::encode_by_pair(planes, sample),
        Fitted::Quadratic(gaussians) | Fitted::Diagonal(gaussians) => {
            squares::encode(fitted, gaussians, sample)
        }
        Fitted::Trees(forest) => trees::encode(fitted, forest, sample),
        Fitted::Boosted(boosted) => trees::encode_boosted(boosted),
    };
    let parts = Parts {
        kernel: encoded.kernel,
        classes: fitted.classes() as u8,
        ids,
        traces: &traces_to_bytes(traces),
        rule,
        parameters: &encoded.parameters,
    };
    let program = parts.assemble();

    check_fits(&program, MAX_PROGRAM_BYTES)?;
    parse(&program).map_err(|_| QuantiseError::Parameters)?;
    Ok(program)
}

/// As [`quantise`], for the `on-change` scheme. That needs no margins, so a lone tree can be
/// smaller and quicker.
pub fn quantise_on_change(
    fitted: &Fitted,
    ids: &[u8],
    readings: &[i16],
) -> Result<Vec<u8>, QuantiseError> {
    if let Fitted::Trees(forest) = fitted
        && let [tree] = &forest[..]
    {
        check_usable(fitted, ids.len(), ids.len())?;
        let sample = Sample::of(readings, ids.len());
        let shortened = shorten::shortened(tree, fitted.classes(), &sample.rows);
        let fitted = Fitted::Trees(vec![shortened]);
        return quantise(&fitted, ids, &[], &Rule::ON_CHANGE, readings);
    }
    quantise(fitted, ids, &[], &Rule::ON_CHANGE, readings)
}

fn check_usable(fitted: &Fitted, channels: usize, width: usize) -> Result<(), QuantiseError> {
    if !(1..=MAX_CHANNELS).contains(&channels) {
        return Err(QuantiseError::Channels(channels));
    }
    if width > MAX_FEATURES {
        return Err(QuantiseError::Features(width));
    }
    if !(2..=MAX_CLASSES).contains(&fitted.classes()) {
        return Err(QuantiseError::Classes(fitted.classes()));
    }
    if !has_sound_parameters(fitted, width) {
        return Err(QuantiseError::Parameters);
    }
    Ok(())
}

/// Whether every parameter is finite, and made for that many features.
fn has_sound_parameters(fitted: &Fitted, width: usize) -> bool {
    match fitted {
        Fitted::Linear(planes) | Fitted::Pairwise { planes, .. } => planes
            .iter()
            .all(|plane| are_finite(&plane.weights, width) && plane.bias.is_finite()),
        Fitted::Quadratic(gaussians) => are_sound_gaussians(gaussians, width, width * width),
        Fitted::Diagonal(gaussians) => are_sound_gaussians(gaussians, width, width),
        Fitted::Trees(forest) => trees::are_sound(forest, fitted.classes(), width),
        Fitted::Boosted(boosted) => {
            trees::are_sound(boosted, fitted.classes(), width) && trees::points_fit(boosted)
        }
    }
}

fn are_sound_gaussians(gaussians: &[Gaussian], width: usize, precision_entries: usize) -> bool {
    gaussians.iter().all(|gaussian| {
        are_finite(&gaussian.mean, width)
            && are_finite(&gaussian.precision, precision_entries)
            && gaussian.bias.is_finite()
    })
}

fn are_finite(values: &[f64], expected_count: usize) -> bool {
    values.len() == expected_count && values.iter().all(|value| value.is_finite())
}
