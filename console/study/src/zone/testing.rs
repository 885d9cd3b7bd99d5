//! The folds that a zone's models are tested in, whichever kind they are.

use tacit_learn::features::Features;
use tacit_learn::folds::{Folds, ForwardFolds};
use tacit_learn::score::{ForwardScore, Risks};
use tacit_protocol::Label;
use tacit_recording::Dataset;

use super::ZoneData;
use crate::forward::ForwardTest;
use crate::score::Predictions;
use crate::{Errors, Score};

#[derive(Clone, Copy)]
pub(crate) enum Test<'a> {
    Forward(&'a ForwardFolds),
    HeldOut(&'a Folds),
}

/// One fold of a test.
#[derive(Clone, Copy)]
pub(crate) struct Fold<'a> {
    test: Test<'a>,
    index: usize,
}

/// What a candidate scored.
#[derive(Clone)]
pub(super) struct Scored {
    /// In the test that decides.
    pub score: Option<Score>,
    /// In the place of `score`, for a number.
    pub errors: Option<Errors>,
    /// Where that does not go forward, and some rows allow one that does.
    pub macro_f1_later_rows: Option<f64>,
}

impl Scored {
    /// The F1 that decides, or the mean error of a number.
    pub fn figure(&self) -> f64 {
        let f1 = self.score.as_ref().map(Score::deciding_f1);
        f1.or(self.errors.map(|errors| errors.mae))
            .unwrap_or_default()
    }
}

impl<'a> Test<'a> {
    pub fn count(self) -> usize {
        match self {
            Self::Forward(folds) => folds.count(),
            Self::HeldOut(folds) => folds.count(),
        }
    }

    pub fn folds(self) -> impl Iterator<Item = Fold<'a>> {
        (0..self.count()).map(move |index| Fold { test: self, index })
    }

    /// For each row, what `value(fold, row)` gives for the fold whose model is in force there.
    pub fn stitch<T>(self, dataset: &Dataset, value: impl Fn(usize, usize) -> T) -> Vec<T> {
        match self {
            Self::Forward(folds) => {
                let rows = |fold| folds.newest_on(fold, dataset).map(move |row| (fold, row));
                (0..folds.count())
                    .flat_map(rows)
                    .map(|(fold, row)| value(fold, row))
                    .collect()
            }
            Self::HeldOut(folds) => {
                let rows = folds.of_rows().iter().enumerate();
                rows.map(|(row, &fold)| value(fold.into(), row)).collect()
            }
        }
    }
}

impl Fold<'_> {
    /// The labelled rows that its model learns from.
    pub fn training(self, dataset: &Dataset) -> Vec<usize> {
        match self.test {
            Test::Forward(folds) => folds.training(self.index, dataset),
            Test::HeldOut(folds) => folds.training(self.index, &dataset.target.labels),
        }
    }

    /// The rows on which its labels count.
    pub fn answered(self, dataset: &Dataset) -> Vec<usize> {
        match self.test {
            Test::Forward(folds) => {
                (folds.start(self.index, dataset)..dataset.times.len()).collect()
            }
            Test::HeldOut(folds) => folds.answered(self.index).collect(),
        }
    }
}

impl ZoneData {
    /// The one that decides. With few days, a forward fold learns from a few hours, in which it has
    /// not seen most of the ways that the zone's nodes combine. It then ranks models by luck. A
    /// number has no other test.
    pub fn test(&self) -> Test<'_> {
        match &self.forward {
            Some(test) if self.decides_forward() => Test::Forward(&test.folds),
            _ => Test::HeldOut(&self.paper_folds),
        }
    }

    /// The forward folds of a zone that holds a number. `None` for one of classes.
    pub(super) fn number_folds(&self) -> Option<&ForwardFolds> {
        let test = self.forward.as_ref()?;
        self.dataset.target.holds_numbers().then_some(&test.folds)
    }

    fn decides_forward(&self) -> bool {
        self.has_days() || self.dataset.target.holds_numbers()
    }

    /// Those of its [`test`](Self::test), and then the forward ones if those are others.
    pub fn folds(&self) -> Vec<Fold<'_>> {
        let later = self.forward.iter().filter(|_| !self.decides_forward());
        let later = later.flat_map(|test| Test::Forward(&test.folds).folds());
        self.test().folds().chain(later).collect()
    }

    /// `numbers` has one for every row, from each of its forward folds.
    pub(super) fn score_numbers(&self, numbers: &[Vec<f64>], features: Features) -> Scored {
        let errors = |test: &ForwardTest| Errors::of(&self.dataset, &test.folds, numbers, features);
        Scored {
            score: None,
            errors: self.forward.as_ref().map(errors),
            macro_f1_later_rows: None,
        }
    }

    /// `labels` has one for every row, from each of its [`folds`](Self::folds).
    pub(super) fn score(&self, labels: &[Vec<Label>], features: Features, risks: Risks) -> Scored {
        let dataset = &self.dataset;
        let in_force = self.test().stitch(dataset, |fold, row| labels[fold][row]);
        let forward = self.forward.as_ref().map(|test| {
            let labels = &labels[labels.len() - test.folds.count()..];
            (test, ForwardScore::of_labels(dataset, &test.folds, labels))
        });
        if let Some((test, score)) = &forward
            && self.has_days()
        {
            let outlook = test.outlook(score, features, risks);
            let score = Score::forward(dataset, &test.folds, &in_force, score, outlook, true);
            return Scored {
                score: Some(score),
                errors: None,
                macro_f1_later_rows: None,
            };
        }
        let predictions = Predictions {
            paper: in_force,
            by_day: None,
        };
        Scored {
            score: Some(Score::new(dataset, &predictions)),
            errors: None,
            macro_f1_later_rows: forward.map(|(_, score)| score.confusion().macro_f1()),
        }
    }
}
