//! A row of Train's and of Study's table.

use tacit_learn::Scheme;
use tacit_learn::features::Features;
use tacit_study::{Cost, Errors, Score};

/// One model under one scheme.
#[derive(Clone)]
pub struct ScoredModel {
    pub title: String,
    pub scheme: Scheme,
    /// The channels that it reads, or its thresholds.
    pub reads: String,
    /// What it is shown of them.
    pub features: Features,
    pub behaviour: Option<String>,
    pub score: Option<Score>,
    /// In the place of `score`, for a number.
    pub errors: Option<Errors>,
    /// In the test that decides.
    pub cost: Cost,
    /// What it sent in a study's reproduction of the paper, which also gave the score's events.
    pub paper_packets: Option<usize>,
    pub is_recommended: bool,
    pub is_best_trade_off: bool,
}

impl ScoredModel {
    /// What choices go by.
    pub fn deciding_f1(&self) -> f64 {
        self.score.as_ref().map_or(0.0, Score::deciding_f1)
    }

    /// The title of a model that spans a zone starts with its scheme already.
    pub fn title_with_scheme(&self) -> String {
        if self.scheme.spans_zone() {
            self.title.clone()
        } else {
            format!("{}, {}", self.title, self.scheme)
        }
    }

    pub fn packets(&self) -> usize {
        self.cost.traffic.packets
    }
}
