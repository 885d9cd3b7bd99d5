//! Every scheme with every model, scored on the room's label.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use tacit_learn::folds::Folds;
use tacit_learn::score::Events;
use tacit_learn::{Kind, Recipe, SavedModel, Scheme};
use tacit_protocol::BoardSpec;
use tacit_recording::{Dataset, DatasetError, NodeLog, Recording, class_count};

use crate::at_sink::{self, View};
use crate::error::failure_notes;
use crate::on_node::{self, Task};
use crate::outcome::{BothFolds, Labels, Scored};
use crate::progress::{self, Meter};
use crate::room::Room;
use crate::row::{NodeShare, Programs, Row};
use crate::thresholds::{self, Limits};
use crate::{Error, Options, Score, Watch, channels, recommend, text};

#[derive(Debug, Serialize)]
pub struct Study {
    pub rows: usize,
    /// Those that were scored.
    pub labelled_rows: usize,
    /// One packet for each stretch of one true class of the room.
    pub ideal_packets: usize,
    pub simulated: bool,
    /// What the confusion matrices count.
    pub classes: Vec<String>,
    /// How many folds `macro_f1_by_day` has. They are days, or blocks of days in a recording of over a month.
    pub day_folds: Option<usize>,
    pub results: Vec<Row>,
    /// An index into `results`. `None` if no model is any good.
    pub recommended: Option<usize>,
    /// What is recommended and why, or why nothing is.
    pub sentence: String,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub(crate) dataset: Dataset,
    #[serde(skip)]
    pub(crate) folds: BothFolds,
    #[serde(skip)]
    pub(crate) tasks: Vec<Task>,
}

pub fn study(recording: &Recording, options: &Options, watch: Watch) -> Result<Study, Error> {
    let nodes: Vec<_> = recording.nodes.iter().collect();
    if nodes.is_empty() {
        return Err(Error::NoSamples);
    }
    let (dataset, alignment) = Dataset::of_nodes(recording, &nodes)?;
    let folds = BothFolds::of(&dataset).ok_or(Error::NoTruth)?;
    let resolve = |given| Limits::resolve(given, &dataset, &options.features);
    let limits = match &options.thresholds[..] {
        [] => Limits::derived(&dataset),
        given => given.iter().map(resolve).collect::<Result<_, _>>()?,
    };
    let truth = dataset.target.truth();
    let mut study = Study {
        rows: dataset.times.len(),
        labelled_rows: truth.iter().flatten().count(),
        ideal_packets: Events::ideal_packets(&truth),
        simulated: recording.simulated,
        classes: dataset.target.classes.clone(),
        day_folds: folds.by_day.as_ref().map(Folds::count),
        results: Vec::new(),
        recommended: None,
        sentence: String::new(),
        notes: alignment.notes(),
        dataset,
        folds,
        tasks: Vec::new(),
    };

    let schemes = Scheme::ON_NODE
        .into_iter()
        .filter(|&scheme| options.wants(scheme));
    let on_node: Vec<_> = schemes
        .flat_map(|scheme| {
            options
                .kinds_on_node()
                .into_iter()
                .map(move |kind| (scheme, kind))
        })
        .collect();
    let has_views = options.wants(Scheme::Full) || options.wants(Scheme::Shewhart);
    let at_sink = if has_views {
        options.kinds_at_sink()
    } else {
        Vec::new()
    };
    if on_node.is_empty() && at_sink.is_empty() {
        return Err(Error::NotOnNode);
    }
    let constants = if on_node.is_empty() {
        Vec::new()
    } else {
        study.add_tasks(recording, &nodes)
    };
    let node_folds: usize = study.tasks.iter().map(|task| task.folds.count()).sum();
    let meter = Meter::new(
        watch,
        on_node.len() * node_folds + at_sink.len() * study.folds.count(),
    );

    progress::within_memory(study.values().min(at_sink::MOST_VALUES), || {
        study.run_on_nodes(&on_node, &constants, options, &meter)?;
        study.run_at_sink(recording, &at_sink, limits, options, &meter)
    })?;
    study
        .notes
        .extend(channels::giveaways(&study.dataset, recording));
    study.conclude(options)?;
    Ok(study)
}

impl Study {
    /// The program for each node of the result at `index`, trained on all rows. Under `full` and `shewhart`
    /// the model belongs to the sink, and the nodes get only their scheme.
    pub fn saved_models(&self, index: usize) -> Result<Vec<(String, SavedModel)>, Error> {
        match &self.results[index].programs {
            Programs::Ready(programs) => Ok(programs.to_vec()),
            Programs::ToTrain(recipes) => {
                let train = |(task, recipe): (&Task, _)| {
                    Ok((
                        task.name.clone(),
                        tacit_learn::train(&task.dataset, recipe)?,
                    ))
                };
                self.tasks.iter().zip(recipes).map(train).collect()
            }
        }
    }

    /// The results in runs that differ only in their model.
    pub fn experiments(&self) -> impl Iterator<Item = &[Row]> {
        self.results.chunk_by(|a, b| a.experiment == b.experiment)
    }

    /// What was studied, in a sentence.
    pub fn summary(&self) -> String {
        let nodes = thresholds::nodes(&self.dataset).count();
        format!(
            "{}{} rows of {} from {}, with {} classes and {} events.",
            if self.simulated { "Simulated: " } else { "" },
            text::count(self.rows),
            text::counted(self.dataset.columns.len(), "channel"),
            text::counted(nodes, "node"),
            self.dataset.target.classes.len(),
            text::count(self.ideal_packets)
        )
    }

    fn values(&self) -> usize {
        self.rows * self.dataset.columns.len()
    }

    /// Returns the counts of the zones that were always in one class.
    fn add_tasks(&mut self, recording: &Recording, nodes: &[&NodeLog]) -> Vec<u32> {
        let mut constants = BTreeMap::new();
        for node in nodes {
            match Task::new(recording, node) {
                Ok(task) => {
                    let unsaid: Vec<_> = task
                        .notes
                        .iter()
                        .filter(|note| !self.notes.contains(note))
                        .cloned()
                        .collect();
                    self.notes.extend(unsaid);
                    self.tasks.push(task);
                }
                Err(error) => {
                    self.notes.push(on_node::why_not(node, &error));
                    if let DatasetError::OneClass { class, .. } = &error {
                        constants.insert(node.zone.clone(), class_count(class).unwrap_or(0));
                    }
                }
            }
        }
        constants.retain(|zone, _| {
            self.tasks
                .iter()
                .all(|task| Some(&task.zone) != zone.as_ref())
        });
        constants.into_values().collect()
    }

    fn run_on_nodes(
        &mut self,
        choices: &[(Scheme, Kind)],
        constants: &[u32],
        options: &Options,
        meter: &Meter,
    ) -> Result<(), Error> {
        if self.tasks.is_empty() {
            return Ok(());
        }
        let room = Room::new(&self.dataset, &self.tasks, constants, options);
        let attempt = |&choice: &_| Error::apart(self.on_nodes(&room, choice, options, meter));
        let mut failures = Vec::new();
        for ((scheme, kind), result) in
            choices
                .iter()
                .zip(progress::each(choices, self.values(), attempt)?)
        {
            match result {
                Ok(row) => self.results.push(row),
                Err(error) => failures.push((format!("{scheme} {kind}"), error)),
            }
        }
        self.notes.extend(failure_notes(failures));
        self.notes.extend(self.about_sharing(&room));
        self.classes = room.classes;
        Ok(())
    }

    fn on_nodes(
        &self,
        room: &Room,
        (scheme, kind): (Scheme, Kind),
        options: &Options,
        meter: &Meter,
    ) -> Result<Row, Error> {
        // Trees grow to fill their budget, so they get the smaller board's, but for the paper's untuned one.
        let grows = kind == Kind::Forest || kind == Kind::Tree && options.tune;
        let board = if grows {
            BoardSpec::ATMEGA328P
        } else {
            BoardSpec::ESP32_C3
        };
        let budget = |task: &Task| {
            options
                .max_bytes
                .get(&task.name)
                .copied()
                .unwrap_or(board.program_bytes)
        };
        let recipes: Vec<Recipe> = self
            .tasks
            .iter()
            .map(|task| on_node::recipe(kind, scheme, budget(task), options))
            .collect();
        let runs: Vec<_> = self
            .tasks
            .iter()
            .zip(&recipes)
            .map(|(task, recipe)| task.run(recipe, None, options, meter))
            .collect();
        let runs = runs.into_iter().collect::<Result<Vec<_>, _>>()?;

        let paper: Vec<_> = runs.iter().map(|run| &run.labels.paper[..]).collect();
        let by_day: Option<Vec<_>> = runs
            .iter()
            .map(|run| run.labels.by_day.as_deref())
            .collect();
        let by_day = by_day
            .filter(|_| self.day_folds.is_some())
            .map(|labels| room.labels(&labels));
        let labels = Labels {
            paper: room.labels(&paper),
            by_day,
        };
        let shares = self.tasks.iter().zip(&runs).map(|(task, run)| NodeShare {
            name: task.name.clone(),
            score: task
                .has_truth
                .then(|| Score::new(&task.dataset, &run.labels)),
            cost: run.cost.clone(),
        });
        let seconds = runs.iter().map(|run| run.seconds).sum();
        Row::new(
            (scheme, kind),
            Scored::new(&self.dataset, &labels),
            shares.collect(),
            seconds,
            Programs::ToTrain(recipes),
        )
    }

    /// Nodes that share a label may do worse together than the best of them alone, and users should know.
    fn about_sharing(&self, room: &Room) -> Option<String> {
        let (rule, count) = room.shared_zone()?;
        let mut note = format!(
            "{count} nodes share one label. Each guesses it alone, and the rule \"{rule}\" combines them."
        );
        let together = self
            .results
            .iter()
            .map(|row| row.score.deciding_f1())
            .reduce(f64::max)?;
        let alone = self
            .results
            .iter()
            .flat_map(|row| &row.nodes)
            .filter_map(|it| Some((it.score.as_ref()?.deciding_f1(), &it.name)));
        let (f1, name) = alone.max_by(|a, b| a.0.total_cmp(&b.0))?;
        if f1 > together && self.tasks.len() == count {
            note += &format!(
                " {name} alone reaches an F1 of {f1:.3}, against {together:.3} together: try --features {name}, \
                 another --combine, or --one-node for all channels on one board."
            );
        }
        Some(note)
    }

    fn run_at_sink(
        &mut self,
        recording: &Recording,
        kinds: &[Kind],
        limits: Vec<Limits>,
        options: &Options,
        meter: &Meter,
    ) -> Result<(), Error> {
        if kinds.is_empty() {
            return Ok(());
        }
        // Each plan has its thresholds, its name, and the result whose packets it matches.
        let mut plans = Vec::new();
        if options.wants(Scheme::Full) {
            plans.push((None, Scheme::Full.name().to_owned(), None));
        }
        if options.wants(Scheme::Shewhart) {
            plans.extend(
                (1..)
                    .zip(&limits)
                    .map(|(number, set)| (Some(set.clone()), format!("shewhart {number}"), None)),
            );
            let matched = self.experiments().filter_map(Row::best).map(|rival| {
                let matched = limits[0].matched(&self.dataset, rival.cost.traffic.packets);
                (
                    Some(matched),
                    format!("shewhart as {}", rival.scheme),
                    Some(rival.title()),
                )
            });
            plans.extend(matched);
        }
        let views = progress::each(&plans, 0, |(limits, ..)| {
            Ok(View::new(&self.dataset, recording, limits.clone(), options))
        })?;
        let answer = |&kind: &Kind| {
            at_sink::answers(&self.dataset, &self.folds, kind, &views, options, meter)
        };
        let mut answers: Vec<_> = progress::each(kinds, self.values(), answer)?
            .into_iter()
            .map(Vec::into_iter)
            .collect();

        let mut rows = Vec::new();
        for (view, (_, experiment, equal_packets_to)) in views.into_iter().zip(plans) {
            let scheme = if view.limits.is_some() {
                Scheme::Shewhart
            } else {
                Scheme::Full
            };
            let programs: Arc<[_]> = view.programs.into();
            for (&kind, answers) in kinds
                .iter()
                .zip(answers.iter_mut().filter_map(Iterator::next))
            {
                let programs = Programs::Ready(programs.clone());
                rows.push(Row {
                    experiment: experiment.clone(),
                    thresholds: view
                        .limits
                        .as_ref()
                        .map(|limits| limits.listed(&self.dataset)),
                    equal_packets_to: equal_packets_to.clone(),
                    subsampled_to: answers.subsampled_to,
                    ..Row::new(
                        (scheme, kind),
                        answers.scored,
                        view.shares.clone(),
                        answers.seconds,
                        programs,
                    )?
                });
            }
        }
        let subsampled = rows.iter().take(kinds.len()).filter_map(|row| {
            Some(format!(
                "{} from {} rows",
                row.model,
                text::count(row.subsampled_to?)
            ))
        });
        let subsampled: Vec<_> = subsampled.collect();
        if !subsampled.is_empty() {
            self.notes.push(format!(
                "At the sink, models learned from a subsample: {}.",
                text::list(&subsampled)
            ));
        }
        self.results.splice(..0, rows);
        Ok(())
    }

    fn conclude(&mut self, options: &Options) -> Result<(), Error> {
        // Folds of days and the paper's do not compare, so a study goes by days only if every result has them.
        if self
            .results
            .iter()
            .any(|row| row.score.macro_f1_by_day.is_none())
        {
            self.day_folds = None;
            for row in &mut self.results {
                (
                    row.score.macro_f1_by_day,
                    row.score.accuracy_by_day,
                    row.labels_by_day,
                ) = (None, None, None);
            }
        }
        Row::mark_trade_offs(&mut self.results);
        let scored: Vec<_> = self
            .results
            .iter()
            .map(|row| (&row.score, &row.cost))
            .collect();
        let choice = recommend::choose(&scored, options.tolerance);
        let choice = choice.ok_or_else(|| Error::NothingToCompare(self.notes.join(" ")))?;
        if let Some(sentence) = choice.no_good(self.dataset.target.classes.len()) {
            self.sentence = sentence;
            return Ok(());
        }
        let row = &self.results[choice.chosen];
        let streaming = self
            .results
            .iter()
            .find(|row| row.scheme == Scheme::Full)
            .map(|row| &row.cost);
        let streaming = streaming.filter(|_| row.scheme != Scheme::Full);
        let reason = choice.reason(&row.score, &row.cost, streaming, options.tolerance);
        let place = if row.scheme.is_on_node() {
            "on the nodes"
        } else {
            "at the sink"
        };
        self.sentence = format!(
            "Run {}, with {} {place}: {reason}",
            row.experiment, row.model
        );
        if self.dataset.columns.len() > row.nodes.len() {
            self.sentence +=
                " That is with every sensor powered: training finds those that can stay off.";
        }
        self.recommended = Some(choice.chosen);
        Ok(())
    }
}
