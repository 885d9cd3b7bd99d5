//! What a model's answers are worth and what its packets cost, both in F1.

use std::ops::Range;

use tacit_protocol::Label;
use tacit_recording::Dataset;
use tacit_recording::time::LabTime;

use crate::score::{Confusion, Deviation, Events};

/// What e times the packets cost, in F1.
const PACKETS_COST: f64 = 0.02;
/// What missing every event would cost, in F1.
const MISSES_COST: f64 = 0.3;

/// What it is worth to give `labels` on the labelled `rows`: their F1, less the events that they
/// miss.
pub fn quality(dataset: &Dataset, rows: &[usize], labels: &[Label]) -> f64 {
    let truth = &dataset.target.labels;
    let mut stretches = Vec::<Range<usize>>::new();
    let mut given = Vec::new();
    for (&row, &label) in rows.iter().zip(labels) {
        match stretches.last_mut() {
            Some(last) if truth[last.start] == truth[row] && given.last() == Some(&label) => {
                last.end += 1
            }
            _ => {
                stretches.push(row..row + 1);
                given.push(label);
            }
        }
    }
    quality_of_stretches(dataset, &stretches, &given)
}

/// [`quality`] with one of `labels` for each stretch, whose rows all count as its first.
pub fn quality_of_stretches(
    dataset: &Dataset,
    stretches: &[Range<usize>],
    labels: &[Label],
) -> f64 {
    let first_rows = stretches.iter().map(|stretch| stretch.start);
    let times: Vec<LabTime> = first_rows.clone().map(|row| dataset.times[row]).collect();
    let truth: Vec<_> = first_rows.map(|row| dataset.target.labels[row]).collect();
    let events = Events::of(&times, dataset.period, &truth, labels);

    let mut confusion = Confusion::default();
    for ((stretch, truth), &given) in stretches.iter().zip(truth).zip(labels) {
        if let Some(truth) = truth {
            confusion.add(truth, given, stretch.len() as u64);
        }
    }
    confusion.macro_f1() - MISSES_COST * events.missed as f64 / events.count.max(1) as f64
}

/// In F1. Only its differences mean anything.
pub fn cost_of_packets(packets: usize) -> f64 {
    PACKETS_COST * (packets.max(1) as f64).ln()
}

/// On the scale of an F1 of two classes, so that packets cost the same: 1 for no error, and a half
/// for that of a constant.
pub fn number_quality(deviation: &Deviation, of_constant: &Deviation) -> f64 {
    // Where a constant is always right, any error at all counts for more than packets.
    let usual = of_constant.mean_absolute_error().max(f64::EPSILON);
    1.0 - deviation.mean_absolute_error() / usual / 2.0
}
