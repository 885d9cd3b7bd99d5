//! The rules for how much evidence a change needs.

use tacit_node::model::Model;
use tacit_node::settle::{FULL_VOTE, MARGIN_UNIT, Rule};
use tacit_protocol::Label;

use super::lesson::Lesson;
use crate::PerClass;
use crate::dwell::Dwell;
use crate::median::median;

/// The thresholds to try, in full votes for each square root of a short span's samples.
const THRESHOLDS: [f64; 6] = [0.03125, 0.0625, 0.125, 0.25, 0.5, 1.0];

/// The hold times to try under `debounced`, as shares of the cap on delay.
const HOLD_TIMES: [f64; 6] = [0.0, 0.0625, 0.125, 0.25, 0.5, 1.0];

/// What a rung of the ladder is worth, in F1: a model flickers less on its training rows than it
/// will later.
const CAUTION_BONUS: f64 = 0.001;

/// The heat of a change lasts this share of a usual span.
const COOLING_SPAN: f64 = 1.0 / 4.0;

/// In nats. A Gaussian model's margins reach thousands, and mean no more than this does.
const SUREST_MARGIN: f64 = 8.0;
/// The weight that makes a lead of one nat a full vote.
const UNIT_WEIGHT: f64 = 256.0;
/// Enough for a median.
const WEIGHING_ROWS: usize = 600;

/// A rung of a [`Ladder`]. It means the same to a model that has learned from more rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Firmness {
    pub(super) rung: usize,
}

impl Firmness {
    /// The firmest of those with the highest of `merits`, which has one for each rung.
    pub(super) fn with_highest(merits: impl Iterator<Item = f64>) -> Self {
        let best = merits.enumerate().max_by(|(_, a), (_, b)| a.total_cmp(b));
        let rung = best.map_or(0, |(rung, _)| rung);
        Self { rung }
    }

    /// The same for merits on the rows that the model learned from.
    pub(super) fn best_in_training(merits: impl Iterator<Item = f64>) -> Self {
        let rungs = (0..).zip(merits);
        Self::with_highest(rungs.map(|(rung, merit)| merit + CAUTION_BONUS * f64::from(rung)))
    }
}

/// The rules that one model could have, from the quickest to the firmest.
pub struct Ladder {
    rules: Vec<Rule>,
}

impl Ladder {
    pub fn on_change() -> Self {
        Self {
            rules: vec![Rule::ON_CHANGE],
        }
    }

    /// Without weights there are no votes, so only patience changes the label.
    pub fn of_hold_times(longest: u16) -> Self {
        let rule = |share: f64| match (share * f64::from(longest)).ceil() as u16 {
            0 => Rule::ON_CHANGE,
            patience => Rule {
                patience,
                threshold: 1,
                ..Rule::ON_CHANGE
            },
        };
        Self {
            rules: HOLD_TIMES.map(rule).into(),
        }
    }

    pub fn of_evidence(lesson: &Lesson, model: &Model, dwell: &Dwell, patience: u16) -> Self {
        let weights = vote_weights(lesson, model);
        let rule = |votes: f64| Rule {
            patience,
            threshold: (votes * dwell.short_span.sqrt() * f64::from(FULL_VOTE)) as u16,
            cooling: dwell.rate(COOLING_SPAN),
            weights,
        };
        Self {
            rules: THRESHOLDS.map(rule).into(),
        }
    }

    pub fn rule(&self, firmness: Firmness) -> &Rule {
        &self.rules[firmness.rung.min(self.rules.len() - 1)]
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }
}

/// Scales margins so that each class's median lead over its nearest rival is a full vote.
fn vote_weights(lesson: &Lesson, model: &Model) -> PerClass<u8> {
    let mut leads_by_class = vec![Vec::new(); model.classes().into()];
    for (row, features) in lesson.examples(WEIGHING_ROWS) {
        let verdict = model.judge(features);
        let Label(class) = lesson.samples.label(row);
        let rivals = (0..model.classes()).filter(|&rival| rival != class);
        if let Some(lead) = rivals.map(|rival| verdict.margin(class, rival)).min()
            && lead > 0
        {
            leads_by_class[usize::from(class)].push(lead);
        }
    }

    let mut weights = PerClass::<u8>::default();
    for (weight, leads) in weights.iter_mut().zip(leads_by_class) {
        let usual_lead = median(leads).unwrap_or(MARGIN_UNIT);
        let nats = f64::from(usual_lead) / f64::from(MARGIN_UNIT);
        *weight = (UNIT_WEIGHT / nats.min(SUREST_MARGIN)).ceil() as u8;
    }
    weights
}
