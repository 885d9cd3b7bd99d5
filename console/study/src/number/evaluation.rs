//! Testing a model of a number on one node: what the sink holds in each fold, and at what cost.

use tacit_learn::folds::ForwardFolds;
use tacit_learn::{Recipe, forward_numbers};
use tacit_protocol::Label;

use crate::channels::ChosenColumns;
use crate::node_data::NodeData;
use crate::progress::ProgressCounter;
use crate::replay::{Sender, Transmission, answer_changes};
use crate::{Cost, Error, Options};

pub(crate) struct NumberEvaluation {
    /// For each fold, on every row. NaN is none.
    pub beliefs: Vec<Vec<f64>>,
    /// Of a node that gets each fold's model in turn, without the bytes of its program.
    pub cost: Cost,
    /// With the dead band that did best.
    pub recipe: Recipe,
}

pub(crate) fn evaluate(
    node: &NodeData,
    folds: &ForwardFolds,
    recipe: &Recipe,
    columns: &ChosenColumns,
    options: &Options,
    progress: &ProgressCounter,
) -> Result<NumberEvaluation, Error> {
    let mut run = progress.count_folds(folds.count(), |after_fold| {
        forward_numbers(&node.dataset, recipe, folds, &columns.in_folds, after_fold)
    })??;

    let columns = &columns.on_all_rows;
    let dataset = &node.dataset;
    let used = node.channel_names(columns);
    let sender = Sender::quiet(dataset, &node.name, &used, options);
    let newest = changes(
        node,
        columns,
        &folds.newest(&run.numbers, dataset),
        &folds.newest(&run.sends, dataset),
    );
    let traffic = sender.traffic(Transmission::AnswerChanges(&used, &newest));
    if options.loss > 0.0 {
        for (numbers, sends) in run.numbers.iter_mut().zip(&run.sends) {
            let changes = changes(node, columns, numbers, sends);
            let replay = sender.replay(Transmission::AnswerChanges(&used, &changes));
            *numbers = replay.heard(numbers, f64::NAN);
        }
    }
    Ok(NumberEvaluation {
        beliefs: run.numbers,
        cost: node.cost(traffic, 0, columns, options),
        recipe: Recipe {
            firmness: Some(run.firmness),
            ..*recipe
        },
    })
}

/// For each row, whether the node speaks: the `sends`, and the news of each fault.
fn changes(node: &NodeData, columns: &[usize], numbers: &[f64], sends: &[bool]) -> Vec<bool> {
    let soundness = |number: &f64| {
        if number.is_nan() {
            Label::NONE
        } else {
            Label(0)
        }
    };
    let soundness: Vec<_> = numbers.iter().map(soundness).collect();
    let mut changes = answer_changes(&node.dataset, columns, &soundness);
    for (has_changed, sends) in changes.iter_mut().zip(sends) {
        *has_changed |= sends;
    }
    changes
}
