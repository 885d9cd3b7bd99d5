//! The stretches of a recording in which a sensor was stuck or dead.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::ops::Range;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::align::is_switch;
use crate::names::shown;
use crate::time::LabTime;
use crate::{Channel, NodeLog, Recording, Stillness, text};

/// Sensors drop out for a few samples now and then, and come back by themselves.
pub const MISSES_OF_A_DEAD_SENSOR: u32 = 12;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outage {
    pub node: String,
    pub channel: String,
    pub kind: OutageKind,
    pub start: Timestamp,
    pub rows: usize,
    /// All of it as a sentence, which is safe to print.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum OutageKind {
    /// It was noisy, and repeats one value.
    Stuck,
    /// It gives no reading, while its node goes on.
    Dead,
}

impl Outage {
    fn new(
        kind: OutageKind,
        node: &NodeLog,
        channel: &Channel,
        rows: Range<usize>,
        zone: &TimeZone,
    ) -> Self {
        let start = node.times[rows.start];
        let finding = match kind {
            OutageKind::Stuck => {
                let value = text::quantity(channel.values[rows.start], &shown(&channel.unit));
                format!("is stuck at {value}")
            }
            OutageKind::Dead => "has no reading".to_owned(),
        };
        let detail = format!(
            "{} of {} {finding} for {} of {} rows, from {}. No model that reads it is trained or \
             scored on them.",
            shown(&channel.name),
            shown(&node.name),
            rows.len(),
            node.times.len(),
            start.readable(zone)
        );
        Self {
            node: node.name.clone(),
            channel: channel.name.clone(),
            kind,
            start: start.timestamp(),
            rows: rows.len(),
            detail,
        }
    }
}

impl Display for Outage {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(&self.detail)
    }
}

impl Recording {
    pub fn outages(&self) -> Vec<Outage> {
        let zone = &self.time_zone;
        let mut outages = Vec::new();
        for node in &self.nodes {
            let (readings, _link) = node.readings_and_link();
            for channel in readings {
                let outage = |kind, rows| Outage::new(kind, node, channel, rows, zone);
                let stuck = stuck_rows(channel, &node.times, zone).into_iter();
                outages.extend(stuck.map(|rows| outage(OutageKind::Stuck, rows)));
                outages.extend(dead_rows(channel).map(|rows| outage(OutageKind::Dead, rows)));
            }
        }
        outages
    }

    /// Makes stuck readings missing, as a dead sensor's are, so that no model learns from them or
    /// is scored on them. A row that has no others moves to its node's `empty_rows`.
    pub fn set_aside_stuck(
        &mut self,
        empty_rows: &mut BTreeMap<String, Vec<LabTime>>,
    ) -> Vec<Outage> {
        let zone = &self.time_zone;
        let mut outages = Vec::new();
        for node in &mut self.nodes {
            let mut stuck = Vec::new();
            for (position, channel) in node.channels.iter().enumerate() {
                for rows in stuck_rows(channel, &node.times, zone) {
                    let outage = Outage::new(OutageKind::Stuck, node, channel, rows.clone(), zone);
                    outages.push(outage);
                    stuck.push((position, rows));
                }
            }
            if stuck.is_empty() {
                continue;
            }
            let emptied = node.drop_rows_emptied_by(|node| {
                for (position, rows) in stuck {
                    node.channels[position].values[rows].fill(f64::NAN);
                }
            });
            let times = empty_rows.entry(node.name.clone()).or_default();
            times.extend(emptied);
            times.sort();
        }
        outages
    }
}

/// Each stretch starts where the value first held, long before that showed it to be stuck. History
/// has no noise, so its rows prove nothing.
fn stuck_rows(channel: &Channel, times: &[LabTime], zone: &TimeZone) -> Vec<Range<usize>> {
    let rows = times.iter().copied().zip(channel.values.iter().copied());
    let readings = rows.enumerate().filter(|(_, (_, value))| !value.is_nan());
    let could_be = Stillness::could_lose_its_noise(readings.clone().map(|(_, reading)| reading));
    if !could_be || is_switch(channel) || crate::is_link_detail(&channel.name) {
        return Vec::new();
    }

    let mut stretches: Vec<Range<usize>> = Vec::new();
    let mut stillness = Stillness::default();
    let mut rest_start = 0;
    for (row, (time, value)) in readings {
        if stillness.note(time, value, zone) {
            rest_start = row;
        }
        if stillness.has_lost_its_noise() && channel.history_at(time).is_none() {
            stretches.pop_if(|last| last.start == rest_start);
            stretches.push(rest_start..row + 1);
        }
    }
    if stillness.rests_often() {
        stretches.clear();
    }
    stretches
}

/// The longest stretch without a reading, of a channel that is otherwise read with each sample.
fn dead_rows(channel: &Channel) -> Option<Range<usize>> {
    // Before its first reading it was not there yet, and under history it may be resting.
    let first = channel.values.iter().position(|value| !value.is_nan())?;
    if channel.is_whole() || !channel.history.is_empty() {
        return None;
    }
    let mut longest = 0..0;
    let mut start = first;
    for alike in channel.values[first..].chunk_by(|one, next| one.is_nan() == next.is_nan()) {
        if alike[0].is_nan() && alike.len() > longest.len() {
            longest = start..start + alike.len();
        }
        start += alike.len();
    }

    let readings = channel.readings().count();
    let other_rows = channel.values.len() - first - longest.len();
    let is_sampled = readings > 2 && readings * 3 > other_rows * 2;
    (is_sampled && longest.len() >= MISSES_OF_A_DEAD_SENSOR as usize).then_some(longest)
}
