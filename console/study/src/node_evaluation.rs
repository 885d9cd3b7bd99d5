//! Testing a model on one node: out-of-fold labels from the node's integer code, and their cost.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use tacit_learn::folds::Folds;
use tacit_learn::score::Events;
use tacit_learn::{OutOfFold, Recipe, TrainError, out_of_fold};
use tacit_protocol::{Label, program};
use tacit_recording::Dataset;

use crate::channels::ChosenColumns;
use crate::folds::PerFoldKind;
use crate::node_data::NodeData;
use crate::progress::ProgressCounter;
use crate::replay::{Replay, Transmission};
use crate::score::Predictions;
use crate::{Cost, Error, Options, Score, Traffic};

/// What the sink believes of one node, and at what cost.
pub(crate) struct NodeEvaluation {
    pub predictions: Predictions,
    /// `None` where all labels came from clusters.
    pub score: Option<Score>,
    /// Its bytes are those of the largest of the folds' programs.
    pub cost: Cost,
    /// Fitting and predicting, added over the paper's folds.
    pub seconds: f64,
}

/// Cross-validates `recipe` on the `chosen` columns, or else on all.
pub(crate) fn evaluate(
    node: &NodeData,
    recipe: &Recipe,
    chosen: Option<&ChosenColumns>,
    options: &Options,
    progress: &ProgressCounter,
) -> Result<NodeEvaluation, Error> {
    let tested = cross_validate(node, recipe, chosen, progress)?;

    let columns = match chosen {
        Some(chosen) => chosen.on_all_rows.clone(),
        None => node.all_columns(),
    };
    let replays = tested.map(|tested| {
        let changes = answer_changes(&node.dataset, &columns, &tested.labels);
        let transmission = Transmission::AnswerChanges(&changes);
        Replay::run(&node.dataset, &node.name, transmission, options)
    });
    let predictions = replays
        .zip(&tested)
        .map(|(replay, tested)| replay.heard_labels(&tested.labels));

    let traffic = replays.paper.traffic;
    Ok(NodeEvaluation {
        score: node
            .has_truth
            .then(|| Score::new(&node.dataset, &predictions)),
        predictions,
        cost: cost(node, traffic, tested.paper.program_bytes, &columns, options),
        seconds: tested.paper.seconds,
    })
}

/// The cost of sending every sample of every channel.
pub(crate) fn streaming_cost(node: &NodeData, options: &Options) -> Cost {
    let transmission = Transmission::EverySample(&node.dataset.columns);
    let traffic = Replay::run(&node.dataset, &node.name, transmission, options).traffic;
    cost(
        node,
        traffic,
        program::FULL.len(),
        &node.all_columns(),
        options,
    )
}

fn cost(
    node: &NodeData,
    traffic: Traffic,
    model_bytes: usize,
    columns: &[usize],
    options: &Options,
) -> Cost {
    let ideal_packets = Events::ideal_packets(&node.dataset.target.truth());
    let channels = node.channel_names(columns);
    Cost::new(
        traffic,
        ideal_packets,
        model_bytes,
        &channels,
        &options.profile,
    )
}

/// Advances `progress` by the number of folds, even if the model cannot be trained.
fn cross_validate(
    node: &NodeData,
    recipe: &Recipe,
    chosen: Option<&ChosenColumns>,
    progress: &ProgressCounter,
) -> Result<PerFoldKind<OutOfFold>, Error> {
    let folds_done = AtomicUsize::new(0);
    let after_fold = || {
        folds_done.fetch_add(1, Relaxed);
        progress.advance(1).is_ok()
    };

    let dataset = &node.dataset;
    let tested = match chosen {
        None => node
            .folds
            .try_map(|folds| out_of_fold(dataset, recipe, folds, &after_fold)),
        Some(chosen) => node
            .folds
            .zip(&chosen.in_folds)
            .try_map(|(folds, columns)| {
                out_of_fold_on_columns(dataset, recipe, folds, columns, &after_fold)
            }),
    };

    let folds_skipped = node.folds.count().saturating_sub(folds_done.into_inner());
    progress.advance(folds_skipped)?;
    Ok(tested?)
}

/// Folds that chose the same columns run together along the whole time line, and each keeps the
/// labels of its own rows.
fn out_of_fold_on_columns(
    dataset: &Dataset,
    recipe: &Recipe,
    folds: &Folds,
    columns_of_fold: &[Vec<usize>],
    after_fold: &(dyn Fn() -> bool + Sync),
) -> Result<OutOfFold, TrainError> {
    let mut by_columns: Vec<usize> = (0..folds.count()).collect();
    by_columns.sort_by_key(|&fold| &columns_of_fold[fold]);

    let mut whole = OutOfFold {
        labels: vec![Label::NONE; dataset.times.len()],
        program_bytes: 0,
        seconds: 0.0,
    };
    for group in by_columns.chunk_by(|&a, &b| columns_of_fold[a] == columns_of_fold[b]) {
        let narrowed = dataset.with_columns(&columns_of_fold[group[0]]);
        let part = out_of_fold(&narrowed, recipe, &folds.only(group), after_fold)?;
        for row in group.iter().flat_map(|&fold| folds.answered(fold)) {
            whole.labels[row] = part.labels[row];
        }
        whole.program_bytes = whole.program_bytes.max(part.program_bytes);
        whole.seconds += part.seconds;
    }
    Ok(whole)
}

/// For each row, whether the node's answer is new. In a fault there is no label, and the answer
/// names the first of `columns` that failed.
pub(crate) fn answer_changes(dataset: &Dataset, columns: &[usize], labels: &[Label]) -> Vec<bool> {
    let failed_column = |row: usize| {
        let has_failed = |&column: &usize| dataset.columns[column].values[row].is_nan();
        columns.iter().position(has_failed)
    };
    let has_changed = |row: usize| {
        if row == 0 || labels[row] != labels[row - 1] {
            return true;
        }
        labels[row] == Label::NONE && failed_column(row) != failed_column(row - 1)
    };
    (0..labels.len()).map(has_changed).collect()
}
