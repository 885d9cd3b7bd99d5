//! How big a program will be, before it is trained.

use tacit_node::model::{PREAMBLE_BYTES, planes, squares, trees};
use tacit_node::settle::{Rule, Trace};
use tacit_protocol::program::HEADER_BYTES;

use super::QuantiseError;
use crate::Kind;

pub fn check_fits(program: &[u8], limit: usize) -> Result<(), QuantiseError> {
    let bytes = program.len();
    if bytes > limit {
        return Err(QuantiseError::TooBig { bytes, limit });
    }
    Ok(())
}

/// The bytes of a program without a rule, which adds up to [`Rule::BYTES`]. `None` for a kind whose
/// size depends on its training.
///
/// It is exact for linear models. A Gaussian model is smaller without its constant features, and
/// larger where its classes are very narrow or alike in spread.
pub fn program_bytes(kind: Kind, classes: usize, channels: usize, traces: usize) -> Option<usize> {
    let features = channels + traces;
    let scores = if classes == 2 { 1 } else { classes };
    let pairs = classes * (classes - 1) / 2;
    let parameters = match kind {
        Kind::Lda | Kind::Logistic | Kind::Ridge | Kind::Lasso => planes::bytes(scores, features),
        Kind::Svm => planes::bytes(pairs, features),
        Kind::Qda => {
            let triangle: usize = (1..=features).map(square_bytes).sum();
            scores * (squares::BIAS_BYTES + triangle)
        }
        Kind::Gnb => scores * (squares::BIAS_BYTES + features * square_bytes(1)),
        Kind::Tree | Kind::Forest | Kind::Boost | Kind::SvmRbf => return None,
    };
    Some(head_bytes(channels, traces) + parameters)
}

/// The most that `trees` with `splits` among them take, under any rule.
pub fn tree_program_bytes(
    classes: usize,
    channels: usize,
    traces: usize,
    trees: usize,
    splits: usize,
) -> usize {
    head_bytes(channels, traces) + Rule::BYTES + trees::bytes(classes, trees, splits)
}

/// All that comes before the rule.
pub fn head_bytes(channels: usize, traces: usize) -> usize {
    HEADER_BYTES + PREAMBLE_BYTES + channels + Trace::BYTES * traces
}

/// With the usual, narrow constant.
fn square_bytes(weights: usize) -> usize {
    squares::row_bytes(weights, false)
}
