//! Labelled rows, laid out for training.

use tacit_protocol::{Label, MAX_CLASSES};
use tacit_recording::Dataset;

use crate::PerClass;
use crate::thinning::{Thinning, count_classes};

/// Rows in time order.
#[derive(Clone, Debug)]
pub struct Rows {
    values: Vec<f64>,
    labels: Vec<Label>,
    width: usize,
    classes: usize,
    /// How many rows one row of each class stands for.
    pub(crate) weights: PerClass<f64>,
    /// For a number, [the lead](crate::NumberScale::lead_of) that each row should get. Empty for
    /// classes.
    pub(crate) leads: Vec<f64>,
}

impl Rows {
    /// No rows yet, for `width` features and labels below `classes`.
    pub fn new(width: usize, classes: usize) -> Self {
        assert!(width > 0, "rows need a feature");
        assert!(classes <= MAX_CLASSES, "{classes} classes are too many");
        Self {
            values: Vec::new(),
            labels: Vec::new(),
            width,
            classes,
            weights: [1.0; MAX_CLASSES],
            leads: Vec::new(),
        }
    }

    /// To teach a number, with one of `leads` for each row. The classes then only carry the
    /// weights.
    pub fn with_leads(self, leads: Vec<f64>) -> Self {
        assert!(
            leads.is_empty() || leads.len() == self.len(),
            "each row needs a lead"
        );
        Self { leads, ..self }
    }

    pub fn leads(&self) -> &[f64] {
        &self.leads
    }

    pub(crate) fn teach_number(&self) -> bool {
        !self.leads.is_empty()
    }

    /// How many rows this one stands for.
    pub fn weight(&self, row: usize) -> f64 {
        self.weights[self.labels[row].index()]
    }

    /// Those of `rows` that have a label.
    pub fn of_dataset(dataset: &Dataset, rows: impl IntoIterator<Item = usize>) -> Self {
        let labels = &dataset.target.labels;
        let mut chosen = Self::new(dataset.columns.len(), dataset.target.classes.len());

        let rows = rows.into_iter();
        let (_, most_rows) = rows.size_hint();
        let most_rows = most_rows.unwrap_or(0).min(labels.len());
        chosen.values.reserve(most_rows * chosen.width);

        for row in rows {
            if let Some(label) = labels[row] {
                chosen.push(dataset.values(row), label);
            }
        }
        chosen
    }

    pub fn push(&mut self, values: impl IntoIterator<Item = f64>, label: Label) {
        self.values.extend(values);
        self.labels.push(label);
        debug_assert_eq!(self.values.len(), self.len() * self.width);
        debug_assert!(label.index() < self.classes);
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

    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.width..][..self.width]
    }

    pub(crate) fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.values[row * self.width..][..self.width]
    }

    /// Each row's values and label.
    pub fn labelled(&self) -> impl Iterator<Item = (&[f64], Label)> + Clone {
        let labels = self.labels.iter().copied();
        self.values.chunks_exact(self.width).zip(labels)
    }

    /// The same for arithmetic, which looks things up by class.
    pub(crate) fn with_class_indices(&self) -> impl Iterator<Item = (&[f64], usize)> + Clone {
        self.labelled()
            .map(|(values, label)| (values, label.index()))
    }

    pub(crate) fn class_counts(&self) -> PerClass<usize> {
        count_classes(self.labels.iter().copied())
    }

    /// The rows whose numbers `keep` accepts.
    pub fn filter(&self, mut keep: impl FnMut(usize) -> bool) -> Self {
        let mut kept = Self::new(self.width, self.classes);
        kept.weights = self.weights;
        for (row, (values, label)) in self.labelled().enumerate() {
            if keep(row) {
                kept.push(values.iter().copied(), label);
                kept.leads.extend(self.leads.get(row));
            }
        }
        kept
    }

    /// At most `most` rows, weighted to stand for all.
    pub(crate) fn thinned(&self, most: usize) -> Self {
        let mut thinning = Thinning::new(self.class_counts(), most);
        let mut kept = self.filter(|row| thinning.keeps(self.labels[row]));
        for (weight, factor) in kept.weights.iter_mut().zip(thinning.weights()) {
            *weight *= factor;
        }
        kept
    }

    /// With each value replaced by `map(feature, value)`.
    pub(crate) fn map_values(&self, map: impl Fn(usize, f64) -> f64) -> Self {
        let mut mapped = self.clone();
        for row in mapped.values.chunks_exact_mut(self.width) {
            for (feature, value) in row.iter_mut().enumerate() {
                *value = map(feature, *value);
            }
        }
        mapped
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
            for _ in 0..3 {
                rows.push([0.0], Label(0));
            }
            let classes = random.u8(2..=8);
            for _ in 0..random.usize(..3000) {
                rows.push([0.0], Label(random.u8(1..classes)));
            }
            let most = random.usize(24..2000);

            let kept = rows.thinned(most);

            assert!(kept.len() <= most);
            assert!(kept.len() + MAX_CLASSES > most.min(rows.len()));
            assert_eq!(kept.class_counts()[0], 3);
            for class in 0..MAX_CLASSES {
                let stood_for = kept.class_counts()[class] as f64 * kept.weights[class];
                assert_eq!(stood_for.round() as usize, rows.class_counts()[class]);
            }
        }
    }
}
