//! Warning of columns that were probably made from the label.

use std::collections::HashSet;

use itertools::Itertools;
use tacit_learn::Kind;
use tacit_learn::features::Features;
use tacit_protocol::MAX_CLASSES;
use tacit_recording::{Column, Dataset, Recording};

use crate::quick_test::QuickTest;

/// The macro F1 at which one column alone is too good to be a sensor.
const TOO_GOOD_F1: f64 = 0.995;

const TESTED_MODELS: [Kind; 2] = [Kind::Gnb, Kind::Tree];

/// A sentence for each column that tells the label by itself.
pub(crate) fn giveaway_notes(dataset: &Dataset, recording: &Recording) -> Vec<String> {
    let Some(test) = QuickTest::new(dataset, dataset.times.len(), Features::READINGS, 0) else {
        return Vec::new();
    };

    let task = match &dataset.target.classes[..] {
        [_, higher] if dataset.target.holds_numbers() => format!(" at telling when it is {higher}"),
        _ => String::new(),
    };
    let mut notes = Vec::new();
    for (position, column) in dataset.columns.iter().enumerate() {
        let is_too_good = |kind| test.macro_f1(kind, &[position]) >= TOO_GOOD_F1;
        if !is_known_sensor(column, recording)
            && sorts_the_classes(column, dataset, &test.folds.rows)
            && TESTED_MODELS.into_iter().any(is_too_good)
        {
            notes.push(format!(
                "The column {} of {} gives the label away: alone it scores an F1 of {TOO_GOOD_F1} \
                 or more{task}. If it was made from the label and is no sensor, leave it out with \
                 --features.",
                column.name, column.node
            ));
        }
    }
    notes
}

/// Whether the classes of the labelled `rows` mostly lie apart once they are sorted by `column`.
/// Few of hundreds of sensors pass, and it spares the others their fits.
fn sorts_the_classes(column: &Column, dataset: &Dataset, rows: &[usize]) -> bool {
    let pairs = rows
        .iter()
        .map(|&row| (column.values[row], dataset.target.labels[row]));
    let sorted = pairs.sorted_by(|(one, _), (other, _)| one.total_cmp(other));
    let stretches = sorted.map(|(_, label)| label).dedup().count();
    let counts = rows.iter().counts_by(|&row| dataset.target.labels[row]);
    let rarer_rows = rows.len() - counts.into_values().max().unwrap_or(0);
    stretches <= MAX_CLASSES + rarer_rows / 2
}

/// Whether a node of ours measured `column`, and it has a unit, or more values than a switch or a
/// class could. It cannot have been made from the label then.
fn is_known_sensor(column: &Column, recording: &Recording) -> bool {
    let Some(node) = recording.node(&column.node) else {
        return false;
    };
    let mut channels = node.channels.iter();
    channels.any(|channel| {
        channel.name == column.name
            && channel.encoding.is_some()
            && (!channel.unit.is_empty() || has_more_values_than_classes(&column.values))
    })
}

fn has_more_values_than_classes(values: &[f64]) -> bool {
    let mut distinct = HashSet::new();
    for value in values.iter().filter(|value| !value.is_nan()) {
        distinct.insert(value.to_bits());
        if distinct.len() > MAX_CLASSES {
            return true;
        }
    }
    false
}
