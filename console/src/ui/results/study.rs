//! A study's results, in the order that they are listed.

use std::cmp::Ordering;

use tacit_learn::Scheme;
use tacit_learn::features::Features;
use tacit_study::{SchemeResult, report};

use super::{Advice, ScoredModel};
use crate::workflow::study::Studied;

pub struct StudyResults {
    /// The best trade-offs by rising packets, and then the rest by falling F1.
    pub rows: Vec<StudyRow>,
    pub selected: usize,
    pub classes: Vec<String>,
    pub summary: String,
    pub advice: Advice,
}

pub struct StudyRow {
    /// Its position in the study.
    pub index: usize,
    pub model: ScoredModel,
    /// It is recommended, a best trade-off or the best of its experiment.
    pub stands_out: bool,
}

impl StudyResults {
    pub fn new(studied: &Studied) -> Self {
        let study = &studied.study;
        let highlights = report::highlights(study);
        let mut rows = Vec::new();
        for (index, result) in study.results.iter().enumerate() {
            let model = ScoredModel {
                errors: None,
                title: result.title(),
                scheme: result.scheme,
                reads: what_it_reads(result),
                features: result.score.features().unwrap_or(Features::READINGS),
                behaviour: result
                    .subsampled_to
                    .map(|rows| format!("It learned from only {rows} rows.")),
                score: Some(result.score.clone()),
                cost: result.deciding_cost().clone(),
                paper_packets: Some(result.cost.traffic.packets),
                is_recommended: study.recommended == Some(index),
                is_best_trade_off: result.best_trade_off,
            };
            rows.push(StudyRow {
                index,
                model,
                stands_out: highlights.contains(&index),
            });
        }
        rows.sort_by(|a, b| listing_order(&a.model, &b.model));
        let recommended = rows.iter().position(|row| row.model.is_recommended);

        let promising = match study.recommended {
            Some(index) => study.results.get(index),
            None => SchemeResult::best(&study.results),
        };
        let mut notes = study.notes.clone();
        notes.push(studied.options.conditions());
        Self {
            rows,
            selected: recommended.unwrap_or(0),
            classes: study.classes.clone(),
            summary: study.summary(),
            advice: Advice {
                number: None,
                sentence: study.sentence.clone(),
                expected: promising.and_then(|result| result.score.expected()),
                days_needed: study.days_needed,
                baselines: study.baselines.clone(),
                notes,
            },
        }
    }

    pub fn selected_row(&self) -> &StudyRow {
        &self.rows[self.selected]
    }

    pub fn models(&self) -> impl Iterator<Item = &ScoredModel> {
        self.rows.iter().map(|row| &row.model)
    }

    pub fn best_trade_offs(&self) -> impl Iterator<Item = &ScoredModel> {
        self.models().take_while(|model| model.is_best_trade_off)
    }
}

fn what_it_reads(result: &SchemeResult) -> String {
    let thresholds = result.thresholds_text();
    if result.scheme == Scheme::Fused {
        "the sensors that it chose".to_owned()
    } else if thresholds.is_empty() {
        "all channels".to_owned()
    } else {
        thresholds
    }
}

fn listing_order(a: &ScoredModel, b: &ScoredModel) -> Ordering {
    let by_falling_f1 = b.deciding_f1().total_cmp(&a.deciding_f1());
    match (a.is_best_trade_off, b.is_best_trade_off) {
        (true, true) => a.packets().cmp(&b.packets()).then(by_falling_f1),
        (true, false) => Ordering::Less,
        (false, true) => Ordering::Greater,
        (false, false) => by_falling_f1,
    }
}
