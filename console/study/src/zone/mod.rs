//! One recommendation for a zone: a single node, a vote, a fused model or one at the sink.
//!
//! All are tested on the same rows and folds, and each can be deployed as it is.

mod advice;
mod at_sink;
mod candidate;
mod columns;
mod data;
pub(crate) mod fallbacks;
mod fused;
mod fusing;
mod numbers;
mod testing;
mod voting;
mod wanted;

pub use candidate::{Deployment, Way, ZoneCandidate};
pub(crate) use columns::Reach;
pub(crate) use data::ZoneData;
pub(crate) use fused::inputs_for_fewest_kinds;
pub(crate) use fusing::{Fusing, Tested};
use serde::Serialize;
use tacit_learn::folds::missing_days;
use tacit_learn::score::Expected;
use tacit_recording::Recording;
pub(crate) use testing::Test;
pub(crate) use wanted::Wanted;

use crate::forward::{ForwardTest, Inputs, limits};
use crate::progress::ProgressCounter;
use crate::train::Finalist;
use crate::{Baseline, Error, NumberOutlook, Options, ScoredRows};

/// Voting, fusing and the sink's models, each of which takes about as long as three of a node's.
pub(crate) const STEPS: usize = 3 * STEPS_PER_WAY;
const STEPS_PER_WAY: usize = 18;

#[derive(Clone, Debug, Default, Serialize)]
pub struct ZoneTraining {
    pub name: String,
    pub nodes: Vec<String>,
    /// What the confusion matrices count.
    pub classes: Vec<String>,
    pub rows: usize,
    /// Those of the test that decides.
    pub scored_rows: Option<ScoredRows>,
    pub candidates: Vec<ZoneCandidate>,
    /// An index into `candidates`. `None` if there are none, or none is any good.
    pub recommended: Option<usize>,
    /// The one that would be recommended if any were good enough.
    #[serde(skip)]
    pub best: Option<usize>,
    /// What that one should score on days to come. `None` with too few days.
    pub expected: Option<Expected>,
    /// How many more days on which the label changes it would take to know that.
    pub days_needed: usize,
    /// What needs no sensor. Empty with too few days.
    pub baselines: Vec<Baseline>,
    /// In the place of `expected` and `baselines`, where it holds a number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub number: Option<NumberOutlook>,
    /// What is recommended and why, or why nothing is.
    pub sentence: String,
    pub notes: Vec<String>,
}

/// Tests every way that is wanted. `finalists` are the models that its nodes would run alone.
pub(crate) fn train(
    zone: &ZoneData,
    finalists: &[&Finalist],
    recording: &Recording,
    options: &Options,
    progress: &ProgressCounter,
) -> Result<ZoneTraining, Error> {
    let mut notes = zone.notes.clone();
    let candidates = candidates(zone, finalists, recording, options, progress, &mut notes)?;
    let scored_rows = candidates.first().and_then(|first| {
        ScoredRows::of(&zone.dataset, zone.forward.as_ref(), first.score.as_ref())
    });
    let has_baselines = zone.has_days() && !zone.dataset.target.holds_numbers();
    let baseline_test = zone.forward.iter().filter(|_| has_baselines);
    let mut training = ZoneTraining {
        name: zone.name.clone(),
        nodes: zone.nodes.clone(),
        classes: zone.dataset.target.shown_classes(),
        rows: zone.dataset.times.len(),
        scored_rows,
        candidates,
        days_needed: missing_days(&zone.dataset),
        baselines: baseline_test.flat_map(ForwardTest::baselines).collect(),
        notes,
        ..ZoneTraining::default()
    };

    match zone.number_folds() {
        Some(folds) => numbers::add_advice(&mut training, zone, folds, options),
        None => advice::add_to(&mut training, options),
    }
    if let Some(index) = training.recommended {
        let winner = &training.candidates[index];
        let limits = limits(winner.score.as_ref(), winner.errors.as_ref(), &zone.dataset);
        training.notes.extend(limits);
    }
    Ok(training)
}

/// Those of the nodes' own models, then the fused ones, and then the sink's.
fn candidates(
    zone: &ZoneData,
    finalists: &[&Finalist],
    recording: &Recording,
    options: &Options,
    progress: &ProgressCounter,
    notes: &mut Vec<String>,
) -> Result<Vec<ZoneCandidate>, Error> {
    let wanted = Wanted::in_training(zone, options);
    let inputs = Inputs::choose(&zone.dataset, options);

    // Testing a finalist again counts no steps of its own, but can be cancelled.
    let carry_on = |_| progress.check_cancelled().is_ok();
    let uncounted = &ProgressCounter::new(&carry_on, 0);
    let own = match zone.number_folds() {
        Some(folds) => Vec::from_iter(numbers::best_alone(
            zone, folds, finalists, options, uncounted,
        )?),
        None => voting::candidates(zone, finalists, options, uncounted)?,
    };
    progress.advance(STEPS_PER_WAY)?;
    let fused = fused::candidates(zone, &wanted.fused, &inputs, options, progress, notes)?;
    progress.advance(STEPS_PER_WAY)?;
    let at_sink = at_sink::candidates(zone, &wanted, &inputs, recording, options, progress)?;
    progress.advance(STEPS_PER_WAY)?;
    Ok(own.into_iter().chain(fused).chain(at_sink).collect())
}
