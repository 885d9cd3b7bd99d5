//! One node, zone or room of a run, with all that was tested on it.

use serde::{Deserialize, Serialize};

use super::Figures;
use crate::upkeep::Upkeep;
use crate::{
    Baseline, Errors, NodeTraining, NumberOutlook, Score, ScoredRows, Study, Training,
    ZoneTraining, text,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subject {
    /// As in `node door`, `zone hall` or `the room`.
    pub name: String,
    /// A node whose zone's recommendation says what it runs.
    pub is_up_to_zone: bool,
    /// As in `on later days`. `None` if nothing was scored.
    pub test: Option<String>,
    pub scored_rows: Option<ScoredRows>,
    /// What is recommended and why, or why nothing is.
    pub sentence: String,
    pub notes: Vec<String>,
    /// The models, and then the baselines.
    pub results: Vec<Figures>,
}

impl Subject {
    /// The zones, and then the nodes.
    pub fn all_of(training: &Training) -> Vec<Self> {
        let of_node = |node: &NodeTraining| {
            let mut zones = training.zones.iter();
            let is_up_to_zone =
                zones.any(|zone| zone.recommended.is_some() && zone.nodes.contains(&node.name));
            Self::of_node(node, is_up_to_zone)
        };
        let zones = training.zones.iter().map(Self::of_zone);
        zones.chain(training.nodes.iter().map(of_node)).collect()
    }

    fn of_node(node: &NodeTraining, is_up_to_zone: bool) -> Self {
        let first = node.candidates.first();
        let models = node.candidates.iter().map(Figures::of_candidate);
        Self {
            name: format!("node {}", node.name),
            is_up_to_zone,
            test: first.and_then(|first| test(first.score.as_ref(), first.errors)),
            scored_rows: node.scored_rows.clone(),
            sentence: node.sentence.clone(),
            notes: node.notes.clone(),
            results: results(models, node.recommended, &node.baselines, &node.number),
        }
    }

    fn of_zone(zone: &ZoneTraining) -> Self {
        let first = zone.candidates.first();
        let ways = zone.candidates.iter().map(Figures::of_way);
        Self {
            name: format!("zone {}", zone.name),
            is_up_to_zone: false,
            test: first.and_then(|first| test(first.score.as_ref(), first.errors)),
            scored_rows: zone.scored_rows.clone(),
            sentence: zone.sentence.clone(),
            notes: zone.notes.clone(),
            results: results(ways, zone.recommended, &zone.baselines, &zone.number),
        }
    }

    pub fn of_study(study: &Study) -> Self {
        let models = study.results.iter().map(Figures::of_result);
        let mut notes = study.notes.clone();
        notes.extend(study.upkeep.as_ref().map(upkeep_note));
        Self {
            name: "the room".to_owned(),
            is_up_to_zone: false,
            test: test(Some(study.any_score()), None),
            scored_rows: study.scored_rows.clone(),
            sentence: study.sentence.clone(),
            notes,
            results: results(models, study.recommended, &study.baselines, &None),
        }
    }

    /// The recommended model, or else the one that scored best.
    pub fn leading(&self) -> Option<&Figures> {
        let models = || self.results.iter().filter(|result| !result.is_baseline);
        let best = || models().min_by(|a, b| b.merit().total_cmp(&a.merit()));
        models().find(|model| model.is_recommended).or_else(best)
    }

    pub fn holds_numbers(&self) -> bool {
        self.results.iter().any(|result| result.mae.is_some())
    }
}

fn upkeep_note(upkeep: &Upkeep) -> String {
    format!(
        "After the first days, F1 is {:.3} with no upkeep, {:.3} with {} a day, and {:.3} with \
         every label.",
        upkeep.frozen,
        upkeep.with_questions,
        text::counted(upkeep.questions_a_day, "question"),
        upkeep.all_labels
    )
}

fn test(score: Option<&Score>, errors: Option<Errors>) -> Option<String> {
    let of_errors = errors.as_ref().map(Errors::test);
    let test = score.map(Score::deciding_test).or(of_errors)?;
    Some(test.to_owned())
}

fn results(
    models: impl Iterator<Item = Figures>,
    recommended: Option<usize>,
    baselines: &[Baseline],
    number: &Option<NumberOutlook>,
) -> Vec<Figures> {
    let mut results = Vec::from_iter(models);
    if let Some(index) = recommended {
        results[index].is_recommended = true;
    }
    results.extend(baselines.iter().map(Figures::of_baseline));
    let of_numbers = number.iter().flat_map(|number| &number.baselines);
    results.extend(of_numbers.map(Figures::of_number_baseline));
    results
}
