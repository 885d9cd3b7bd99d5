//! One node's log from its parts.

use std::collections::HashMap;

use jiff::tz::TimeZone;

use super::Findings;
use super::part::{Part, Shape};
use super::values::same_unit;
use crate::align::keep;
use crate::names::key;
use crate::read::Millis;
use crate::recording::median_step;
use crate::time::{LabTime, Length};
use crate::{Channel, NodeLog, Problem, limits};

/// Rows that went into another at the same time.
#[derive(Default)]
struct Doubles {
    count: usize,
    first: Option<Millis>,
}

impl Doubles {
    fn add(&mut self, time: Millis) {
        self.count += 1;
        self.first = Some(self.first.map_or(time, |first| first.min(time)));
    }
}

/// Of two rows at one time the first is kept, and the second fills in what it lacks.
pub(super) fn node(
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
    if parts.len() == 1 && parts[0].times.is_sorted_by(|a, b| a < b) {
        let part = parts.remove(0);
        node.times = part.times.into_iter().map(LabTime).collect();
        node.channels = part.channels;
    } else {
        let (repeats, clashes) = combine(&mut node, &parts)?;
        let at = |doubles: &Doubles| doubles.first.map(|time| LabTime(time).readable(zone));
        if clashes.count >= 3 && clashes.count * 5 > node.times.len() {
            return Err(Problem::Clash {
                node: node.name,
                count: clashes.count,
                first: at(&clashes).unwrap_or_default(),
            });
        }
        findings.skip("rows", "repeated", repeats.count, || at(&repeats));
        findings.skip(
            "rows",
            "a time repeated with other readings",
            clashes.count,
            || at(&clashes),
        );
    }
    if node.channels.iter().all(Channel::is_whole) {
        return Ok(node);
    }
    let empty = drop_empty_rows(&mut node);
    if is_wide {
        findings.skip("rows", "no reading", empty.count, || {
            empty.first.map(|time| LabTime(time).readable(zone))
        });
    }
    join_staggered(&mut node);
    Ok(node)
}

fn combine(node: &mut NodeLog, parts: &[Part]) -> Result<(Doubles, Doubles), Problem> {
    node.times = parts
        .iter()
        .flat_map(|part| &part.times)
        .copied()
        .map(LabTime)
        .collect();
    node.times.sort();
    node.times.dedup();
    let mut positions = HashMap::new();
    let (mut repeats, mut clashes) = (Doubles::default(), Doubles::default());
    for part in parts {
        let mut places = Vec::new();
        for Channel { name, unit, .. } in &part.channels {
            let mut at = *positions
                .entry((key(name), None))
                .or_insert(node.channels.len());
            // Names side by side in one table are different channels, however alike.
            if places.contains(&at) {
                at = *positions
                    .entry((String::new(), Some(name)))
                    .or_insert(node.channels.len());
            }
            if at == node.channels.len() {
                limits::afford_cells(node.times.len())?;
                if node.times.len() * at > limits::CELLS {
                    return Err(Problem::TooManyCells);
                }
                node.channels.push(Channel {
                    name: name.clone(),
                    values: vec![f64::NAN; node.times.len()],
                    ..Channel::default()
                });
            }
            let known = &mut node.channels[at].unit;
            if known.is_empty() {
                known.clone_from(unit);
            } else if !unit.is_empty() && !same_unit(known, unit) {
                return Err(Problem::MixedUnits {
                    channel: name.clone(),
                    units: [known.clone(), unit.clone()],
                });
            }
            places.push(at);
        }
        let mut target = part.times.first().map_or(0, |first| {
            node.times.partition_point(|time| time.0 < *first)
        });
        for (row, &time) in part.times.iter().enumerate() {
            while node.times[target] < LabTime(time) {
                target += 1;
            }
            let (mut repeated, mut clashed) = (false, false);
            for (channel, &at) in part
                .channels
                .iter()
                .zip(&places)
                .filter(|(it, _)| !it.values[row].is_nan())
            {
                let known = &mut node.channels[at].values[target];
                if known.is_nan() {
                    *known = channel.values[row];
                } else {
                    repeated = true;
                    clashed |= *known != channel.values[row];
                }
            }
            if repeated {
                if clashed { &mut clashes } else { &mut repeats }.add(time);
            }
        }
    }
    Ok((repeats, clashes))
}

fn keep_rows(node: &mut NodeLog, flags: &[bool]) {
    keep(&mut node.times, flags);
    for channel in &mut node.channels {
        keep(&mut channel.values, flags);
    }
}

fn drop_empty_rows(node: &mut NodeLog) -> Doubles {
    let filled: Vec<_> = (0..node.times.len())
        .map(|row| node.channels.iter().any(|it| !it.values[row].is_nan()))
        .collect();
    let mut empty = Doubles::default();
    node.times
        .iter()
        .zip(&filled)
        .filter(|(_, filled)| !**filled)
        .for_each(|(&time, _)| empty.add(time.0));
    if empty.count > 0 {
        keep_rows(node, &filled);
    }
    empty
}

/// Makes one row of a sample whose channels were logged a moment apart, at the time of the first.
fn join_staggered(node: &mut NodeLog) {
    let count = |channel: &&Channel| {
        channel
            .values
            .iter()
            .filter(|value| !value.is_nan())
            .count()
    };
    let Some(fullest) = node
        .channels
        .iter()
        .max_by_key(count)
        .filter(|it| count(it) < node.times.len())
    else {
        return;
    };
    let own: Vec<_> = node
        .times
        .iter()
        .zip(&fullest.values)
        .filter(|(_, it)| !it.is_nan())
        .map(|(&time, _)| time)
        .collect();
    let moment = median_step(&own).unwrap_or(Length::ZERO) / 4;
    let (mut kept, mut first) = (vec![true; node.times.len()], 0);
    for (row, kept) in kept.iter_mut().enumerate().skip(1) {
        let is_free =
            |channel: &Channel| channel.values[first].is_nan() || channel.values[row].is_nan();
        if node.times[row] - node.times[first] > moment || !node.channels.iter().all(is_free) {
            first = row;
            continue;
        }
        for channel in node
            .channels
            .iter_mut()
            .filter(|channel| channel.values[first].is_nan())
        {
            channel.values[first] = channel.values[row];
        }
        *kept = false;
    }
    keep_rows(node, &kept);
}
