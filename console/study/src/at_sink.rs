//! The experiments in which the sink runs the model: on complete data, and on what Shewhart leaves of it.

use std::time::Instant;

use rayon::prelude::*;
use tacit_learn::folds::Folds;
use tacit_learn::{Kind, Model, Rows, SavedModel, fit};
use tacit_protocol::{Label, program};
use tacit_recording::{Dataset, Origin, Recording};

use crate::outcome::{BothFolds, Labels, Scored};
use crate::packed::Heard;
use crate::progress::Meter;
use crate::thresholds::{self, Limits};
use crate::traffic::{NOTHING, replay};
use crate::{Cost, Error, NodeShare, Options};

/// A model learns from every second row, or fewer, where its rows would otherwise hold more numbers than this.
pub(crate) const MOST_VALUES: usize = 5_000_000;

/// What the sink holds of the room's dataset under one scheme.
pub(crate) struct View {
    /// `None` under `full`.
    pub limits: Option<Limits>,
    pub shares: Vec<NodeShare>,
    pub programs: Vec<(String, SavedModel)>,
    /// For each node, its number of columns and the row that the sink holds at each row.
    heard: Vec<(usize, Heard)>,
}

impl View {
    pub fn new(
        dataset: &Dataset,
        recording: &Recording,
        limits: Option<Limits>,
        options: &Options,
    ) -> Self {
        let (mut shares, mut programs, mut heard) = (Vec::new(), Vec::new(), Vec::new());
        for columns in thresholds::nodes(dataset) {
            let name = &dataset.columns[columns.start].node;
            let node = (name.as_str(), columns.len());
            let (replay, program) = match &limits {
                Some(limits) => {
                    let moves = limits.moves(dataset, columns.clone());
                    let replay = replay(
                        dataset,
                        node,
                        program::ProgramKind::Shewhart,
                        options,
                        |row| moves[row],
                    );
                    (replay, limits.program(dataset, columns.clone()))
                }
                None => {
                    let replay =
                        replay(dataset, node, program::ProgramKind::Full, options, |_| true);
                    (replay, thresholds::streaming(dataset, columns.clone()))
                }
            };
            let channels: Vec<_> = dataset.columns[columns.clone()]
                .iter()
                .map(|it| it.name.clone())
                .collect();
            let ideal = ideal_packets(dataset, recording, name);
            let cost = Cost::new(
                replay.traffic,
                ideal,
                program.program.len(),
                &channels,
                &options.profile,
            );
            shares.push(NodeShare {
                name: name.clone(),
                score: None,
                cost,
            });
            programs.push((name.clone(), program));
            heard.push((columns.len(), Heard::new(&replay.heard)));
        }
        Self {
            limits,
            shares,
            programs,
            heard,
        }
    }

    /// The model's label for each of `rows`. It is asked only when the sink holds something new.
    fn predict(&self, dataset: &Dataset, model: &Model, rows: &[usize]) -> Vec<Label> {
        let mut held = vec![NOTHING; self.heard.len()];
        let (mut values, mut label) = (vec![0.0; dataset.columns.len()], Label::NONE);
        let label_at = |&row: &usize| {
            let (mut start, mut is_new) = (0, false);
            for ((width, heard), held) in self.heard.iter().zip(&mut held) {
                let latest = heard.at(row);
                if std::mem::replace(held, latest) != latest {
                    is_new = true;
                    for (value, column) in values
                        .iter_mut()
                        .zip(&dataset.columns)
                        .skip(start)
                        .take(*width)
                    {
                        *value = column.values[*held as usize];
                    }
                }
                start += width;
            }
            let is_complete = || !values.iter().any(|value| value.is_nan());
            if is_new && !held.contains(&NOTHING) && is_complete() {
                label = Label(model.predict(&values));
            }
            label
        };
        rows.iter().map(label_at).collect()
    }
}

/// One for each event in the node's own zone, so that it compares with the schemes that run on nodes.
fn ideal_packets(dataset: &Dataset, recording: &Recording, node: &str) -> usize {
    let Some(zone) = recording
        .node(node)
        .and_then(|node| recording.zone_of(node))
    else {
        return 1;
    };
    let truth = zone
        .along(&dataset.times)
        .flatten()
        .filter(|span| span.origin != Origin::Cluster);
    let mut last = None;
    truth
        .filter(|span| last.replace(&span.class) != Some(&span.class))
        .count()
}

/// One model on one view.
pub(crate) struct Answers {
    pub scored: Scored,
    /// Fitting and predicting, added over the paper's folds.
    pub seconds: f64,
    pub subsampled_to: Option<usize>,
}

/// Fits `kind` once in each fold, on complete data, and tests it on every view.
pub(crate) fn answers(
    dataset: &Dataset,
    folds: &BothFolds,
    kind: Kind,
    views: &[View],
    options: &Options,
    meter: &Meter,
) -> Result<Vec<Answers>, Error> {
    let run = |folds| cross_validate(dataset, folds, kind, views, options.tune, meter);
    let paper = run(&folds.paper)?;
    let mut by_day = folds
        .by_day
        .as_ref()
        .map(run)
        .transpose()?
        .into_iter()
        .flatten();
    let answers = |paper: Tested| {
        let labels = Labels {
            paper: paper.labels,
            by_day: by_day.next().map(|tested| tested.labels),
        };
        Answers {
            scored: Scored::new(dataset, &labels),
            seconds: paper.seconds,
            subsampled_to: paper.subsampled_to,
        }
    };
    Ok(paper.into_iter().map(answers).collect())
}

/// One view on one kind of folds.
struct Tested {
    labels: Vec<Label>,
    seconds: f64,
    subsampled_to: Option<usize>,
}

fn cross_validate(
    dataset: &Dataset,
    folds: &Folds,
    kind: Kind,
    views: &[View],
    tune: bool,
    meter: &Meter,
) -> Result<Vec<Tested>, Error> {
    let test = |fold| {
        meter.advance(0)?;
        let started = Instant::now();
        let training = folds.training(fold, &dataset.target.labels);
        let stride = (training.len() * dataset.columns.len())
            .div_ceil(MOST_VALUES)
            .max(1);
        let thinned_to = (stride > 1).then_some(training.len().div_ceil(stride));
        let model = fit(
            kind,
            &Rows::of_dataset(dataset, training.into_iter().step_by(stride)),
            tune,
        );
        let rows: Vec<_> = folds.answered(fold).collect();
        let fitting = started.elapsed();
        let timed = |view: &View| {
            let started = Instant::now();
            (
                view.predict(dataset, &model, &rows),
                (fitting + started.elapsed()).as_secs_f64(),
            )
        };
        let tested = (
            views.iter().map(timed).collect::<Vec<_>>(),
            model.subsampled_to().or(thinned_to),
        );
        meter.advance(1).map(|()| tested)
    };
    let tested: Vec<_> = (0..folds.count())
        .into_par_iter()
        .with_max_len(1)
        .map(test)
        .collect::<Result<_, _>>()?;

    let subsampled_to = tested.iter().filter_map(|(_, rows)| *rows).min();
    let gather = |view: usize| {
        let mut of_fold: Vec<_> = tested
            .iter()
            .map(|(views, _)| views[view].0.iter().copied())
            .collect();
        let labels = folds
            .of_rows()
            .iter()
            .filter_map(|&fold| of_fold[usize::from(fold)].next())
            .collect();
        let seconds = tested.iter().map(|(views, _)| views[view].1).sum();
        Tested {
            labels,
            seconds,
            subsampled_to,
        }
    };
    Ok((0..views.len()).map(gather).collect())
}
