//! A rough F1 for a subset of columns, cheap enough to ask for hundreds of times.

use tacit_learn::folds::Folds;
use tacit_learn::score::Confusion;
use tacit_learn::{Kind, Model, Rows, fit};
use tacit_protocol::Label;
use tacit_recording::Dataset;

const FOLDS: usize = 4;

/// Neighbouring rows say much the same, so this many, evenly spread, are enough.
const MAX_ROWS: usize = 2_000;

/// A few folds of a sample of rows.
pub(super) struct QuickTest<'a> {
    dataset: &'a Dataset,
    /// The dataset's row for each sample.
    rows: Vec<usize>,
    labels: Vec<Option<Label>>,
    folds: Folds,
}

impl<'a> QuickTest<'a> {
    /// Looks at no row but the labelled `rows`. `None` if its sample has fewer than two classes.
    pub fn new(dataset: &'a Dataset, rows: &[usize]) -> Option<Self> {
        let stride = rows.len().div_ceil(MAX_ROWS).max(1);
        let rows: Vec<_> = rows.iter().copied().step_by(stride).collect();
        let labels: Vec<_> = rows.iter().map(|&row| dataset.target.labels[row]).collect();
        if labels.iter().all(|&label| label == labels[0]) {
            return None;
        }
        let folds = Folds::stratified(&labels, FOLDS)?;
        Some(Self {
            dataset,
            rows,
            labels,
            folds,
        })
    }

    pub fn macro_f1(&self, kind: Kind, columns: &[usize]) -> f64 {
        let mut predicted = vec![Label::NONE; self.rows.len()];
        let mut values = Vec::new();
        for fold in 0..self.folds.count() {
            let model = self.fit_fold(fold, kind, columns);
            for sample in self.folds.answered(fold) {
                values.clear();
                values.extend(self.values(sample, columns));
                predicted[sample] = model.predict(&values);
            }
        }
        Confusion::of(&self.labels, &predicted).macro_f1()
    }

    fn fit_fold(&self, fold: usize, kind: Kind, columns: &[usize]) -> Model {
        let mut training = Rows::new(columns.len(), self.dataset.target.classes.len());
        for sample in self.folds.training(fold, &self.labels) {
            if let Some(class) = self.labels[sample] {
                training.push(self.values(sample, columns), class);
            }
        }
        fit(kind, &training)
    }

    fn values(&self, sample: usize, columns: &[usize]) -> impl Iterator<Item = f64> {
        let row = self.rows[sample];
        columns
            .iter()
            .map(move |&column| self.dataset.columns[column].values[row])
    }
}
