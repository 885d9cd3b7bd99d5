//! Bringing channels that were sampled on different clocks onto the same rows.

use crate::recording::UNNAMED_NODE;
use crate::steps::lower_quartile_step;
use crate::time::{LabTime, Length};
use crate::{Channel, NodeLog, Recording};

/// A channel with readings further apart than this, and than its node's samples, is failing and
/// not slow.
const SLOWEST_CHANNEL: Length = Length::minutes(15);

/// One channel on the common rows.
pub(crate) struct Aligned<'a> {
    pub node: &'a NodeLog,
    /// Among the node's channels.
    pub position: usize,
    /// NaN is a row with no reading near it.
    pub values: Vec<f64>,
    /// How far a reading may be from its row.
    pub tolerance: Length,
    /// The furthest that one really is.
    pub largest_shift: Length,
}

impl<'a> Aligned<'a> {
    fn empty(node: &'a NodeLog, position: usize) -> Self {
        Self {
            node,
            position,
            values: Vec::new(),
            tolerance: Length::ZERO,
            largest_shift: Length::ZERO,
        }
    }

    pub fn channel(&self) -> &'a Channel {
        &self.node.channels[self.position]
    }

    /// Gives each of `rows` the nearest reading, if that is near enough.
    fn fill(&mut self, rows: &[LabTime], node_period: Length) {
        let times = self.channel().reading_times(&self.node.times);
        let readings: Vec<_> = self.channel().readings().collect();
        let own_period = lower_quartile_step(&times).filter(|&period| period <= SLOWEST_CHANNEL);
        self.tolerance = tolerance(own_period.unwrap_or(node_period));

        self.values.reserve_exact(rows.len());
        let mut nearest = 0;
        for &row in rows {
            while nearest + 1 < times.len() && times[nearest + 1] - row < row - times[nearest] {
                nearest += 1;
            }
            match times.get(nearest).map(|time| (time - row).abs()) {
                Some(shift) if shift <= self.tolerance => {
                    self.largest_shift = self.largest_shift.max(shift);
                    self.values.push(readings[nearest]);
                }
                _ => self.values.push(f64::NAN),
            }
        }
    }
}

/// Over half a period, for a clock in opposite phase. Under one, so that a missed sample stays
/// missing.
fn tolerance(period: Length) -> Length {
    period * 3 / 4
}

/// Every channel of `nodes` on `times`.
pub(crate) fn align<'a>(nodes: &[&'a NodeLog], times: &[LabTime]) -> Vec<Aligned<'a>> {
    let mut channels = Vec::new();
    for &node in nodes {
        let node_period = node.period().unwrap_or_default();
        let has_these_times = node.times == times;
        for (position, channel) in node.channels.iter().enumerate() {
            let mut aligned = Aligned::empty(node, position);
            if has_these_times && channel.is_whole() {
                aligned.values.clone_from(&channel.values);
            } else {
                aligned.fill(times, node_period);
            }
            channels.push(aligned);
        }
    }
    channels
}

/// The times of the node with the most samples. Where its channels take turns, those of its
/// fullest channel.
pub(crate) fn common_times(nodes: &[&NodeLog]) -> Vec<LabTime> {
    let channels = nodes
        .iter()
        .flat_map(|&node| node.channels.iter().map(move |channel| (node, channel)));
    // Of equals, this takes the first.
    match channels
        .rev()
        .max_by_key(|(_, channel)| channel.readings().count())
    {
        Some((node, channel)) if channel.is_on_most_rows() => node.times.clone(),
        Some((node, channel)) => channel.reading_times(&node.times),
        None => Vec::new(),
    }
}

/// The common times, and each node's own wherever those have a gap.
pub(crate) fn all_times(nodes: &[&NodeLog]) -> Vec<LabTime> {
    let mut times = common_times(nodes);
    for node in nodes {
        let tolerance = tolerance(node.period().unwrap_or_default());
        let has_no_row = |&sample: &LabTime| {
            let too_early = times.partition_point(|&time| time < sample - tolerance);
            times
                .get(too_early)
                .is_none_or(|&time| time > sample + tolerance)
        };
        let without_row: Vec<_> = node.times.iter().copied().filter(has_no_row).collect();
        times.extend(without_row);
        times.sort();
    }
    times
}

impl Recording {
    /// Makes all channels one node's, named like `S1_Temp`. A missing reading stays missing.
    pub fn join_nodes(&mut self) {
        if self.nodes.len() < 2 {
            return;
        }
        let nodes: Vec<_> = self.nodes.iter().collect();
        let mut joined = NodeLog {
            name: UNNAMED_NODE.to_owned(),
            times: all_times(&nodes),
            ..NodeLog::default()
        };
        for aligned in align(&nodes, &joined.times) {
            joined.channels.push(Channel {
                name: format!("{}_{}", aligned.node.name, aligned.channel().name),
                unit: aligned.channel().unit.clone(),
                values: aligned.values,
                encoding: None,
            });
        }
        let first = nodes[0].placement();
        if nodes.iter().all(|node| node.placement() == first) {
            joined.earlier_zones = first.earlier_zones();
            joined.zone.clone_from(first.last());
        }
        self.nodes = vec![joined];
    }
}
