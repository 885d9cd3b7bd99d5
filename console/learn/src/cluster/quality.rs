//! How a stream's final centres compare with batch k-means++ on all its samples.

use serde::Serialize;
use tacit_protocol::MAX_CLUSTERS;

use super::batch::k_means;
use super::points::{Points, squared_distance};
use super::program::Centre;
use super::space::Space;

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
    /// Cérin and Sow's "Gini index": the mean distance between two centres, in the channels' own
    /// units.
    pub dispersion: f64,
    pub batch_dispersion: f64,
    pub batch_centres: Vec<Vec<f64>>,
}

impl Quality {
    pub(super) fn of(space: &Space, points: &Points, centres: &[Centre], k: usize) -> Self {
        let centre_values: Vec<_> = centres.iter().map(|centre| centre.values.clone()).collect();
        let streamed = space.points(centre_values.iter().cloned());
        let batch = k_means(points, k);
        let batch_centres: Vec<_> = batch
            .rows()
            .map(|centre| space.values_at_point(centre))
            .collect();

        let mut shared = [[0.0; MAX_CLUSTERS]; MAX_CLUSTERS];
        for point in points.rows() {
            shared[streamed.nearest(point).index][batch.nearest(point).index] += 1.0;
        }

        // Where both errors are mere rounding, as with k distinct points, neither clustering is the
        // better.
        let negligible = points.len() as f64 * rounding_error(space);
        let error = points.error(&streamed);
        let batch_error = points.error(&batch);
        Self {
            ratio: error.max(negligible) / batch_error.max(negligible),
            error,
            batch_error,
            jaccard: jaccard(&shared),
            dispersion: dispersion(&centre_values),
            batch_dispersion: dispersion(&batch_centres),
            batch_centres,
        }
    }
}

/// The squared error of a point that is one step of a reading off on every channel.
fn rounding_error(space: &Space) -> f64 {
    let dimensions = space.dimensions.iter();
    let errors = dimensions.map(|dimension| (dimension.resolution() / dimension.scale).powi(2));
    errors.sum::<f64>().min(NEGLIGIBLE)
}

/// `shared[a][b]` samples are in cluster `a` of one clustering and `b` of the other.
fn jaccard<const K: usize>(shared: &[[f64; K]; K]) -> f64 {
    let first_sizes = shared.iter().map(|row| row.iter().sum());
    let second_sizes = (0..K).map(|column| shared.iter().map(|row| row[column]).sum());

    let in_first = pairs_within(first_sizes);
    let in_second = pairs_within(second_sizes);
    let in_both = pairs_within(shared.as_flattened().iter().copied());
    let in_either = in_first + in_second - in_both;
    if in_either > 0.0 {
        in_both / in_either
    } else {
        1.0
    }
}

/// The pairs of samples that share a group, given the groups' sizes.
fn pairs_within(sizes: impl Iterator<Item = f64>) -> f64 {
    sizes.map(|size| size * (size - 1.0) / 2.0).sum()
}

fn dispersion(centres: &[Vec<f64>]) -> f64 {
    let mut total = 0.0;
    for centre in centres {
        for other in centres {
            total += squared_distance(centre, other).sqrt();
        }
    }
    let ordered_pairs = centres.len().pow(2) - centres.len();
    total / ordered_pairs.max(1) as f64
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
