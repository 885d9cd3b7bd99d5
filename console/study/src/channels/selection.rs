//! Finding the channels that draw the least current and still tell the label.

use rayon::prelude::*;
use tacit_learn::Kind;
use tacit_learn::folds::Folds;
use tacit_protocol::MAX_CHANNELS;
use tacit_recording::Dataset;

use super::quick_test::QuickTest;
use crate::folds::PerFoldKind;
use crate::node_data::NodeData;
use crate::progress::ProgressCounter;
use crate::{Error, Options};

/// Quick stand-ins for the real models: one draws a line and one draws boxes. A subset is as good
/// as the better of them.
const STAND_INS: [Kind; 2] = [Kind::Lda, Kind::Tree];

/// The search stops after this many more channels have brought no better F1.
const MAX_ROUNDS_WITHOUT_GAIN: usize = 2;

/// The columns that earn their energy.
pub(crate) struct ChosenColumns {
    /// Each fold chooses from its own training rows, so the scores pay for a wrong choice.
    pub in_folds: PerFoldKind<Vec<Vec<usize>>>,
    /// For the model that a node would get.
    pub on_all_rows: Vec<usize>,
}

impl ChosenColumns {
    /// Advances `progress` once for each fold, and once more.
    pub fn of(
        node: &NodeData,
        options: &Options,
        progress: &ProgressCounter,
    ) -> Result<Self, Error> {
        let target = &node.dataset.target;
        let choose = |rows: Vec<usize>| -> Result<Vec<usize>, Error> {
            progress.advance(1)?;
            Ok(cheapest_good_columns(&node.dataset, &rows, options))
        };
        let choose_in_folds = |folds: &Folds| -> Result<Vec<_>, Error> {
            (0..folds.count())
                .into_par_iter()
                .map(|fold| choose(folds.training(fold, &target.labels)))
                .collect()
        };
        Ok(Self {
            in_folds: node.folds.try_map(choose_in_folds)?,
            on_all_rows: choose(target.labelled_rows())?,
        })
    }
}

struct Subset {
    columns: Vec<usize>,
    f1: f64,
}

/// The columns that draw the least current, of the subsets within the tolerance of the best F1 on
/// the labelled `rows`. No other row is looked at.
fn cheapest_good_columns(dataset: &Dataset, rows: &[usize], options: &Options) -> Vec<usize> {
    let column_count = dataset.columns.len();
    let Some(test) = QuickTest::new(dataset, rows) else {
        return (0..column_count.min(MAX_CHANNELS)).collect();
    };

    let mut subsets = grow_subsets(&test, column_count);
    let best_f1 = subsets.iter().map(|subset| subset.f1).fold(0.0, f64::max);
    subsets.retain(|subset| subset.f1 >= best_f1 - options.tolerance);

    let current_ua = |subset: &Subset| {
        let channels = subset
            .columns
            .iter()
            .map(|&column| &dataset.columns[column].name);
        options
            .profile
            .sensors_ua(channels, dataset.period.as_seconds())
    };
    let cheapest = subsets.into_iter().min_by(|a, b| {
        let by_current = current_ua(a).total_cmp(&current_ua(b));
        by_current.then(b.f1.total_cmp(&a.f1))
    });
    match cheapest {
        Some(subset) => subset.columns,
        None => (0..column_count).collect(),
    }
}

/// Every subset that is tried while growing one by its best next column at a time.
fn grow_subsets(test: &QuickTest, column_count: usize) -> Vec<Subset> {
    let max_columns = column_count.min(MAX_CHANNELS);
    let mut tried = Vec::new();
    let mut grown = Vec::new();
    let mut best_f1 = 0.0;
    let mut rounds_without_gain = 0;

    while grown.len() < max_columns && rounds_without_gain < MAX_ROUNDS_WITHOUT_GAIN {
        let round: Vec<_> = (0..column_count)
            .filter(|column| !grown.contains(column))
            .map(|column| test_with_column(test, &grown, column))
            .collect();
        let Some(winner) = round.iter().max_by(|a, b| a.f1.total_cmp(&b.f1)) else {
            break;
        };

        if winner.f1 > best_f1 {
            best_f1 = winner.f1;
            rounds_without_gain = 0;
        } else {
            rounds_without_gain += 1;
        }
        grown = winner.columns.clone();
        tried.extend(round);
    }
    tried
}

fn test_with_column(test: &QuickTest, columns: &[usize], added: usize) -> Subset {
    let mut columns = columns.to_vec();
    columns.push(added);
    columns.sort_unstable();

    let f1 = STAND_INS
        .into_iter()
        .map(|kind| test.macro_f1(kind, &columns))
        .fold(0.0, f64::max);
    Subset { columns, f1 }
}
