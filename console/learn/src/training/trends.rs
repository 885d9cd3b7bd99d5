//! Which trends tell a model something that its other features do not.
//!
//! This is forward selection by least squares. Slow channels drift, and thousands of rows can agree with a
//! drift by chance, so each span of one label counts as a single observation.

use nalgebra::DVector;
use tacit_node::settle::Trace;

use super::memory::WORTH_A_FEATURE;
use super::samples::{Samples, Subsample, to_bytes};

/// The standard errors by which a trend must help. It takes at least seven spans to get there.
const SIGNIFICANT: f64 = 2.5;

/// Those of `trends` that add to the readings and the `kept` traces, the most useful first.
pub(super) fn useful(
    samples: &Samples,
    sample: &Subsample,
    kept: &[Trace],
    trends: &[Trace],
) -> Vec<Trace> {
    let labels: Vec<_> = sample
        .rows
        .iter()
        .map(|&row| usize::from(samples.label(row)))
        .collect();
    let spans: Vec<_> = labels.chunk_by(usize::eq).map(<[_]>::len).collect();
    if trends.is_empty() || (spans.len() as f64).sqrt() <= SIGNIFICANT {
        return Vec::new();
    }
    let known = samples.channels() + kept.len();
    let (features, width) = (
        samples.features(&to_bytes(&[kept, trends].concat()), &sample.rows),
        known + trends.len(),
    );
    let scales = sample.weights.map(f64::sqrt);
    let column = |value: &dyn Fn(usize) -> f64| {
        DVector::from_fn(labels.len(), |at, _| scales[labels[at]] * value(at))
    };
    let feature = |feature: usize| column(&|at| features[at * width + feature].into());
    let class = |class: usize| column(&|at| f64::from(labels[at] == class));

    // Each vector keeps only what the features taken so far do not explain.
    let mut classes: Vec<_> = (0..samples.dataset.target.classes.len())
        .map(class)
        .collect();
    let mut waiting: Vec<_> = (0..width)
        .rev()
        .map(feature)
        .chain([column(&|_| 1.0)])
        .collect();
    for _ in 0..=known {
        take(waiting.len() - 1, &mut waiting, &mut classes);
    }
    let (mut trends, mut chosen) = (trends.iter().copied().rev().collect::<Vec<_>>(), Vec::new());
    loop {
        let unexplained: f64 = classes.iter().map(DVector::norm_squared).sum();
        let gains = waiting
            .iter()
            .enumerate()
            .filter_map(|(at, trend)| Some((at, sure_gain(trend, &classes, &spans)?)));
        let best = gains
            .filter(|&(_, gain)| gain > WORTH_A_FEATURE * unexplained)
            .max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((at, _)) = best else { return chosen };
        take(at, &mut waiting, &mut classes);
        chosen.push(trends.remove(at));
    }
}

/// Features are whole numbers, so what is shorter than one is a rounding error, and has no direction.
fn direction(feature: &DVector<f64>) -> Option<DVector<f64>> {
    feature.try_normalize(0.5)
}

fn take(at: usize, waiting: &mut Vec<DVector<f64>>, classes: &mut [DVector<f64>]) {
    if let Some(taken) = direction(&waiting.remove(at)) {
        waiting
            .iter_mut()
            .chain(classes)
            .for_each(|other| other.axpy(-taken.dot(other), &taken, 1.0));
    }
}

/// The squared error that `trend` removes, if enough of the `spans` agree on it.
fn sure_gain(trend: &DVector<f64>, classes: &[DVector<f64>], spans: &[usize]) -> Option<f64> {
    let trend = direction(trend)?;
    let slopes: Vec<_> = classes.iter().map(|class| class.dot(&trend)).collect();
    let (mut start, mut gain, mut variance) = (0, 0.0, 0.0);
    for &length in spans {
        let within =
            |class: &DVector<f64>| class.rows(start, length).dot(&trend.rows(start, length));
        let own: f64 = classes
            .iter()
            .zip(&slopes)
            .map(|(class, slope)| slope * within(class))
            .sum();
        (start, gain, variance) = (start + length, gain + own, variance + own * own);
    }
    (gain > SIGNIFICANT * variance.sqrt()).then_some(gain)
}
