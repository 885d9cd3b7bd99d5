//! A threshold for each column of a dataset, and when it makes a node transmit.

use std::ops::Range;

use serde::Serialize;
use tacit_node::shewhart;
use tacit_protocol::MAX_CHANNELS;
use tacit_protocol::program::ProgramKind;
use tacit_recording::{Column, Dataset};

use crate::node_columns::NodeColumns;

/// A difference of decimals that equals its threshold is no move, however binary fractions round
/// it.
const ROUNDING: f64 = 1e-9;

/// The search for a number of packets scales thresholds by two to a power within this range.
const SCALE_EXPONENTS: Range<f64> = -12.0..20.0;

/// These pin the factor down to 0.2%, which is finer than a threshold's two digits.
const BISECTIONS: usize = 14;

/// How far a channel may move before its node transmits, in the channel's units.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Threshold {
    /// As `node.channel` where nodes differ.
    pub channel: String,
    pub value: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ColumnThresholds {
    /// `None` for a column that may move any distance.
    of_column: Vec<Option<f64>>,
}

impl ColumnThresholds {
    pub fn new(of_column: Vec<Option<f64>>) -> Self {
        Self { of_column }
    }

    /// Rounded, so that what is shown is what was used.
    pub fn scaled(&self, factor: f64) -> Self {
        let scale = |threshold: &Option<f64>| Some(to_two_digits((*threshold)? * factor));
        Self::new(self.of_column.iter().map(scale).collect())
    }

    /// Scaled by the one factor that comes nearest to `target` packets.
    pub fn scaled_to_packets(&self, dataset: &Dataset, target: usize) -> Self {
        let mut exponents = SCALE_EXPONENTS;
        let mut nearest = self.clone();
        let mut nearest_distance = usize::MAX;
        for _ in 0..BISECTIONS {
            let exponent = exponents.start.midpoint(exponents.end);
            let scaled = self.scaled(exponent.exp2());
            let packets = scaled.count_moves(dataset);
            if packets > target {
                exponents.start = exponent;
            } else {
                exponents.end = exponent;
            }

            let distance = packets.abs_diff(target);
            if distance < nearest_distance {
                nearest = scaled;
                nearest_distance = distance;
            }
        }
        nearest
    }

    fn count_moves(&self, dataset: &Dataset) -> usize {
        NodeColumns::split(dataset)
            .iter()
            .flat_map(|node| self.moves(node, dataset.times.len()))
            .filter(|&has_moved| has_moved)
            .count()
    }

    /// For each row, whether `node` transmits. It goes by the recording's own values, where a real
    /// node would go by whole steps of its scale.
    pub fn moves(&self, node: &NodeColumns, row_count: usize) -> Vec<bool> {
        let watched: Vec<_> = self
            .of_node(node)
            .map(|(column, threshold)| {
                let threshold = threshold.unwrap_or(f64::INFINITY);
                (&column.values, threshold + ROUNDING)
            })
            .collect();

        let mut moves = vec![false; row_count];
        let mut sent_row = 0;
        for (row, is_sent) in moves.iter_mut().enumerate() {
            let any_moved = watched
                .iter()
                .any(|&(values, threshold)| has_moved(values[sent_row], values[row], threshold));
            if row == 0 || any_moved {
                *is_sent = true;
                sent_row = row;
            }
        }
        moves
    }

    /// The bytes that make a real `node` use these thresholds.
    pub fn program(&self, node: &NodeColumns) -> Vec<u8> {
        let mut program = ProgramKind::Shewhart.header().to_vec();
        for (column, threshold) in self.of_node(node).take(MAX_CHANNELS) {
            let steps = match threshold {
                // A move must exceed its threshold, and readings are whole steps, so rounding down
                // changes nothing.
                Some(threshold) => ((threshold + ROUNDING) / column.encoding.resolution()) as u16,
                None => u16::MAX,
            };
            program.extend(shewhart::entry(column.encoding.id, steps));
        }
        program
    }

    /// Each threshold once, under the shortest name that tells it apart.
    pub fn named(&self, dataset: &Dataset) -> Vec<Threshold> {
        let columns = || dataset.columns.iter().zip(&self.of_column);
        let mut named = Vec::new();
        for (column, threshold) in columns() {
            let Some(value) = *threshold else { continue };
            let is_shared = columns()
                .filter(|(other, _)| other.name == column.name)
                .all(|(_, other_threshold)| other_threshold == threshold);
            let channel = if is_shared {
                column.name.clone()
            } else {
                format!("{}.{}", column.node, column.name)
            };

            let threshold = Threshold { channel, value };
            if !named.contains(&threshold) {
                named.push(threshold);
            }
        }
        named
    }

    fn of_node<'a>(
        &self,
        node: &NodeColumns<'a>,
    ) -> impl Iterator<Item = (&'a Column, Option<f64>)> {
        let thresholds = &self.of_column[node.positions.clone()];
        node.columns.iter().zip(thresholds.iter().copied())
    }
}

fn to_two_digits(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}

/// As on a node, a reading's coming or going is a move, whatever the threshold.
fn has_moved(sent: f64, value: f64, threshold: f64) -> bool {
    sent.is_nan() != value.is_nan() || (value - sent).abs() > threshold
}
