//! How a model with many features is kept from learning the accidents of a few days.

use std::ops::Range;

use tacit_protocol::Label;
use tacit_recording::{Target, class_count};

use crate::thinning::commonest_class;
use crate::{Kind, Lda, LinearSvm, Logistic, NaiveBayes, Qda, Rows, Trainer, standard_trainer};

/// A model that reads the clock learns from this many rows of made-up holidays for each busy row.
const HOLIDAY_SHARE: f64 = 0.5;
/// They take the place of at most one empty row in this many.
const LEAST_HOLIDAY_STRIDE: usize = 3;

/// Thousands of rows tell of a few dozen events, so a linear model is penalised as if it had only
/// this many.
const INDEPENDENT_ROWS: f64 = 100.0;

/// Trends of one channel are much alike, so a Gaussian model trusts their covariance less.
const SHRINKAGE: f64 = 0.1;

/// The class of a room with nobody in it: the one that is named so, or else the commonest.
pub fn empty_class(target: &Target) -> Label {
    let mut classes = target.classes.iter();
    match classes.position(|class| class_count(class) == Some(0)) {
        Some(position) => Label(position as u8),
        None => commonest_class(target.labels.iter().flatten().copied()),
    }
}

pub(super) struct Caution {
    pub clock_features: Range<usize>,
    pub empty: Label,
}

impl Caution {
    pub fn apply_to(&self, mut rows: Rows) -> Rows {
        let counts = rows.class_counts();
        let sizes: Vec<_> = (0..rows.classes())
            .map(|class| counts[class] as f64 * rows.weights[class])
            .collect();
        let total: f64 = sizes.iter().sum();

        if !self.clock_features.is_empty() {
            let empty_size = sizes[self.empty.index()];
            let stride = empty_size / (HOLIDAY_SHARE * (total - empty_size));
            rows = self.with_holidays(&rows, (stride as usize).max(LEAST_HOLIDAY_STRIDE));
        }

        // Macro F1 counts every class alike, and accuracy every row. This is halfway between.
        let even_size = total / sizes.len() as f64;
        for (weight, size) in rows.weights.iter_mut().zip(sizes) {
            *weight *= (even_size / size.max(1.0)).sqrt();
        }
        rows
    }

    /// Gives one empty row in `stride` the clock of a busy row, as if nobody had come that day.
    pub fn with_holidays(&self, rows: &Rows, stride: usize) -> Rows {
        let is_empty = |&row: &usize| rows.labels()[row] == self.empty;
        let (empty_rows, busy_rows): (Vec<_>, Vec<_>) = (0..rows.len()).partition(is_empty);

        let mut changed = rows.clone();
        // Seeded, so that training is deterministic.
        let mut random = fastrand::Rng::with_seed(0);
        for &row in empty_rows.iter().step_by(stride) {
            if let Some(&busy_row) = random.choice(&busy_rows) {
                let clock = &rows.row(busy_row)[self.clock_features.clone()];
                changed.row_mut(row)[self.clock_features.clone()].copy_from_slice(clock);
            }
        }
        changed
    }
}

/// The trainer for any features but plain readings. Trees have limits of their own.
pub fn cautious_trainer(kind: Kind, rows: &Rows) -> Box<dyn Trainer> {
    let weights = rows
        .labels()
        .iter()
        .map(|label| rows.weights[label.index()]);
    let penalty = INDEPENDENT_ROWS / weights.sum::<f64>().max(1.0);
    let shrinkage = SHRINKAGE;
    match kind {
        Kind::Lda => Box::new(Lda { shrinkage }),
        Kind::Qda => Box::new(Qda { shrinkage }),
        Kind::Gnb => Box::new(NaiveBayes { shrinkage }),
        Kind::Svm => Box::new(LinearSvm { penalty }),
        Kind::Logistic => Box::new(Logistic { penalty }),
        Kind::Tree | Kind::Forest | Kind::Boost | Kind::SvmRbf => standard_trainer(kind),
    }
}
