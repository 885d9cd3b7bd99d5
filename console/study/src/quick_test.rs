//! A rough score for some columns and features, without settling.

use tacit_learn::features::{FeatureMap, FeatureTable, Features};
use tacit_learn::folds::ForwardFolds;
use tacit_learn::score::ForwardScore;
use tacit_learn::{Kind, evenly_spread};
use tacit_recording::Dataset;

use crate::sample_folds::{MAX_ROWS, SampleFolds};

pub(crate) struct QuickTest<'a> {
    pub folds: SampleFolds<'a>,
    /// Of the folds' rows.
    pub table: FeatureTable,
}

impl<'a> QuickTest<'a> {
    /// Looks at no row from `end` on. `None` if its sample has fewer than two classes.
    pub fn new(dataset: &'a Dataset, end: usize, features: Features, max_lag: u16) -> Option<Self> {
        let mut labelled = dataset.target.labelled_rows();
        labelled.retain(|&row| row < end);
        let forward = ForwardFolds::before(dataset, end);
        Self::among(dataset, &labelled, forward, features, max_lag)
    }

    /// Of the whole dataset, on a sample of at most `max_rows`.
    pub fn within(
        dataset: &'a Dataset,
        max_rows: usize,
        features: Features,
        max_lag: u16,
    ) -> Option<Self> {
        let labelled = dataset.target.labelled_rows();
        let sample = evenly_spread(&labelled, max_rows.min(MAX_ROWS));
        let folds = SampleFolds::new(dataset, &sample, ForwardFolds::of(dataset))?;
        let (_, table) = FeatureMap::choose(dataset, &labelled, features, max_lag, &folds.rows);
        Some(Self { folds, table })
    }

    /// Looks at no label but those of the `labelled` rows.
    pub fn among(
        dataset: &'a Dataset,
        labelled: &[usize],
        forward: Option<ForwardFolds>,
        features: Features,
        max_lag: u16,
    ) -> Option<Self> {
        let folds = SampleFolds::new(dataset, labelled, forward)?;
        let (_, table) = FeatureMap::choose(dataset, labelled, features, max_lag, &folds.rows);
        Some(Self { folds, table })
    }

    pub fn macro_f1(&self, kind: Kind, columns: &[usize]) -> f64 {
        let selection = self.table.select(columns);
        self.folds
            .macro_f1(&selection.rows, |rows| selection.fit(kind, rows))
    }

    /// `None` if the folds do not go forward.
    pub fn forward_score(&self, kind: Kind, columns: &[usize]) -> Option<ForwardScore> {
        let selection = self.table.select(columns);
        self.folds
            .forward_score(&selection.rows, |rows| selection.fit(kind, rows))
    }

    /// The share of a constant's error that a model of a number removes. `None` for classes, or if
    /// the folds do not go forward.
    pub fn skill(&self, kind: Kind, columns: &[usize]) -> Option<f64> {
        let scale = self.table.scale?;
        let selection = self.table.select(columns);
        let fit = |rows| selection.fit(kind, rows);
        let errors = self.folds.errors(&selection.rows, scale, fit)?;
        (errors.of_constant > 0.0).then(|| 1.0 - errors.of_model / errors.of_constant)
    }
}
