//! How a channel reports, and so how long each of its readings holds.

use itertools::Itertools;

use crate::time::{DAY, Length, MINUTE};
use crate::{Channel, NodeLog};

/// A channel that is read with the others, but less often than this, is failing and not slow.
const SLOWEST_CHANNEL: Length = Length::minutes(15);

#[derive(Clone, Copy)]
pub enum Pace {
    Sampled {
        period: Length,
    },
    /// It reports when something happens, so silence means that nothing has.
    OnEvents {
        longest_silence: Length,
    },
}

impl Pace {
    pub fn of(channel: &Channel, node: &NodeLog, node_period: Length) -> Self {
        let mut times = channel.reading_times(&node.times);
        times.dedup();
        let mut steps: Vec<_> = times
            .array_windows()
            .map(|[earlier, later]| later - earlier)
            .collect();
        if steps.is_empty() && is_switch(channel) && reports_alone(channel, node) {
            return Self::OnEvents {
                longest_silence: DAY,
            };
        }
        if steps.is_empty() {
            return Self::Sampled {
                period: node_period,
            };
        }
        // This is the period even of a channel that misses more than half of its readings.
        let period = percentile(&mut steps, 25);
        let is_regular =
            is_regular(&steps, period) && !is_regular_by_chance(channel, &steps, period);
        if is_regular && period <= SLOWEST_CHANNEL {
            return Self::Sampled { period };
        }

        let is_switch = is_switch(channel);
        let has_own_pace = is_switch || channel.is_on_most_rows() || reports_alone(channel, node);
        if !has_own_pace && period > SLOWEST_CHANNEL {
            return Self::Sampled {
                period: node_period,
            };
        }
        if is_regular || !has_own_pace {
            return Self::Sampled { period };
        }
        // A door may stay shut for far longer than it usually does.
        let at_least = if is_switch { DAY } else { Length::ZERO };
        let longest_silence = percentile(&mut steps, 90).longest_step().max(at_least);
        Self::OnEvents { longest_silence }
    }

    /// The greatest age at which any of its readings can hold.
    pub fn longest_lifetime(self) -> Length {
        match self {
            Self::Sampled { period } => period * 3 / 2,
            Self::OnEvents { longest_silence } => longest_silence,
        }
    }

    /// The greatest age at which a reading holds. `step` is the time to the next, if there is one.
    pub fn lifetime(self, step: Option<Length>) -> Length {
        match (self, step) {
            // The next sample is at worst late.
            (Self::Sampled { period }, Some(step)) if step <= period * 3 / 2 => step,
            // Less than a period, so that a missed sample stays missing.
            (Self::Sampled { period }, _) => period * 3 / 4,
            (Self::OnEvents { longest_silence }, _) => longest_silence,
        }
    }
}

/// Whether it is only ever off or on, as a door or a motion sensor is.
pub fn is_switch(channel: &Channel) -> bool {
    channel.readings().all(|value| value == 0.0 || value == 1.0)
}

fn percentile(steps: &mut [Length], percent: usize) -> Length {
    let (_, step, _) = steps.select_nth_unstable(steps.len() * percent / 100);
    *step
}

/// Whether a fair share of the steps are about `period`, and few would be gaps.
fn is_regular(steps: &[Length], period: Length) -> bool {
    let near = steps
        .iter()
        .filter(|&&step| (step - period).abs() * 5 <= period);
    let gaps = steps.iter().filter(|&&step| step > period.longest_step());
    near.count() * 5 >= steps.len() && gaps.count() * 4 <= steps.len()
}

/// Some of a door's steps are always alike. But its value changes with most reports, and its steps
/// are no multiples of one period.
fn is_regular_by_chance(channel: &Channel, steps: &[Length], period: Length) -> bool {
    const ENOUGH_STEPS: usize = 20;
    if steps.len() >= ENOUGH_STEPS && !is_switch(channel) {
        return false;
    }
    let is_multiple = |&&step: &&Length| {
        let remainder = step % period;
        remainder.min(period - remainder) * 20 <= period
    };
    let keeps_period =
        steps.len() > 1 && steps.iter().filter(is_multiple).count() * 5 > steps.len() * 4;
    let changes = channel.readings().dedup().count() - 1;
    let changes_often = changes * 2 >= steps.len();
    // A switch that changes with every report, and minutes apart, only has a coarse clock.
    let always_changes = changes >= steps.len() && steps.iter().any(|&step| step > MINUTE * 2);
    let is_irregular = changes_often && !keeps_period;
    if is_switch(channel) {
        is_irregular || always_changes
    } else {
        is_irregular && steps.len() > 1
    }
}

/// Whether most of its readings come in messages of their own.
fn reports_alone(channel: &Channel, node: &NodeLog) -> bool {
    let is_alone = |&row: &usize| {
        let mut read = node
            .channels
            .iter()
            .filter(|other| !other.values[row].is_nan());
        !channel.values[row].is_nan() && read.nth(1).is_none()
    };
    (0..node.times.len()).filter(is_alone).count() * 2 > channel.readings().count()
}
