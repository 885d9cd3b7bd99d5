//! Fitting the sink's models once a fold, on complete data, and testing them in every experiment.

use std::time::Instant;

use rayon::prelude::*;
use tacit_learn::folds::Folds;
use tacit_learn::{Kind, Model, Rows, evenly_spread, fit, fit_tuned};
use tacit_protocol::Label;
use tacit_recording::Dataset;

use crate::Error;
use crate::channels::{MAX_COLUMNS, most_telling_columns};
use crate::sink_traffic::SinkExperiment;
use crate::study::context::StudyContext;
use crate::study::packed_labels::PackedLabels;

/// Neighbouring rows say much the same, so a model learns from at most this many, evenly spread.
const MAX_TRAINING_ROWS: usize = 24_000;

/// An RBF SVM keeps a share of its training rows, and holds each against every row that it is asked
/// about. This bounds the two counts' product, and leaves it at least so many to learn from.
const MAX_RBF_PAIRS: usize = 600_000_000;
const LEAST_RBF_ROWS: usize = 1_000;

/// All models on one kind of folds. Models and experiments go by their index.
pub(super) struct CrossValidation<'a> {
    folds: &'a Folds,
    /// For each fold, one for each model.
    tested: Vec<Vec<TestedModel>>,
}

struct TestedModel {
    model: Model,
    fitting_seconds: f64,
    subsampled_to: Option<usize>,
    /// One for each experiment.
    answers: Vec<FoldAnswers>,
}

struct FoldAnswers {
    /// For the fold's own rows.
    labels: PackedLabels,
    /// Fitting and predicting.
    seconds: f64,
}

pub(super) fn cross_validate<'a>(
    context: &StudyContext,
    folds: &'a Folds,
    kinds: &[Kind],
    experiments: &[SinkExperiment],
) -> Result<CrossValidation<'a>, Error> {
    let test = |fold| test_fold(context, folds, fold, kinds, experiments);
    let tested = (0..folds.count()).into_par_iter().with_max_len(1).map(test);
    Ok(CrossValidation {
        folds,
        tested: tested.collect::<Result<_, _>>()?,
    })
}

fn test_fold(
    context: &StudyContext,
    folds: &Folds,
    fold: usize,
    kinds: &[Kind],
    experiments: &[SinkExperiment],
) -> Result<Vec<TestedModel>, Error> {
    let dataset = context.dataset;
    let training = folds.training(fold, &dataset.target.labels);
    let columns = most_telling_columns(dataset, &training, MAX_COLUMNS);
    let mut models = Vec::new();
    for &kind in kinds {
        context.progress.check_cancelled()?;
        models.push(TestedModel::train(context, kind, &training, &columns));
    }

    let asked: Vec<_> = folds.answered(fold).collect();
    for experiment in experiments {
        context.progress.check_cancelled()?;
        let start = Instant::now();
        let news = experiment.news(dataset, &columns, &asked);
        let hearing_time = start.elapsed();
        for tested in &mut models {
            let start = Instant::now();
            let labels = PackedLabels::new(&news.labels(&tested.model));
            let seconds = tested.fitting_seconds + (hearing_time + start.elapsed()).as_secs_f64();
            tested.answers.push(FoldAnswers { labels, seconds });
        }
    }
    context.progress.advance(kinds.len())?;
    Ok(models)
}

impl TestedModel {
    fn train(context: &StudyContext, kind: Kind, training: &[usize], columns: &[usize]) -> Self {
        let start = Instant::now();
        let dataset = context.dataset;
        let learned = evenly_spread(training, most_rows(kind, dataset));
        let mut rows = Rows::new(columns.len(), dataset.target.classes.len());
        for &row in &learned {
            let values = columns
                .iter()
                .map(|&column| dataset.columns[column].values[row]);
            rows.push(
                values,
                dataset.target.labels[row].expect("training rows have labels"),
            );
        }
        let model = if context.options.tune {
            fit_tuned(kind, &rows)
        } else {
            fit(kind, &rows)
        };
        let thinned_to = Some(learned.len()).filter(|&count| count < training.len());
        Self {
            subsampled_to: model.subsampled_to().or(thinned_to),
            model,
            fitting_seconds: start.elapsed().as_secs_f64(),
            answers: Vec::new(),
        }
    }
}

fn most_rows(kind: Kind, dataset: &Dataset) -> usize {
    match kind {
        Kind::SvmRbf => {
            (MAX_RBF_PAIRS / dataset.times.len()).clamp(LEAST_RBF_ROWS, MAX_TRAINING_ROWS)
        }
        _ => MAX_TRAINING_ROWS,
    }
}

impl CrossValidation<'_> {
    /// The label of every row, from its own fold.
    pub fn labels(&self, model: usize, experiment: usize) -> Vec<Label> {
        let answers = self.of_model(model).map(|fold| &fold.answers[experiment]);
        let mut remaining: Vec<_> = answers.map(|answers| answers.labels.iter()).collect();
        let folds = self.folds.of_rows().iter();
        folds
            .filter_map(|&fold| remaining[usize::from(fold)].next())
            .collect()
    }

    /// Fitting and predicting, added over the folds.
    pub fn seconds(&self, model: usize, experiment: usize) -> f64 {
        self.of_model(model)
            .map(|fold| fold.answers[experiment].seconds)
            .sum()
    }

    /// The fewest rows that a fold learned from, if any left some out.
    pub fn subsampled_to(&self, model: usize) -> Option<usize> {
        self.of_model(model)
            .filter_map(|fold| fold.subsampled_to)
            .min()
    }

    fn of_model(&self, model: usize) -> impl Iterator<Item = &TestedModel> {
        self.tested.iter().map(move |fold| &fold[model])
    }
}
