//! Choosing among models of a number, or none if a baseline does as well.

use tacit_learn::score::ExpectedError;

use super::{Errors, NumberBaseline};
use crate::forward::unknown_outlook;
use crate::recommend::{SAME_LIFE, SAME_TRAFFIC};
use crate::{Cost, text};

/// A few days rank models mostly by luck, so the error of one that leaves sensors off counts for this
/// share more.
const DOUBT_OF_FEWER_CHANNELS: f64 = 0.1;

#[derive(Clone, Copy)]
pub(crate) struct NumberContender<'a> {
    pub errors: &'a Errors,
    pub cost: &'a Cost,
    pub drops_channels: bool,
}

pub(crate) struct NumberVerdict {
    /// The place of the winner among the contenders, or of the least bad.
    pub index: usize,
    pub is_recommended: bool,
    pub sentence: String,
    pub expected: Option<ExpectedError>,
}

impl NumberContender<'_> {
    fn lasting_error(&self) -> f64 {
        self.errors.mae * (1.0 + DOUBT_OF_FEWER_CHANNELS * f64::from(self.drops_channels))
    }
}

impl NumberVerdict {
    /// `tolerance` is a share of the best baseline's error. `title` says what a contender is, as in
    /// "ridge, on CO2". `None` if there are no contenders.
    pub fn among(
        contenders: &[NumberContender],
        title: impl Fn(usize) -> String,
        baselines: &[NumberBaseline],
        days_needed: usize,
        tolerance: f64,
    ) -> Option<Self> {
        let baseline = NumberBaseline::best(baselines)?;
        let slack = tolerance * baseline.mae;
        let mae = |&index: &usize| contenders[index].errors.mae;
        let mut remaining = Vec::from_iter(0..contenders.len());
        let most_exact = remaining
            .iter()
            .copied()
            .min_by(|a, b| mae(a).total_cmp(&mae(b)))?;

        remaining.retain(|index| mae(index) < baseline.mae - slack);
        let winner = winner_among(contenders, remaining, slack);
        let index = winner.unwrap_or(most_exact);
        let NumberContender { errors, cost, .. } = contenders[index];
        let error = text::error(errors.mae);
        let of_baseline = text::error(baseline.mae);
        let name = baseline.name;

        let advice = match winner {
            Some(_) => format!(
                "Run {}: on later days it is off by {error} on average, where a {name} is off by \
                 {of_baseline}, and its estimated battery life is {}.",
                title(index),
                text::battery_life(cost.battery_days)
            ),
            None => format!(
                "The sensors add nothing to a {name}, which is off by {of_baseline} on average with \
                 no node at all. The best model ({}) is off by {error}, so none is recommended. Label \
                 more days, or try other sensors or places.",
                title(index)
            ),
        };
        let outlook = match &errors.expected {
            Some(expected) => promise(expected, baseline, winner.is_some()),
            None => unknown_outlook(days_needed),
        };
        Some(Self {
            index,
            is_recommended: winner.is_some(),
            sentence: format!("{advice} {outlook}"),
            expected: errors.expected,
        })
    }
}

/// Of the `remaining` that come within `slack` of the least error, the one that lasts longest.
fn winner_among(
    contenders: &[NumberContender],
    mut remaining: Vec<usize>,
    slack: f64,
) -> Option<usize> {
    let error = |&index: &usize| contenders[index].lasting_error();
    let battery_days = |&index: &usize| contenders[index].cost.battery_days;
    let packets_sent = |&index: &usize| contenders[index].cost.traffic.sent() as f64;

    let least_error = remaining.iter().map(error).reduce(f64::min)?;
    remaining.retain(|index| error(index) <= least_error + slack);
    let longest_life = remaining.iter().map(battery_days).reduce(f64::max)?;
    remaining.retain(|index| battery_days(index) >= longest_life * SAME_LIFE);
    let fewest_packets = remaining.iter().map(packets_sent).reduce(f64::min)?;
    remaining.retain(|index| packets_sent(index) <= fewest_packets * SAME_TRAFFIC);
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
    format!("On days to come, expect a mean error of {range}.{doubt}")
}
