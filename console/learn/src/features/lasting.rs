//! Features that mean the same in another season: how a reading stands to its own past.

use itertools::Itertools;
use tacit_node::settle::{Form, MAX_TRACES, Trace};
use tacit_recording::time::Length;

use super::memory::{Channel, separations};
use crate::samples::{Samples, Subsample};

/// Each is eight times the one before: a visit, a morning, a day.
const TREND_SPANS: [Length; 3] = [
    Length::minutes(20),
    Length::minutes(160),
    Length::minutes(1280),
];

/// A floor climbs over this long, so that it stays put through a working day.
const FLOOR_SPAN: Length = Length::minutes(2560);

/// The slowest that a trace's four bits hold.
const SLOWEST_RATE: f64 = 15.0;

/// A channel has a true zero if this share of its readings lie at one end of its range, to within
/// [`RESTING_WIDTH`] of that range.
const RESTING_SHARE: f64 = 0.2;
const RESTING_WIDTH: f64 = 0.002;

/// Whether it rests at one reading, as light does at night and a switch does always. That reading
/// will be the same in another season.
pub(super) fn has_true_zero(channel: &Channel) -> bool {
    let width = RESTING_WIDTH * f64::from(channel.highest.abs_diff(channel.lowest));
    [channel.lowest, channel.highest].into_iter().any(|end| {
        let is_resting = |reading: &&i16| f64::from(reading.abs_diff(end)) <= width;
        let resting = channel.readings.iter().filter(is_resting).count();
        resting as f64 >= RESTING_SHARE * channel.readings.len() as f64
    })
}

/// Each channel's trends and its rise above its floor, or only the quickest trend if it has a true
/// zero. Those that best tell the classes apart by themselves come first.
pub(super) fn lasting_traces(
    samples: &Samples,
    subsample: &Subsample,
    channels: &[Channel],
) -> Vec<Trace> {
    let rate = |span: Length| {
        let periods = span.as_seconds() / samples.dataset.period.as_seconds();
        periods.log2().round().clamp(1.0, SLOWEST_RATE) as u8
    };
    let mut traces = Vec::new();
    for channel in channels {
        if has_true_zero(channel) {
            // Its level says the rest, and is right at once on a node that starts in a busy room.
            traces.push(channel.trace(Form::LastingTrend, rate(TREND_SPANS[0])));
            continue;
        }
        let rates = TREND_SPANS.into_iter().map(rate).dedup();
        traces.extend(rates.map(|rate| channel.trace(Form::LastingTrend, rate)));
        traces.push(channel.trace(Form::Rise, rate(FLOOR_SPAN)));
    }

    let separations = traces
        .chunks(MAX_TRACES)
        .flat_map(|traces| separations(samples, subsample, traces));
    let rated = traces.iter().zip(separations);
    rated
        .sorted_by(|(_, a), (_, b)| b.total_cmp(a))
        .map(|(&trace, _)| trace)
        .collect()
}
