//! Choosing among models of a number, or none if a baseline does as well.

use tacit_learn::folds::{ForwardFolds, missing_days};
use tacit_learn::score::ExpectedError;
use tacit_recording::Dataset;

use super::{Errors, NumberBaseline, NumberOutlook};
use crate::forward::unknown_outlook;
use crate::recommend::keep_cheapest;
use crate::{Cost, Options, text};

/// A few days rank models mostly by luck, so the error of one that leaves sensors off counts for
/// this share more.
const DOUBT_OF_FEWER_CHANNELS: f64 = 0.1;

#[derive(Clone, Copy)]
pub(crate) struct NumberContender<'a> {
    pub errors: &'a Errors,
    pub cost: &'a Cost,
    pub drops_channels: bool,
}

pub(crate) struct NumberVerdict {
    /// A place among the contenders. `None` if none beats the baselines.
    pub recommended: Option<usize>,
    /// That one, or else the one with the least error.
    pub best: Option<usize>,
    /// `None` if there are no contenders.
    pub sentence: Option<String>,
    pub outlook: NumberOutlook,
}

impl NumberContender<'_> {
    fn lasting_error(&self) -> f64 {
        self.errors.mae * (1.0 + DOUBT_OF_FEWER_CHANNELS * f64::from(self.drops_channels))
    }
}

impl NumberVerdict {
    /// The contenders were tested in `folds`. `title` says what one is, as in "ridge, on CO2".
    pub fn among(
        contenders: &[NumberContender],
        title: impl Fn(usize) -> String,
        dataset: &Dataset,
        folds: &ForwardFolds,
        options: &Options,
    ) -> Self {
        let baselines = NumberBaseline::forward(dataset, folds);
        let baseline = NumberBaseline::best(&baselines).expect("there are two");
        let slack = options.tolerance * baseline.mae;
        let mae = |&index: &usize| contenders[index].errors.mae;
        let all = 0..contenders.len();
        let beat_it = all
            .clone()
            .filter(|index| mae(index) < baseline.mae - slack);
        let recommended = winner_among(contenders, beat_it.collect(), slack);
        let best = recommended.or_else(|| all.min_by(|a, b| mae(a).total_cmp(&mae(b))));

        let sentence = best.map(|index| {
            let best = &contenders[index];
            let advice = match recommended {
                Some(_) => advice_for(best, &title(index), baseline),
                None => advice_against(best, &title(index), baseline),
            };
            let outlook = match &best.errors.expected {
                Some(expected) => promise(expected, baseline, recommended.is_some()),
                None => unknown_outlook(missing_days(dataset)),
            };
            format!("{advice} {outlook}")
        });
        let expected = best.and_then(|index| contenders[index].errors.expected);
        Self {
            recommended,
            best,
            sentence,
            outlook: NumberOutlook {
                expected,
                baselines,
            },
        }
    }
}

fn advice_for(winner: &NumberContender, title: &str, baseline: &NumberBaseline) -> String {
    format!(
        "Run {title}: {} it is off by {} on average, where a {} is off by {}, and its \
         estimated battery life is {}.",
        winner.errors.test(),
        text::error(winner.errors.mae),
        baseline.name,
        text::error(baseline.mae),
        text::battery_life(winner.cost.battery_days)
    )
}

fn advice_against(best: &NumberContender, title: &str, baseline: &NumberBaseline) -> String {
    format!(
        "The sensors add nothing to a {}, which is off by {} on average with no node at all. The best \
         model ({title}) is off by {}, so none is recommended. Label more days, or try other sensors or \
         places.",
        baseline.name,
        text::error(baseline.mae),
        text::error(best.errors.mae)
    )
}

/// Of the `remaining` that come within `slack` of the least error, the one that lasts longest.
fn winner_among(
    contenders: &[NumberContender],
    mut remaining: Vec<usize>,
    slack: f64,
) -> Option<usize> {
    let error = |&index: &usize| contenders[index].lasting_error();
    let least_error = remaining.iter().map(error).reduce(f64::min)?;
    remaining.retain(|index| error(index) <= least_error + slack);
    keep_cheapest(&mut remaining, |index| contenders[index].cost);
    remaining
        .into_iter()
        .min_by(|a, b| error(a).total_cmp(&error(b)))
}

fn promise(expected: &ExpectedError, baseline: &NumberBaseline, beats_it: bool) -> String {
    let range = text::error_range(expected);
    let doubt = if beats_it && expected.high >= baseline.mae {
        format!(" So it may yet do worse than the {}.", baseline.name)
    } else {
        String::new()
    };
    format!(
        "On days to come, expect a mean error of {range}, if the place is used as it was.{doubt}"
    )
}
