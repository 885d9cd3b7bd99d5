//! What is new to the sink on some rows. It asks its model only then.

use std::iter::repeat_n;
use std::ops::Range;

use tacit_learn::Model;
use tacit_protocol::Label;
use tacit_recording::Dataset;

use super::{HeardRows, SinkExperiment};
use crate::replay::NO_ROW;

pub(crate) struct News {
    /// The readings that the sink holds after each piece of news, one after another.
    values: Vec<f64>,
    width: usize,
    /// The rows before the first, and then those for which each holds.
    lengths: Vec<usize>,
}

/// A node that has some of the columns that are asked for.
struct HeldNode<'a> {
    heard_rows: &'a HeardRows,
    /// Among those columns.
    places: Range<usize>,
    /// The row whose readings the sink holds.
    row: u32,
}

impl SinkExperiment {
    /// Of the rising `columns`, on the rising `rows`. There is none while a reading is missing.
    pub fn news(&self, dataset: &Dataset, columns: &[usize], rows: &[usize]) -> News {
        let place = |column: usize| columns.partition_point(|&other| other < column);
        let nodes = self.receptions.iter().map(|node| HeldNode {
            heard_rows: &node.heard_rows,
            places: place(node.columns.start)..place(node.columns.end),
            row: NO_ROW,
        });
        let mut nodes = Vec::from_iter(nodes.filter(|node| !node.places.is_empty()));

        let mut held = vec![f64::NAN; columns.len()];
        let mut values = Vec::new();
        let mut lengths = Vec::new();
        let mut length = 0;
        for &row in rows {
            let mut has_news = false;
            for node in &mut nodes {
                let heard_row = node.heard_rows.latest_at(row);
                if heard_row != node.row {
                    has_news = true;
                    node.row = heard_row;
                    for place in node.places.clone() {
                        held[place] = dataset.columns[columns[place]].values[heard_row as usize];
                    }
                }
            }
            if has_news && !held.iter().any(|value| value.is_nan()) {
                values.extend_from_slice(&held);
                lengths.push(std::mem::take(&mut length));
            }
            length += 1;
        }
        lengths.push(length);
        News {
            values,
            width: columns.len(),
            lengths,
        }
    }
}

impl News {
    /// The sink's label on each of the rows.
    pub fn labels(&self, model: &Model) -> Vec<Label> {
        let answers = self
            .values
            .chunks_exact(self.width)
            .map(|held| model.predict(held));
        let mut labels = Vec::new();
        for (label, &length) in [Label::NONE].into_iter().chain(answers).zip(&self.lengths) {
            labels.extend(repeat_n(label, length));
        }
        labels
    }
}
