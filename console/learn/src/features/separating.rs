//! Which channels tell the classes apart beyond what the others do, by Wilks' lambda.
//!
//! A score on a few days barely sees a channel that only corrects another, as a sensor by the
//! window does for daylight. The scatter that it removes shows at once.

use itertools::Itertools;
use nalgebra::DMatrix;

use super::FeatureTable;
use crate::fit::{Scatter, separation};

/// A channel must remove this share of the scatter that those before it leave within the classes.
const WORTH_A_CHANNEL: f64 = 0.03;

/// Added to each standardised variance, so that a constant or repeated feature removes nothing.
const RIDGE: f64 = 1e-4;

/// The scatter takes time with the square of the features. Of more, the channels that tell least by
/// themselves are left out first.
const MAX_FEATURES: usize = 192;

impl FeatureTable {
    /// `count` rising columns, or all if there are no more: those that separate the classes, and
    /// then those that tell most by themselves.
    pub fn most_telling_columns(&self, count: usize) -> Vec<usize> {
        let all = Vec::from_iter(0..self.sensors.len());
        if all.len() <= count {
            return all;
        }
        let separating = self.separating_columns(&all, |chosen, _| chosen.len() < count);
        let ranked = separating.into_iter().chain(self.ranked_alone(&all));
        ranked.unique().take(count).sorted().collect()
    }

    /// Those of `columns` that add to the ones before them, the most telling first. The first is
    /// taken whatever it tells. `has_room` is asked about each, beside those taken so far.
    pub fn separating_columns(
        &self,
        columns: &[usize],
        has_room: impl Fn(&[usize], usize) -> bool,
    ) -> Vec<usize> {
        let columns = &self.shortlist(columns);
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

    fn shortlist(&self, columns: &[usize]) -> Vec<usize> {
        let width = |&column: &usize| self.sensors[column].places.len();
        if columns.iter().map(width).sum::<usize>() <= MAX_FEATURES {
            return columns.to_vec();
        }
        let mut features = 0;
        let fits = |column: &usize| {
            features += width(column);
            features <= MAX_FEATURES
        };
        self.ranked_alone(columns)
            .take_while(fits)
            .sorted()
            .collect()
    }

    /// `columns`, by the one of their features that best tells the classes apart.
    fn ranked_alone(&self, columns: &[usize]) -> impl Iterator<Item = usize> {
        let rated = columns.iter().map(|&column| {
            let separations = separation(&self.select(&[column]).rows);
            let own = separations.into_iter().skip(self.clock_features);
            (column, own.fold(0.0, f64::max))
        });
        let ranked = rated.sorted_by(|(_, one), (_, other)| other.total_cmp(one));
        ranked.map(|(column, _)| column)
    }
}

/// The scatter that the chosen features do not explain.
struct Residue {
    scatter: Scatter,
}

impl Residue {
    fn new(mut scatter: Scatter) -> Self {
        let width = scatter.overall.nrows();
        scatter.overall += DMatrix::identity(width, width) * RIDGE;
        scatter.within_classes += DMatrix::identity(width, width) * RIDGE;
        Self { scatter }
    }

    /// 1 for features that tell nothing new, and 0 for ones that part the classes outright.
    fn share_left_by(&self, features: &[usize]) -> f64 {
        let volume = |matrix: &DMatrix<f64>| {
            matrix
                .select_rows(features)
                .select_columns(features)
                .determinant()
        };
        volume(&self.scatter.within_classes) / volume(&self.scatter.overall)
    }

    fn take_out(&mut self, features: &[usize]) {
        for matrix in [&mut self.scatter.overall, &mut self.scatter.within_classes] {
            for &feature in features {
                let column = matrix.column(feature).into_owned();
                matrix.ger(-1.0 / column[feature], &column, &column, 1.0);
            }
        }
    }
}
