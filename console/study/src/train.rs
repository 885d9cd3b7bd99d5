//! All models side by side for each node, and the one to run.

use rayon::prelude::*;
use serde::Serialize;
use tacit_learn::folds::Folds;
use tacit_learn::{Kind, SavedModel, Scheme};
use tacit_protocol::{BoardSpec, MAX_CHANNELS};
use tacit_recording::{NodeLog, Recording};

use crate::error::failure_notes;
use crate::on_node::{self, FoldColumns, Task};
use crate::progress::{self, Meter};
use crate::{Cost, Error, Options, Score, Watch, channels, recommend, text};

/// What a node gets when there is no truth to choose by. It has few parameters to overfit.
const UNTESTED_CHOICE: Kind = Kind::Lda;

#[derive(Clone, Debug, Serialize)]
pub struct Training {
    pub simulated: bool,
    pub nodes: Vec<NodeTraining>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct NodeTraining {
    pub name: String,
    pub zone: Option<String>,
    /// What the confusion matrices count.
    pub classes: Vec<String>,
    pub rows: usize,
    /// Every model on all channels, then on those that earn their energy. Empty if the node cannot train.
    pub candidates: Vec<Candidate>,
    /// An index into `candidates`. `None` if there are none, or none is any good.
    pub recommended: Option<usize>,
    /// What is recommended and why, or why nothing is.
    pub sentence: String,
    /// Models that did not fit, columns that give the label away, and rows that were left out.
    pub notes: Vec<String>,
    /// The cost of sending every sample.
    pub streaming: Option<Cost>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Candidate {
    pub scheme: Scheme,
    pub model: Kind,
    /// The channels that it reads. The node powers no other.
    pub channels: Vec<String>,
    /// What it remembers, and how soon it reports a change, in a sentence.
    pub behaviour: Option<String>,
    /// `None` where all labels came from clusters.
    #[serde(flatten)]
    pub score: Option<Score>,
    #[serde(flatten)]
    pub cost: Cost,
    /// Trained on all rows, and ready to upload.
    #[serde(skip)]
    pub saved_model: SavedModel,
}

/// Trains every model for every node. A node that cannot train says why, and the others still do.
pub fn train(recording: &Recording, options: &Options, watch: Watch) -> Result<Training, Error> {
    options.check_on_node()?;
    let schemes = if options.schemes.is_empty() {
        &[Scheme::Settled][..]
    } else {
        &options.schemes
    };
    let kinds = options.kinds_on_node();
    let choices: Vec<_> = schemes
        .iter()
        .flat_map(|&scheme| kinds.iter().map(move |&kind| (scheme, kind)))
        .collect();

    if recording.nodes.is_empty() {
        return Err(Error::NoSamples);
    }

    let tasks: Vec<_> = recording
        .nodes
        .iter()
        .map(|node| Task::new(recording, node))
        .collect();
    let steps = |task: &Task| {
        let passes = if may_drop_channels(task, options) {
            2 * choices.len() + 1
        } else {
            choices.len()
        };
        passes * (task.folds.count() + 1)
    };
    let meter = Meter::new(watch, tasks.iter().flatten().map(steps).sum());
    let values = tasks.iter().flatten().map(Task::values).max().unwrap_or(0);
    let jobs: Vec<_> = recording.nodes.iter().zip(&tasks).collect();
    let train_one = |&(node, task): &(&NodeLog, &Result<Task, _>)| {
        let named = NodeTraining {
            name: node.name.clone(),
            zone: node.zone.clone(),
            ..NodeTraining::default()
        };
        match task {
            Ok(task) => {
                let mut trained = named.trained(task, &choices, options, &meter)?;
                if task.has_truth {
                    trained
                        .notes
                        .extend(channels::giveaways(&task.dataset, recording));
                }
                Ok(trained)
            }
            Err(error) => Ok(NodeTraining {
                sentence: on_node::why_not(node, error),
                ..named
            }),
        }
    };
    let nodes = progress::within_memory(values, || progress::each(&jobs, values, train_one))?;
    Ok(Training {
        simulated: recording.simulated,
        nodes,
    })
}

fn may_drop_channels(task: &Task, options: &Options) -> bool {
    task.has_truth && !options.keep_channels && task.dataset.columns.len() > 1
}

/// Each fold chooses its channels from its own training rows, so the scores pay for a wrong choice.
fn lean_columns(task: &Task, options: &Options, meter: &Meter) -> Result<FoldColumns, Error> {
    let dataset = &task.dataset;
    let choose = |rows: Vec<usize>| {
        meter
            .advance(1)
            .map(|()| channels::leanest(dataset, &rows, MAX_CHANNELS, options))
    };
    let in_folds = |folds: &Folds| -> Result<Vec<_>, Error> {
        (0..folds.count())
            .into_par_iter()
            .map(|fold| choose(folds.training(fold, &dataset.target.labels)))
            .collect()
    };
    Ok(FoldColumns {
        paper: in_folds(&task.folds.paper)?,
        by_day: task
            .folds
            .by_day
            .as_ref()
            .map_or(Ok(Vec::new()), in_folds)?,
        last: choose(dataset.target.labelled_rows())?,
    })
}

fn candidate(
    task: &Task,
    (scheme, model): (Scheme, Kind),
    columns: Option<&FoldColumns>,
    options: &Options,
    meter: &Meter,
) -> Result<Candidate, Error> {
    let max_bytes = options
        .max_bytes
        .get(&task.name)
        .copied()
        .unwrap_or(BoardSpec::ATMEGA328P.program_bytes);
    let recipe = on_node::recipe(model, scheme, max_bytes, options);
    meter.advance(1)?;
    let run = task.run(&recipe, columns, options, meter)?;
    let saved_model = match columns {
        Some(columns) => tacit_learn::train(&task.dataset.with_columns(&columns.last), &recipe)?,
        None => tacit_learn::train(&task.dataset, &recipe)?,
    };
    Ok(Candidate {
        scheme,
        model,
        channels: task.channels(columns),
        behaviour: tacit_learn::describe(&saved_model),
        score: task
            .has_truth
            .then(|| Score::new(&task.dataset, &run.labels)),
        cost: run.cost.of_program(saved_model.program.len()),
        saved_model,
    })
}

impl NodeTraining {
    fn trained(
        mut self,
        task: &Task,
        choices: &[(Scheme, Kind)],
        options: &Options,
        meter: &Meter,
    ) -> Result<Self, Error> {
        let lean = may_drop_channels(task, options)
            .then(|| lean_columns(task, options, meter))
            .transpose()?;
        let mut jobs: Vec<_> = choices.iter().map(|&choice| (choice, None)).collect();
        match &lean {
            Some(lean) if lean.last.len() < task.dataset.columns.len() => {
                jobs.extend(choices.iter().map(|&choice| (choice, Some(lean))));
            }
            Some(_) => meter.advance(choices.len() * (task.folds.count() + 1))?,
            None => {}
        }
        let attempt =
            |&(choice, columns): &_| Error::apart(candidate(task, choice, columns, options, meter));
        let mut failures = Vec::new();
        for (((scheme, kind), columns), result) in
            jobs.iter()
                .zip(progress::each(&jobs, task.values(), attempt)?)
        {
            match result {
                Ok(candidate) => self.candidates.push(candidate),
                Err(error) if columns.is_some() => {
                    failures.push((format!("{scheme} {kind} on fewer channels"), error))
                }
                Err(error) => failures.push((format!("{scheme} {kind}"), error)),
            }
        }
        self.notes = [task.notes.clone(), failure_notes(failures)].concat();
        (self.classes, self.rows) = (
            task.dataset.target.classes.clone(),
            task.dataset.times.len(),
        );
        self.streaming = Some(task.streaming(options));
        (self.recommended, self.sentence) = self.recommendation(task, options);
        Ok(self)
    }

    fn recommendation(&self, task: &Task, options: &Options) -> (Option<usize>, String) {
        if self.candidates.is_empty() {
            return (
                None,
                format!(
                    "No model fits {}. Choose fewer channels with --features.",
                    self.name
                ),
            );
        }
        let scored: Vec<_> = self
            .candidates
            .iter()
            .filter_map(|it| Some((it.score.as_ref()?, &it.cost)))
            .collect();
        let Some(choice) = recommend::choose(&scored, options.tolerance) else {
            let chosen = self
                .candidates
                .iter()
                .position(|it| it.model == UNTESTED_CHOICE)
                .unwrap_or(0);
            let sentence = format!(
                "Run {}, untested: the labels came from clusters, and those are no test. Label some time in each \
                 class yourself to get scores.",
                self.candidates[chosen].model
            );
            return (Some(chosen), sentence);
        };
        if let Some(sentence) = choice.no_good(self.classes.len()) {
            return (None, sentence);
        }
        let (
            Candidate {
                model,
                scheme,
                channels,
                ..
            },
            (score, cost),
        ) = (&self.candidates[choice.chosen], scored[choice.chosen]);
        let reason = choice.reason(score, cost, self.streaming.as_ref(), options.tolerance);
        let mut sentence = format!(
            "Run {model}, {scheme}, on {}: {reason}",
            text::list(channels)
        );
        let mut dropped = task.channels(None);
        dropped.retain(|channel| !channels.contains(channel));
        if !dropped.is_empty() {
            let period_s = task.dataset.period.as_seconds();
            let current: f64 = dropped
                .iter()
                .map(|channel| options.profile.sensor_ua(channel, period_s))
                .sum();
            let gain = match choice.best_f1 - score.deciding_f1() {
                gain if gain > recommend::SAME_F1 => format!("at most {gain:.3} of F1"),
                _ => "no gain in F1".to_owned(),
            };
            sentence += &format!(
                " Powering {} too would add {current:.1} µA to its {:.1}, for {gain}.",
                if dropped.len() > 4 {
                    format!("the other {} channels", dropped.len())
                } else {
                    text::list(&dropped)
                },
                cost.current_ua
            );
        }
        (Some(choice.chosen), sentence)
    }
}
