//! Which channels tell the classes apart beyond what the others do, by Wilks' lambda.
//!
//! A score on a few days barely sees a channel that only corrects another, as a sensor by the window
//! does for daylight. The scatter that it removes shows at once.

use nalgebra::DMatrix;

use super::FeatureTable;
use crate::fit::Scatter;

/// A channel must remove this share of the scatter that those before it leave within the classes.
const WORTH_A_CHANNEL: f64 = 0.03;

/// Added to each standardised variance, so that a constant or repeated feature removes nothing.
const RIDGE: f64 = 1e-4;

impl FeatureTable {
    /// Those of `columns` that add to the ones before them, the most telling first. The first is
    /// taken whatever it tells. `has_room` is asked about each, beside those taken so far.
    pub fn separating_columns(
        &self,
        columns: &[usize],
        has_room: impl Fn(&[usize], usize) -> bool,
    ) -> Vec<usize> {
        let mut residue = Residue::new(Scatter::of(&self.select(columns).rows));
        let mut waiting = Vec::new();
        let mut start = self.clock_features;
        for &column in columns {
            let end = start + self.sensors[column].places.len();
            waiting.push((column, Vec::from_iter(start..end)));
            start = end;
        }

        let mut chosen = Vec::new();
        loop {
            waiting.retain(|&(column, _)| has_room(&chosen, column));
            let left = waiting
                .iter()
                .map(|(_, features)| residue.share_left_by(features));
            match left.enumerate().min_by(|(_, a), (_, b)| a.total_cmp(b)) {
                Some((place, left)) if chosen.is_empty() || left < 1.0 - WORTH_A_CHANNEL => {
                    let (column, features) = waiting.remove(place);
                    residue.take_out(&features);
                    chosen.push(column);
                }
                _ => return chosen,
            }
        }
    }
}

/// The scatter that the chosen features do not explain.
struct Residue(Scatter);

impl Residue {
    fn new(mut scatter: Scatter) -> Self {
        let width = scatter.overall.nrows();
        scatter.overall += DMatrix::identity(width, width) * RIDGE;
        scatter.within_classes += DMatrix::identity(width, width) * RIDGE;
        Self(scatter)
    }

    /// 1 for features that tell nothing new, and 0 for ones that part the classes outright.
    fn share_left_by(&self, features: &[usize]) -> f64 {
        let volume = |matrix: &DMatrix<f64>| {
            matrix
                .select_rows(features)
                .select_columns(features)
                .determinant()
        };
        volume(&self.0.within_classes) / volume(&self.0.overall)
    }

    fn take_out(&mut self, features: &[usize]) {
        for matrix in [&mut self.0.overall, &mut self.0.within_classes] {
            for &feature in features {
                let column = matrix.column(feature).into_owned();
                matrix.ger(-1.0 / column[feature], &column, &column, 1.0);
            }
        }
    }
}
