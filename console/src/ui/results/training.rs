//! What was trained for one node: its own models, or the ways to decide its zone.

use tacit_study::{Candidate, NodeTraining, ZoneTraining};

use super::{Advice, ScoredModel};

#[derive(Default)]
pub struct NodeResults {
    /// The position in the training of the node, or else of its `zone`.
    pub index: usize,
    /// The name of the zone whose ways these are.
    pub zone: Option<String>,
    /// The way that is recommended has no use for this node.
    pub is_idle: bool,
    pub classes: Vec<String>,
    pub rows: usize,
    /// One for each of its candidates, in their order.
    pub models: Vec<ScoredModel>,
    pub selected: usize,
    pub advice: Advice,
    /// The id of the recommended model, which is stored already.
    pub stored: Option<String>,
}

impl NodeResults {
    pub fn new(index: usize, node: &NodeTraining, stored: Option<String>) -> Self {
        let mut models = Vec::new();
        for (position, candidate) in node.candidates.iter().enumerate() {
            models.push(ScoredModel {
                title: candidate.model.to_string(),
                scheme: candidate.scheme,
                reads: channels_read(candidate, node),
                features: candidate.features,
                paper_packets: None,
                behaviour: candidate.behaviour.clone(),
                score: candidate.score.clone(),
                errors: candidate.errors,
                cost: candidate.cost.clone(),
                is_recommended: node.recommended == Some(position),
                is_best_trade_off: false,
            });
        }
        Self {
            index,
            classes: node.classes.clone(),
            rows: node.rows,
            models,
            selected: node.recommended.unwrap_or(0),
            advice: Advice {
                sentence: node.sentence.clone(),
                expected: node.expected,
                days_needed: node.days_needed,
                baselines: node.baselines.clone(),
                number: node.number.clone(),
                notes: node.notes.clone(),
            },
            stored,
            ..Self::default()
        }
    }

    /// For the one of its nodes that is called `node`.
    pub fn of_zone(
        index: usize,
        zone: &ZoneTraining,
        node: &String,
        stored: Option<String>,
    ) -> Self {
        let mut models = Vec::new();
        for (position, candidate) in zone.candidates.iter().enumerate() {
            models.push(ScoredModel {
                title: candidate.to_string(),
                scheme: candidate.scheme,
                reads: candidate.reads(),
                features: candidate.features,
                paper_packets: None,
                behaviour: candidate.behaviour.clone(),
                score: candidate.score.clone(),
                errors: candidate.errors,
                cost: candidate.cost.clone(),
                is_recommended: zone.recommended == Some(position),
                is_best_trade_off: false,
            });
        }
        let recommended = zone.recommended.map(|position| &zone.candidates[position]);
        Self {
            index,
            zone: Some(zone.name.clone()),
            is_idle: recommended.is_some_and(|candidate| candidate.idle.contains(node)),
            classes: zone.classes.clone(),
            rows: zone.rows,
            models,
            selected: zone.recommended.unwrap_or(0),
            advice: Advice {
                sentence: zone.sentence.clone(),
                expected: zone.expected,
                days_needed: zone.days_needed,
                baselines: zone.baselines.clone(),
                number: zone.number.clone(),
                notes: zone.notes.clone(),
            },
            stored,
        }
    }

    pub fn selected_model(&self) -> Option<&ScoredModel> {
        self.models.get(self.selected)
    }

    pub fn recommended_model(&self) -> Option<&ScoredModel> {
        self.models.iter().find(|model| model.is_recommended)
    }
}

fn channels_read(candidate: &Candidate, node: &NodeTraining) -> String {
    let count = candidate.channels.len();
    let mut others = node.candidates.iter();
    let reads_all = others.all(|other| other.channels.len() <= count);
    if reads_all && count > 1 {
        format!("all {count}")
    } else {
        candidate.channels.join(", ")
    }
}
