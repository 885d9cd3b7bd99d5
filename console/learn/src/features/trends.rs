//! Which trends tell a model something that its other features do not.
//!
//! This is forward selection by least squares. Slow channels drift, and thousands of rows can agree
//! with a drift by chance, so each span of one label counts as a single observation.

use nalgebra::DVector;
use tacit_node::settle::Trace;
use tacit_protocol::Label;

use crate::quantise::traces_to_bytes;
use crate::samples::{Samples, Subsample};

/// A trace must explain this share of what is unexplained without it.
pub const WORTH_A_FEATURE: f64 = 0.05;

/// The standard errors by which a trend must help. It takes at least seven spans to get there.
const SIGNIFICANT: f64 = 2.5;

/// Features are whole numbers, so a shorter column is a rounding error, and has no direction.
const SHORTEST_COLUMN: f64 = 0.5;

/// One value for each row, scaled so that its square carries the row's weight.
type Column = DVector<f64>;

/// Those of `trends` that add to the readings and the `kept` traces, the most useful first.
pub fn useful_trends(
    samples: &Samples,
    subsample: &Subsample,
    kept: &[Trace],
    trends: &[Trace],
) -> Vec<Trace> {
    let labels = samples.labels(&subsample.rows);
    let span_lengths: Vec<_> = labels.chunk_by(Label::eq).map(<[_]>::len).collect();
    if trends.is_empty() || (span_lengths.len() as f64).sqrt() <= SIGNIFICANT {
        return Vec::new();
    }

    let traces = [kept, trends].concat();
    let mut regression = Regression::new(samples, subsample, &labels, &traces);
    // The constant, the readings and the kept traces are in the model already.
    for _ in 0..1 + samples.channels() + kept.len() {
        regression.take(0);
    }

    let mut waiting = trends.to_vec();
    let mut chosen = Vec::new();
    while let Some(best) = regression.most_useful(&span_lengths) {
        regression.take(best);
        chosen.push(waiting.remove(best));
    }
    chosen
}

/// Each column keeps only what the features taken so far do not explain.
struct Regression {
    /// For each class, whether a row is of it.
    targets: Vec<Column>,
    /// The features that are not taken yet: at first a constant, the readings and the traces.
    candidates: Vec<Column>,
}

impl Regression {
    fn new(samples: &Samples, subsample: &Subsample, labels: &[Label], traces: &[Trace]) -> Self {
        let class_scales = subsample.weights.map(f64::sqrt);
        let constant = Column::from_fn(labels.len(), |row, _| class_scales[labels[row].index()]);

        let mut targets = vec![Column::zeros(labels.len()); samples.classes()];
        for (row, label) in labels.iter().enumerate() {
            targets[label.index()][row] = constant[row];
        }

        let mut features = Vec::new();
        samples.skim_features(&traces_to_bytes(traces), &subsample.rows, |_, own| {
            features.extend_from_slice(own);
        });
        let width = samples.channels() + traces.len();
        let mut candidates = vec![constant.clone()];
        for feature in 0..width {
            candidates.push(Column::from_fn(labels.len(), |row, _| {
                constant[row] * f64::from(features[row * width + feature])
            }));
        }
        Self {
            targets,
            candidates,
        }
    }

    /// Removes a candidate, and what it explains of every other column.
    fn take(&mut self, candidate: usize) {
        let taken = self.candidates.remove(candidate);
        if let Some(direction) = taken.try_normalize(SHORTEST_COLUMN) {
            for other in self.candidates.iter_mut().chain(&mut self.targets) {
                other.axpy(-direction.dot(other), &direction, 1.0);
            }
        }
    }

    /// The first of the candidates that explain most, if that is enough.
    fn most_useful(&self, span_lengths: &[usize]) -> Option<usize> {
        let unexplained: f64 = self.targets.iter().map(Column::norm_squared).sum();
        let mut best = None;
        let mut gain_to_beat = WORTH_A_FEATURE * unexplained;
        for (position, candidate) in self.candidates.iter().enumerate() {
            if let Some(gain) = self.significant_gain(candidate, span_lengths)
                && gain > gain_to_beat
            {
                best = Some(position);
                gain_to_beat = gain;
            }
        }
        best
    }

    /// The squared error that `candidate` removes, if enough of the spans agree on it.
    fn significant_gain(&self, candidate: &Column, span_lengths: &[usize]) -> Option<f64> {
        let direction = candidate.try_normalize(SHORTEST_COLUMN)?;
        let targets = self.targets.iter();
        let slopes: Vec<_> = targets.map(|target| target.dot(&direction)).collect();

        let mut gain = 0.0;
        let mut variance = 0.0;
        let mut start = 0;
        for &length in span_lengths {
            let direction = direction.rows(start, length);
            let mut span_gain = 0.0;
            for (target, slope) in self.targets.iter().zip(&slopes) {
                span_gain += slope * target.rows(start, length).dot(&direction);
            }
            gain += span_gain;
            variance += span_gain * span_gain;
            start += length;
        }
        (gain > SIGNIFICANT * f64::sqrt(variance)).then_some(gain)
    }
}
