//! A row of Train's and of Study's table.

use tacit_learn::Scheme;
use tacit_study::{Cost, Score};

/// One model under one scheme.
#[derive(Clone)]
pub struct ScoredModel {
    pub title: String,
    pub scheme: Scheme,
    /// The channels that it reads, or its thresholds.
    pub reads: String,
    pub behaviour: Option<String>,
    pub score: Option<Score>,
    pub cost: Cost,
    pub is_recommended: bool,
    pub is_best_trade_off: bool,
}

impl ScoredModel {
    /// What choices go by.
    pub fn deciding_f1(&self) -> f64 {
        self.score.as_ref().map_or(0.0, Score::deciding_f1)
    }

    pub fn packets(&self) -> usize {
        self.cost.traffic.packets
    }
}
