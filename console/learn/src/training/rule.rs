//! Chooses how much evidence a change needs, by running the node's own code under each rule.

use tacit_node::model::Model;
use tacit_node::settle::{Evidence, FULL_VOTE, MARGIN_UNIT, Rule};
use tacit_protocol::Label;
use tacit_recording::Dataset;
use tacit_recording::time::LabTime;

use crate::PerClass;
use crate::dwell::Dwell;
use crate::samples::Samples;
use crate::score::{Confusion, Events, change_packets};

/// The thresholds to try, in full votes for each square root of a short span's samples.
const THRESHOLDS: [f64; 6] = [0.03125, 0.0625, 0.125, 0.25, 0.5, 1.0];

/// The hold times to try under `debounced`, as shares of the cap on delay.
const HOLD_TIMES: [f64; 6] = [0.0, 0.0625, 0.125, 0.25, 0.5, 1.0];

/// What a rung of the ladder is worth, in F1: a model flickers less on its training rows than it
/// will later.
const CAUTION_BONUS: f64 = 0.001;
/// What e times the packets cost, in F1.
const PACKETS_COST: f64 = 0.02;
/// What missing every event would cost, in F1.
const MISSES_COST: f64 = 0.3;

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
pub struct Firmness(pub(super) usize);

impl Firmness {
    /// The firmest of those with the highest of `merits`, which has one for each rung.
    pub(super) fn with_highest(merits: impl Iterator<Item = f64>) -> Self {
        let best = merits.enumerate().max_by(|(_, a), (_, b)| a.total_cmp(b));
        Self(best.map_or(0, |(rung, _)| rung))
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

    pub fn of_evidence(
        samples: &Samples,
        rows: &[usize],
        model: &Model,
        dwell: &Dwell,
        patience: u16,
    ) -> Self {
        let weights = vote_weights(samples, rows, model);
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
        &self.rules[firmness.0.min(self.rules.len() - 1)]
    }

    pub fn best_on_training_rows(
        &self,
        samples: &Samples,
        rows: &[usize],
        model: &Model,
    ) -> Firmness {
        if self.rules.len() == 1 {
            return Firmness(0);
        }
        let labels = self.run(samples, rows, model);
        let merits = (0..).zip(&labels).map(|(rung, labels)| {
            merit(samples.dataset, rows, labels) + CAUTION_BONUS * f64::from(rung)
        });
        Firmness::with_highest(merits)
    }

    /// For each rung, the labels of the rising, complete `rows`.
    pub fn run(&self, samples: &Samples, rows: &[usize], model: &Model) -> Vec<Vec<Label>> {
        let trial = |&rule| Trial {
            rule,
            evidence: Evidence::EMPTY,
            labels: Vec::with_capacity(rows.len()),
        };
        let mut trials: Vec<_> = self.rules.iter().map(trial).collect();
        run_trials(&mut trials, samples, rows, model);
        trials.into_iter().map(|trial| trial.labels).collect()
    }
}

/// What it is worth to give `labels` on the labelled `rows`: their F1, less their packets and the
/// events that they miss.
pub fn merit(dataset: &Dataset, rows: &[usize], labels: &[Label]) -> f64 {
    quality(dataset, rows, labels) - cost_of_packets(change_packets(labels))
}

/// The same before the packets.
pub fn quality(dataset: &Dataset, rows: &[usize], labels: &[Label]) -> f64 {
    let times: Vec<LabTime> = rows.iter().map(|&row| dataset.times[row]).collect();
    let truth: Vec<_> = rows.iter().map(|&row| dataset.target.labels[row]).collect();
    let events = Events::of(&times, dataset.period, &truth, labels);
    Confusion::of(&truth, labels).macro_f1()
        - MISSES_COST * events.missed as f64 / events.count.max(1) as f64
}

/// In F1. Only its differences mean anything.
pub fn cost_of_packets(packets: usize) -> f64 {
    PACKETS_COST * (packets.max(1) as f64).ln()
}

/// One rule, on its way through some rows.
struct Trial {
    rule: Rule,
    evidence: Evidence,
    labels: Vec<Label>,
}

/// All at once, so that the model judges each row only once.
fn run_trials(trials: &mut [Trial], samples: &Samples, rows: &[usize], model: &Model) {
    let mut last_row = None;
    let mut margins_over_winner = PerClass::<i16>::default();
    samples.visit_features(model.traces(), rows, |row, features| {
        let restarts = last_row.is_none_or(|last| samples.restarts_between(last, row));
        last_row = Some(row);

        let verdict = model.judge(features);
        let classes = verdict.classes();
        let winner = verdict.winner();
        // On most rows every trial holds the winner, and asks for the same margins.
        for (rival, margin) in (0..classes).zip(&mut margins_over_winner) {
            *margin = verdict.margin(rival, winner);
        }
        let margin = |rival, held| {
            if held == winner {
                margins_over_winner[usize::from(rival)]
            } else {
                verdict.margin(rival, held)
            }
        };

        for trial in &mut *trials {
            if restarts {
                trial.evidence.restart();
            }
            let class = trial.evidence.step(&trial.rule, classes, winner, margin);
            trial.labels.push(Label(class));
        }
    });
}

/// Scales margins so that each class's median lead over its nearest rival is a full vote.
fn vote_weights(samples: &Samples, rows: &[usize], model: &Model) -> PerClass<u8> {
    let subsample = samples.subsample(rows, WEIGHING_ROWS);
    let mut leads_by_class = vec![Vec::new(); model.classes().into()];
    samples.visit_features(model.traces(), &subsample.rows, |row, features| {
        let verdict = model.judge(features);
        let Label(class) = samples.label(row);
        let rivals = (0..model.classes()).filter(|&rival| rival != class);
        if let Some(lead) = rivals.map(|rival| verdict.margin(class, rival)).min()
            && lead > 0
        {
            leads_by_class[usize::from(class)].push(lead);
        }
    });

    let mut weights = PerClass::<u8>::default();
    for (weight, mut leads) in weights.iter_mut().zip(leads_by_class) {
        leads.sort_unstable();
        let median = leads.get(leads.len() / 2).copied().unwrap_or(MARGIN_UNIT);
        let nats = f64::from(median) / f64::from(MARGIN_UNIT);
        *weight = (UNIT_WEIGHT / nats.min(SUREST_MARGIN)).ceil() as u8;
    }
    weights
}
