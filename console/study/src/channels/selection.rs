//! Finding the channels that give the longest battery life and still tell the label.

use itertools::Itertools;
use rayon::prelude::*;
use tacit_learn::Kind;
use tacit_learn::features::{Features, Senses};
use tacit_learn::folds::ForwardFolds;
use tacit_protocol::MAX_CHANNELS;
use tacit_recording::Dataset;

use crate::node_data::NodeData;
use crate::progress::ProgressCounter;
use crate::quick_test::QuickTest;
use crate::recommend::SAME_LIFE;
use crate::{Error, Options, text};

/// Quick stand-ins for the real models: one draws a line and one draws boxes.
const STAND_INS: [Kind; 2] = [Kind::Svm, Kind::Boost];

const NUMBER_STAND_INS: [Kind; 2] = [Kind::Ridge, Kind::Boost];

/// The search stops after this many more channels have brought no better F1.
const MAX_ROUNDS_WITHOUT_GAIN: usize = 2;

/// The columns that a model reads.
pub(crate) struct ChosenColumns {
    /// Each forward fold chooses from its own past, so the scores pay for a wrong choice.
    pub in_folds: Vec<Vec<usize>>,
    /// For the model that a node would get.
    pub on_all_rows: Vec<usize>,
}

impl ChosenColumns {
    pub fn all(node: &NodeData) -> Self {
        Self::fixed(node, node.all_columns())
    }

    /// All but those that never change or repeat another, which it adds to `notes`.
    pub fn distinct(node: &NodeData, notes: &mut Vec<String>) -> Self {
        let columns = &node.dataset.columns;
        let bits = |column: usize| columns[column].values.iter().map(|value| value.to_bits());
        let is_constant = |column: usize| {
            columns[column]
                .values
                .iter()
                .filter(|value| !value.is_nan())
                .all_equal()
        };
        let tells_something = |&column: &usize| {
            !is_constant(column) && !(0..column).any(|earlier| bits(earlier).eq(bits(column)))
        };
        let (kept, idle): (Vec<_>, Vec<_>) = (0..columns.len()).partition(tells_something);
        if kept.is_empty() || idle.is_empty() {
            return Self::all(node);
        }
        let names = text::list(&node.channel_names(&idle));
        notes.push(format!(
            "Left off, since they never change or repeat another channel: {names}."
        ));
        Self::fixed(node, kept)
    }

    /// For a test of `node` in `folds`, which may not be those that it chose in.
    pub fn in_other_folds(&self, node: &NodeData, folds: &ForwardFolds) -> Self {
        let are_same = node.forward.as_ref().is_some_and(|own| own.folds == *folds);
        Self {
            in_folds: if are_same {
                self.in_folds.clone()
            } else {
                vec![self.on_all_rows.clone(); folds.count()]
            },
            on_all_rows: self.on_all_rows.clone(),
        }
    }

    fn fixed(node: &NodeData, columns: Vec<usize>) -> Self {
        Self {
            in_folds: vec![columns.clone(); node.forward_fold_count()],
            on_all_rows: columns,
        }
    }

    /// Those that earn their energy. Advances `progress` once for each forward fold, and once more.
    pub fn cheapest(
        node: &NodeData,
        senses: Senses,
        options: &Options,
        progress: &ProgressCounter,
    ) -> Result<Self, Error> {
        let dataset = &node.dataset;
        let mut ends = Vec::new();
        if let Some(test) = &node.forward {
            ends.extend((0..test.folds.count()).map(|fold| test.folds.start(fold, dataset)));
        }
        let choose = |end: usize| -> Result<Vec<usize>, Error> {
            progress.advance(1)?;
            Ok(cheapest_good_columns(dataset, end, senses, options))
        };
        let (in_folds, on_all_rows) = rayon::join(
            || ends.into_par_iter().map(choose).collect::<Result<_, _>>(),
            || choose(dataset.times.len()),
        );
        Ok(Self {
            in_folds: in_folds?,
            on_all_rows: on_all_rows?,
        })
    }
}

struct Subset {
    columns: Vec<usize>,
    /// Its F1, or for a number the share of a constant's error that it removes.
    merit: f64,
}

/// Of the subsets within the tolerance of the best F1, the best of those that last longest. No row
/// from `end` on is looked at, and no clock, beside which any sensor would look good enough.
fn cheapest_good_columns(
    dataset: &Dataset,
    end: usize,
    senses: Senses,
    options: &Options,
) -> Vec<usize> {
    let max_columns = dataset.columns.len().min(MAX_CHANNELS);
    let max_lag = options.max_lag(dataset.period);
    let Some(test) = QuickTest::new(dataset, end, Features::of(senses), max_lag) else {
        return (0..max_columns).collect();
    };

    // Of more columns than a node reads, only the most promising are in the running.
    let mut subsets = grow_subsets(&test, test.table.most_telling_columns(max_columns));
    let best_merit = subsets
        .iter()
        .map(|subset| subset.merit)
        .fold(0.0, f64::max);
    subsets.retain(|subset| subset.merit >= best_merit - options.tolerance);

    let battery_days = |subset: &Subset| {
        let columns = subset.columns.iter();
        let channels = columns.map(|&column| &dataset.columns[column].name);
        options
            .profile
            .silent_battery_days(channels, dataset.period.as_seconds())
    };
    let longest_life = subsets.iter().map(battery_days).fold(0.0, f64::max);
    subsets.retain(|subset| battery_days(subset) >= longest_life * SAME_LIFE);

    // The first of equals, which has the fewest columns.
    match subsets
        .into_iter()
        .min_by(|a, b| b.merit.total_cmp(&a.merit))
    {
        Some(subset) => subset.columns,
        None => (0..max_columns).collect(),
    }
}

/// Every subset that is tried while growing one by the best of the `waiting` columns at a time.
fn grow_subsets(test: &QuickTest, mut waiting: Vec<usize>) -> Vec<Subset> {
    let mut tried = Vec::new();
    let mut grown = Vec::new();
    let mut best_merit = 0.0;
    let mut rounds_without_gain = 0;

    while rounds_without_gain < MAX_ROUNDS_WITHOUT_GAIN {
        let with_column = |&column: &usize| (column, test_with_column(test, &grown, column));
        let mut round: Vec<_> = waiting.par_iter().map(with_column).collect();
        round.sort_by(|(_, a), (_, b)| b.merit.total_cmp(&a.merit));
        let Some((_, winner)) = round.first() else {
            break;
        };

        if winner.merit > best_merit {
            best_merit = winner.merit;
            rounds_without_gain = 0;
        } else {
            rounds_without_gain += 1;
        }
        grown = winner.columns.clone();
        waiting = round[1..].iter().map(|&(column, _)| column).collect();
        tried.extend(round.into_iter().map(|(_, subset)| subset));
    }
    tried
}

/// A subset is as good as the better of the stand-ins.
fn test_with_column(test: &QuickTest, columns: &[usize], added: usize) -> Subset {
    let mut columns = columns.to_vec();
    columns.push(added);
    columns.sort_unstable();

    let [of_line, of_boxes] = match test.table.scale {
        Some(_) => NUMBER_STAND_INS.map(|kind| test.skill(kind, &columns).unwrap_or(f64::MIN)),
        None => STAND_INS.map(|kind| test.macro_f1(kind, &columns)),
    };
    let merit = of_line.max(of_boxes);
    Subset { columns, merit }
}
