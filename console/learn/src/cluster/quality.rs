//! How a stream's final centres compare with batch k-means++ on all its samples.

use serde::Serialize;
use tacit_protocol::MAX_CLUSTERS;
use tacit_recording::Dataset;

use crate::cluster::batch::k_means;
use crate::cluster::space::{Points, Space, distance};
use crate::cluster::{Centre, Clustering};

/// The largest share of the variance that is put down to rounding.
const NEGLIGIBLE: f64 = 1e-5;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Quality {
    /// `error` over `batch_error`: 1 is as good as batch.
    pub ratio: f64,
    /// The sum of squared, scaled distances from each sample to its nearest final centre.
    pub error: f64,
    pub batch_error: f64,
    /// Of the pairs of samples that either clustering puts together, the share that both do.
    pub jaccard: f64,
    /// Cérin and Sow's "Gini index": the mean distance between two centres, in the channels' own units.
    pub dispersion: f64,
    pub batch_dispersion: f64,
    pub batch_centres: Vec<Vec<f64>>,
}

impl Clustering {
    /// `dataset` has the clustering's channels. It may be other rows than those clustered, such as the latest.
    pub fn quality(&self, dataset: &Dataset) -> Quality {
        let space = &self.program.space;
        Quality::of(
            space,
            &space.dataset_points(dataset),
            &self.centres,
            self.config.k,
        )
    }
}

impl Quality {
    pub(crate) fn of(space: &Space, points: &Points, centres: &[Centre], k: usize) -> Self {
        let centres: Vec<_> = centres.iter().map(|centre| centre.values.clone()).collect();
        let (own, batch) = (space.points(centres.iter().cloned()), k_means(points, k));
        let mut shared = [[0.0; MAX_CLUSTERS]; MAX_CLUSTERS];
        for point in points.rows() {
            shared[own.nearest(point).0][batch.nearest(point).0] += 1.0;
        }
        // Where both errors are mere rounding, as with k distinct points, neither clustering is the better.
        let rounding = space
            .dimensions
            .iter()
            .map(|own| (own.input.encoding.resolution() / own.scale).powi(2));
        let negligible = points.len() as f64 * rounding.sum::<f64>().min(NEGLIGIBLE);
        let (error, batch_error) = (points.error(&own), points.error(&batch));
        let batch_centres: Vec<_> = batch.rows().map(|centre| space.values(centre)).collect();
        Self {
            ratio: error.max(negligible) / batch_error.max(negligible),
            error,
            batch_error,
            jaccard: jaccard(&shared),
            dispersion: dispersion(&centres),
            batch_dispersion: dispersion(&batch_centres),
            batch_centres,
        }
    }
}

/// `shared[a][b]` samples are in cluster `a` of one clustering and `b` of the other.
fn jaccard<const K: usize>(shared: &[[f64; K]; K]) -> f64 {
    let pairs = |count: f64| count * (count - 1.0) / 2.0;
    let both: f64 = shared.as_flattened().iter().copied().map(pairs).sum();
    let first: f64 = shared.iter().map(|row| pairs(row.iter().sum())).sum();
    let second: f64 = (0..K)
        .map(|b| pairs(shared.iter().map(|row| row[b]).sum()))
        .sum();
    if first + second > 0.0 {
        both / (first + second - both)
    } else {
        1.0
    }
}

fn dispersion(centres: &[Vec<f64>]) -> f64 {
    let total: f64 = centres
        .iter()
        .flat_map(|a| centres.iter().map(move |b| distance(a, b).sqrt()))
        .sum();
    total / (centres.len().pow(2) - centres.len()).max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jaccard_counts_pairs_and_ignores_numbering() {
        assert_eq!(jaccard(&[[0.0, 3.0], [2.0, 0.0]]), 1.0);
        // {abc}{de} against {ab}{cde}: ab and de are in both, and ac, bc, cd and ce in one.
        assert_eq!(jaccard(&[[2.0, 1.0], [0.0, 2.0]]), 2.0 / 6.0);
    }

    #[test]
    fn dispersion_is_the_mean_side_of_a_triangle() {
        assert_eq!(
            dispersion(&[vec![0.0, 0.0], vec![3.0, 0.0], vec![0.0, 4.0]]),
            4.0
        );
        assert_eq!(dispersion(&[vec![7.0]]), 0.0);
    }
}
