//! Which features are likely to last: first those of the sensors, and then those of the clock.


use tacit_learn::features::{Clock, Features, Senses};
use tacit_learn::folds::{MIN_EVENTFUL_DAYS, missing_days};
use tacit_learn::score::worn_f1;
use tacit_learn::{Scheme, max_lag};
use tacit_protocol::MAX_CHANNELS;
use tacit_recording::Dataset;

use super::ForwardTest;
use crate::Options;
use crate::quick_test::{QuickTest, STAND_INS};

/// A slow average says nothing before it has seen a night and a day.
const EVENTFUL_DAYS_FOR_TRENDS: usize = 2;

/// A few weeks show little of a season, so levels that may drift must remove this share of the error.
const COST_OF_LEVELS: f64 = 1.0 / 3.0;

/// More features must gain this much, or the gain may be luck.
const COST_OF_MORE: f64 = 0.005;

/// A model may read the clock only if it then fills no more than this share of a holiday.
const MOST_FILLED: f64 = 0.25;

/// What a model is shown.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inputs {
    pub features: Features,
    /// The F1 that such a model loses when one drifting sensor goes wrong.
    pub fragility: f64,
}

impl Inputs {
    /// Those that `options` name, or else those that are likely to do best on the days after `dataset`.
    pub fn choose(dataset: &Dataset, options: &Options) -> Self {
        let features = options.inputs.or_else(|| Judge::of(dataset, options)?.best_features());
        Self::of(features.unwrap_or(Features::READINGS), dataset, options)
    }

    pub fn of(features: Features, dataset: &Dataset, options: &Options) -> Self {
        let max_lag = max_lag(options.max_delay, dataset.period);
        let test = QuickTest::new(dataset, dataset.times.len(), features, max_lag);
        let columns = Vec::from_iter(0..dataset.columns.len());
        Self {
            features,
            fragility: test.map_or(0.0, |test| test.fragility(&columns)),
        }
    }
}

/// What a node's model is shown under each scheme.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SchemeInputs {
    settled: Inputs,
    others: Inputs,
}

impl SchemeInputs {
    pub fn choose(dataset: &Dataset, options: &Options) -> Self {
        let others = Inputs::of(Features::READINGS, dataset, options);
        let is_settled_wanted = options.allows_scheme(Scheme::Settled);
        Self {
            settled: if is_settled_wanted { Inputs::choose(dataset, options) } else { others },
            others,
        }
    }

    pub fn under(&self, scheme: Scheme) -> Inputs {
        match scheme {
            Scheme::Settled => self.settled,
            _ => self.others,
        }
    }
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
/// `None` if there is too little truth to judge by.
fn of(dataset: &'a Dataset, options: &Options) -> Option<Self> {
    if MIN_EVENTFUL_DAYS - missing_days(dataset) < EVENTFUL_DAYS_FOR_TRENDS {
        return None;
    }
    Some(Self {
        dataset,
        forward: ForwardTest::of(dataset)?,
        columns: (0..dataset.columns.len()).collect(),
        max_lag: max_lag(options.max_delay, dataset.period),
    })
}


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
            .any(|trial| trial.test.table.may_drift());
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

    /// Its merit is the stand-ins' mean F1, with the days that break the routine counted twice, after wear.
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
        let merit = worn_f1(merit, test.fragility(&self.columns));
if std::env::var("DBG").is_ok() { eprintln!("DBG {} {features} {merit:.4} fr {:.3} hol {:.3}", self.columns.len(), test.fragility(&self.columns), test.table.select_all().filled_on_holiday(STAND_INS[1])); }
        Some(Trial {
            features,
            test,
            merit,
        })
    }

    fn filled_on_holiday(&self, trial: &Trial) -> f64 {
        let selection = trial.test.table.select_all();
let filled = STAND_INS.map(|kind| selection.filled_on_holiday(kind));
        filled.into_iter().fold(0.0, f64::max)
    }
}
