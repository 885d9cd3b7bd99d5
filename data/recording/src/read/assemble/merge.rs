//! One node's log from its parts.

use std::collections::{BTreeSet, HashMap};

use jiff::tz::TimeZone;

use super::staggered::join_staggered_rows;
use crate::names::key;
use crate::read::part::{Part, Shape};
use crate::read::{Problem, memory};
use crate::recording::keep;
use crate::time::LabTime;
use crate::unit::convert;
use crate::{Channel, Findings, NodeLog, limits};

/// Rows at one time become one, unless one part gives them different readings. Where two parts do,
/// the first counts.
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
        let first = || Some(empty_rows.first()?.readable(zone));
        findings.skip("rows", "no reading", empty_rows.len(), first);
        findings.empty_rows.insert(node.name.clone(), empty_rows);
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
    /// Rows with the time of one in another part, but other readings.
    clashes: Tally,
    /// The same within one part. These are kept.
    shared_times: Tally,
}

impl<'a> Merger<'a> {
    fn merge(node: &'a mut NodeLog, parts: &[Part]) -> Result<Self, Problem> {
        node.times = all_times(parts);

        let mut merger = Self {
            node,
            by_key: HashMap::new(),
            by_exact_name: HashMap::new(),
            repeats: Tally::default(),
            clashes: Tally::default(),
            shared_times: Tally::default(),
        };
        for part in parts {
            let targets = merger.targets_for(&part.channels)?;
            merger.add_rows(part, &targets);
        }
        Ok(merger)
    }

    /// The node's channel that takes each of these, which is added if it is new. Names side by side
    /// are different channels, however alike.
    fn targets_for(&mut self, channels: &[Channel]) -> Result<Vec<usize>, Problem> {
        let exact = |channel: &Channel| self.by_exact_name.get(&channel.name).copied();
        let exact: Vec<_> = channels.iter().map(exact).collect();

        let mut targets = Vec::new();
        for (channel, &namesake) in channels.iter().zip(&exact) {
            let alike = self.by_key.get(&key(&channel.name)).copied();
            let known = namesake.or(alike.filter(|&alike| !exact.contains(&Some(alike))));
            let target = match known.filter(|known| !targets.contains(known)) {
                Some(known) => known,
                None => self.add_channel(&channel.name)?,
            };
            self.agree_on_unit(channel, target)?;
            self.node.channels[target].simulated |= channel.simulated;
            targets.push(target);
        }
        Ok(targets)
    }

    fn agree_on_unit(&mut self, channel: &Channel, target: usize) -> Result<(), Problem> {
        let unit = &mut self.node.channels[target].unit;
        if unit.is_empty() {
            unit.clone_from(&channel.unit);
        } else if convert(0.0, &channel.unit, unit).is_none() {
            return Err(Problem::MixedUnits {
                channel: channel.name.clone(),
                units: [unit.clone(), channel.unit.clone()],
            });
        }
        Ok(())
    }

    fn add_channel(&mut self, name: &str) -> Result<usize, Problem> {
        let rows = self.node.times.len();
        memory::afford_cells(rows)?;
        if rows * self.node.channels.len() > limits::CELLS {
            return Err(Problem::TooManyCells);
        }
        let position = self.node.channels.len();
        self.by_key.entry(key(name)).or_insert(position);
        self.by_exact_name
            .entry(name.to_owned())
            .or_insert(position);
        self.node.channels.push(Channel {
            name: name.to_owned(),
            values: vec![f64::NAN; rows],
            ..Channel::default()
        });
        Ok(position)
    }

    fn add_rows(&mut self, part: &Part, targets: &[usize]) {
        let first = part.times.first();
        let mut node_row = self.node.times.partition_point(|time| Some(time) < first);
        let is_fast = part.outruns_milliseconds();
        for (row, (&time, is_further)) in part.times.iter().zip(part.further_samples()).enumerate()
        {
            if is_further {
                node_row += 1;
            }
            if is_further && !is_fast {
                self.shared_times.add(time);
            }
            while self.node.times[node_row] < time {
                node_row += 1;
            }

            let mut repeats = false;
            let mut clashes = false;
            for (channel, &target) in part.channels.iter().zip(targets) {
                let Channel { unit, values, .. } = &mut self.node.channels[target];
                let value = convert(channel.values[row], &channel.unit, unit).unwrap_or(f64::NAN);
                let known = &mut values[node_row];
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
        let count = self.clashes.count + self.shared_times.count;
        let distinct_times = self.node.times.chunk_by(LabTime::eq).count();
        if count >= 3 && count * 5 > distinct_times {
            let first = self.clashes.first(zone).or(self.shared_times.first(zone));
            return Err(Problem::Clash {
                node: self.node.name.clone(),
                count,
                first: first.unwrap_or_default(),
            });
        }
        self.repeats.report("repeated", zone, findings);
        self.clashes
            .report("a time repeated with other readings", zone, findings);
        Ok(())
    }
}

/// Each time as often as any one part has a sample at it.
fn all_times(parts: &[Part]) -> Vec<LabTime> {
    let mut times: Vec<_> = parts.iter().flat_map(|part| &part.times).copied().collect();
    times.sort();
    times.dedup();

    let mut repeats = BTreeSet::new();
    for part in parts {
        let further = part.times.iter().zip(part.further_samples());
        let further: Vec<_> = further
            .filter_map(|(&time, is_further)| is_further.then_some(time))
            .collect();
        for same_time in further.chunk_by(LabTime::eq) {
            repeats.extend(same_time.iter().copied().zip(0..));
        }
    }
    times.extend(repeats.into_iter().map(|(time, _): (_, u32)| time));
    times.sort();
    times
}

pub(super) fn keep_rows(node: &mut NodeLog, are_kept: &[bool]) {
    if are_kept.contains(&false) {
        keep(&mut node.times, are_kept);
        for channel in &mut node.channels {
            keep(&mut channel.values, are_kept);
        }
    }
}

/// Returns the times of the rows that had no reading.
fn drop_empty_rows(node: &mut NodeLog) -> Vec<LabTime> {
    let mut empty_rows = Vec::new();
    let mut are_kept = vec![true; node.times.len()];
    for (row, &time) in node.times.iter().enumerate() {
        let mut channels = node.channels.iter();
        if channels.all(|channel| channel.values[row].is_nan()) {
            empty_rows.push(time);
            are_kept[row] = false;
        }
    }
    keep_rows(node, &are_kept);
    empty_rows
}
