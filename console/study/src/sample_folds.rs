//! Folds of a sample of rows, for rough scores that are asked for hundreds of times.

use itertools::Itertools;
use tacit_learn::folds::{Folds, ForwardFolds};
use tacit_learn::score::{Confusion, ForwardDeviation, ForwardScore};
use tacit_learn::{Model, NumberScale, Rows, Usual, evenly_spread};
use tacit_protocol::Label;
use tacit_recording::Dataset;

/// Where there is too little to test forward on.
const STRATIFIED_FOLDS: usize = 4;

/// Neighbouring rows say much the same, so this many, evenly spread, are enough.
pub(crate) const MAX_ROWS: usize = 2_000;

pub(crate) struct SampleFolds<'a> {
    dataset: &'a Dataset,
    /// The dataset's row for each sample.
    pub rows: Vec<usize>,
    folds: Vec<Fold>,
    /// What the folds were cut by, if they go forward.
    forward: Option<ForwardFolds>,
}

/// A flag for each sample.
struct Fold {
    is_learned: Vec<bool>,
    is_tested: Vec<bool>,
}

/// Mean absolute errors in one test.
pub(crate) struct MeanErrors {
    pub of_model: f64,
    pub of_constant: f64,
}

/// Rising rows of the dataset, and a fold's labels for them.
type Answers = Vec<(usize, Label)>;

impl<'a> SampleFolds<'a> {
    /// Of some of the `labelled` rows. `None` if they have fewer than two classes.
    pub fn new(
        dataset: &'a Dataset,
        labelled: &[usize],
        forward: Option<ForwardFolds>,
    ) -> Option<Self> {
        let rows = evenly_spread(labelled, MAX_ROWS);
        if rows
            .iter()
            .filter_map(|&row| dataset.target.truth_of(row))
            .all_equal()
        {
            return None;
        }
        let folds = match &forward {
            Some(forward) => forward_folds(dataset, &rows, forward),
            None => stratified_folds(dataset, &rows)?,
        };
        Some(Self {
            dataset,
            rows,
            folds,
            forward,
        })
    }

    /// Of the models that `fit` makes. `samples` has one for each of the [`rows`](Self::rows).
    pub fn macro_f1(&self, samples: &Rows, fit: impl Fn(Rows) -> Model) -> f64 {
        if let Some(score) = self.forward_score(samples, &fit) {
            return score.confusion().macro_f1();
        }
        let mut confusion = Confusion::default();
        for (row, given) in self.answers(samples, fit).into_iter().flatten() {
            if let Some(truth) = self.dataset.target.labels[row] {
                confusion.add(truth, given, 1);
            }
        }
        confusion.macro_f1()
    }

    /// `None` if the folds do not go forward.
    pub fn forward_score(
        &self,
        samples: &Rows,
        fit: impl Fn(Rows) -> Model,
    ) -> Option<ForwardScore> {
        let forward = self.forward.as_ref()?;
        let mut answers = self.answers(samples, fit);
        let of_fold = |fold: usize| std::mem::take(&mut answers[fold]);
        Some(ForwardScore::new(self.dataset, forward, of_fold))
    }

    /// Of the models of a number that `fit` makes. `None` if the folds do not go forward.
    pub fn errors(
        &self,
        samples: &Rows,
        scale: NumberScale,
        fit: impl Fn(Rows) -> Model,
    ) -> Option<MeanErrors> {
        let forward = self.forward.as_ref()?;
        let learn = |fold: &Fold| {
            let training = samples.filter(|sample| fold.is_learned[sample]);
            let rows = self.rows.iter().take(training.len()).copied();
            let constant = f64::among(self.dataset, rows);
            (!training.is_empty()).then(|| (fit(training), constant))
        };
        let learned: Vec<_> = self.folds.iter().map(learn).collect();

        let error = |is_constant: bool| {
            let score = ForwardDeviation::new(
                self.dataset,
                forward,
                self.rows.iter().copied(),
                |fold, row| {
                    let (model, constant) = learned[fold].as_ref()?;
                    let sample = samples.row(self.rows.binary_search(&row).ok()?);
                    if is_constant {
                        return Some(*constant);
                    }
                    Some(scale.number_at_lead(model.lead(sample)?).value())
                },
            );
            score.deviation().mean_absolute_error()
        };
        Some(MeanErrors {
            of_model: error(false),
            of_constant: error(true),
        })
    }

    fn answers(&self, samples: &Rows, fit: impl Fn(Rows) -> Model) -> Vec<Answers> {
        let test = |fold: &Fold| {
            let training = samples.filter(|sample| fold.is_learned[sample]);
            if training.is_empty() {
                return Answers::new();
            }
            let model = fit(training);
            let tested = fold.is_tested.iter().positions(|&is_tested| is_tested);
            tested
                .map(|sample| (self.rows[sample], model.predict(samples.row(sample))))
                .collect()
        };
        self.folds.iter().map(test).collect()
    }
}

fn forward_folds(dataset: &Dataset, rows: &[usize], forward: &ForwardFolds) -> Vec<Fold> {
    let fold = |fold| {
        let start = forward.start(fold, dataset);
        Fold {
            is_learned: rows.iter().map(|&row| row < start).collect(),
            is_tested: rows
                .iter()
                .copied()
                .map(forward.is_tested(fold, dataset))
                .collect(),
        }
    };
    (0..forward.count()).map(fold).collect()
}

fn stratified_folds(dataset: &Dataset, rows: &[usize]) -> Option<Vec<Fold>> {
    let truth: Vec<_> = rows
        .iter()
        .map(|&row| dataset.target.truth_of(row))
        .collect();
    let folds = Folds::stratified(&truth, STRATIFIED_FOLDS)?;
    let fold = |fold: usize| {
        let is_tested = folds
            .of_rows()
            .iter()
            .zip(&truth)
            .map(|(&own, truth)| usize::from(own) == fold && truth.is_some());
        Fold {
            is_learned: is_tested.clone().map(|is_tested| !is_tested).collect(),
            is_tested: is_tested.collect(),
        }
    };
    Some((0..folds.count()).map(fold).collect())
}
