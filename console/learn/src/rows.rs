//! Labelled rows, laid out for training.

use tacit_protocol::MAX_CLASSES;
use tacit_recording::Dataset;

/// One number for each class.
pub(crate) type PerClass<T> = [T; MAX_CLASSES];

/// Rows in time order.
#[derive(Clone, Debug)]
pub struct Rows {
    values: Vec<f64>,
    labels: Vec<u8>,
    width: usize,
    classes: usize,
    /// How many rows one row of each class stands for.
    pub(crate) weights: PerClass<f64>,
}

impl Rows {
    /// No rows yet, for `width` features and labels below `classes`.
    pub fn new(width: usize, classes: usize) -> Self {
        assert!(
            width > 0 && classes <= MAX_CLASSES,
            "{width} features and {classes} classes"
        );
        Self {
            values: Vec::new(),
            labels: Vec::new(),
            width,
            classes,
            weights: [1.0; MAX_CLASSES],
        }
    }

    /// Those of `rows` that have a label.
    pub fn of_dataset(dataset: &Dataset, rows: impl IntoIterator<Item = usize>) -> Self {
        let rows = rows.into_iter();
        let mut chosen = Self::new(dataset.columns.len(), dataset.target.classes.len());
        chosen.values.reserve(
            rows.size_hint()
                .1
                .unwrap_or(0)
                .min(dataset.target.labels.len())
                * chosen.width,
        );
        for row in rows {
            if let Some(label) = dataset.target.labels[row] {
                chosen.push(
                    dataset.columns.iter().map(|column| column.values[row]),
                    label.0,
                );
            }
        }
        chosen
    }

    pub fn push(&mut self, values: impl IntoIterator<Item = f64>, label: u8) {
        self.values.extend(values);
        self.labels.push(label);
        debug_assert!(
            self.values.len() == self.len() * self.width && usize::from(label) < self.classes
        );
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }

    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn classes(&self) -> usize {
        self.classes
    }

    pub fn labels(&self) -> &[u8] {
        &self.labels
    }

    pub fn row(&self, at: usize) -> &[f64] {
        &self.values[at * self.width..][..self.width]
    }

    /// Each row's values and class.
    pub fn iter(&self) -> impl Iterator<Item = (&[f64], usize)> + Clone {
        self.values
            .chunks_exact(self.width)
            .zip(self.labels.iter().map(|&label| usize::from(label)))
    }

    pub(crate) fn counts(&self) -> PerClass<usize> {
        count_classes(self.labels.iter().copied())
    }

    /// The rows that `keep` accepts, given their place and class.
    pub(crate) fn filter(&self, mut keep: impl FnMut(usize, usize) -> bool) -> Self {
        let mut kept = Self {
            weights: self.weights,
            ..Self::new(self.width, self.classes)
        };
        for (at, (row, class)) in self.iter().enumerate() {
            if keep(at, class) {
                kept.push(row.iter().copied(), class as u8);
            }
        }
        kept
    }

    /// At most `most` rows, weighted to stand for all.
    pub(crate) fn thinned(&self, most: usize) -> Self {
        let mut thinning = Thinning::new(self.counts(), most);
        let mut kept = self.filter(|_, class| thinning.keeps(class));
        kept.weights = std::array::from_fn(|class| self.weights[class] * thinning.weights()[class]);
        kept
    }

    pub(crate) fn map_columns(&self, map: impl Fn(usize, f64) -> f64) -> Self {
        let mut mapped = self.clone();
        for row in mapped.values.chunks_exact_mut(self.width) {
            row.iter_mut()
                .enumerate()
                .for_each(|(column, value)| *value = map(column, *value));
        }
        mapped
    }
}

pub(crate) fn count_classes(labels: impl IntoIterator<Item = u8>) -> PerClass<usize> {
    let mut counts = [0; MAX_CLASSES];
    labels
        .into_iter()
        .for_each(|label| counts[usize::from(label)] += 1);
    counts
}

/// Picks rows evenly through time, and takes from the largest classes first, so that a rare one stays whole.
pub(crate) struct Thinning {
    counts: PerClass<usize>,
    quota: usize,
    credit: PerClass<usize>,
}

impl Thinning {
    pub fn new(counts: PerClass<usize>, most: usize) -> Self {
        let mut ascending = counts;
        ascending.sort_unstable();
        let (mut left, mut quota) = (most, 0);
        for (done, count) in ascending.into_iter().enumerate() {
            quota = (left / (MAX_CLASSES - done)).max(1);
            if count > quota {
                break;
            }
            left = left.saturating_sub(count);
        }
        Self {
            counts,
            quota,
            credit: counts.map(|count| count / 2),
        }
    }

    /// Whether the next row, which is of `class`, stays.
    pub fn keeps(&mut self, class: usize) -> bool {
        self.credit[class] += self.quota.min(self.counts[class]);
        let is_due = self.credit[class] >= self.counts[class];
        if is_due {
            self.credit[class] -= self.counts[class];
        }
        is_due
    }

    pub fn weights(&self) -> PerClass<f64> {
        self.counts
            .map(|count| (count as f64 / self.quota as f64).max(1.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_to_its_limit_and_rare_classes_whole_and_the_weights_true() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let mut rows = Rows::new(1, MAX_CLASSES);
            (0..3).for_each(|_| rows.push([0.0], 0));
            let classes = random.u8(2..=8);
            (0..random.usize(..3000)).for_each(|_| rows.push([0.0], random.u8(1..classes)));
            let most = random.usize(24..2000);
            let (all, kept) = (rows.counts(), rows.thinned(most));
            assert!(kept.len() <= most && kept.len() + MAX_CLASSES > most.min(rows.len()));
            assert_eq!(kept.counts()[0], 3);
            for ((count, weight), all) in kept.counts().into_iter().zip(kept.weights).zip(all) {
                assert_eq!((count as f64 * weight).round() as usize, all);
            }
        }
    }
}
