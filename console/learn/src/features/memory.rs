//! What a model remembers of the last minutes: at most one trace for each channel, where it helps.

use tacit_node::settle::{Form, MAX_TRACES, Trace};

use super::trends::{WORTH_A_FEATURE, useful_trends};
use crate::dwell::Dwell;
use crate::fit::{best_single_threshold, separation};
use crate::quantise::{traces_from_bytes, traces_to_bytes};
use crate::samples::{Samples, Subsample};

/// A channel is rough if this share of its variance is new from one sample to the next.
const ROUGH_SHARE: f64 = 0.1;

const SMOOTHING_FORMS: [Form; 3] = [Form::Level, Form::Share, Form::Jitter];

/// Smoothing delays every change, so the quickest that does this well against the best is taken.
const NEARLY_AS_GOOD: f64 = 0.9;

/// The longest memories, as shares of a usual span.
const SMOOTHING_SPAN: f64 = 1.0 / 8.0;
const TREND_SPAN: f64 = 1.0 / 4.0;

/// The range that was seen may fill this much of a 16-bit feature, which leaves room for twice it.
const FEATURE_RANGE: u16 = 1 << 14;

/// A smoothing or a trend for each channel that gains by one, the most useful first.
pub(super) fn recent_traces(
    samples: &Samples,
    subsample: &Subsample,
    channels: &[Channel],
    dwell: &Dwell,
    max_lag: u16,
) -> Vec<Trace> {
    let mut traces = best_smoothings(channels.iter(), subsample, dwell, max_lag);

    let is_smoothed = |channel: &Channel| {
        traces
            .iter()
            .any(|trace| usize::from(trace.source) == channel.source)
    };
    // A model would rebuild a rough channel's slow average from a trend, and smooth past the cap.
    let would_smooth = |channel: &Channel| max_lag == 0 && channel.is_rough();
    let trends: Vec<_> = channels
        .iter()
        .filter(|channel| !is_smoothed(channel) && !would_smooth(channel))
        .map(|channel| channel.trace(Form::Trend, dwell.rate(TREND_SPAN)))
        .collect();
    traces.extend(useful_trends(samples, subsample, &traces, &trends));
    traces
}

/// One for each rough channel that gains by it, the most useful first. None lags by more than
/// `max_lag` samples.
pub(super) fn best_smoothings<'a>(
    channels: impl Iterator<Item = &'a Channel<'a>>,
    tried: &Subsample,
    dwell: &Dwell,
    max_lag: u16,
) -> Vec<Trace> {
    let slowest_rate = dwell.rate(SMOOTHING_SPAN).min((max_lag + 1).ilog2() as u8);
    let mut smoothings: Vec<_> = channels
        .filter(|channel| slowest_rate > 0 && channel.is_rough())
        .filter_map(|channel| channel.best_smoothing(tried, slowest_rate))
        .collect();
    smoothings.sort_by(|a, b| b.improvement.total_cmp(&a.improvement));
    smoothings.iter().map(|smoothing| smoothing.trace).collect()
}

/// For each of `traces`, the share of its variance that lies between the classes.
pub(super) fn separations(samples: &Samples, subsample: &Subsample, traces: &[Trace]) -> Vec<f64> {
    let mut values = Vec::new();
    samples.skim_features(&traces_to_bytes(traces), &subsample.rows, |_, features| {
        values.extend(&features[samples.channels()..]);
    });
    separation(&samples.training_rows(subsample, &values, traces.len()))
}

/// The samples by which the slowest smoothing trails its channel, on average. A trend responds at
/// once.
pub fn smoothing_lag(traces: &[u8]) -> u16 {
    traces_from_bytes(traces)
        .filter(|trace| trace.form.smooths())
        .map(|trace| (1 << trace.rate) - 1)
        .max()
        .unwrap_or(0)
}

struct Smoothing {
    trace: Trace,
    /// How much more of its variance lies between the classes than of the plain readings'.
    improvement: f64,
}

/// One channel, on the rows of a subsample.
pub(super) struct Channel<'a> {
    samples: &'a Samples<'a>,
    subsample: &'a Subsample,
    pub source: usize,
    pub readings: Vec<i16>,
    pub lowest: i16,
    pub highest: i16,
}

impl<'a> Channel<'a> {
    pub fn of(samples: &'a Samples, subsample: &'a Subsample, source: usize) -> Self {
        let rows = subsample.rows.iter();
        let readings: Vec<_> = rows.map(|&row| samples.readings(row)[source]).collect();
        Self {
            samples,
            subsample,
            source,
            lowest: readings.iter().copied().min().unwrap_or(0),
            highest: readings.iter().copied().max().unwrap_or(0),
            readings,
        }
    }

    fn is_rough(&self) -> bool {
        let readings = self.readings.iter().copied().map(f64::from);
        let mean = readings.clone().sum::<f64>() / self.readings.len() as f64;

        let mut squared_offsets = 0.0;
        let mut squared_steps = 0.0;
        for (&row, reading) in self.subsample.rows.iter().zip(readings) {
            if let Some(previous) = self.samples.readings_just_before(row) {
                squared_offsets += (reading - mean).powi(2);
                squared_steps += (reading - f64::from(previous[self.source])).powi(2);
            }
        }
        // Between independent readings, a squared step is twice the variance.
        squared_steps > 2.0 * ROUGH_SHARE * squared_offsets
    }

    /// With as many fractional bits as its range allows.
    pub fn trace(&self, form: Form, rate: u8) -> Trace {
        let range = match form {
            Form::Share => 1,
            _ => self.highest.abs_diff(self.lowest).max(1),
        };
        Trace {
            source: self.source as u8,
            form,
            rate,
            gain: (FEATURE_RANGE / range).checked_ilog2().unwrap_or(0) as u8,
            pivot: self.lowest.midpoint(self.highest),
        }
    }

    /// The trace that best tells the classes apart by itself, if it beats the plain readings.
    fn best_smoothing(&self, tried: &Subsample, slowest_rate: u8) -> Option<Smoothing> {
        let readings = tried
            .rows
            .iter()
            .map(|&row| self.samples.readings(row)[self.source]);
        let plain = self
            .samples
            .training_rows(tried, &Vec::from_iter(readings), 1);
        let share_pivot = match best_single_threshold(&plain) {
            Some(threshold) => threshold.floor() as i16,
            None => self.lowest,
        };
        let candidates = self.smoothing_candidates(slowest_rate, share_pivot);
        let separations = separations(self.samples, tried, &candidates);

        let best_separation = separations.iter().copied().reduce(f64::max)?;
        let unexplained = 1.0 - separation(&plain)[0];
        let improvement = unexplained - (1.0 - best_separation);
        if improvement <= WORTH_A_FEATURE * unexplained.max(WORTH_A_FEATURE) {
            return None;
        }

        let mut rated = candidates.into_iter().zip(separations);
        let (best, _) = rated
            .clone()
            .find(|&(_, separation)| separation == best_separation)?;
        let (trace, _) = rated.find(|&(trace, separation)| {
            trace.form == best.form && separation >= NEARLY_AS_GOOD * best_separation
        })?;
        Some(Smoothing { trace, improvement })
    }

    /// As many as a node's memory runs at once. Within a form, the quickest comes first.
    fn smoothing_candidates(&self, slowest_rate: u8, share_pivot: i16) -> Vec<Trace> {
        let rates_per_form = (MAX_TRACES / SMOOTHING_FORMS.len()) as u8;
        let quickest_rate = slowest_rate.saturating_sub(rates_per_form) + 1;
        let mut candidates = Vec::new();
        for form in SMOOTHING_FORMS {
            for rate in quickest_rate..=slowest_rate {
                let mut trace = self.trace(form, rate);
                if form == Form::Share {
                    trace.pivot = share_pivot;
                }
                candidates.push(trace);
            }
        }
        candidates
    }
}
