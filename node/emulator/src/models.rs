//! Small classifiers to put on a board.

use tacit_learn::quantise::quantise;
use tacit_learn::{Boost, Fitted, Kind, Model, Rows, Trainer, fit};
use tacit_node::settle::{Rule, Trace};
use tacit_protocol::Label;

// This many trees, grown on this many rows, fit an ATmega's slot.
const MAX_TREES: usize = 3;
const MAX_TREE_ROWS: usize = 300;

/// Leaves room in the slot for the channels, the traces and the rule.
const BOOST_BYTES: usize = 400;

/// One row to train on.
#[derive(Clone, Debug)]
pub struct Example {
    /// The channels' readings, and then the values of the traces.
    pub features: Vec<i16>,
    pub label: Label,
}

/// A program of `kind` that reads the channels `ids`.
///
/// # Panics
///
/// If no node runs `kind`.
pub fn train(
    kind: Kind,
    ids: &[u8],
    traces: &[Trace],
    rule: &Rule,
    examples: &[Example],
) -> Vec<u8> {
    let rows = training_rows(kind, ids.len() + traces.len(), examples);
    let model = match kind {
        Kind::Boost => Boost::within(BOOST_BYTES).fit(&rows),
        _ => fit(kind, &rows),
    };
    let Model::Plain(mut fitted) = model else {
        panic!("no node runs {kind}");
    };
    if let Fitted::Trees(trees) = &mut fitted {
        trees.truncate(MAX_TREES);
    }

    let all_features: Vec<i16> = examples
        .iter()
        .flat_map(|example| example.features.iter().copied())
        .collect();
    quantise(&fitted, ids, traces, rule, &all_features).expect("a model that a node can run")
}

/// A linear model whose label is 1 while the channel `id` reads over `reading`.
pub fn threshold(id: u8, reading: i16) -> Vec<u8> {
    let examples = [-11, -9, 9, 11].map(|distance| Example {
        features: vec![reading + distance],
        label: if distance > 0 { Label(1) } else { Label(0) },
    });
    train(Kind::Lda, &[id], &[], &Rule::ON_CHANGE, &examples)
}

fn training_rows(kind: Kind, feature_count: usize, examples: &[Example]) -> Rows {
    let labels = examples.iter().map(|example| example.label.index());
    let class_count = labels.max().map_or(0, |highest| highest + 1);
    let stride = match kind {
        Kind::Tree | Kind::Forest => examples.len().div_ceil(MAX_TREE_ROWS),
        _ => 1,
    };

    let mut rows = Rows::new(feature_count, class_count);
    for example in examples.iter().step_by(stride) {
        let features = example.features.iter().copied().map(f64::from);
        rows.push(features, example.label);
    }
    rows
}
