//! The faults that are injected.

use itertools::Itertools;
use tacit_recording::NodeLog;
use tacit_recording::time::{HOUR, LabTime};

use crate::room::Room;

const GAINS: [f64; 4] = [0.4, 0.7, 1.5, 2.5];
/// In standard deviations of the training rows.
const OFFSETS: [f64; 4] = [-3.0, -1.0, 1.0, 3.0];
/// A move scales the light by the first, and shifts each other channel by the second, up or down in turn.
const MOVES: [(f64, f64); 2] = [(0.5, 1.5), (2.0, -1.5)];

#[derive(Clone, Copy)]
enum Change {
    Gain(f64),
    Offset(f64),
    Stuck,
}

pub struct Fault {
    pub name: String,
    pub member: usize,
    pub onset: LabTime,
    /// Each with the position of its channel.
    changes: Vec<(usize, Change)>,
}

/// Each begins with the later rows, and at midnight and at 14:00 on each of their next two days.
pub fn all(room: &Room) -> Vec<Fault> {
    let times = &room.later[0].times;
    let midnights = times.iter().map(|time| time.midnight(room.zone())).dedup();
    let mut onsets = vec![times[0]];
    onsets.extend(
        midnights
            .skip(1)
            .take(2)
            .flat_map(|day| [day, day + 14 * HOUR]),
    );
    let mut faults = Vec::new();
    for (member, log) in room.training.iter().enumerate() {
        for (name, changes) in of_node(log) {
            for &onset in &onsets {
                let when = onset.format(room.zone(), "%FT%R");
                faults.push(Fault {
                    name: format!("{name} of {} from {when}", log.name),
                    member,
                    onset,
                    changes: changes.clone(),
                });
            }
        }
    }
    faults
}

fn of_node(training: &NodeLog) -> Vec<(String, Vec<(usize, Change)>)> {
    let channels = training.channels.iter();
    let deviations = Vec::from_iter(channels.map(|channel| deviation(&channel.values)));
    let mut faults = Vec::new();
    for (position, channel) in training.channels.iter().enumerate() {
        let mut add = |kind: String, change| {
            faults.push((format!("{kind} {}", channel.name), vec![(position, change)]));
        };
        for gain in GAINS {
            add(format!("gain {gain}"), Change::Gain(gain));
        }
        for offset in OFFSETS {
            let change = Change::Offset(offset * deviations[position]);
            add(format!("offset {offset}"), change);
        }
        add("stuck".to_owned(), Change::Stuck);
        add("dead".to_owned(), Change::Gain(0.0));
    }
    for (gain, offset) in MOVES {
        let channels = training
            .channels
            .iter()
            .zip([1.0, -1.0].into_iter().cycle());
        let changes = channels.enumerate().map(|(position, (channel, sign))| {
            let name = channel.name.to_lowercase();
            if name.contains("light") || name.contains("illuminance") {
                (position, Change::Gain(gain))
            } else {
                let shift = sign * offset * deviations[position];
                (position, Change::Offset(shift))
            }
        });
        faults.push((format!("moved {gain}"), changes.collect_vec()));
    }
    faults
}

fn deviation(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let squares = values.iter().map(|value| (value - mean).powi(2));
    (squares.sum::<f64>() / values.len() as f64).sqrt()
}

impl Fault {
    pub fn applied_to(&self, logs: &[NodeLog]) -> Vec<NodeLog> {
        let mut logs = logs.to_vec();
        let log = &mut logs[self.member];
        let first = log.times.partition_point(|&time| time < self.onset);
        for &(position, change) in &self.changes {
            let values = &mut log.channels[position].values[first..];
            let at_onset = values.first().copied().unwrap_or_default();
            for value in values {
                *value = match change {
                    Change::Gain(gain) => *value * gain,
                    Change::Offset(offset) => *value + offset,
                    Change::Stuck => at_onset,
                };
            }
        }
        logs
    }
}
