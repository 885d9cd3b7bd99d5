//! One node's log from its parts.

use std::collections::HashMap;

use jiff::tz::TimeZone;

use crate::names::key;
use crate::read::part::{Part, Shape};
use crate::read::{Problem, memory};
use crate::recording::keep;
use crate::steps::median_step;
use crate::time::LabTime;
use crate::unit::same_unit;
use crate::{Channel, Findings, NodeLog, limits};

/// Of two rows at one time the first is kept, and the second fills in what it lacks.
pub fn node(
    name: String,
    mut parts: Vec<Part>,
    zone: &TimeZone,
    findings: &mut Findings,
) -> Result<NodeLog, Problem> {
    let is_wide = parts.iter().all(|part| part.shape == Shape::Wide);
    let mut node = NodeLog {
        name,
        ..NodeLog::default()
    };
    if let [only] = &mut parts[..]
        && only.has_one_row_at_each_time()
    {
        node.times = std::mem::take(&mut only.times);
        node.channels = std::mem::take(&mut only.channels);
    } else {
        Merger::merge(&mut node, &parts)?.report(zone, findings)?;
    }
    if node.channels.iter().all(Channel::is_whole) {
        return Ok(node);
    }

    let empty_rows = drop_empty_rows(&mut node);
    if is_wide {
        empty_rows.report("no reading", zone, findings);
    }
    join_staggered_rows(&mut node);
    Ok(node)
}

/// Rows that are left out for one reason.
#[derive(Default)]
struct Tally {
    count: usize,
    earliest: Option<LabTime>,
}

impl Tally {
    fn add(&mut self, time: LabTime) {
        self.count += 1;
        self.earliest = Some(self.earliest.map_or(time, |earliest| earliest.min(time)));
    }

    fn first(&self, zone: &TimeZone) -> Option<String> {
        self.earliest.map(|time| time.readable(zone))
    }

    fn report(&self, why: &str, zone: &TimeZone, findings: &mut Findings) {
        findings.skip("rows", why, self.count, || self.first(zone));
    }
}

struct Merger<'a> {
    node: &'a mut NodeLog,
    /// Positions among the node's channels.
    by_key: HashMap<String, usize>,
    by_exact_name: HashMap<String, usize>,
    /// Rows with the time and the readings of another.
    repeats: Tally,
    /// Rows with the time of another, but other readings.
    clashes: Tally,
}

impl<'a> Merger<'a> {
    fn merge(node: &'a mut NodeLog, parts: &[Part]) -> Result<Self, Problem> {
        node.times = parts.iter().flat_map(|part| &part.times).copied().collect();
        node.times.sort();
        node.times.dedup();

        let mut merger = Self {
            node,
            by_key: HashMap::new(),
            by_exact_name: HashMap::new(),
            repeats: Tally::default(),
            clashes: Tally::default(),
        };
        for part in parts {
            let mut targets = Vec::new();
            for channel in &part.channels {
                targets.push(merger.target_for(channel, &targets)?);
            }
            merger.add_rows(part, &targets);
        }
        Ok(merger)
    }

    /// The node's channel that takes this one, which is added if it is new.
    fn target_for(&mut self, channel: &Channel, taken: &[usize]) -> Result<usize, Problem> {
        let count = self.node.channels.len();
        let mut target = *self.by_key.entry(key(&channel.name)).or_insert(count);
        // Names side by side in one table are different channels, however alike.
        if taken.contains(&target) {
            target = *self
                .by_exact_name
                .entry(channel.name.clone())
                .or_insert(count);
        }
        if target == count {
            self.add_channel(&channel.name)?;
        }

        let unit = &mut self.node.channels[target].unit;
        if unit.is_empty() {
            unit.clone_from(&channel.unit);
        } else if !channel.unit.is_empty() && !same_unit(unit, &channel.unit) {
            return Err(Problem::MixedUnits {
                channel: channel.name.clone(),
                units: [unit.clone(), channel.unit.clone()],
            });
        }
        Ok(target)
    }

    fn add_channel(&mut self, name: &str) -> Result<(), Problem> {
        let rows = self.node.times.len();
        memory::afford_cells(rows)?;
        if rows * self.node.channels.len() > limits::CELLS {
            return Err(Problem::TooManyCells);
        }
        self.node.channels.push(Channel {
            name: name.to_owned(),
            values: vec![f64::NAN; rows],
            ..Channel::default()
        });
        Ok(())
    }

    fn add_rows(&mut self, part: &Part, targets: &[usize]) {
        let first = part.times.first();
        let mut node_row = self.node.times.partition_point(|time| Some(time) < first);
        for (row, &time) in part.times.iter().enumerate() {
            while self.node.times[node_row] < time {
                node_row += 1;
            }

            let mut repeats = false;
            let mut clashes = false;
            for (channel, &target) in part.channels.iter().zip(targets) {
                let value = channel.values[row];
                let known = &mut self.node.channels[target].values[node_row];
                if known.is_nan() {
                    *known = value;
                } else if *known == value {
                    repeats = true;
                } else if !value.is_nan() {
                    clashes = true;
                }
            }
            if clashes {
                self.clashes.add(time);
            } else if repeats {
                self.repeats.add(time);
            }
        }
    }

    /// Fails if so many rows clash that they must be from several nodes.
    fn report(self, zone: &TimeZone, findings: &mut Findings) -> Result<(), Problem> {
        let count = self.clashes.count;
        if count >= 3 && count * 5 > self.node.times.len() {
            return Err(Problem::Clash {
                node: self.node.name.clone(),
                count,
                first: self.clashes.first(zone).unwrap_or_default(),
            });
        }
        self.repeats.report("repeated", zone, findings);
        self.clashes
            .report("a time repeated with other readings", zone, findings);
        Ok(())
    }
}

fn keep_rows(node: &mut NodeLog, are_kept: &[bool]) {
    if are_kept.contains(&false) {
        keep(&mut node.times, are_kept);
        for channel in &mut node.channels {
            keep(&mut channel.values, are_kept);
        }
    }
}

fn drop_empty_rows(node: &mut NodeLog) -> Tally {
    let mut empty_rows = Tally::default();
    let mut are_kept = vec![true; node.times.len()];
    for (row, &time) in node.times.iter().enumerate() {
        if node
            .channels
            .iter()
            .all(|channel| channel.values[row].is_nan())
        {
            empty_rows.add(time);
            are_kept[row] = false;
        }
    }
    keep_rows(node, &are_kept);
    empty_rows
}

/// Makes one row of a sample whose channels were logged a moment apart, at the time of the first.
fn join_staggered_rows(node: &mut NodeLog) {
    let fullest = node
        .channels
        .iter()
        .max_by_key(|channel| channel.readings().count());
    let Some(fullest) = fullest.filter(|channel| !channel.is_whole()) else {
        return;
    };
    let period = median_step(&fullest.reading_times(&node.times));
    let moment = period.unwrap_or_default() / 4;

    let mut are_kept = vec![true; node.times.len()];
    let mut first = 0;
    for (row, is_kept) in are_kept.iter_mut().enumerate().skip(1) {
        let has_room =
            |channel: &Channel| channel.values[first].is_nan() || channel.values[row].is_nan();
        if node.times[row] - node.times[first] > moment || !node.channels.iter().all(has_room) {
            first = row;
            continue;
        }
        for channel in &mut node.channels {
            if channel.values[first].is_nan() {
                channel.values[first] = channel.values[row];
            }
        }
        *is_kept = false;
    }
    keep_rows(node, &are_kept);
}
