//! Fitting a sink model once in each fold, on complete data, and testing it in every experiment.

use std::time::Instant;

use rayon::prelude::*;
use tacit_learn::folds::Folds;
use tacit_learn::{Kind, Rows, fit, fit_tuned};
use tacit_protocol::Label;

use crate::Error;
use crate::sink_traffic::SinkExperiment;
use crate::study::context::StudyContext;

/// A model learns from every second row, or fewer, where its rows would otherwise hold more numbers
/// than this.
pub(crate) const MAX_TRAINING_VALUES: usize = 5_000_000;

/// One model on one kind of folds. Experiments go by their index.
pub(super) struct CrossValidation {
    fold_of_row: Vec<u8>,
    folds: Vec<TestedFold>,
}

struct TestedFold {
    /// One for each experiment.
    answers: Vec<FoldAnswers>,
    subsampled_to: Option<usize>,
}

struct FoldAnswers {
    /// For the fold's own rows.
    labels: Vec<Label>,
    /// Fitting and predicting.
    seconds: f64,
}

pub(super) fn cross_validate(
    context: &StudyContext,
    folds: &Folds,
    kind: Kind,
    experiments: &[SinkExperiment],
) -> Result<CrossValidation, Error> {
    let tested = (0..folds.count())
        .into_par_iter()
        .with_max_len(1)
        .map(|fold| {
            context.progress.check_cancelled()?;
            let tested = test_fold(context, folds, fold, kind, experiments);
            context.progress.advance(1)?;
            Ok(tested)
        })
        .collect::<Result<_, Error>>()?;
    Ok(CrossValidation {
        fold_of_row: folds.of_rows().to_vec(),
        folds: tested,
    })
}

fn test_fold(
    context: &StudyContext,
    folds: &Folds,
    fold: usize,
    kind: Kind,
    experiments: &[SinkExperiment],
) -> TestedFold {
    let dataset = context.dataset;
    let fitting_start = Instant::now();
    let training_rows = folds.training(fold, &dataset.target.labels);
    let value_count = training_rows.len() * dataset.columns.len();
    let stride = value_count.div_ceil(MAX_TRAINING_VALUES).max(1);
    let thinned_to = (stride > 1).then_some(training_rows.len().div_ceil(stride));
    let model = {
        let training = Rows::of_dataset(dataset, training_rows.into_iter().step_by(stride));
        if context.options.tune {
            fit_tuned(kind, &training)
        } else {
            fit(kind, &training)
        }
    };
    let test_rows: Vec<_> = folds.answered(fold).collect();
    let fitting_time = fitting_start.elapsed();

    let mut answers = Vec::new();
    for experiment in experiments {
        let predicting_start = Instant::now();
        let labels = experiment.predict(dataset, &model, &test_rows);
        let seconds = (fitting_time + predicting_start.elapsed()).as_secs_f64();
        answers.push(FoldAnswers { labels, seconds });
    }
    TestedFold {
        answers,
        subsampled_to: model.subsampled_to().or(thinned_to),
    }
}

impl CrossValidation {
    /// The label of every row, from its own fold.
    pub fn labels(&self, experiment: usize) -> Vec<Label> {
        let mut remaining: Vec<_> = self
            .folds
            .iter()
            .map(|fold| fold.answers[experiment].labels.iter().copied())
            .collect();
        self.fold_of_row
            .iter()
            .filter_map(|&fold| remaining[usize::from(fold)].next())
            .collect()
    }

    /// Fitting and predicting, added over the folds.
    pub fn seconds(&self, experiment: usize) -> f64 {
        self.folds
            .iter()
            .map(|fold| fold.answers[experiment].seconds)
            .sum()
    }

    /// The fewest rows that a fold learned from, if any left some out.
    pub fn subsampled_to(&self) -> Option<usize> {
        self.folds
            .iter()
            .filter_map(|fold| fold.subsampled_to)
            .min()
    }
}
