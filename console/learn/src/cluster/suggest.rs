//! Which k suits a dataset.

use serde::Serialize;
use tacit_recording::Dataset;

use crate::cluster::batch::k_means;
use crate::cluster::space::{Points, Space, distance};
use crate::cluster::{Error, Scaling};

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

pub fn suggest_k(dataset: &Dataset, scaling: Scaling) -> Result<Suggestion, Error> {
    let points = Space::of(dataset, scaling)?
        .dataset_points(dataset)
        .sample(SAMPLE_ROWS);
    let variance = points.error(&k_means(&points, 1));
    let candidate = |k| {
        let centres = k_means(&points, k);
        let explained = 1.0 - points.error(&centres) / variance;
        (centres.len() == k).then(|| Candidate {
            k,
            silhouette: silhouette(&points, &centres),
            explained,
        })
    };
    let candidates: Vec<_> = (2..=LARGEST_K).map_while(candidate).collect();
    let best = candidates
        .iter()
        .rev()
        .max_by(|a, b| a.silhouette.total_cmp(&b.silhouette));
    let (k, is_clear) = best.map_or((1, true), |best| {
        (best.k, best.silhouette >= CLEAR_SILHOUETTE)
    });
    Ok(Suggestion {
        k,
        is_clear,
        candidates,
    })
}

fn silhouette(points: &Points, centres: &Points) -> f64 {
    let clusters: Vec<_> = points
        .rows()
        .map(|point| centres.nearest(point).0)
        .collect();
    let mut sizes = vec![0.0; centres.len()];
    clusters.iter().for_each(|&cluster| sizes[cluster] += 1.0);
    let width = |(point, &own): (&[f64], &usize)| {
        let mut sums = vec![0.0; centres.len()];
        points
            .rows()
            .zip(&clusters)
            .for_each(|(other, &cluster)| sums[cluster] += distance(point, other).sqrt());
        let others = (0..centres.len()).filter(|&cluster| cluster != own && sizes[cluster] > 0.0);
        let next = others
            .map(|cluster| sums[cluster] / sizes[cluster])
            .reduce(f64::min)?;
        let within = sums[own] / (sizes[own] - 1.0);
        // A cluster of one has no width, and counts as 0.
        (sizes[own] > 1.0).then(|| (next - within) / next.max(within))
    };
    points.rows().zip(&clusters).filter_map(width).sum::<f64>() / points.len() as f64
}
