//! Which channels earn their energy, and which give the label away.
//!
//! Subsets are judged by quick stand-ins for the real models, on folds of the rows that they are given.

use std::collections::HashSet;

use tacit_learn::folds::Folds;
use tacit_learn::score::Confusion;
use tacit_learn::{Kind, Rows, fit};
use tacit_protocol::{Label, MAX_CLASSES};
use tacit_recording::{Column, Dataset, Recording};

use crate::Options;

/// One draws a line and one draws boxes. A subset is as good as the better of them.
const STAND_INS: [Kind; 2] = [Kind::Lda, Kind::Tree];

const TRIAL_FOLDS: usize = 4;

/// Neighbouring rows say much the same, so this many, evenly spread, are enough.
const TRIAL_ROWS: usize = 2_000;

/// The search stops after this many more channels have brought no better F1.
const PATIENCE: usize = 2;

/// The macro F1 at which one column alone is too good to be a sensor.
const TOO_GOOD: f64 = 0.995;

struct Trial<'a> {
    dataset: &'a Dataset,
    rows: Vec<usize>,
    labels: Vec<Option<Label>>,
    folds: Folds,
}

impl<'a> Trial<'a> {
    fn new(dataset: &'a Dataset, rows: &[usize]) -> Option<Self> {
        let rows: Vec<_> = rows
            .iter()
            .copied()
            .step_by(rows.len().div_ceil(TRIAL_ROWS).max(1))
            .collect();
        let labels: Vec<_> = rows.iter().map(|&row| dataset.target.labels[row]).collect();
        let folds = Folds::stratified(&labels, TRIAL_FOLDS)?;
        labels
            .iter()
            .any(|&label| label != labels[0])
            .then_some(Self {
                dataset,
                rows,
                labels,
                folds,
            })
    }

    fn f1(&self, kind: Kind, columns: &[usize]) -> f64 {
        let values = |at: usize| {
            columns
                .iter()
                .map(move |&column| self.dataset.columns[column].values[self.rows[at]])
        };
        let mut given = vec![Label::NONE; self.rows.len()];
        let mut row = Vec::new();
        for fold in 0..self.folds.count() {
            let mut training = Rows::new(columns.len(), self.dataset.target.classes.len());
            for at in self.folds.training(fold, &self.labels) {
                training.push(values(at), self.labels[at].unwrap_or_default().0);
            }
            let model = fit(kind, &training, false);
            for at in self.folds.answered(fold) {
                row.clear();
                row.extend(values(at));
                given[at] = Label(model.predict(&row));
            }
        }
        Confusion::of(&self.labels, &given).macro_f1()
    }
}

/// The columns that draw the least current, of the subsets within the tolerance of the best F1 on the labelled
/// `rows`. No other row is looked at. Subsets grow one best channel at a time, up to `most`.
pub(crate) fn leanest(
    dataset: &Dataset,
    rows: &[usize],
    most: usize,
    options: &Options,
) -> Vec<usize> {
    let all: Vec<_> = (0..dataset.columns.len()).collect();
    let Some(trial) = Trial::new(dataset, rows) else {
        return all.into_iter().take(most).collect();
    };
    let judged = |columns: Vec<usize>| {
        (
            STAND_INS
                .map(|kind| trial.f1(kind, &columns))
                .into_iter()
                .fold(0.0, f64::max),
            columns,
        )
    };

    let mut tried: Vec<(f64, Vec<usize>)> = Vec::new();
    let (mut chosen, mut best, mut idle) = (Vec::<usize>::new(), 0.0, 0);
    while chosen.len() < all.len().min(most) && idle < PATIENCE {
        let round = tried.len();
        for &column in all.iter().filter(|column| !chosen.contains(*column)) {
            let mut columns = [&chosen[..], &[column]].concat();
            columns.sort_unstable();
            tried.push(judged(columns));
        }
        let Some((f1, columns)) = tried[round..].iter().max_by(|a, b| a.0.total_cmp(&b.0)) else {
            break;
        };
        idle = if *f1 > best { 0 } else { idle + 1 };
        (chosen, best) = (columns.clone(), f1.max(best));
    }

    let period_s = dataset.period.as_seconds();
    let current = |columns: &[usize]| -> f64 {
        columns
            .iter()
            .map(|&at| {
                options
                    .profile
                    .sensor_ua(&dataset.columns[at].name, period_s)
            })
            .sum()
    };
    tried.retain(|(f1, _)| *f1 >= best - options.tolerance);
    let leanest = tried.into_iter().min_by(|a, b| {
        current(&a.1)
            .total_cmp(&current(&b.1))
            .then(b.0.total_cmp(&a.0))
    });
    leanest.map_or(all, |(_, columns)| columns)
}

/// Whether a node of ours measured `column`, and it has more values than a switch or a class could. It cannot
/// have been made from the label then.
fn is_sensor(column: &Column, recording: &Recording) -> bool {
    let mut channels = recording
        .node(&column.node)
        .into_iter()
        .flat_map(|node| &node.channels);
    let mut seen = HashSet::new();
    channels.any(|channel| channel.name == column.name && channel.encoding.is_some())
        && column.values.iter().any(|value| {
            !value.is_nan() && seen.insert(value.to_bits()) && seen.len() > MAX_CLASSES
        })
}

/// A sentence for each column that tells the label by itself.
pub(crate) fn giveaways(dataset: &Dataset, recording: &Recording) -> Vec<String> {
    let labelled: Vec<_> = (0..dataset.target.labels.len())
        .filter(|&row| dataset.target.labels[row].is_some() && !dataset.target.proposed[row])
        .collect();
    let Some(trial) = Trial::new(dataset, &labelled) else {
        return Vec::new();
    };
    let is_too_good = |at: &usize| {
        [Kind::Gnb, Kind::Tree]
            .iter()
            .any(|&kind| trial.f1(kind, &[*at]) >= TOO_GOOD)
    };
    let sentence = |at: usize| {
        let column = &dataset.columns[at];
        format!(
            "The column {} of {} gives the label away: alone it scores an F1 of {TOO_GOOD} or more. If it was \
             made from the label and is no sensor, leave it out with --features.",
            column.name, column.node
        )
    };
    let doubtful =
        (0..dataset.columns.len()).filter(|&at| !is_sensor(&dataset.columns[at], recording));
    doubtful.filter(is_too_good).map(sentence).collect()
}
