//! Choosing the common rows.

use std::collections::BTreeSet;
use std::ops::Range;

use itertools::Itertools;

use super::pace::Pace;
use super::{Moment, Signal, is_switch};
use crate::steps;
use crate::time::Length;

/// The samples of the fullest channel, and a row for each reading that would be on none of them.
pub(crate) fn for_every_reading(signals: &[Signal]) -> Vec<Moment> {
    let mut rows = Rows::new(signals);
    for signal in signals {
        if !signal.is_on(&rows.samples) {
            for held in signal.held() {
                rows.ensure_one_in(held.during);
            }
        }
    }
    rows.finish()
}

/// A model counts time in samples, so only a state that lasts for less than one adds a row.
pub(crate) fn for_models(signals: &[Signal]) -> Vec<Moment> {
    let mut rows = Rows::new(signals);
    let times: Vec<_> = rows.samples.iter().map(|row| row.time).collect();
    let longest_step = steps::period(&times).unwrap_or_default().longest_step();
    let is_in_a_run = |moment: Moment| {
        let next = times.partition_point(|&time| time < moment.time);
        0 < next && next < times.len() && times[next] - times[next - 1] <= longest_step
    };

    for signal in signals {
        if signal.is_on(&rows.samples) || !has_states(signal) {
            continue;
        }
        let states = signal.held().coalesce(|mut state, next| {
            if state.value != next.value || state.during.end != next.during.start {
                return Err((state, next));
            }
            state.during.end = next.during.end;
            Ok(state)
        });
        for state in states.filter(|state| is_in_a_run(state.during.start)) {
            rows.ensure_one_in(state.during);
        }
    }
    rows.finish()
}

/// Whether the signal is a switch, or reports on events with a few values, such as 0 and 255.
fn has_states(signal: &Signal) -> bool {
    const MOST_STATES: usize = 8;
    let values = signal.channel().readings().map(f64::to_bits);
    let has_few_values = || values.unique().nth(MOST_STATES).is_none();
    is_switch(signal.channel()) || matches!(signal.pace, Pace::OnEvents { .. }) && has_few_values()
}

struct Rows {
    samples: Vec<Moment>,
    added: BTreeSet<Moment>,
}

impl Rows {
    fn new(signals: &[Signal]) -> Self {
        // Of equals, this takes the first.
        let fullest = signals
            .iter()
            .rev()
            .max_by_key(|signal| signal.channel().readings().count());
        Self {
            samples: fullest.map(samples_of).unwrap_or_default(),
            added: BTreeSet::new(),
        }
    }

    /// Adds a row at the start of `span`, unless there is one in it.
    fn ensure_one_in(&mut self, span: Range<Moment>) {
        let first = self.samples.partition_point(|&row| row < span.start);
        let has_sample = self.samples.get(first).is_some_and(|&row| row < span.end);
        if !has_sample && self.added.range(span.clone()).next().is_none() {
            self.added.insert(span.start);
        }
    }

    fn finish(self) -> Vec<Moment> {
        if self.added.is_empty() {
            return self.samples;
        }
        self.samples.into_iter().merge(self.added).collect()
    }
}

/// The rows of the signal's node. Where channels take turns, a sample is at its round's last turn.
fn samples_of(signal: &Signal) -> Vec<Moment> {
    let rows = Moment::of_rows(signal.node);
    if signal.channel().is_on_most_rows() {
        return rows.collect();
    }
    let longest_round = match signal.pace {
        Pace::Sampled { period } => period / 4,
        Pace::OnEvents { .. } => Length::ZERO,
    };

    let mut samples = Vec::new();
    let mut round_end = None;
    for (row, value) in rows.zip(&signal.channel().values) {
        if !value.is_nan() {
            samples.push(row);
            round_end = Some(row.time + longest_round);
        } else if Some(row.time) <= round_end {
            samples.pop();
            samples.push(row);
        }
    }
    samples
}
