//! The two ways in which every model is tested.

use itertools::Itertools;
use tacit_learn::folds::Folds;
use tacit_recording::Dataset;

/// One value for each kind of folds.
#[derive(Clone, Debug)]
pub(crate) struct PerFoldKind<T> {
    /// For the paper's ten stratified folds.
    pub paper: T,
    /// For whole days left out in turn, where there are enough.
    pub by_day: Option<T>,
}

impl<T> PerFoldKind<T> {
    pub fn map<'a, U>(&'a self, convert: impl Fn(&'a T) -> U) -> PerFoldKind<U> {
        PerFoldKind {
            paper: convert(&self.paper),
            by_day: self.by_day.as_ref().map(convert),
        }
    }

    pub fn try_map<'a, U, E>(
        &'a self,
        convert: impl Fn(&'a T) -> Result<U, E>,
    ) -> Result<PerFoldKind<U>, E> {
        Ok(PerFoldKind {
            paper: convert(&self.paper)?,
            by_day: self.by_day.as_ref().map(convert).transpose()?,
        })
    }
}

pub(crate) type TestFolds = PerFoldKind<Folds>;

impl TestFolds {
    /// `None` if fewer than two classes can be tested on.
    pub fn of(dataset: &Dataset) -> Option<Self> {
        if dataset.target.truth().into_iter().flatten().all_equal() {
            return None;
        }
        Some(Self {
            paper: Folds::paper(dataset)?,
            by_day: Folds::by_day(dataset),
        })
    }

    /// Of both kinds together.
    pub fn count(&self) -> usize {
        self.paper.count() + self.by_day.as_ref().map_or(0, Folds::count)
    }
}
