//! Bringing channels that were sampled on different clocks onto the same rows.
//!
//! A row holds what was known at its time: each channel's latest reading, while that still holds.

mod pace;
pub(crate) mod rows;
mod signal;

pub(crate) use pace::{Pace, is_switch};
pub(crate) use signal::{Aligned, Signal};

use crate::recording::UNNAMED_NODE;
use crate::time::LabTime;
use crate::{Channel, NodeLog, Recording};

/// The time of a row, and its place among the rows that share that time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment {
    pub time: LabTime,
    place: u32,
}

impl Moment {
    fn first_at(time: LabTime) -> Self {
        Self { time, place: 0 }
    }

    fn of_rows(node: &NodeLog) -> impl Iterator<Item = Self> {
        node.times
            .iter()
            .scan(Self::first_at(LabTime::MIN), |last, &time| {
                let place = if time == last.time { last.place + 1 } else { 0 };
                *last = Self { time, place };
                Some(*last)
            })
    }
}

impl Recording {
    /// Makes all channels one node's, named like `S1_Temp`. A missing reading stays missing.
    pub fn join_nodes(&mut self) {
        if self.nodes.len() < 2 {
            return;
        }
        let nodes: Vec<_> = self.nodes.iter().collect();
        let signals = Signal::all(&nodes);
        let rows = rows::for_every_reading(&signals);
        let mut joined = NodeLog {
            name: UNNAMED_NODE.to_owned(),
            times: rows.iter().map(|row| row.time).collect(),
            ..NodeLog::default()
        };
        for signal in &signals {
            joined.channels.push(Channel {
                name: format!("{}_{}", signal.node.name, signal.channel().name),
                unit: signal.channel().unit.clone(),
                values: signal.on(&rows).values,
                encoding: None,
                calibration: signal.channel().calibration,
                simulated: signal.channel().simulated,
                history: signal.channel().history.clone(),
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
