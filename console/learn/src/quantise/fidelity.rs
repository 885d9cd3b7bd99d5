//! Chooses between encodings of one model, by running them in the node's code.

use tacit_node::settle::{Rule, Trace};
use tacit_protocol::{Label, MAX_CHANNELS};

use super::program::{Encoded, Parts, parse};
use super::sample::Sample;
use crate::Fitted;

/// An encoding is faithful if it mislabels no more than one training row in this many.
const ROWS_PER_DISAGREEMENT: usize = 1_000;

/// The first of `encodings` that is faithful, or else the least unfaithful.
pub fn first_faithful(
    encodings: impl Iterator<Item = Encoded>,
    fitted: &Fitted,
    sample: &Sample,
) -> Encoded {
    let mut best = None;
    let mut fewest_disagreements = usize::MAX;
    for encoded in encodings {
        let disagreements = count_disagreements(&encoded, fitted, sample);
        if disagreements * ROWS_PER_DISAGREEMENT <= sample.rows.len() {
            return encoded;
        }
        if disagreements < fewest_disagreements {
            fewest_disagreements = disagreements;
            best = Some(encoded);
        }
    }
    best.expect("there is an encoding")
}

/// The rows of the sample that a node would label otherwise than `fitted` does.
fn count_disagreements(encoded: &Encoded, fitted: &Fitted, sample: &Sample) -> usize {
    // A kernel does not care what its features stand for.
    let channels = sample.width().min(MAX_CHANNELS);
    let traces = sample.width() - channels;
    let parts = Parts {
        kernel: encoded.kernel,
        classes: fitted.classes() as u8,
        ids: &vec![1; channels],
        traces: &vec![0; traces * Trace::BYTES],
        rule: &Rule::ON_CHANGE,
        parameters: &encoded.parameters,
    };
    let program = parts.assemble();
    let Ok(model) = parse(&program) else {
        return sample.rows.len();
    };

    let mut disagreements = 0;
    let mut values = Vec::new();
    for row in &sample.rows {
        values.clear();
        values.extend(row.iter().copied().map(f64::from));
        if Label(model.judge(row).winner()) != fitted.predict(&values) {
            disagreements += 1;
        }
    }
    disagreements
}
