//! Every scheme with every model, scored on the room's label.

mod at_sink;
mod conclusion;
mod context;
mod fused;
mod node_tests;
mod on_nodes;
mod packed_labels;
mod result;
mod room;

use conclusion::Conclusion;
use context::StudyContext;
use on_nodes::Learners;

pub use result::{NodeResult, SchemeResult};
use serde::Serialize;
use tacit_learn::folds::{Folds, missing_days};
use tacit_learn::score::Events;
use tacit_learn::{SavedModel, TrainError};
use tacit_recording::{Dataset, Recording};

use crate::channels::giveaway_notes;
use crate::folds::TestFolds;
use crate::forward::ForwardTest;
use crate::node_choice::{NodeChoice, Purpose, refuse_misfits};
use crate::node_columns::NodeColumns;
use crate::node_data::NodeData;
use crate::progress::ProgressCounter;
use crate::thresholds::threshold_sets;
use crate::upkeep::Upkeep;
use crate::{Baseline, Error, OnProgress, Options, Score, ScoredRows, parallel, text};

#[derive(Debug, Serialize)]
pub struct Study {
    pub rows: usize,
    /// Those that were scored.
    pub labelled_rows: usize,
    /// Those of the test that decides.
    pub scored_rows: Option<ScoredRows>,
    /// One packet for each stretch of one true class of the room.
    pub ideal_packets: usize,
    pub simulated: bool,
    /// What the confusion matrices count.
    pub classes: Vec<String>,
    /// How many folds `macro_f1_by_day` has. They are days, or blocks of days in a recording of
    /// over a month.
    pub day_folds: Option<usize>,
    pub results: Vec<SchemeResult>,
    /// What needs no sensor, tested forward. Empty if there is too little for that.
    pub baselines: Vec<Baseline>,
    /// How many more days on which the label changes it would take to know what to expect.
    pub days_needed: usize,
    /// The recommendation went by the paper's tests, though there is one on later rows.
    #[serde(skip)]
    pub(crate) has_too_few_days: bool,
    /// An index into `results`. `None` if no model is any good.
    pub recommended: Option<usize>,
    /// What is recommended and why, or why nothing is.
    pub sentence: String,
    pub notes: Vec<String>,
    /// If questions were simulated too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upkeep: Option<Upkeep>,
    /// All nodes' channels, with the room's label.
    #[serde(skip)]
    pub(crate) dataset: Dataset,
    #[serde(skip)]
    pub(crate) folds: TestFolds,
    /// The nodes that ran models of their own.
    #[serde(skip)]
    pub(crate) learners: Vec<NodeData>,
}

/// Runs every experiment that `options` allow, and recommends one result.
pub fn study(
    recording: &Recording,
    options: &Options,
    on_progress: OnProgress,
) -> Result<Study, Error> {
    let logs: Vec<_> = recording.nodes.iter().collect();
    if logs.is_empty() {
        return Err(Error::NoSamples);
    }
    let (dataset, alignment) = Dataset::of_nodes(recording, &logs)?;
    if dataset.target.holds_numbers() {
        return Err(Error::NumbersInStudy);
    }
    refuse_misfits(options, &[false])?;
    let folds = TestFolds::of(&dataset).ok_or(Error::NoTruth)?;
    let forward = ForwardTest::of(&dataset);
    let mut notes = alignment.notes();

    let thresholds = threshold_sets(&dataset, &options.thresholds, &options.features)?;
    let node_choices = node_choices(logs.len(), options)?;
    let sink_models = at_sink::models(options);
    let learners = if node_choices.is_empty() {
        Learners::default()
    } else {
        Learners::of(recording, forward.as_ref(), options, &mut notes)
    };

    let sink_folds = folds.count() + forward.as_ref().map_or(0, |test| test.folds.count());
    let zones = fused::Zones::of(recording, options);
    let steps =
        node_choices.len() * learners.fold_count() + sink_models.len() * sink_folds + zones.steps();
    let context = StudyContext {
        recording,
        dataset: &dataset,
        folds: &folds,
        forward: forward.as_ref(),
        options,
        progress: ProgressCounter::new(on_progress, steps),
    };
    let room = learners.room(&context);
    let mut classes = room.classes.clone();
    let mut results = parallel::within_memory(dataset.times.len(), || {
        let on_nodes = on_nodes::run(&context, &learners, &room, &node_choices, &mut notes)?;
        let mut results = at_sink::run(&context, &sink_models, &thresholds, &on_nodes, &mut notes)?;
        results.extend(on_nodes);
        results.extend(zones.run(&context, &mut classes, &mut notes)?);
        Ok(results)
    })?;
    notes.extend(giveaway_notes(&dataset, recording));

    let baselines = Vec::from_iter(forward.iter().flat_map(ForwardTest::baselines));
    let Some(conclusion) = Conclusion::draw(&mut results, &baselines, &context) else {
        return Err(Error::NothingToCompare { notes });
    };
    let day_folds = folds.by_day.as_ref().filter(|_| conclusion.goes_by_days);
    let truth = dataset.target.truth();
    Ok(Study {
        rows: dataset.times.len(),
        labelled_rows: truth.iter().flatten().count(),
        scored_rows: ScoredRows::of(&dataset, forward.as_ref(), Some(&results[0].score)),
        ideal_packets: Events::ideal_packets(&truth),
        simulated: recording.simulated,
        classes,
        day_folds: day_folds.map(Folds::count),
        results,
        baselines,
        days_needed: missing_days(&dataset),
        has_too_few_days: conclusion.has_too_few_days,
        recommended: conclusion.recommended,
        sentence: conclusion.sentence,
        notes,
        upkeep: None,
        dataset,
        folds,
        learners: learners.nodes,
    })
}

fn node_choices(node_count: usize, options: &Options) -> Result<Vec<NodeChoice>, Error> {
    NodeChoice::all(Purpose::Study { node_count }, options).map_err(|error| match error {
        TrainError::ReadingsOnly => error.into(),
        _ => Error::NotOnNode,
    })
}

impl Study {
    /// Each node's name and program for the result at `index`, trained on all rows. It must be one
    /// that runs on the nodes. A model that spans a zone is [trained](crate::train()) for each
    /// zone.
    pub fn saved_models(&self, index: usize) -> Result<Vec<(String, SavedModel)>, Error> {
        let recipes = &self.results[index].recipes;
        let mut models = Vec::new();
        for (node, recipe) in self.learners.iter().zip(recipes) {
            let model = tacit_learn::train(&node.dataset, recipe)?;
            models.push((node.name.clone(), model));
        }
        Ok(models)
    }

    /// The results in runs that differ only in their model.
    pub fn experiments(&self) -> impl Iterator<Item = &[SchemeResult]> {
        SchemeResult::by_experiment(&self.results)
    }

    /// All results are tested alike, so any score tells how.
    pub fn any_score(&self) -> &Score {
        &self.results[0].score
    }

    /// What was studied, in a sentence.
    pub fn summary(&self) -> String {
        format!(
            "{}{} rows of {} from {}, with {} classes and {} events.",
            if self.simulated { "Simulated: " } else { "" },
            text::count(self.rows),
            text::counted(self.dataset.columns.len(), "channel"),
            text::counted(NodeColumns::split(&self.dataset).len(), "node"),
            self.dataset.target.classes.len(),
            text::count(self.ideal_packets)
        )
    }

    pub(crate) fn best_of_each_experiment(&self) -> impl Iterator<Item = &SchemeResult> {
        self.experiments().filter_map(SchemeResult::best)
    }

    pub(crate) fn recommended_result(&self) -> Option<&SchemeResult> {
        self.recommended.map(|index| &self.results[index])
    }
}
