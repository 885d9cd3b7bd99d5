//! How long labels last. Every time constant of the `settled` scheme is a multiple of these, so
//! that it suits any sampling period and any pace of life.

use tacit_protocol::Label;

use crate::PerClass;

/// The quickest and the slowest running average: over 2 samples, and over 4,096.
const QUICKEST_RATE: f64 = 1.0;
const SLOWEST_RATE: f64 = 12.0;

/// A span is a run of one label. Lengths are in samples.
pub struct Dwell {
    /// The lower quartile of the spans' lengths: events that must not be slept through.
    pub short_span: f64,
    /// The length of the span that a row is in, on average, for the class where that is least.
    pub usual_span: f64,
}

impl Dwell {
    pub fn of(labels: &[Label]) -> Self {
        let mut lengths = Vec::new();
        let mut rows = PerClass::<f64>::default();
        let mut squared_lengths = PerClass::<f64>::default();
        for span in labels.chunk_by(Label::eq) {
            let class = span[0].index();
            let length = span.len() as f64;
            lengths.push(length);
            rows[class] += length;
            squared_lengths[class] += length * length;
        }
        lengths.sort_by(f64::total_cmp);

        let usual_spans = (0..rows.len())
            .filter(|&class| rows[class] > 0.0)
            .map(|class| squared_lengths[class] / rows[class]);
        Self {
            short_span: lengths.get(lengths.len() / 4).copied().unwrap_or(1.0),
            usual_span: usual_spans.reduce(f64::min).unwrap_or(1.0),
        }
    }

    /// The rate of a running average that remembers about `share` of a usual span.
    pub fn rate(&self, share: f64) -> u8 {
        let rate = (self.usual_span * share).log2().round();
        rate.clamp(QUICKEST_RATE, SLOWEST_RATE) as u8
    }
}
