//! Chooses what a model remembers: at most one trace for each channel, and only where it helps.

use tacit_node::Next;
use tacit_node::settle::{Form, MAX_TRACES, Trace};

use super::dwell::Dwell;
use super::samples::{Samples, Subsample, from_bytes, to_bytes};
use super::trends;
use crate::fit::{separation, stump};

/// Neighbouring rows are much alike, so this many say nearly all that the rest would.
const SAMPLE_ROWS: usize = 2000;
/// A channel is rough if this share of its variance is new from one sample to the next.
const ROUGH: f64 = 0.1;
/// Smoothing delays every change, so the quickest that does this well against the best is taken.
const NEARLY: f64 = 0.9;
/// A trace must explain this share of what its channel leaves unexplained.
pub(super) const WORTH_A_FEATURE: f64 = 0.05;
/// The longest memories, as shares of a usual span.
const SMOOTHING_SPAN: f64 = 1.0 / 8.0;
const TREND_SPAN: f64 = 1.0 / 4.0;

/// The traces for a model of `rows`, the most useful first. None lags by more than `max_lag` samples.
pub(super) fn choose(samples: &Samples, rows: &[usize], dwell: &Dwell, max_lag: u16) -> Vec<Trace> {
    let sample = samples.subsample(rows, SAMPLE_ROWS);
    let slowest = dwell.rate(SMOOTHING_SPAN).min((max_lag + 1).ilog2() as u8);
    let (mut smoothing, mut trends) = (Vec::new(), Vec::new());
    for source in 0..samples.channels() {
        let channel = Channel::of(samples, &sample, source);
        if channel.is_rough && slowest == 0 {
            // A model would rebuild the slow average from a trend, and smooth past the cap.
            continue;
        }
        match channel
            .is_rough
            .then(|| channel.best_smoothing(samples, &sample, slowest))
            .flatten()
        {
            Some(smoothed) => smoothing.push(smoothed),
            None => trends.push(channel.trace(Form::Trend, dwell.rate(TREND_SPAN))),
        }
    }
    smoothing.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut traces: Vec<_> = smoothing.into_iter().map(|(trace, _)| trace).collect();
    traces.extend(trends::useful(samples, &sample, &traces, &trends));
    traces
}

/// The samples by which the slowest smoothing trails its channel, on average. A trend responds at once.
pub(super) fn lag(traces: &[u8]) -> u16 {
    let smoothing = from_bytes(traces).filter(|trace| trace.form != Form::Trend);
    smoothing
        .map(|trace| (1 << trace.rate) - 1)
        .max()
        .unwrap_or(0)
}

struct Channel {
    source: usize,
    readings: Vec<i16>,
    low: i16,
    high: i16,
    is_rough: bool,
}

impl Channel {
    fn of(samples: &Samples, sample: &Subsample, source: usize) -> Self {
        let readings: Vec<_> = sample
            .rows
            .iter()
            .map(|&row| samples.readings(row)[source])
            .collect();
        let mean = readings
            .iter()
            .map(|&reading| f64::from(reading))
            .sum::<f64>()
            / readings.len() as f64;
        let (mut squares, mut squared_steps) = (0.0, 0.0);
        for (&row, &reading) in
            sample.rows.iter().zip(&readings).filter(|(row, _)| {
                samples.next(**row) == Next::Step && samples.is_complete(**row - 1)
            })
        {
            squares += (f64::from(reading) - mean).powi(2);
            squared_steps +=
                (f64::from(reading) - f64::from(samples.readings(row - 1)[source])).powi(2);
        }
        Self {
            source,
            low: readings.iter().copied().min().unwrap_or(0),
            high: readings.iter().copied().max().unwrap_or(0),
            // Between independent readings, a squared step is twice the variance.
            is_rough: squared_steps > 2.0 * ROUGH * squares,
            readings,
        }
    }

    /// With as many fractional bits as leave room for twice the range that was seen.
    fn trace(&self, form: Form, rate: u8) -> Trace {
        let range = if form == Form::Share {
            1
        } else {
            self.high.abs_diff(self.low).max(1)
        };
        let gain = ((1 << 14) / range).checked_ilog2().unwrap_or(0) as u8;
        Trace {
            source: self.source as u8,
            form,
            rate,
            gain,
            pivot: self.low.midpoint(self.high),
        }
    }

    /// The trace that best tells the classes apart by itself, and how much better than the readings do.
    fn best_smoothing(
        &self,
        samples: &Samples,
        sample: &Subsample,
        slowest: u8,
    ) -> Option<(Trace, f64)> {
        let alone = samples.labelled(sample, &self.readings, 1);
        let pivot = stump(&alone).map_or(self.low, |threshold| threshold.floor() as i16);
        let forms = [Form::Level, Form::Share, Form::Jitter];
        let rates = slowest.saturating_sub((MAX_TRACES / forms.len()) as u8) + 1..=slowest;
        let candidate = |form, rate| match self.trace(form, rate) {
            trace if form == Form::Share => Trace { pivot, ..trace },
            trace => trace,
        };
        let candidates: Vec<_> = forms
            .iter()
            .flat_map(|&form| rates.clone().map(move |rate| candidate(form, rate)))
            .collect();
        let mut features = Vec::new();
        samples.visit(&to_bytes(&candidates), &sample.rows, |_, all| {
            features.extend(&all[samples.channels()..])
        });
        let merits = separation(&samples.labelled(sample, &features, candidates.len()));

        let (best, &merit) = candidates
            .iter()
            .zip(&merits)
            .reduce(|a, b| if b.1 > a.1 { b } else { a })?;
        let unexplained = 1.0 - separation(&alone)[0];
        let relief = unexplained - (1.0 - merit);
        let mut quickest_first = candidates
            .iter()
            .zip(&merits)
            .filter(|(trace, _)| trace.form == best.form);
        let (&trace, _) = quickest_first.find(|&(_, &own)| own >= NEARLY * merit)?;
        (relief > WORTH_A_FEATURE * unexplained.max(WORTH_A_FEATURE)).then_some((trace, relief))
    }
}
