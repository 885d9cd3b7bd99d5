//! Which k suits a dataset.

use serde::Serialize;
use tacit_recording::Dataset;

use super::batch::k_means;
use super::error::ClusterError;
use super::options::Scaling;
use super::points::{Points, squared_distance};
use super::space::Space;

const LARGEST_K: usize = 10;

/// A silhouette looks at every pair, so it is taken on this many rows.
const SAMPLE_ROWS: usize = 1_000;

/// Under this silhouette, clusters are slices of one cloud and not groups of their own.
const CLEAR_SILHOUETTE: f64 = 0.5;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Suggestion {
    /// The candidate with the highest silhouette, or 1 if all samples are the same.
    pub k: usize,
    /// Whether its clusters stand apart.
    pub is_clear: bool,
    pub candidates: Vec<Candidate>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Candidate {
    pub k: usize,
    /// From -1 to 1: how much nearer samples are to their own cluster than to the next.
    pub silhouette: f64,
    /// The share of the variance that the clusters account for.
    pub explained: f64,
}

pub fn suggest_k(dataset: &Dataset, scaling: Scaling) -> Result<Suggestion, ClusterError> {
    let space = Space::of(dataset, scaling)?;
    let points = space.complete_rows(dataset).sample(SAMPLE_ROWS);
    let variance = points.error(&k_means(&points, 1));

    let mut candidates = Vec::new();
    for k in 2..=LARGEST_K {
        let centres = k_means(&points, k);
        if centres.len() < k {
            break;
        }
        candidates.push(Candidate {
            k,
            silhouette: mean_silhouette(&points, &centres),
            explained: 1.0 - points.error(&centres) / variance,
        });
    }

    // Backwards, so that the smallest k wins a tie.
    let best = candidates
        .iter()
        .rev()
        .max_by(|a, b| a.silhouette.total_cmp(&b.silhouette));
    Ok(Suggestion {
        k: best.map_or(1, |best| best.k),
        is_clear: best.is_none_or(|best| best.silhouette >= CLEAR_SILHOUETTE),
        candidates,
    })
}

fn mean_silhouette(points: &Points, centres: &Points) -> f64 {
    let clusters: Vec<_> = points
        .rows()
        .map(|point| centres.nearest(point).index)
        .collect();
    let mut sizes = vec![0.0; centres.len()];
    for &cluster in &clusters {
        sizes[cluster] += 1.0;
    }

    let mut total = 0.0;
    for (point, &cluster) in points.rows().zip(&clusters) {
        let mut distance_sums = vec![0.0; centres.len()];
        for (other, &other_cluster) in points.rows().zip(&clusters) {
            distance_sums[other_cluster] += squared_distance(point, other).sqrt();
        }
        total += silhouette(cluster, &distance_sums, &sizes);
    }
    total / points.len() as f64
}

/// Of a point in `cluster`, given the sums of its distances to each cluster's points. It is 0 if
/// the point is alone there, or there is no other cluster.
fn silhouette(cluster: usize, distance_sums: &[f64], sizes: &[f64]) -> f64 {
    let to_next_cluster = (0..sizes.len())
        .filter(|&other| other != cluster && sizes[other] > 0.0)
        .map(|other| distance_sums[other] / sizes[other])
        .reduce(f64::min);
    match to_next_cluster {
        Some(next) if sizes[cluster] > 1.0 => {
            let within = distance_sums[cluster] / (sizes[cluster] - 1.0);
            (next - within) / next.max(within)
        }
        _ => 0.0,
    }
}
