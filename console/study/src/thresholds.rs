//! Shewhart's thresholds: the user's, derived ones, and ones loosened to a packet count.

use std::ops::Range;
use std::str::FromStr;

use serde::Serialize;
use tacit_learn::{Input, SavedModel, Scheme};
use tacit_node::shewhart;
use tacit_protocol::{MAX_CHANNELS, program};
use tacit_recording::{Column, Dataset};

use crate::Error;

/// The derived sets, in standard deviations of each channel.
const DERIVED_SPREADS: [f64; 4] = [0.1, 0.25, 0.5, 1.0];

/// A difference of decimals that equals its threshold is no move, however binary fractions round it.
const ROUNDING: f64 = 1e-9;

/// One set as the user gave it: `0.5,1,1` or `Temp=0.5,Light=10`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Thresholds {
    /// One for each channel name, or one for all.
    InOrder(Vec<f64>),
    /// A channel that is not named travels with the others, and causes no packet.
    Named(Vec<(String, f64)>),
}

/// How far a channel may move before its node transmits, in the channel's units.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Threshold {
    /// As `node.channel` where nodes differ.
    pub channel: String,
    pub value: f64,
}

impl FromStr for Thresholds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| {
            let value = text
                .trim()
                .parse()
                .ok()
                .filter(|value: &f64| value.is_finite() && *value >= 0.0);
            value.ok_or_else(|| {
                format!(
                    "\"{text}\" is not a number of zero or more; write 0.5,1 or Temp=0.5,Light=1"
                )
            })
        };
        let parts = text.trim().trim_end_matches(',').split(',');
        if !text.contains('=') {
            return parts
                .map(number)
                .collect::<Result<_, _>>()
                .map(Self::InOrder);
        }
        let named = parts.map(|part| {
            let (name, value) = part
                .rsplit_once('=')
                .ok_or("name every threshold or none, as in Temp=0.5,Light=1")?;
            Ok((name.trim().to_owned(), number(value)?))
        });
        named.collect::<Result<_, _>>().map(Self::Named)
    }
}

/// A threshold for each column of a dataset that is watched.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Limits(Vec<Option<f64>>);

impl Limits {
    /// `features` are the names that the user chose the dataset's columns by.
    pub fn resolve(
        given: &Thresholds,
        dataset: &Dataset,
        features: &[String],
    ) -> Result<Self, Error> {
        let names = channel_names(dataset);
        let named: Vec<_> = match given {
            Thresholds::Named(named) => named.clone(),
            Thresholds::InOrder(values) if values.len() == 1 || values.len() == names.len() => {
                let value = |column: &Column| {
                    names
                        .iter()
                        .zip(values.iter().cycle())
                        .find(|(name, _)| **name == column.name)
                };
                return Ok(Self(
                    dataset
                        .columns
                        .iter()
                        .map(|column| value(column).map(|(_, &value)| value))
                        .collect(),
                ));
            }
            Thresholds::InOrder(values) if values.len() == features.len() => features
                .iter()
                .cloned()
                .zip(values.iter().copied())
                .collect(),
            Thresholds::InOrder(values) => {
                return Err(Error::ThresholdCount {
                    given: values.len(),
                    channels: names,
                });
            }
        };
        let mut limits = vec![None; dataset.columns.len()];
        for (name, value) in named {
            for column in columns_named(dataset, name)? {
                limits[column] = Some(value);
            }
        }
        Ok(Self(limits))
    }

    /// Channels of one name share a threshold, as the paper's do. No label has a say.
    pub fn derived(dataset: &Dataset) -> Vec<Self> {
        let variances: Vec<_> = dataset
            .columns
            .iter()
            .map(|column| variance(&column.values))
            .collect();
        let spread = |column: &Column| {
            let alike = || {
                dataset
                    .columns
                    .iter()
                    .zip(&variances)
                    .filter(|(other, _)| other.name == column.name)
            };
            (alike().map(|(_, variance)| variance).sum::<f64>() / alike().count() as f64).sqrt()
        };
        let spreads = Self(
            dataset
                .columns
                .iter()
                .map(|column| Some(spread(column)))
                .collect(),
        );
        let mut sets = DERIVED_SPREADS.map(|factor| spreads.times(factor)).to_vec();
        sets.dedup();
        sets
    }

    /// To two significant digits, so that what is shown is what was used.
    fn times(&self, factor: f64) -> Self {
        let rounded = |value: f64| format!("{value:.1e}").parse().unwrap_or(value);
        Self(
            self.0
                .iter()
                .map(|limit| limit.map(|limit| rounded(limit * factor)))
                .collect(),
        )
    }

    /// All thresholds times the one factor that comes nearest to `target` packets.
    pub fn matched(&self, dataset: &Dataset, target: usize) -> Self {
        let (mut low, mut high) = (-12f64, 20f64);
        let mut nearest = (usize::MAX, self.clone());
        for _ in 0..14 {
            let exponent = low.midpoint(high);
            let limits = self.times(exponent.exp2());
            let moves = |node| {
                limits
                    .moves(dataset, node)
                    .into_iter()
                    .filter(|&moved| moved)
                    .count()
            };
            let packets: usize = nodes(dataset).map(moves).sum();
            if packets > target {
                low = exponent
            } else {
                high = exponent
            }
            if packets.abs_diff(target) < nearest.0 {
                nearest = (packets.abs_diff(target), limits);
            }
        }
        nearest.1
    }

    /// The rows on which the node with these `columns` transmits. It goes by the recording's own values, where
    /// a node would go by whole steps of its scale.
    pub fn moves(&self, dataset: &Dataset, columns: Range<usize>) -> Vec<bool> {
        let watched: Vec<_> = columns
            .filter_map(|at| Some((&dataset.columns[at].values, self.0[at]? + ROUNDING)))
            .collect();
        let mut sent = 0;
        let is_sent = |row: usize| {
            let moved = row == 0
                || watched
                    .iter()
                    .any(|(values, limit)| has_moved(values[sent], values[row], *limit));
            if moved {
                sent = row;
            }
            moved
        };
        (0..dataset.times.len()).map(is_sent).collect()
    }

    pub fn listed(&self, dataset: &Dataset) -> Vec<Threshold> {
        let columns = || dataset.columns.iter().zip(&self.0);
        let mut listed = Vec::new();
        for (column, &limit) in columns() {
            let is_shared =
                columns().all(|(other, &its)| other.name != column.name || its == limit);
            let channel = if is_shared {
                column.name.clone()
            } else {
                format!("{}.{}", column.node, column.name)
            };
            let threshold = limit.map(|value| Threshold { channel, value });
            listed.extend(threshold.filter(|threshold| !listed.contains(threshold)));
        }
        listed
    }

    /// The program of the node with these `columns`.
    pub fn program(&self, dataset: &Dataset, columns: Range<usize>) -> SavedModel {
        let mut model = streaming(dataset, columns.clone());
        model.scheme = Scheme::Shewhart;
        model.program = program::ProgramKind::Shewhart.header().to_vec();
        for at in columns.take(MAX_CHANNELS) {
            let encoding = dataset.columns[at].encoding;
            // A move must exceed its threshold, and readings are whole steps, so rounding down changes nothing.
            let steps = self.0[at].map_or(u16::MAX, |limit| {
                ((limit + ROUNDING) / encoding.resolution()) as u16
            });
            model.program.extend(shewhart::entry(encoding.id, steps));
        }
        model
    }
}

/// The `full` program of the node with these `columns`.
pub(crate) fn streaming(dataset: &Dataset, columns: Range<usize>) -> SavedModel {
    SavedModel {
        period: dataset.period,
        inputs: dataset.columns[columns].iter().map(Input::from).collect(),
        ..SavedModel::full()
    }
}

/// Each node's columns.
pub(crate) fn nodes(dataset: &Dataset) -> impl Iterator<Item = Range<usize>> {
    let widths = dataset
        .columns
        .chunk_by(|a, b| a.node == b.node)
        .map(<[_]>::len);
    widths.scan(0, |end, width| {
        Some(std::mem::replace(end, *end + width)..*end)
    })
}

/// The columns that `name` chooses, as it would in `--features`.
fn columns_named(dataset: &Dataset, name: String) -> Result<Vec<usize>, Error> {
    let empty = |it: &Column| Column {
        node: it.node.clone(),
        name: it.name.clone(),
        unit: it.unit.clone(),
        encoding: it.encoding,
        values: Vec::new(),
    };
    let mut outline = Dataset {
        columns: dataset.columns.iter().map(empty).collect(),
        ..dataset.with_columns(&[])
    };
    outline.select(&[name])?;
    let is_chosen = |it: &Column| {
        outline
            .columns
            .iter()
            .any(|own| (&own.node, &own.name) == (&it.node, &it.name))
    };
    Ok((0..dataset.columns.len())
        .filter(|&at| is_chosen(&dataset.columns[at]))
        .collect())
}

/// Each name once, in order.
fn channel_names(dataset: &Dataset) -> Vec<String> {
    let mut names = Vec::new();
    for column in &dataset.columns {
        if !names.contains(&column.name) {
            names.push(column.name.clone());
        }
    }
    names
}

/// As on a node, a reading's coming or going is a move, whatever the threshold.
fn has_moved(sent: f64, value: f64, threshold: f64) -> bool {
    sent.is_nan() != value.is_nan() || (value - sent).abs() > threshold
}

fn variance(values: &[f64]) -> f64 {
    let readings = || values.iter().filter(|value| !value.is_nan());
    let count = readings().count() as f64;
    let mean = readings().sum::<f64>() / count;
    readings().map(|value| (value - mean).powi(2)).sum::<f64>() / count
}
