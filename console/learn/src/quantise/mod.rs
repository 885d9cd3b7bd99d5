//! From a floating-point model to the bytes that a node runs.
//!
//! A [`Fitted`] here is in the units of the node's features: readings, and then traces.

mod planes;
mod row;

mod sample;
mod shorten;
mod size;
mod squares;
mod trees;

use sample::Sample;
pub use size::{check_fits, program_bytes, tree_program_bytes};
use tacit_node::model::{Kernel, Model};
use tacit_node::settle::{Rule, Trace};
use tacit_protocol::program::{HEADER_BYTES, ProgramKind};
use tacit_protocol::{MAX_CHANNELS, MAX_CLASSES, MAX_FEATURES};

use crate::Fitted;

/// The largest body of a program whose length fits 16 bits.
const MAX_BODY_BYTES: usize = u16::MAX as usize - HEADER_BYTES;

/// A bias this low marks a class that the training rows lacked.
const ABSENT_BIAS: f64 = -1e8;

/// An encoding is faithful if it mislabels no more than one training row in this many.
const ROWS_PER_FAULT: usize = 1_000;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum QuantiseError {
    #[error(
        "the model takes {bytes} bytes and the node holds {limit}. Use fewer channels, or a smaller kind of \
         model such as lda, svm or tree"
    )]
    TooBig { bytes: usize, limit: usize },
    #[error(
        "a node's model reads 1 to {MAX_CHANNELS} channels, not {0}. Choose them with --features"
    )]
    Channels(usize),
    #[error(
        "a node's model has at most {MAX_FEATURES} features, not {0}. Use fewer channels or less memory"
    )]
    Features(usize),
    #[error("a node's model has 2 to {MAX_CLASSES} classes, not {0}. Merge some, or label more")]
    Classes(usize),
    #[error(
        "training gave parameters that a node cannot use. Check the channels for wild values, and train again"
    )]
    Parameters,
    #[error(
        "these bytes are not a classifier that this version of Tacit can run. Train the model again"
    )]
    NotAClassifier,
}

/// A kernel's parameters.
struct Encoded {
    kernel: Kernel,
    bytes: Vec<u8>,
}

/// The whole program for `fitted`, which reads the channels `ids` and then `traces` of them.
///
/// `features` are training rows, one after another. They tell where precision matters, and at most a
/// thousand or so are looked at. The result may be too big for a board: see [`check_fits`].
pub fn quantise(
    fitted: &Fitted,
    ids: &[u8],
    traces: &[Trace],
    rule: &Rule,
    features: &[i16],
) -> Result<Vec<u8>, QuantiseError> {
    let (classes, width) = (classes(fitted), ids.len() + traces.len());
    if !(1..=MAX_CHANNELS).contains(&ids.len()) {
        return Err(QuantiseError::Channels(ids.len()));
    }
    if width > MAX_FEATURES {
        return Err(QuantiseError::Features(width));
    }
    if !(2..=MAX_CLASSES).contains(&classes) {
        return Err(QuantiseError::Classes(classes));
    }
    if !is_usable(fitted, width) {
        return Err(QuantiseError::Parameters);
    }
    let sample = &Sample::of(features, width);
    let encoded = match fitted {
        Fitted::Linear(planes) => planes::by_class(planes, sample),
        Fitted::Pairwise { planes, .. } => planes::by_pair(planes, sample),
        Fitted::Quadratic(gaussians) | Fitted::Diagonal(gaussians) => {
            squares::encode(fitted, gaussians, sample)
        }
        Fitted::Trees(forest) => trees::encode(fitted, forest, sample),
    };
    let traces: Vec<u8> = traces.iter().flat_map(|trace| trace.to_bytes()).collect();
    let program = assemble(
        encoded.kernel,
        classes as u8,
        ids,
        &traces,
        rule,
        &encoded.bytes,
    );
    check_fits(&program, HEADER_BYTES + MAX_BODY_BYTES)?;
    parse(&program).map_err(|_| QuantiseError::Parameters)?;
    Ok(program)
}

/// As [`quantise`], for the `on-change` scheme. That needs no margins, so a tree can be smaller and quicker.
pub fn quantise_on_change(
    fitted: &Fitted,
    ids: &[u8],
    readings: &[i16],
) -> Result<Vec<u8>, QuantiseError> {
    let program = |fitted| quantise(fitted, ids, &[], &Rule::ON_CHANGE, readings);
    match fitted {
        Fitted::Trees(forest)
            if forest.len() == 1 && !ids.is_empty() && is_usable(fitted, ids.len()) =>
        {
            let tree = shorten::shortened(
                &forest[0],
                classes(fitted),
                &Sample::of(readings, ids.len()).rows,
            );
            program(&Fitted::Trees(vec![tree]))
        }
        _ => program(fitted),
    }
}

/// The same model under another rule.
pub fn with_rule(program: &[u8], rule: &Rule) -> Result<Vec<u8>, QuantiseError> {
    let model = parse(program)?;
    Ok(assemble(
        model.kernel(),
        model.classes(),
        model.channels(),
        model.traces(),
        rule,
        model.parameters(),
    ))
}

/// Checks a program as a node would.
pub fn parse(program: &[u8]) -> Result<Model<'_>, QuantiseError> {
    program
        .strip_prefix(&ProgramKind::Classifier.header())
        .and_then(Model::parse)
        .ok_or(QuantiseError::NotAClassifier)
}

fn assemble(
    kernel: Kernel,
    classes: u8,
    ids: &[u8],
    traces: &[u8],
    rule: &Rule,
    parameters: &[u8],
) -> Vec<u8> {
    let rule = rule.to_bytes();
    let rule = &rule[..rule
        .iter()
        .rposition(|&byte| byte != 0)
        .map_or(0, |last| last + 1)];
    let preamble = [
        (kernel as u8) << 4 | classes,
        ids.len() as u8,
        (traces.len() / Trace::BYTES) as u8,
        rule.len() as u8,
    ];
    [
        &ProgramKind::Classifier.header()[..],
        &preamble,
        ids,
        traces,
        rule,
        parameters,
    ]
    .concat()
}

/// The first of `encodings` that is faithful, or else the least unfaithful.
fn first_faithful(
    encodings: impl Iterator<Item = Encoded>,
    fitted: &Fitted,
    sample: &Sample,
) -> Encoded {
    let mut tried = Vec::new();
    for encoded in encodings {
        let faults = faults(&encoded, fitted, sample);
        if faults * ROWS_PER_FAULT <= sample.rows.len() {
            return encoded;
        }
        tried.push((faults, encoded));
    }
    tried
        .into_iter()
        .min_by_key(|(faults, _)| *faults)
        .expect("there is an encoding")
        .1
}

/// The rows of the sample that a node would label otherwise than `fitted` does.
fn faults(encoded: &Encoded, fitted: &Fitted, sample: &Sample) -> usize {
    // A kernel does not care what its features stand for.
    let channels = sample.means.len().min(MAX_CHANNELS);
    let (ids, traces) = (
        vec![1; channels],
        vec![0; (sample.means.len() - channels) * Trace::BYTES],
    );
    let program = assemble(
        encoded.kernel,
        classes(fitted) as u8,
        &ids,
        &traces,
        &Rule::ON_CHANGE,
        &encoded.bytes,
    );
    let Ok(model) = parse(&program) else {
        return sample.rows.len();
    };
    let mut values = Vec::new();
    let differs = |row: &&&[i16]| {
        values.clear();
        values.extend(row.iter().copied().map(f64::from));
        model.judge(row).winner() != fitted.predict(&values)
    };
    sample.rows.iter().filter(differs).count()
}

fn classes(fitted: &Fitted) -> usize {
    match fitted {
        Fitted::Linear(planes) => planes.len(),
        Fitted::Pairwise { classes, .. } => *classes,
        Fitted::Quadratic(gaussians) | Fitted::Diagonal(gaussians) => gaussians.len(),
        Fitted::Trees(forest) => trees::classes(forest),
    }
}

/// Whether every parameter is finite, and made for that many features.
fn is_usable(fitted: &Fitted, width: usize) -> bool {
    let are = |values: &[f64], count| {
        values.len() == count && values.iter().all(|value| value.is_finite())
    };
    match fitted {
        Fitted::Linear(planes) | Fitted::Pairwise { planes, .. } => planes
            .iter()
            .all(|plane| are(&plane.weights, width) && plane.bias.is_finite()),
        Fitted::Quadratic(gaussians) | Fitted::Diagonal(gaussians) => {
            let entries = if matches!(fitted, Fitted::Quadratic(_)) {
                width * width
            } else {
                width
            };
            gaussians.iter().all(|one| {
                are(&one.mean, width) && are(&one.precision, entries) && one.bias.is_finite()
            })
        }
        Fitted::Trees(forest) => trees::are_usable(forest, width),
    }
}
