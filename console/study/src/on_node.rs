//! One node learning its zone's label: out-of-fold labels from the node's own integer code, and their cost.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use tacit_learn::folds::Folds;
use tacit_learn::score::Events;
use tacit_learn::{Kind, MAX_NODE_ROWS, OutOfFold, Recipe, Scheme, out_of_fold};
use tacit_protocol::{Label, program};
use tacit_recording::{Dataset, DatasetError, NodeLog, Recording, class_count};

use crate::outcome::{BothFolds, Labels};
use crate::progress::Meter;
use crate::traffic::{Replay, replay};
use crate::{Cost, Error, Options, text};

#[derive(Debug)]
pub(crate) struct Task {
    pub name: String,
    pub zone: String,
    pub dataset: Dataset,
    pub folds: BothFolds,
    /// If not, the labels came from clusters. They then stand in for truth, and no score may be shown.
    pub has_truth: bool,
    pub notes: Vec<String>,
}

/// The columns that each fold chose from its own training rows.
pub(crate) struct FoldColumns {
    pub paper: Vec<Vec<usize>>,
    pub by_day: Vec<Vec<usize>>,
    /// Chosen in the same way from all rows, for the model that a node would get.
    pub last: Vec<usize>,
}

/// What the sink believes of one node, and at what cost.
pub(crate) struct Run {
    pub labels: Labels,
    pub cost: Cost,
    /// Fitting and predicting, added over the paper's folds.
    pub seconds: f64,
}

pub(crate) fn recipe(kind: Kind, scheme: Scheme, max_bytes: usize, options: &Options) -> Recipe {
    Recipe {
        kind,
        scheme,
        max_bytes,
        max_delay: options.max_delay,
        tune: options.tune,
    }
}

/// Why a node has nothing to learn, as a sentence.
pub(crate) fn why_not(node: &NodeLog, error: &DatasetError) -> String {
    match error {
        DatasetError::OneClass { zone, class } if class_count(class) == Some(0) => format!(
            "{zone} was never occupied while it was labelled, so {} has nothing to learn. Label some time with \
             someone there.",
            node.name
        ),
        error => format!("{} cannot learn: {error}.", node.name),
    }
}

impl Task {
    pub fn new(recording: &Recording, node: &NodeLog) -> Result<Self, DatasetError> {
        let (mut dataset, alignment) = Dataset::of_node(recording, node)?;
        let zone = node.zone.clone().unwrap_or_default();
        let tested = BothFolds::of(&dataset);
        let has_truth = tested.is_some();
        if !has_truth {
            dataset.target.proposed.fill(false);
        }
        let folds = tested
            .or_else(|| BothFolds::of(&dataset))
            .ok_or_else(|| DatasetError::NothingLabelled(zone.clone()))?;
        let mut notes = alignment.notes();
        if dataset.target.labels.iter().flatten().count() > MAX_NODE_ROWS {
            notes.push(format!(
                "A node's models learn from a subsample of {} rows.",
                text::count(MAX_NODE_ROWS)
            ));
        }
        Ok(Self {
            name: node.name.clone(),
            zone,
            dataset,
            folds,
            has_truth,
            notes,
        })
    }

    pub fn values(&self) -> usize {
        self.dataset.times.len() * self.dataset.columns.len()
    }

    pub fn channels(&self, columns: Option<&FoldColumns>) -> Vec<String> {
        let all = (0..self.dataset.columns.len()).collect();
        columns
            .map_or(&all, |columns| &columns.last)
            .iter()
            .map(|&at| self.dataset.columns[at].name.clone())
            .collect()
    }

    fn replay(
        &self,
        width: usize,
        scheme: program::ProgramKind,
        options: &Options,
        has_news: impl Fn(usize) -> bool,
    ) -> Replay {
        replay(
            &self.dataset,
            (&self.name, width),
            scheme,
            options,
            has_news,
        )
    }

    fn cost(&self, replay: &Replay, bytes: usize, channels: &[String], options: &Options) -> Cost {
        let ideal = Events::ideal_packets(&self.dataset.target.truth());
        Cost::new(replay.traffic, ideal, bytes, channels, &options.profile)
    }

    /// The cost of sending every sample of every channel.
    pub fn streaming(&self, options: &Options) -> Cost {
        let replay = self.replay(
            self.dataset.columns.len(),
            program::ProgramKind::Full,
            options,
            |_| true,
        );
        self.cost(&replay, program::FULL.len(), &self.channels(None), options)
    }

    /// Cross-validates `recipe` on both kinds of folds, on all columns unless `columns` are given. It advances
    /// `meter` by the number of folds even if it fails.
    pub fn run(
        &self,
        recipe: &Recipe,
        columns: Option<&FoldColumns>,
        options: &Options,
        meter: &Meter,
    ) -> Result<Run, Error> {
        let done = AtomicUsize::new(0);
        let tick = || {
            done.fetch_add(1, Relaxed);
            meter.advance(1).is_ok()
        };
        let test = |folds, columns: Option<&Vec<Vec<usize>>>| match columns {
            Some(columns) => self.with_own_columns(recipe, folds, columns, &tick),
            None => Ok(out_of_fold(&self.dataset, recipe, folds, &tick)?),
        };
        let tested = test(&self.folds.paper, columns.map(|it| &it.paper)).and_then(|paper| {
            let by_day = self
                .folds
                .by_day
                .as_ref()
                .map(|folds| test(folds, columns.map(|it| &it.by_day)));
            Ok((paper, by_day.transpose()?))
        });
        meter.advance(self.folds.count().saturating_sub(done.into_inner()))?;
        let (paper, by_day) = tested?;

        let deliver = |labels: &[Label]| {
            let has_changed = |row: usize| row == 0 || labels[row] != labels[row - 1];
            let replay = self.replay(1, program::ProgramKind::Classifier, options, has_changed);
            let believed = replay
                .heard
                .iter()
                .map(|&row| labels.get(row as usize).copied().unwrap_or(Label::NONE));
            (believed.collect::<Vec<_>>(), replay)
        };
        let (believed, replay) = deliver(&paper.labels);
        Ok(Run {
            labels: Labels {
                paper: believed,
                by_day: by_day.map(|by_day| deliver(&by_day.labels).0),
            },
            cost: self.cost(
                &replay,
                paper.program_bytes,
                &self.channels(columns),
                options,
            ),
            seconds: paper.seconds,
        })
    }

    /// Folds that chose the same columns run together along the whole time line, and each keeps its own rows.
    fn with_own_columns(
        &self,
        recipe: &Recipe,
        folds: &Folds,
        columns: &[Vec<usize>],
        tick: &(dyn Fn() -> bool + Sync),
    ) -> Result<OutOfFold, Error> {
        let mut order: Vec<_> = (0..folds.count()).collect();
        order.sort_by_key(|&fold| &columns[fold]);
        let mut whole = OutOfFold {
            labels: vec![Label::NONE; self.dataset.times.len()],
            program_bytes: 0,
            seconds: 0.0,
        };
        for alike in order.chunk_by(|&a, &b| columns[a] == columns[b]) {
            let part = out_of_fold(
                &self.dataset.with_columns(&columns[alike[0]]),
                recipe,
                &folds.only(alike),
                tick,
            )?;
            for row in alike.iter().flat_map(|&fold| folds.answered(fold)) {
                whole.labels[row] = part.labels[row];
            }
            whole.program_bytes = whole.program_bytes.max(part.program_bytes);
            whole.seconds += part.seconds;
        }
        Ok(whole)
    }
}
