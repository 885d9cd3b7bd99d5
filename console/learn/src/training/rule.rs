//! Chooses how much evidence a change needs, by running the node's own code over the training rows.

use tacit_node::model::Model;
use tacit_node::settle::{Evidence, FULL_VOTE, MARGIN_UNIT, Rule};
use tacit_protocol::{Label, MAX_CLASSES};

use super::dwell::Dwell;
use super::samples::Samples;
use crate::rows::PerClass;
use crate::score::{Confusion, Events, change_packets};

/// The thresholds to try, in full votes for each square root of a short span's samples.
const THRESHOLDS: [f64; 6] = [0.03125, 0.0625, 0.125, 0.25, 0.5, 1.0];
/// What twice the threshold is worth, in F1: a model flickers less on its training rows than it will later.
const CAUTION: f64 = 0.001;
/// What e times the packets cost, in F1.
const PACKETS_COST: f64 = 0.02;
/// What missing every event would cost, in F1.
const MISSES_COST: f64 = 0.3;
/// The heat of a change lasts this share of a usual span.
const COOLING_SPAN: f64 = 1.0 / 4.0;
/// In nats. A Gaussian model's margins reach thousands, and mean no more than this does.
const SUREST: f64 = 8.0;
const SAMPLE_ROWS: usize = 600;

pub(super) fn choose(
    samples: &Samples,
    rows: &[usize],
    model: &Model,
    dwell: &Dwell,
    patience: u16,
) -> Rule {
    if patience == 0 {
        return Rule::ON_CHANGE;
    }
    let (weights, cooling) = (weights(samples, rows, model), dwell.rate(COOLING_SPAN));
    let mut trials = THRESHOLDS.map(|votes| {
        let threshold = (votes * dwell.short.sqrt() * f64::from(FULL_VOTE)) as u16;
        (
            Rule {
                patience,
                threshold,
                cooling,
                weights,
            },
            Evidence::EMPTY,
            Vec::with_capacity(rows.len()),
        )
    });
    let mut last_row = None;
    let mut behind = [0; MAX_CLASSES];
    samples.visit(model.traces(), rows, |row, features| {
        let verdict = model.judge(features);
        let (classes, winner) = (verdict.classes(), verdict.winner());
        // On most rows every trial holds the winner, and asks for the same margins.
        (0..classes)
            .zip(&mut behind)
            .for_each(|(rival, margin)| *margin = verdict.margin(rival, winner));
        let margin = |rival, held| {
            if held == winner {
                behind[usize::from(rival)]
            } else {
                verdict.margin(rival, held)
            }
        };
        let restarts = last_row
            .replace(row)
            .is_none_or(|last| samples.restarts_between(last, row));
        for (rule, evidence, labels) in &mut trials {
            if restarts {
                evidence.restart();
            }
            labels.push(Label(evidence.step(rule, classes, winner, margin)));
        }
    });

    let truth: Vec<_> = rows
        .iter()
        .map(|&row| samples.dataset.target.labels[row])
        .collect();
    let times: Vec<_> = rows.iter().map(|&row| samples.dataset.times[row]).collect();
    let merit = |labels: &[Label]| {
        let missed = Events::of(&times, samples.dataset.period, &truth, labels).missed as f64;
        Confusion::of(&truth, labels).macro_f1()
            - PACKETS_COST * (change_packets(labels) as f64).ln()
            - MISSES_COST * missed / dwell.spans as f64
    };
    let merits = trials.iter().map(|(rule, _, labels)| {
        (
            *rule,
            merit(labels) + CAUTION * f64::from(rule.threshold).log2(),
        )
    });
    merits
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(Rule::ON_CHANGE, |(rule, _)| rule)
}

/// Scales margins so that each class's median lead over its nearest rival is a full vote.
fn weights(samples: &Samples, rows: &[usize], model: &Model) -> PerClass<u8> {
    let mut leads = PerClass::<Vec<i16>>::default();
    samples.visit(
        model.traces(),
        &samples.subsample(rows, SAMPLE_ROWS).rows,
        |row, features| {
            let (verdict, class) = (model.judge(features), samples.label(row));
            let rivals = (0..model.classes()).filter(|&rival| rival != class);
            let lead = rivals.map(|rival| verdict.margin(class, rival)).min();
            leads[usize::from(class)].extend(lead.filter(|&lead| lead > 0));
        },
    );
    let mut weights = [0; MAX_CLASSES];
    for (weight, leads) in weights
        .iter_mut()
        .zip(&mut leads)
        .take(model.classes().into())
    {
        leads.sort_unstable();
        let nats = leads
            .get(leads.len() / 2)
            .map_or(1.0, |&lead| f64::from(lead) / f64::from(MARGIN_UNIT));
        *weight = (256.0 / nats.min(SUREST)).ceil() as u8;
    }
    weights
}
