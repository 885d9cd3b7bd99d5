//! All models side by side for one node, and the one to run.

mod advice;
mod candidate;
mod channel_set;
mod trainer;

pub use candidate::Candidate;
use serde::Serialize;
use tacit_learn::score::Expected;
pub(crate) use trainer::{Finalist, TrainedNode, Trainer, step_count};

use crate::{Baseline, Cost, NumberOutlook, Score, ScoredRows};

#[derive(Clone, Debug, Default, Serialize)]
pub struct NodeTraining {
    pub name: String,
    pub zone: Option<String>,
    /// What the confusion matrices count.
    pub classes: Vec<String>,
    pub rows: usize,
    /// Those of the test that decides.
    pub scored_rows: Option<ScoredRows>,
    /// Every model on all channels, then on those that earn their energy. Empty if the node cannot
    /// train.
    pub candidates: Vec<Candidate>,
    /// An index into `candidates`. `None` if there are none, or none is any good.
    pub recommended: Option<usize>,
    /// What the recommended model, or else the best, should score on days to come. `None` with too
    /// few days.
    pub expected: Option<Expected>,
    /// How many more days on which the label changes it would take to know that.
    pub days_needed: usize,
    /// What simpler ways score in the same test. Empty if that was not forward in time.
    pub baselines: Vec<Baseline>,
    /// In the place of `expected` and `baselines`, where the zone holds a number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub number: Option<NumberOutlook>,
    /// What is recommended and why, or why nothing is.
    pub sentence: String,
    /// Models that did not fit, columns that give the label away, and rows that were left out.
    pub notes: Vec<String>,
    /// The cost of sending every sample.
    pub streaming: Option<Cost>,
}

impl NodeTraining {
    /// All of a node's candidates are tested alike, so any score tells how.
    pub fn any_score(&self) -> Option<&Score> {
        self.candidates.first()?.score.as_ref()
    }
}
