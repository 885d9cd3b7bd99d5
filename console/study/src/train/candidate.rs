//! A model that a node could run, with its score and its cost.

use serde::Serialize;
use tacit_learn::features::Features;
use tacit_learn::{Kind, Recipe, SavedModel, Scheme};

use crate::recommend::Contender;
use crate::{Cost, Errors, Score};

#[derive(Clone, Debug, Serialize)]
pub struct Candidate {
    pub scheme: Scheme,
    pub model: Kind,
    /// The channels that it reads. The node powers no other.
    pub channels: Vec<String>,
    /// What it is shown of them.
    #[serde(skip)]
    pub features: Features,
    /// What it remembers, and how soon it reports a change, in a sentence.
    pub behaviour: Option<String>,
    /// `None` where all labels came from clusters.
    #[serde(flatten)]
    pub score: Option<Score>,
    /// In the place of `score`, for a number.
    #[serde(flatten)]
    pub errors: Option<Errors>,
    #[serde(flatten)]
    pub cost: Cost,
    /// Trained on all rows, and ready to upload.
    #[serde(skip)]
    pub saved_model: SavedModel,
}

impl Candidate {
    /// Higher for the better of one node's candidates, by the scores alone.
    pub fn merit(&self) -> f64 {
        match (&self.score, &self.errors) {
            (Some(score), _) => score.deciding_f1(),
            (None, Some(errors)) => -errors.mae,
            (None, None) => 0.0,
        }
    }
}

pub(super) struct TrainedCandidate {
    pub candidate: Candidate,
    pub recipe: Recipe,
    /// The largest program of any fold.
    pub tested_bytes: usize,
    pub drops_columns: bool,
}

impl TrainedCandidate {
    /// `None` if it has no score.
    pub fn contender(&self) -> Option<Contender<'_>> {
        Some(Contender {
            score: self.candidate.score.as_ref()?,
            cost: &self.candidate.cost,
            scheme: self.candidate.scheme,
            kind: self.candidate.model,
            drops_channels: self.drops_columns,
            tested_bytes: self.tested_bytes,
            handicap: 0.0,
        })
    }
}
