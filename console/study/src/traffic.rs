//! Counts of what crosses the air.

use std::ops::AddAssign;

use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Traffic {
    /// The first packet and every change, a fault's start and end included. Under `full`, every
    /// sample.
    pub packets: usize,
    /// Packets that only say that the node is alive.
    pub heartbeats: usize,
    /// Packets that were sent only because the history was full.
    pub history: usize,
    /// Packets sent again for want of an acknowledgement.
    pub retries: usize,
    /// From the sink.
    pub acknowledgements: usize,
    /// The nodes' packets that did not arrive.
    pub lost: usize,
    /// In all the nodes' packets, before a link wraps them.
    pub bytes_sent: usize,
    /// Waits for an acknowledgement that never came.
    #[serde(skip)]
    pub(crate) timeouts: usize,
    #[serde(skip)]
    pub(crate) samples: usize,
    /// A gap counts as one period.
    #[serde(skip)]
    pub(crate) seconds: f64,
    /// What it took to read the resting sensors, in microcoulombs.
    #[serde(skip)]
    pub(crate) surveys_uc: f64,
}

impl Traffic {
    /// All that the nodes transmit.
    pub fn sent(&self) -> usize {
        self.packets + self.heartbeats + self.history + self.retries
    }

    /// All packets in both directions.
    pub(crate) fn on_air(&self) -> usize {
        self.sent() + self.acknowledgements
    }
}

impl AddAssign for Traffic {
    fn add_assign(&mut self, other: Self) {
        self.packets += other.packets;
        self.heartbeats += other.heartbeats;
        self.history += other.history;
        self.retries += other.retries;
        self.acknowledgements += other.acknowledgements;
        self.lost += other.lost;
        self.bytes_sent += other.bytes_sent;
        self.timeouts += other.timeouts;
        self.samples += other.samples;
        self.seconds += other.seconds;
        self.surveys_uc += other.surveys_uc;
    }
}
