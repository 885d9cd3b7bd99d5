//! Bringing channels that were sampled on different clocks onto the same rows.

use serde::Serialize;

use crate::names::listed;
use crate::recording::{UNNAMED_NODE, median_step, step_at};
use crate::time::{LabTime, Length, SECOND};
use crate::{Channel, Column, Dataset, DatasetError, NodeLog, Recording, Target};

/// The period of a node that has a single sample.
pub(crate) const LONE_PERIOD: Length = SECOND;

/// A channel with readings further apart than this, and than its node's samples, is failing and not slow.
const SLOWEST_CHANNEL: Length = Length::minutes(15);

/// What it took to make a dataset. Show its [`notes`](Self::notes) to the user.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Alignment {
    /// No reading is further than this from its row: three quarters of its channel's period.
    pub tolerance: Length,
    /// The furthest that a reading really is from its row.
    pub largest_shift: Length,
    /// Rows for which a channel has no reading.
    pub incomplete_rows: usize,
    /// Channels, as `node.channel`, that would have cost more than half of the rows.
    pub left_out: Vec<String>,
}

impl Alignment {
    /// Sentences for the user. There are none when every row was whole.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.left_out.is_empty() {
            notes.push(format!(
                "Left out, for want of readings on most rows: {}.",
                listed(&self.left_out)
            ));
        }
        if self.incomplete_rows > 0 {
            notes.push(format!(
                "Rows left out because they lack a reading: {}.",
                self.incomplete_rows
            ));
        }
        if self.largest_shift > Length::ZERO {
            let tolerance = self.tolerance.to_string();
            notes.push(format!(
                "Each row takes a channel's nearest reading within {tolerance}."
            ));
        }
        notes
    }
}

/// One channel on the common rows. NaN is a row with no reading near it.
pub(crate) struct Aligned<'a> {
    pub node: &'a NodeLog,
    pub position: usize,
    pub values: Vec<f64>,
    tolerance: Length,
    largest_shift: Length,
}

fn readings<'a>(
    node: &'a NodeLog,
    channel: &'a Channel,
) -> impl Iterator<Item = (LabTime, f64)> + 'a {
    node.times
        .iter()
        .copied()
        .zip(channel.values.iter().copied())
        .filter(|(_, value)| !value.is_nan())
}

/// The times of the node with the most samples. Where its channels take turns, those of its fullest channel.
fn common_times(nodes: &[&NodeLog]) -> Vec<LabTime> {
    let channels = nodes
        .iter()
        .flat_map(|&node| node.channels.iter().map(move |channel| (node, channel)));
    let fullest = channels
        .rev()
        .max_by_key(|(node, channel)| readings(node, channel).count());
    let Some((node, channel)) = fullest else {
        return Vec::new();
    };
    if channel.is_on_most_rows() {
        node.times.clone()
    } else {
        readings(node, channel).map(|(time, _)| time).collect()
    }
}

/// The common times, and each node's own wherever those have a gap.
pub(crate) fn all_times(nodes: &[&NodeLog]) -> Vec<LabTime> {
    let mut times = common_times(nodes);
    for node in nodes {
        let tolerance = tolerance(node.period().unwrap_or_default());
        let is_alone = |&time: &LabTime| {
            times
                .get(times.partition_point(|&it| it < time - tolerance))
                .is_none_or(|&it| it > time + tolerance)
        };
        let alone: Vec<_> = node.times.iter().copied().filter(is_alone).collect();
        times.extend(alone);
        times.sort();
    }
    times
}

/// Over half a period, for a clock in opposite phase; under one, so that a missed sample stays missing.
fn tolerance(period: Length) -> Length {
    period * 3 / 4
}

/// Every channel of `nodes` on `times`.
pub(crate) fn align<'a>(nodes: &[&'a NodeLog], times: &[LabTime]) -> Vec<Aligned<'a>> {
    let mut aligned = Vec::new();
    for &node in nodes {
        let (node_period, same_clock) = (node.period().unwrap_or_default(), node.times == times);
        for (position, channel) in node.channels.iter().enumerate() {
            if same_clock && channel.is_whole() {
                let values = channel.values.clone();
                aligned.push(Aligned {
                    node,
                    position,
                    values,
                    tolerance: Length::ZERO,
                    largest_shift: Length::ZERO,
                });
                continue;
            }
            let (own, readings): (Vec<_>, Vec<_>) = readings(node, channel).unzip();
            // The lower quartile is the period even of a channel that misses more than half of its readings.
            let period = step_at(&own, 4)
                .filter(|&period| period <= SLOWEST_CHANNEL)
                .unwrap_or(node_period);
            let tolerance = tolerance(period);
            let (mut at, mut largest_shift) = (0, Length::ZERO);
            let nearest = |&time: &LabTime| {
                while at + 1 < own.len() && own[at + 1] - time < time - own[at] {
                    at += 1;
                }
                let shift = own
                    .get(at)
                    .map(|own| (own - time).abs())
                    .filter(|&shift| shift <= tolerance);
                largest_shift = largest_shift.max(shift.unwrap_or_default());
                shift.map_or(f64::NAN, |_| readings[at])
            };
            let values = times.iter().map(nearest).collect();
            aligned.push(Aligned {
                node,
                position,
                values,
                tolerance,
                largest_shift,
            });
        }
    }
    aligned
}

impl Recording {
    /// Makes all channels one node's, under names such as `S1_Temp`. A missing reading stays missing.
    pub fn join_nodes(&mut self) {
        let nodes: Vec<_> = self.nodes.iter().collect();
        if nodes.len() < 2 {
            return;
        }
        let times = all_times(&nodes);
        let channel = |Aligned {
                           node,
                           position,
                           values,
                           ..
                       }| {
            let Channel { name, unit, .. } = &node.channels[position];
            Channel {
                name: format!("{}_{name}", node.name),
                unit: unit.clone(),
                values,
                encoding: None,
            }
        };
        let channels = align(&nodes, &times).into_iter().map(channel).collect();
        let zone = nodes[0]
            .zone
            .clone()
            .filter(|_| nodes.iter().all(|node| node.zone == nodes[0].zone));
        self.nodes = vec![NodeLog {
            name: UNNAMED_NODE.to_owned(),
            zone,
            times,
            channels,
        }];
    }
}

impl Dataset {
    /// The channels of `nodes` on common rows, with no labels.
    ///
    /// The node with the most samples gives the times. Each channel gives its nearest reading within three
    /// quarters of its own period, so nothing is carried across a gap. If most rows would still lack a
    /// reading, the emptiest channels are left out.
    pub fn unlabelled(
        recording: &Recording,
        nodes: &[&NodeLog],
    ) -> Result<(Self, Alignment), DatasetError> {
        let times = common_times(nodes);
        if times.is_empty() {
            return Err(DatasetError::NoSamples(listed(
                nodes.iter().map(|node| &node.name),
            )));
        }
        let mut channels = align(nodes, &times);
        let absent =
            |channel: &Aligned| channel.values.iter().filter(|value| value.is_nan()).count();
        let mut fullest_first: Vec<_> = (0..channels.len()).collect();
        fullest_first.sort_by_cached_key(|&at| absent(&channels[at]));

        let (mut whole, mut kept) = (vec![true; times.len()], vec![false; channels.len()]);
        for at in fullest_first {
            let rows = || {
                whole
                    .iter()
                    .zip(&channels[at].values)
                    .map(|(&whole, value)| whole && !value.is_nan())
            };
            if rows().filter(|&whole| whole).count() * 2 >= times.len() {
                (whole, kept[at]) = (rows().collect(), true);
            }
        }

        let mut alignment = Alignment::default();
        let mut columns = Vec::new();
        for (
            Aligned {
                node,
                position,
                values,
                tolerance,
                largest_shift,
            },
            kept,
        ) in channels.drain(..).zip(kept)
        {
            let Channel { name, unit, .. } = &node.channels[position];
            if !kept {
                alignment.left_out.push(format!("{}.{name}", node.name));
                continue;
            }
            alignment.tolerance = alignment.tolerance.max(tolerance);
            alignment.largest_shift = alignment.largest_shift.max(largest_shift);
            let encoding = node.encoding(position);
            columns.push(Column {
                node: node.name.clone(),
                name: name.clone(),
                unit: unit.clone(),
                encoding,
                values,
            });
        }
        alignment.incomplete_rows = whole.iter().filter(|&&is_whole| !is_whole).count();
        let dataset = Self {
            columns,
            target: Target::unlabelled(times.len()),
            period: median_step(&times).unwrap_or(LONE_PERIOD),
            time_zone: recording.time_zone.clone(),
            times,
        };
        Ok((dataset, alignment))
    }
}

/// Keeps the items whose flag is set.
pub(crate) fn keep<T>(items: &mut Vec<T>, flags: &[bool]) {
    let mut flags = flags.iter();
    items.retain(|_| flags.next() == Some(&true));
}
