//! Which features are likely to last: first those of the sensors, and then those of the clock.

use itertools::Itertools;
use tacit_learn::Kind;
use tacit_learn::features::{Clock, Features, Senses};
use tacit_learn::score::Risks;
use tacit_protocol::MAX_CHANNELS;
use tacit_recording::Dataset;

use super::ForwardTest;
use super::risk_test::RiskTest;
use crate::Options;
use crate::quick_test::QuickTest;

/// A set of features is as good as these are with it, on average.
const JUDGES: [Kind; 3] = [Kind::Lda, Kind::Svm, Kind::Boost];

/// A few weeks show little of a season, so levels that may drift must remove this share of the
/// error.
const COST_OF_LEVELS: f64 = 1.0 / 3.0;

/// More features must gain this much, or the gain may be luck.
const COST_OF_MORE: f64 = 0.005;

/// One weekend teaches the quiet days, but it takes a second to prove them. So the day of the week
/// may lose this much against the time of day alone.
const CREDIT_OF_WEEK: f64 = 0.01;

/// `None` if there are too few days to tell what lasts from what was luck.
pub(super) fn best_features(
    dataset: &Dataset,
    max_rows: usize,
    options: &Options,
) -> Option<Features> {
    if !dataset.target.holds_numbers() {
        return Judge::of(dataset, max_rows, options)?.best_features();
    }
    // What tells the higher numbers from the lower, in any season and on holidays, mostly tells the
    // number too. But trends may tell the halves perfectly where only a level gives the number.
    let halves = dataset.clone().without_numbers();
    let of_halves = best_features(&halves, max_rows, options)?;
    let columns = Vec::from_iter(0..dataset.columns.len());
    let max_lag = options.max_lag(dataset.period);
    let error = |senses: Senses| {
        let features = Features {
            senses,
            ..of_halves
        };
        let test = QuickTest::within(dataset, max_rows, features, max_lag)?;
        let skill = test
            .skill(Kind::Ridge, &columns)?
            .max(test.skill(Kind::Boost, &columns)?);
        let allowance = if senses == of_halves.senses {
            1.0 - COST_OF_LEVELS
        } else {
            1.0
        };
        Some((features, allowance * (1.0 - skill)))
    };
    let errors = Senses::ALL.into_iter().filter_map(error);
    let least = errors.min_by(|(_, one), (_, other)| one.total_cmp(other));
    Some(least.map_or(of_halves, |(features, _)| features))
}

struct Judge<'a> {
    dataset: &'a Dataset,
    forward: ForwardTest,
    columns: Vec<usize>,
    max_rows: usize,
    max_lag: u16,
}

struct Trial {
    features: Features,
    feature_count: usize,
    may_drift: bool,
    risks: [Risks; JUDGES.len()],
    merit: f64,
}

impl<'a> Judge<'a> {
    fn of(dataset: &'a Dataset, max_rows: usize, options: &Options) -> Option<Self> {
        Some(Self {
            dataset,
            forward: ForwardTest::of(dataset).filter(|test| test.folds.tests_whole_days())?,
            columns: (0..dataset.columns.len()).collect(),
            max_rows,
            max_lag: options.max_lag(dataset.period),
        })
    }

    fn best_features(&self) -> Option<Features> {
        let sensors_alone = self.best_senses()?;
        // The clock takes the place of a channel.
        if self.columns.len() >= MAX_CHANNELS {
            return Some(sensors_alone.features);
        }

        let worth = |trial: &Trial| match trial.features.clock {
            Clock::TimeOfWeek => trial.merit + CREDIT_OF_WEEK,
            _ => trial.merit,
        };
        let with_clock = [Clock::TimeOfDay, Clock::TimeOfWeek]
            .into_iter()
            .filter_map(|clock| {
                self.try_features(Features {
                    clock,
                    ..sensors_alone.features
                })
            })
            // Without a quiet day, the week adds no feature.
            .unique_by(|trial| trial.feature_count)
            .filter(|trial| trial.merit > sensors_alone.merit + COST_OF_MORE)
            .filter(|trial| trial.keeps_holidays_empty(&sensors_alone))
            .max_by(|a, b| worth(a).total_cmp(&worth(b)));
        Some(with_clock.unwrap_or(sensors_alone).features)
    }

    fn best_senses(&self) -> Option<Trial> {
        let trials = Senses::ALL.map(|senses| self.try_features(Features::of(senses)));
        let trials: Vec<_> = trials.into_iter().collect::<Option<_>>()?;
        let may_drift = trials.iter().any(|trial| trial.may_drift);
        let worth = |trial: &Trial| {
            let cost = match (trial.features.senses, may_drift) {
                (Senses::Trends, true) | (Senses::Readings, false) => 0.0,
                (_, true) => (1.0 - trial.merit) * COST_OF_LEVELS / (1.0 - COST_OF_LEVELS),
                (_, false) => COST_OF_MORE,
            };
            trial.merit - cost
        };
        trials
            .into_iter()
            .max_by(|a, b| worth(a).total_cmp(&worth(b)))
    }

    /// Its merit is the judges' mean F1, with the days that break the routine counted twice, after
    /// wear.
    fn try_features(&self, features: Features) -> Option<Trial> {
        let test = QuickTest::within(self.dataset, self.max_rows, features, self.max_lag)?;
        let risk_test = RiskTest::of(&test, self.dataset);
        let risks = JUDGES.map(|kind| risk_test.risks(kind));
        let mut f1 = 0.0;
        for kind in JUDGES {
            let score = test.forward_score(kind, &self.columns)?;
            let days = score
                .tested_days()
                .chain(self.forward.routine.broken_days.clone());
            f1 += score.confusion_on(days).macro_f1() / JUDGES.len() as f64;
        }

        Some(Trial {
            features,
            feature_count: test.table.width(),
            may_drift: test.table.may_drift(),
            risks,
            merit: Risks::mean(&risks).worn_f1(f1),
        })
    }
}

impl Trial {
    /// With at least one of the judges. The recommendation holds each model to the same rule.
    fn keeps_holidays_empty(&self, without_clock: &Self) -> bool {
        let mut pairs = self.risks.iter().zip(&without_clock.risks);
        pairs.any(|(with, without)| with.allow_the_clock(without.filled_on_holiday))
    }
}
