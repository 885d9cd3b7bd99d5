//! Testing a model on one node: out-of-fold labels from the node's integer code, and their cost.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use tacit_learn::score::ForwardScore;
use tacit_learn::{Recipe, TrainError, forward_run, out_of_fold};
use tacit_protocol::{Label, program};
use tacit_recording::Dataset;

use crate::channels::ChosenColumns;
use crate::cost::ideal_packets;
use crate::forward::{ForwardTest, Inputs};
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

/// The same, forward in time.
pub(crate) struct ForwardEvaluation {
    /// For each fold, on every row.
    pub beliefs: Vec<Vec<Label>>,
    pub score: Score,
    /// Of a node that gets each fold's model in turn. Its bytes are those of the largest.
    pub cost: Cost,
    /// With the settling that did best.
    pub recipe: Recipe,
}

/// Tests `recipe`, whose features are those of `inputs`, on the rows after those that it learns from.
pub(crate) fn evaluate_forward(
    node: &NodeData,
    test: &ForwardTest,
    recipe: &Recipe,
    inputs: &Inputs,
    columns: &ChosenColumns,
    options: &Options,
    progress: &ProgressCounter,
) -> Result<ForwardEvaluation, Error> {
    let dataset = &node.dataset;
    let folds = &test.folds;

    let run = counting_folds(folds.count(), progress, |after_fold| {
        forward_run(dataset, recipe, folds, &columns.in_folds, after_fold)
    })?;

    let columns = &columns.on_all_rows;
    let newest = folds.newest(&run.labels, dataset);
    let newest_replay = replay(node, columns, &newest, options);
    let mut beliefs = run.labels;
    if options.loss > 0.0 {
        for labels in &mut beliefs {
            *labels = replay(node, columns, labels, options).heard_labels(labels);
        }
    }

    let score = ForwardScore::of_labels(dataset, folds, &beliefs);
    let outlook = test.outlook(&score, inputs.features, inputs.risks(recipe.kind));
    Ok(ForwardEvaluation {
        beliefs,
        score: Score::forward(
            dataset,
            folds,
            &newest_replay.heard_labels(&newest),
            &score,
            outlook,
            node.folds.by_day.is_some(),
        ),
        cost: cost(
            node,
            newest_replay.traffic,
            run.program_bytes,
            columns,
            options,
        ),
        recipe: Recipe {
            firmness: Some(run.firmness),
            ..*recipe
        },
    })
}

/// Tests `recipe` on these `columns`, on the paper's folds and on days left out.
pub(crate) fn evaluate(
    node: &NodeData,
    recipe: &Recipe,
    columns: &[usize],
    options: &Options,
    progress: &ProgressCounter,
) -> Result<NodeEvaluation, Error> {
    let tested = counting_folds(node.folds.count(), progress, |after_fold| {
        let dataset = &node.dataset.with_columns(columns);
        node.folds
            .try_map(|folds| out_of_fold(dataset, recipe, folds, after_fold))
    })?;
    let replays = tested.map(|tested| replay(node, columns, &tested.labels, options));
    let predictions = replays
        .zip(&tested)
        .map(|(replay, tested)| replay.heard_labels(&tested.labels));

    let traffic = replays.paper.traffic;
    Ok(NodeEvaluation {
        score: node
            .has_truth
            .then(|| Score::new(&node.dataset, &predictions)),
        predictions,
        cost: cost(node, traffic, tested.paper.program_bytes, columns, options),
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

pub(crate) fn cost(
    node: &NodeData,
    traffic: Traffic,
    model_bytes: usize,
    columns: &[usize],
    options: &Options,
) -> Cost {
    let ideal_packets = ideal_packets(&node.dataset.target);
    let channels = node.channel_names(columns);
    Cost::new(
        traffic,
        ideal_packets,
        model_bytes,
        &channels,
        &options.profile,
    )
}

/// Runs `test`, which reports each fold to the function that it is given. `progress` advances by
/// `fold_count`, even if the model cannot be trained.
pub(crate) fn counting_folds<T>(
    fold_count: usize,
    progress: &ProgressCounter,
    test: impl FnOnce(&(dyn Fn() -> bool + Sync)) -> Result<T, TrainError>,
) -> Result<T, Error> {
    let folds_done = AtomicUsize::new(0);
    let tested = test(&|| {
        folds_done.fetch_add(1, Relaxed);
        progress.advance(1).is_ok()
    });
    progress.advance(fold_count.saturating_sub(folds_done.into_inner()))?;
    Ok(tested?)
}

/// What crosses the air if a node that reads `columns` gives these `labels`.
fn replay(node: &NodeData, columns: &[usize], labels: &[Label], options: &Options) -> Replay {
    let changes = answer_changes(&node.dataset, columns, labels);
    let used = node.channel_names(columns);
    let transmission = Transmission::AnswerChanges(&used, &changes);
    Replay::run(&node.dataset, &node.name, transmission, options)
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
