//! Which of a zone's channels a fused model reads.
//!
//! A kind of sensor is taken or left for all nodes at once, since a few days cannot tell which of
//! four light sensors will matter. Within those kinds, a channel stays if it adds to the others.

use itertools::Itertools;
use rayon::prelude::*;
use tacit_learn::Kind;
use tacit_learn::features::{Features, Senses};
use tacit_learn::folds::ForwardFolds;
use tacit_protocol::MAX_CHANNELS;
use tacit_recording::Dataset;
use tacit_recording::text::same_name;

use crate::Options;
use crate::quick_test::QuickTest;
use crate::recommend::WORTH_WITH_FEW_DAYS;

/// With trends a channel takes up to five of a node's 32 traces.
const MAX_CHANNELS_WITH_TRENDS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// Every kind of sensor.
    AllKinds,
    /// The kinds that earn their energy.
    FewestKinds,
}

/// The rising columns for a model that learns from `rows`.
pub(super) fn choose(
    dataset: &Dataset,
    rows: &[usize],
    reach: Reach,
    senses: Senses,
    options: &Options,
) -> Vec<usize> {
    let all = Vec::from_iter(0..dataset.columns.len());
    let forward = forward_folds(dataset, rows);
    let has_days = forward.as_ref().is_some_and(ForwardFolds::tests_whole_days);
    let max_lag = options.max_lag(dataset.period);
    let test = QuickTest::among(dataset, rows, forward, Features::of(senses), max_lag);
    let Some(test) = test.filter(|_| !options.keep_channels) else {
        return all;
    };

    let search = Search {
        dataset,
        test,
        has_days,
        most_on_a_node: match senses {
            // The clock may take one.
            Senses::Readings => MAX_CHANNELS - 1,
            _ => MAX_CHANNELS_WITH_TRENDS,
        },
        options,
    };
    match reach {
        Reach::AllKinds => search.separating(&all),
        Reach::FewestKinds => search.fewest_kinds(),
    }
}

/// Those within `rows`, if they are all that came before some time, and have days enough. A number
/// is tested forward however few they are.
pub(super) fn forward_folds(dataset: &Dataset, rows: &[usize]) -> Option<ForwardFolds> {
    let end = rows.last()? + 1;
    let is_whole_past = dataset.target.labels[..end].iter().flatten().count() == rows.len();
    let will_do = |folds: &ForwardFolds| folds.tests_whole_days() || dataset.target.holds_numbers();
    ForwardFolds::before(dataset, end).filter(|folds| is_whole_past && will_do(folds))
}

struct Search<'a> {
    dataset: &'a Dataset,
    test: QuickTest<'a>,
    has_days: bool,
    most_on_a_node: usize,
    options: &'a Options,
}

#[derive(Default)]
struct Trial<'a> {
    kinds: Vec<&'a str>,
    columns: Vec<usize>,
    /// Its F1, or for a number the share of a constant's error that it removes.
    merit: f64,
}

impl<'a> Search<'a> {
    /// Adds the best next kind for as long as that is worth it.
    fn fewest_kinds(&self) -> Vec<usize> {
        let names = self
            .dataset
            .columns
            .iter()
            .map(|column| column.name.as_str());
        let kinds: Vec<_> = names.unique_by(|name| name.to_lowercase()).collect();
        let mut chosen = Trial::default();
        loop {
            let untried = kinds.par_iter().filter(|kind| !chosen.kinds.contains(kind));
            let mut trials: Vec<_> = untried
                .map(|&kind| self.try_kinds([&chosen.kinds[..], &[kind]].concat()))
                .collect();
            let best_merit = trials.iter().map(|trial| trial.merit).fold(0.0, f64::max);
            trials.retain(|trial| trial.merit >= best_merit - self.options.tolerance);
            trials.retain(|trial| {
                chosen.kinds.is_empty()
                    || trial.merit > chosen.merit + self.least_gain(chosen.merit)
            });
            // Of those that draw the same, the best comes first.
            trials.sort_by(|one, other| other.merit.total_cmp(&one.merit));
            match trials
                .into_iter()
                .min_by(|one, other| self.current_ua(one).total_cmp(&self.current_ua(other)))
            {
                Some(cheapest) => chosen = cheapest,
                None => return chosen.columns,
            }
        }
    }

    fn least_gain(&self, merit: f64) -> f64 {
        let of_error = if self.has_days {
            0.0
        } else {
            WORTH_WITH_FEW_DAYS * (1.0 - merit)
        };
        of_error.max(self.options.tolerance)
    }

    /// As good as the better of a model that draws a line and one that draws boxes.
    fn try_kinds(&self, kinds: Vec<&'a str>) -> Trial<'a> {
        let columns = self.dataset.columns.iter();
        let offered =
            columns.positions(|column| kinds.iter().any(|kind| same_name(kind, &column.name)));
        let columns = self.separating(&offered.collect_vec());
        let skill = |kind| self.test.skill(kind, &columns).unwrap_or(0.0).max(0.0);
        let [of_line, of_boxes] = match self.test.table.scale {
            Some(_) => [Kind::Ridge, Kind::Boost].map(skill),
            None => [Kind::Lda, Kind::Boost].map(|kind| self.test.macro_f1(kind, &columns)),
        };
        Trial {
            kinds,
            columns,
            merit: of_line.max(of_boxes),
        }
    }

    fn separating(&self, offered: &[usize]) -> Vec<usize> {
        let node = |column: usize| &self.dataset.columns[column].node;
        let has_room = |chosen: &[usize], column| {
            let beside = chosen.iter().filter(|&&other| node(other) == node(column));
            beside.count() < self.most_on_a_node
        };
        let mut columns = self.test.table.separating_columns(offered, has_room);
        columns.sort_unstable();
        columns
    }

    fn current_ua(&self, trial: &Trial) -> f64 {
        let kinds: Vec<_> = trial.kinds.iter().map(|&kind| kind.to_owned()).collect();
        self.options
            .profile
            .sensors_ua(&kinds, self.dataset.period.as_seconds())
    }
}
