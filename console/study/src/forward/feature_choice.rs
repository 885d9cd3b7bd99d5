//! Which features are likely to last: first those of the sensors, and then those of the clock.

use itertools::Itertools;
use tacit_learn::features::{Clock, Features, Senses};
use tacit_learn::folds::{MIN_EVENTFUL_DAYS, missing_days};
use tacit_learn::max_lag;
use tacit_protocol::MAX_CHANNELS;
use tacit_recording::Dataset;

use super::ForwardTest;
use crate::Options;
use crate::quick_test::{QuickTest, STAND_INS};

/// A slow average says nothing before it has seen a night and a day.
const EVENTFUL_DAYS_FOR_TRENDS: usize = 2;

/// A few weeks show little of a season, so levels that may drift must gain this much F1.
const COST_OF_LEVELS: f64 = 0.03;

/// More features must gain this much, or the gain may be luck.
const COST_OF_MORE: f64 = 0.005;

/// A model may read the clock only if it then fills no more than this share of a holiday.
const MOST_FILLED: f64 = 0.25;

/// Those that `options` name, or else those that are likely to do best on the days after `dataset`.
pub(crate) fn features_for(dataset: &Dataset, options: &Options) -> Features {
    if let Some(named) = options.inputs {
        return named;
    }
    let eventful_days = MIN_EVENTFUL_DAYS - missing_days(dataset);
    let forward = ForwardTest::of(dataset).filter(|_| eventful_days >= EVENTFUL_DAYS_FOR_TRENDS);
    let Some(forward) = forward else {
        return Features::READINGS;
    };
    let judge = Judge {
        dataset,
        forward,
        columns: (0..dataset.columns.len()).collect(),
        max_lag: max_lag(options.max_delay, dataset.period),
    };
    judge.best_features().unwrap_or(Features::READINGS)
}

struct Judge<'a> {
    dataset: &'a Dataset,
    forward: ForwardTest,
    columns: Vec<usize>,
    max_lag: u16,
}

struct Trial<'a> {
    features: Features,
    test: QuickTest<'a>,
    merit: f64,
}

impl<'a> Judge<'a> {
    fn best_features(&self) -> Option<Features> {
        let sensors_alone = self.best_senses()?;
        let has_room = self.columns.len() < MAX_CHANNELS;
        if !has_room || !self.forward.folds.tests_whole_days() {
            return Some(sensors_alone.features);
        }

        // The last of equals wins. One weekend teaches the quiet days, but takes a second to prove them.
        let with_clock = [Clock::TimeOfDay, Clock::TimeOfWeek]
            .into_iter()
            .filter_map(|clock| {
                self.try_features(Features {
                    clock,
                    ..sensors_alone.features
                })
            })
            .filter(|trial| trial.merit > sensors_alone.merit + COST_OF_MORE)
            .filter(|trial| self.filled_on_holiday(trial) <= MOST_FILLED)
            .max_by(|a, b| a.merit.total_cmp(&b.merit));
        Some(with_clock.unwrap_or(sensors_alone).features)
    }

    fn best_senses(&self) -> Option<Trial<'a>> {
        let trials = Senses::ALL.map(|senses| self.try_features(Features::of(senses)));
        let trials: Vec<_> = trials.into_iter().collect::<Option<_>>()?;
        let may_drift = trials
            .iter()
            .any(|trial| trial.test.table.hides_a_reading());
        let worth = |trial: &Trial| {
            let cost = match (trial.features.senses, may_drift) {
                (Senses::Trends, true) | (Senses::Readings, false) => 0.0,
                (_, true) => COST_OF_LEVELS,
                (_, false) => COST_OF_MORE,
            };
            trial.merit - cost
        };
        trials
            .into_iter()
            .max_by(|a, b| worth(a).total_cmp(&worth(b)))
    }

    /// Its merit is the stand-ins' mean F1, with the days that break the routine counted twice.
    fn try_features(&self, features: Features) -> Option<Trial<'a>> {
        let test = QuickTest::new(
            self.dataset,
            self.dataset.times.len(),
            features,
            self.max_lag,
        )?;
        let mut merit = 0.0;
        for kind in STAND_INS {
            let score = test.forward_score(kind, &self.columns)?;
            let days = score
                .tested_days()
                .chain(self.forward.routine.broken_days.clone());
            merit += score.confusion_on(days).macro_f1() / STAND_INS.len() as f64;
        }
        if std::env::var("DBG").is_ok() {
            let t = Trial {
                features,
                test,
                merit,
            };
            eprintln!(
                "DBG {} {features} {merit:.4} {:.3} {}",
                self.columns.len(),
                self.filled_on_holiday(&t),
                STAND_INS
                    .iter()
                    .map(|&k| format!("{:.4}", t.test.macro_f1(k, &self.columns)))
                    .join(" ")
            );
            return Some(t);
        }
        Some(Trial {
            features,
            test,
            merit,
        })
    }

    fn filled_on_holiday(&self, trial: &Trial) -> f64 {
        let filled = STAND_INS.map(|kind| trial.test.filled_on_holiday(kind, &self.columns));
        filled.into_iter().fold(0.0, f64::max)
    }
}
