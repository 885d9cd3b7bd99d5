//! What one set of training rows teaches, worked out once for every kind of model.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::error::TrainError;
use super::recipe::{Recipe, max_lag};
use crate::dwell::Dwell;
use crate::features::{Design, DesignRows};
use crate::quantise::{QuantiseError, traces_to_bytes};
use crate::samples::{Samples, Subsample};
use crate::thinning::Thinning;
use crate::{Kind, Rows};

pub struct Lesson<'a> {
    pub samples: &'a Samples<'a>,
    /// A model may have room for only the first of its traces.
    pub design: Design,
    /// `None` under a scheme that has no memory.
    pub dwell: Option<Dwell>,
    subsample: Subsample,
    /// Of the subsample's rows, with all the traces.
    features: Vec<i16>,
    rows: Rows,
    programs: Mutex<HashMap<Fit, Arc<OnceLock<Program>>>>,
}

type Program = Result<Vec<u8>, QuantiseError>;

/// All in which two programs of one lesson can differ before they get their rules.
#[derive(PartialEq, Eq, Hash)]
pub struct Fit {
    pub kind: Kind,
    pub tune: bool,
    /// How many of the design's it keeps.
    pub traces: usize,
    pub size: Size,
}

/// What a model may grow to.
#[derive(PartialEq, Eq, Hash)]
pub enum Size {
    /// Its kind has only one size.
    Fixed,
    Trees {
        trees: usize,
        splits_in_each: usize,
    },
    Bytes(usize),
}

impl<'a> Lesson<'a> {
    /// For `recipe`, and any that [shares its lesson](in_groups). Looks at no label but those of
    /// `rows`.
    pub fn new(samples: &'a Samples<'a>, rows: &[usize], recipe: &Recipe) -> Self {
        let (design, dwell) = if recipe.has_memory() {
            let rows = DesignRows::new(samples, rows);
            let max_lag = max_lag(recipe.max_delay, samples.dataset.period);
            let design = Design::choose(samples, &rows, recipe.features, max_lag);
            (design, Some(rows.dwell))
        } else {
            (Design::plain(samples.sensors()), None)
        };
        let subsample = samples.subsample(rows, recipe.max_rows);
        let features = samples.features(&traces_to_bytes(&design.traces), &subsample.rows);
        Self {
            rows: design.training_rows(samples, &subsample, &features),
            samples,
            design,
            dwell,
            subsample,
            features,
            programs: Mutex::default(),
        }
    }

    /// The features with only the first `traces`, and what a trainer learns from them.
    pub fn with_traces(&self, traces: usize) -> (Cow<'_, [i16]>, Cow<'_, Rows>) {
        if traces == self.design.traces.len() {
            return (Cow::Borrowed(&self.features), Cow::Borrowed(&self.rows));
        }
        let width = self.samples.channels() + traces;
        let rows = self.features.chunks_exact(self.rows.width());
        let features = Vec::from_iter(rows.flat_map(|row| &row[..width]).copied());
        let design = self.design.shortened(traces);
        let rows = design.training_rows(self.samples, &self.subsample, &features);
        (Cow::Owned(features), Cow::Owned(rows))
    }

    /// At most `most` rows, each with its features.
    pub fn examples(&self, most: usize) -> impl Iterator<Item = (usize, &[i16])> {
        let mut thinning = Thinning::new(self.rows.class_counts(), most);
        let features = self.features.chunks_exact(self.rows.width());
        let examples = self.subsample.rows.iter().copied().zip(features);
        examples.filter(move |&(row, _)| thinning.keeps(self.samples.label(row)))
    }

    /// Calls `train` only for the first of equal fits, as under `on-change` and then `debounced`.
    pub fn program(&self, fit: Fit, train: impl FnOnce() -> Program) -> Program {
        let mut programs = self.programs.lock().expect("no holder panics");
        let program = Arc::clone(programs.entry(fit).or_default());
        drop(programs);
        program.get_or_init(train).clone()
    }
}

/// An outcome for each of `recipes`. `work` gets each run of those that pass the `check` and can
/// share their lessons, and fails as a whole only if it is cancelled.
pub fn in_groups<T>(
    recipes: &[Recipe],
    check: impl Fn(&Recipe) -> Result<(), TrainError>,
    work: impl Fn(&[Recipe]) -> Result<Vec<Result<T, QuantiseError>>, TrainError>,
) -> Vec<Result<T, TrainError>> {
    let needs = |recipe: &Recipe| {
        let memory = recipe.has_memory().then_some(recipe.max_delay);
        (memory, recipe.features(), recipe.max_rows, check(recipe))
    };
    let mut outcomes = Vec::new();
    for group in recipes.chunk_by(|one, other| needs(one) == needs(other)) {
        match check(&group[0]).and_then(|()| work(group)) {
            Ok(own) => outcomes.extend(own.into_iter().map(|outcome| Ok(outcome?))),
            Err(error) => outcomes.extend(group.iter().map(|_| Err(error.clone()))),
        }
    }
    outcomes
}
