//! From a dataset to a node's program, and how such programs do on rows that they have not seen.

mod budget;
mod describe;
mod dwell;
mod memory;
mod rule;
mod samples;
mod trends;

use std::time::Instant;

pub use budget::MAX_NODE_ROWS;
pub use describe::describe;
use dwell::Dwell;
use rayon::prelude::*;
use samples::Samples;
use tacit_node::Next;
use tacit_node::settle::{Evidence, Rule};
use tacit_protocol::{BoardSpec, Label, MAX_CHANNELS};
use tacit_recording::Dataset;
use tacit_recording::time::Length;

use crate::folds::Folds;
use crate::quantise::{self, QuantiseError};
use crate::{Input, Kind, SavedModel, Scheme};

/// What to make for a node. All else is chosen from the training rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recipe {
    pub kind: Kind,
    pub scheme: Scheme,
    /// The whole program's.
    pub max_bytes: usize,
    /// The cap on the delay that settling adds. `None` is [`default_max_delay`].
    pub max_delay: Option<Length>,
    /// Whether to choose an SVM's penalty and a tree's minimum split.
    pub tune: bool,
}

impl Recipe {
    /// For an ATmega, with the usual delay and no tuning.
    pub fn new(kind: Kind, scheme: Scheme) -> Self {
        Self {
            kind,
            scheme,
            max_bytes: BoardSpec::ATMEGA328P.program_bytes,
            max_delay: None,
            tune: false,
        }
    }
}

/// Ten minutes, or three samples if those take longer.
pub fn default_max_delay(period: Length) -> Length {
    (3 * period).max(Length::minutes(10))
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TrainError {
    #[error(
        "the labelled rows are all of one class, so there is nothing to tell apart. Label some time in another"
    )]
    OneClass,
    #[error(
        "{0} is too large for a node, and runs only at the sink. Choose another model, such as svm"
    )]
    SinkOnly(Kind),
    #[error("under {0}, a node runs no classifier. Choose on-change or settled")]
    NoClassifier(Scheme),
    #[error(transparent)]
    Unfit(#[from] QuantiseError),
    #[error("training was cancelled")]
    Cancelled,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OutOfFold {
    /// For every row, labelled or not.
    pub labels: Vec<Label>,
    /// The largest of the folds' programs.
    pub program_bytes: usize,
    /// Fitting and predicting, summed over the folds.
    pub seconds: f64,
}

/// The program for a node, from all of the labelled rows.
pub fn train(dataset: &Dataset, recipe: &Recipe) -> Result<SavedModel, TrainError> {
    let samples = checked_samples(dataset, recipe)?;
    let rows = dataset.target.labelled_rows();
    if rows
        .iter()
        .all(|&row| dataset.target.labels[row] == dataset.target.labels[rows[0]])
    {
        return Err(TrainError::OneClass);
    }
    let probes = (0..dataset.target.classes.len() as u8).flat_map(|class| {
        let own: Vec<_> = rows
            .iter()
            .copied()
            .filter(|&row| samples.label(row) == class)
            .collect();
        [
            own.get(own.len() / 4).copied(),
            own.get(own.len() * 3 / 4).copied(),
        ]
    });

    Ok(SavedModel {
        scheme: recipe.scheme,
        model: recipe.kind.name().into(),
        classes: dataset.target.classes.clone(),
        period: dataset.period,
        program: program(&samples, &rows, recipe)?,
        inputs: dataset.columns.iter().map(Input::from).collect(),
        probes: probes
            .flatten()
            .map(|row| samples.readings(row).to_vec())
            .collect(),
    })
}

/// The labels of a node that runs through the whole dataset, always on the program of the row's own fold.
///
/// Its state starts afresh only after a gap or a fault: stratified folds change just where the label does, so a restart
/// there would give the label away. `carry_on` is called after each fold, and cancels by returning false.
pub fn out_of_fold(
    dataset: &Dataset,
    recipe: &Recipe,
    folds: &Folds,
    carry_on: &(dyn Fn() -> bool + Sync),
) -> Result<OutOfFold, TrainError> {
    let samples = checked_samples(dataset, recipe)?;
    let train_fold = |fold| {
        let start = Instant::now();
        let program = program(
            &samples,
            &folds.training(fold, &dataset.target.labels),
            recipe,
        )?;
        let answered: Vec<_> = folds
            .answered(fold)
            .filter(|&row| samples.is_complete(row))
            .collect();
        let features = samples.features(quantise::parse(&program)?.traces(), &answered);
        let time = start.elapsed();
        carry_on()
            .then_some((program, features, time))
            .ok_or(TrainError::Cancelled)
    };
    let trained = (0..folds.count())
        .into_par_iter()
        .map(train_fold)
        .collect::<Result<Vec<_>, _>>()?;

    let start = Instant::now();
    let mut nodes = Vec::new();
    for (program, features, _) in &trained {
        let model = quantise::parse(program)?;
        nodes.push((model, model.rule(), features.chunks_exact(model.features())));
    }
    let mut evidence = Evidence::EMPTY;
    let mut held = Label::NONE;
    let label = |(row, &fold): (usize, &u8)| {
        match samples.next(row) {
            Next::Hold => return held,
            Next::Fault => return Label::NONE,
            Next::Restart => evidence.restart(),
            Next::Step => {}
        }
        let (model, rule, features) = &mut nodes[usize::from(fold)];
        let verdict = model.judge(
            features
                .next()
                .expect("a fold has features for each of its rows"),
        );
        let margin = |rival, held| verdict.margin(rival, held);
        held = Label(evidence.step(rule, verdict.classes(), verdict.winner(), margin));
        held
    };
    Ok(OutOfFold {
        labels: folds.of_rows().iter().enumerate().map(label).collect(),
        program_bytes: trained
            .iter()
            .map(|(program, ..)| program.len())
            .max()
            .unwrap_or(0),
        seconds: trained
            .iter()
            .fold(start.elapsed(), |sum, (.., time)| sum + *time)
            .as_secs_f64(),
    })
}

fn checked_samples<'a>(dataset: &'a Dataset, recipe: &Recipe) -> Result<Samples<'a>, TrainError> {
    if !Kind::ON_NODE.contains(&recipe.kind) {
        Err(TrainError::SinkOnly(recipe.kind))
    } else if !recipe.scheme.is_on_node() {
        Err(TrainError::NoClassifier(recipe.scheme))
    } else if dataset.target.classes.len() < 2 {
        Err(TrainError::OneClass)
    } else if !(1..=MAX_CHANNELS).contains(&dataset.columns.len()) {
        Err(QuantiseError::Channels(dataset.columns.len()).into())
    } else {
        Ok(Samples::of(dataset))
    }
}

/// Looks at no label but those of `rows`.
fn program(samples: &Samples, rows: &[usize], recipe: &Recipe) -> Result<Vec<u8>, QuantiseError> {
    if recipe.scheme == Scheme::OnChange {
        return budget::fit_within(samples, rows, &[], recipe, recipe.max_bytes);
    }
    let period = samples.dataset.period.max(Length::MILLISECOND);
    let max_delay = recipe
        .max_delay
        .unwrap_or_else(|| default_max_delay(period));
    let max_samples = (max_delay / period).clamp(0, u16::MAX.into()) as u16;
    let dwell = Dwell::of(rows.iter().map(|&row| samples.label(row)));
    // Half of the delay may go to smoothing, and what that leaves goes to evidence.
    let traces = memory::choose(samples, rows, &dwell, max_samples / 2);
    let rule_bytes =
        Rule::BYTES - tacit_protocol::MAX_CLASSES + samples.dataset.target.classes.len();
    let program = budget::fit_within(
        samples,
        rows,
        &traces,
        recipe,
        recipe.max_bytes.saturating_sub(rule_bytes),
    )
    .map_err(|error| match error {
        QuantiseError::TooBig { bytes, .. } => QuantiseError::TooBig {
            bytes: bytes + rule_bytes,
            limit: recipe.max_bytes,
        },
        other => other,
    })?;
    let model = quantise::parse(&program)?;
    let patience = max_samples - memory::lag(model.traces());
    quantise::with_rule(
        &program,
        &rule::choose(samples, rows, &model, &dwell, patience),
    )
}
