//! Batch k-means++, the yardstick. smartcore's seeds once, with one candidate for each centre, and a weak
//! yardstick would flatter the node.

use fastrand::Rng;
use rayon::prelude::*;

use crate::cluster::space::{Points, distance};

/// As scikit-learn's `KMeans(n_init=10)`.
const RESTARTS: usize = 10;
const MAX_ITERATIONS: usize = 300;

/// Iterations end when one cuts the error by less than this share.
const TOLERANCE: f64 = 1e-5;

/// Restarts on more points than this would find no other optimum.
const SEARCH_POINTS: usize = 50_000;

/// The best of several runs. There are fewer than `k` centres if there are fewer distinct points.
pub(crate) fn k_means(points: &Points, k: usize) -> Points {
    let searched = points.sample(SEARCH_POINTS);
    let run = |restart| {
        let mut centres = seed(&searched, k, &mut Rng::with_seed(restart as u64));
        (converge(&searched, &mut centres), centres)
    };
    let runs: Vec<_> = (0..RESTARTS).into_par_iter().map(run).collect();
    let (_, mut best) = runs
        .into_iter()
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .expect("there is a run");
    converge(points, &mut best);
    best
}

/// Greedy k-means++: each centre is the best of a few candidates drawn by squared distance.
fn seed(points: &Points, k: usize, random: &mut Rng) -> Points {
    let first = points.row(random.usize(..points.len()));
    let mut centres = Points {
        width: points.width,
        coordinates: first.to_vec(),
    };
    let mut gaps: Vec<f64> = points.rows().map(|point| distance(point, first)).collect();
    while centres.len() < k {
        let total: f64 = gaps.iter().sum();
        let candidates = (0..2 + (k as f64).ln() as usize).filter_map(|_| {
            let mut left = random.f64() * total;
            let candidate = points.row(gaps.iter().position(|gap| {
                left -= gap;
                left < 0.0
            })?);
            let narrowed: Vec<_> = points
                .rows()
                .zip(&gaps)
                .map(|(point, gap)| gap.min(distance(point, candidate)))
                .collect();
            Some((narrowed.iter().sum::<f64>(), candidate, narrowed))
        });
        let Some((_, best, narrowed)) = candidates.min_by(|a, b| a.0.total_cmp(&b.0)) else {
            break;
        };
        centres.coordinates.extend(best);
        gaps = narrowed;
    }
    centres
}

/// Lloyd's iterations. Returns the error before the last move of the centres.
fn converge(points: &Points, centres: &mut Points) -> f64 {
    let (width, mut last) = (points.width, f64::INFINITY);
    for _ in 0..MAX_ITERATIONS {
        let (mut sums, mut counts, mut error) = (
            vec![0.0; centres.len() * width],
            vec![0.0; centres.len()],
            0.0,
        );
        for point in points.rows() {
            let (cluster, gap) = centres.nearest(point);
            sums[cluster * width..]
                .iter_mut()
                .zip(point)
                .for_each(|(sum, coordinate)| *sum += coordinate);
            counts[cluster] += 1.0;
            error += gap;
        }
        for (at, sum) in sums
            .into_iter()
            .enumerate()
            .filter(|(at, _)| counts[at / width] > 0.0)
        {
            centres.coordinates[at] = sum / counts[at / width];
        }
        if std::mem::replace(&mut last, error) - error <= TOLERANCE * error {
            break;
        }
    }
    last
}
