//! From a table to a node's program, and how such programs do on rows that they have not seen.

mod budget;
mod describe;
mod dwell;
mod memory;
mod rule;
mod time_line;
mod trends;

use std::time::Instant;

use rayon::prelude::*;
use tacit_node::settle::{Evidence, Rule};
use tacit_protocol::MAX_CHANNELS;
use tacit_recording::{Millis, Table};

use crate::folds::Folds;
use crate::quantise::{self, QuantiseError};
use crate::{Input, Kind, NodeModel};
pub use budget::MAX_NODE_ROWS;
pub use describe::describe;
use dwell::Dwell;
use time_line::TimeLine;

/// When a node that runs a model changes its label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scheme {
    /// Whenever the model does.
    OnChange,
    /// When the model, which may remember earlier readings, has given enough evidence.
    Settled,
}

impl Scheme {
    pub fn name(self) -> &'static str {
        match self {
            Self::OnChange => "on-change",
            Self::Settled => "settled",
        }
    }
}

/// What to make for a node. All else is chosen from the training rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recipe {
    pub kind: Kind,
    pub scheme: Scheme,
    /// The whole program's.
    pub max_bytes: usize,
    /// The cap on the delay that settling adds. `None` is [`default_max_delay`].
    pub max_delay: Option<Millis>,
    /// Whether to choose an SVM's penalty and a tree's minimum split.
    pub tune: bool,
}

/// Ten minutes, or three samples if those take longer.
pub fn default_max_delay(period: Millis) -> Millis {
    (3 * period).max(600_000)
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
    #[error(transparent)]
    Unfit(#[from] QuantiseError),
    #[error("training was cancelled")]
    Cancelled,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OutOfFold {
    /// For every row, labelled or not.
    pub labels: Vec<u8>,
    /// The largest of the folds' programs.
    pub program_bytes: usize,
    /// Fitting and predicting, summed over the folds.
    pub seconds: f64,
}

/// The program for a node, from all of the labelled rows.
pub fn train(table: &Table, recipe: &Recipe) -> Result<NodeModel, TrainError> {
    let line = time_line(table, recipe)?;
    let rows: Vec<_> = (0..table.labels.len())
        .filter(|&row| table.labels[row].is_some())
        .collect();
    if rows
        .iter()
        .all(|&row| table.labels[row] == table.labels[rows[0]])
    {
        return Err(TrainError::OneClass);
    }
    let probes = (0..table.classes.len() as u8).flat_map(|class| {
        let own: Vec<_> = rows
            .iter()
            .copied()
            .filter(|&row| line.label(row) == class)
            .collect();
        [
            own.get(own.len() / 4).copied(),
            own.get(own.len() * 3 / 4).copied(),
        ]
    });
    let inputs = table.columns.iter().map(|column| Input {
        name: column.name.clone(),
        unit: column.unit.clone(),
        encoding: column.encoding,
    });
    Ok(NodeModel {
        scheme: recipe.scheme.name().into(),
        model: recipe.kind.name().into(),
        classes: table.classes.clone(),
        period_ms: table.period,
        program: program(&line, &rows, recipe)?,
        inputs: inputs.collect(),
        probes: probes
            .flatten()
            .map(|row| line.readings(row).to_vec())
            .collect(),
    })
}

/// The labels of a node that runs through the whole table, always on the program of the row's own fold.
///
/// Its state starts afresh only after a gap: stratified folds change just where the label does, so a restart
/// there would give the label away. `carry_on` is called after each fold, and cancels by returning false.
pub fn out_of_fold(
    table: &Table,
    recipe: &Recipe,
    folds: &Folds,
    carry_on: &(dyn Fn() -> bool + Sync),
) -> Result<OutOfFold, TrainError> {
    let line = time_line(table, recipe)?;
    let train_fold = |fold| {
        let start = Instant::now();
        let program = program(&line, &folds.training(fold, &table.labels), recipe)?;
        let answered: Vec<_> = folds.answered(fold).collect();
        let features = line.features(quantise::parse(&program)?.traces(), &answered);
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
    let label = |(row, &fold): (usize, &u8)| {
        let (model, rule, features) = &mut nodes[usize::from(fold)];
        let verdict = model.judge(
            features
                .next()
                .expect("a fold has features for each of its rows"),
        );
        if line.follows_gap(row) {
            evidence.restart();
        }
        evidence.step(rule, verdict.classes(), verdict.winner(), |rival, held| {
            verdict.margin(rival, held)
        })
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

fn time_line<'a>(table: &'a Table, recipe: &Recipe) -> Result<TimeLine<'a>, TrainError> {
    if !Kind::ON_NODE.contains(&recipe.kind) {
        Err(TrainError::SinkOnly(recipe.kind))
    } else if table.classes.len() < 2 {
        Err(TrainError::OneClass)
    } else if !(1..=MAX_CHANNELS).contains(&table.columns.len()) {
        Err(QuantiseError::Channels(table.columns.len()).into())
    } else {
        Ok(TimeLine::of(table))
    }
}

/// Looks at no label but those of `rows`.
fn program(line: &TimeLine, rows: &[usize], recipe: &Recipe) -> Result<Vec<u8>, QuantiseError> {
    if recipe.scheme == Scheme::OnChange {
        return budget::fit_within(line, rows, &[], recipe, recipe.max_bytes);
    }
    let period = line.table.period.max(1);
    let max_delay = recipe
        .max_delay
        .unwrap_or_else(|| default_max_delay(period));
    let max_samples = (max_delay / period).clamp(0, u16::MAX.into()) as u16;
    let dwell = Dwell::of(rows.iter().map(|&row| line.label(row)));
    // Half of the delay may go to smoothing, and what that leaves goes to evidence.
    let traces = memory::choose(line, rows, &dwell, max_samples / 2);
    let rule_bytes = Rule::BYTES - tacit_protocol::MAX_CLASSES + line.table.classes.len();
    let program = budget::fit_within(
        line,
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
        &rule::choose(line, rows, &model, &dwell, patience),
    )
}
