//! Batch k-means++, the yardstick. smartcore's seeds once, with one candidate for each centre, and
//! a weak yardstick would flatter the node.

use fastrand::Rng;
use rayon::prelude::*;

use super::points::{Points, squared_distance};

/// As scikit-learn's `KMeans(n_init=10)`.
const RESTARTS: u64 = 10;
const MAX_ITERATIONS: usize = 300;

/// Iterations end when one cuts the error by less than this share.
const TOLERANCE: f64 = 1e-5;

/// Restarts on more points than this would find no other optimum.
const SEARCH_POINTS: usize = 50_000;

struct Run {
    centres: Points,
    error: f64,
}

/// A point that could be the next centre.
struct Candidate<'a> {
    point: &'a [f64],
    /// With it, each point's squared distance from the nearest centre.
    errors: Vec<f64>,
    total_error: f64,
}

/// The best of several runs. There are fewer than `k` centres if there are fewer distinct points.
pub fn k_means(points: &Points, k: usize) -> Points {
    let sample = points.sample(SEARCH_POINTS);
    let runs: Vec<_> = (0..RESTARTS)
        .into_par_iter()
        .map(|seed| converge(&sample, seed_centres(&sample, k, &mut Rng::with_seed(seed))))
        .collect();
    let best = runs.into_iter().min_by(|a, b| a.error.total_cmp(&b.error));
    converge(points, best.expect("there is a run").centres).centres
}

/// Greedy k-means++: each centre is the best of a few candidates drawn by squared distance.
fn seed_centres(points: &Points, k: usize, random: &mut Rng) -> Points {
    let first = points.row(random.usize(..points.len()));
    let mut centres = Points {
        width: points.width,
        coordinates: first.to_vec(),
    };
    let mut errors: Vec<f64> = points
        .rows()
        .map(|point| squared_distance(point, first))
        .collect();

    // As many as scikit-learn tries.
    let candidates_per_centre = 2 + (k as f64).ln() as usize;
    while centres.len() < k {
        let best = (0..candidates_per_centre)
            .filter_map(|_| draw_candidate(points, &errors, random))
            .min_by(|a, b| a.total_error.total_cmp(&b.total_error));
        let Some(best) = best else {
            break;
        };
        centres.coordinates.extend(best.point);
        errors = best.errors;
    }
    centres
}

/// `None` if every point is a centre already.
fn draw_candidate<'a>(
    points: &'a Points,
    errors: &[f64],
    random: &mut Rng,
) -> Option<Candidate<'a>> {
    let mut remaining = random.f64() * errors.iter().sum::<f64>();
    let drawn = errors.iter().position(|error| {
        remaining -= error;
        remaining < 0.0
    })?;

    let point = points.row(drawn);
    let errors: Vec<_> = points
        .rows()
        .zip(errors)
        .map(|(other, error)| error.min(squared_distance(other, point)))
        .collect();
    Some(Candidate {
        point,
        total_error: errors.iter().sum(),
        errors,
    })
}

/// Lloyd's iterations. The error is that before the last move of the centres.
fn converge(points: &Points, mut centres: Points) -> Run {
    let mut error = f64::INFINITY;
    for _ in 0..MAX_ITERATIONS {
        let previous_error = error;
        error = move_to_means(points, &mut centres);
        if previous_error - error <= TOLERANCE * error {
            break;
        }
    }
    Run { centres, error }
}

/// Moves each centre to the mean of the points nearest to it, and gives the error before that.
fn move_to_means(points: &Points, centres: &mut Points) -> f64 {
    let width = points.width;
    let mut sums = vec![0.0; centres.coordinates.len()];
    let mut counts = vec![0.0; centres.len()];
    let mut error = 0.0;
    for point in points.rows() {
        let nearest = centres.nearest(point);
        for (sum, coordinate) in sums[nearest.index * width..].iter_mut().zip(point) {
            *sum += coordinate;
        }
        counts[nearest.index] += 1.0;
        error += nearest.squared_distance;
    }

    for (index, coordinate) in centres.coordinates.iter_mut().enumerate() {
        let count = counts[index / width];
        if count > 0.0 {
            *coordinate = sums[index] / count;
        }
    }
    error
}
