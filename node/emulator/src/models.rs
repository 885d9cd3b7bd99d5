//! Small classifiers to put on a board.

use tacit_learn::quantise::quantise;
use tacit_learn::{Fitted, Kind, Model, Rows, fit};
use tacit_node::settle::{Rule, Trace};

/// Trees that are grown on this many rows fit an ATmega's slot.
const TREE_ROWS: usize = 300;
const TREES: usize = 3;

/// A program of `kind` for labelled rows of features: the readings of `ids`, and then `traces`.
///
/// # Panics
/// If no node runs `kind`.
pub fn train(
    kind: Kind,
    ids: &[u8],
    traces: &[Trace],
    rule: &Rule,
    examples: &[(Vec<i16>, u8)],
) -> Vec<u8> {
    let classes = examples
        .iter()
        .map(|&(_, label)| usize::from(label) + 1)
        .max()
        .unwrap_or(0);
    let mut rows = Rows::new(ids.len() + traces.len(), classes);
    let stride = if matches!(kind, Kind::Tree | Kind::Forest) {
        examples.len().div_ceil(TREE_ROWS)
    } else {
        1
    };
    for (features, label) in examples.iter().step_by(stride) {
        rows.push(features.iter().copied().map(f64::from), *label);
    }
    let fitted = match fit(kind, &rows, false) {
        Model::Plain(Fitted::Trees(trees)) => {
            Fitted::Trees(trees.into_iter().take(TREES).collect())
        }
        Model::Plain(fitted) => fitted,
        Model::Rbf(_) => panic!("no node runs {kind}"),
    };
    let features: Vec<i16> = examples
        .iter()
        .flat_map(|(features, _)| features)
        .copied()
        .collect();
    quantise(&fitted, ids, traces, rule, &features).expect("a model that a node can run")
}

/// A linear model whose label is 1 while the channel `id` reads over `reading`.
pub fn threshold(id: u8, reading: i16) -> Vec<u8> {
    let examples =
        [(-11, 0), (-9, 0), (9, 1), (11, 1)].map(|(step, label)| (vec![reading + step], label));
    train(Kind::Lda, &[id], &[], &Rule::ON_CHANGE, &examples)
}
