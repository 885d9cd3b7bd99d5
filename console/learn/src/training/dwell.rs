//! How long labels last. Every time constant of the `settled` scheme is a multiple of these, so that it
//! suits any sampling period and any pace of life.

use crate::rows::PerClass;

/// In samples.
pub(super) struct Dwell {
    /// The lower quartile of the spans of one label: events that must not be slept through.
    pub short: f64,
    /// The length of the span that a row is in, on average, for the class where that is least.
    pub usual: f64,
    pub spans: usize,
}

impl Dwell {
    pub fn of(labels: impl Iterator<Item = u8>) -> Self {
        let labels: Vec<_> = labels.collect();
        let (mut lengths, mut sums) = (Vec::new(), PerClass::<(f64, f64)>::default());
        for span in labels.chunk_by(u8::eq) {
            let (length, (rows, squares)) = (span.len() as f64, &mut sums[usize::from(span[0])]);
            *rows += length;
            *squares += length * length;
            lengths.push(length);
        }
        lengths.sort_by(f64::total_cmp);
        let usual = sums
            .iter()
            .filter(|(rows, _)| *rows > 0.0)
            .map(|(rows, squares)| squares / rows);
        Self {
            short: lengths.get(lengths.len() / 4).copied().unwrap_or(1.0),
            usual: usual.reduce(f64::min).unwrap_or(1.0),
            spans: lengths.len(),
        }
    }

    /// The rate of a running average that remembers about `share` of a usual span.
    pub fn rate(&self, share: f64) -> u8 {
        (self.usual * share).log2().round().clamp(1.0, 12.0) as u8
    }
}
