//! Joining a node's files, whose columns may differ and whose times may overlap.

use tacit_recording::{Channel, NodeLog};

use crate::names;
use crate::roster::NodeEntry;

pub struct Merger {
    log: NodeLog,
}

impl Merger {
    /// The node's present channels come first, in their order.
    pub fn new(node: &NodeEntry) -> Self {
        let channels = node.channels.iter().map(|channel| Channel {
            name: channel.name.clone(),
            unit: channel.unit.clone(),
            values: Vec::new(),
            encoding: channel.encoding,
        });
        let log = NodeLog {
            name: node.name.clone(),
            zone: node.zone.clone(),
            earlier_zones: node.earlier_zones.clone(),
            times: Vec::new(),
            channels: channels.collect(),
        };
        Self { log }
    }

    pub fn add(&mut self, part: NodeLog) {
        for column in part.channels {
            if !column.name.is_empty() {
                self.channel_named(column.name).values.extend(column.values);
            }
        }
        self.log.times.extend(part.times);
        for channel in &mut self.log.channels {
            channel.values.resize(self.log.times.len(), f64::NAN);
        }
    }

    /// One that is new has no readings in the rows so far.
    fn channel_named(&mut self, name: String) -> &mut Channel {
        let channels = &mut self.log.channels;
        match channels
            .iter()
            .position(|channel| names::same(&channel.name, &name))
        {
            Some(position) => &mut channels[position],
            None => channels.push_mut(Channel {
                name,
                values: vec![f64::NAN; self.log.times.len()],
                ..Channel::default()
            }),
        }
    }

    /// Sorts the rows. Those with the same time become one, with the first reading of each channel.
    pub fn finish(self) -> NodeLog {
        let mut log = self.log;
        if log.times.is_sorted_by(|earlier, later| earlier < later) {
            return log;
        }

        let mut order: Vec<_> = (0..log.times.len()).collect();
        order.sort_by_key(|&row| log.times[row]);
        let groups: Vec<_> = order
            .chunk_by(|&row, &next| log.times[row] == log.times[next])
            .collect();

        for channel in &mut log.channels {
            let merged = groups.iter().map(|rows| first_reading(channel, rows));
            channel.values = merged.collect();
        }
        log.times = groups.iter().map(|rows| log.times[rows[0]]).collect();
        log
    }
}

fn first_reading(channel: &Channel, rows: &[usize]) -> f64 {
    rows.iter()
        .map(|&row| channel.values[row])
        .find(|value| !value.is_nan())
        .unwrap_or(f64::NAN)
}
