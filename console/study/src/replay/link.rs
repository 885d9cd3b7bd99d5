//! The air, which loses packets, and a sink that counts and acknowledges them.

use tacit_protocol::Packet;
use tacit_protocol::downlink::Ack;
use tacit_protocol::packet::{self, Recipient, Sender};
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::{Reason, Uplink};

use crate::Traffic;

/// In place of a row, while the sink has heard nothing.
pub(crate) const NO_ROW: u32 = u32::MAX;

pub(super) struct LossyLink {
    random: fastrand::Rng,
    loss: f64,
    program_kind: ProgramKind,
    /// The sequence number of the last packet that wanted an acknowledgement.
    last_sequence: Option<u16>,
    pub traffic: Traffic,
    /// The latest row whose readings or label have arrived, or [`NO_ROW`].
    pub heard_row: u32,
}

impl LossyLink {
    /// A node of the same name always loses the same packets.
    pub fn new(node: &str, program_kind: ProgramKind, loss: f64) -> Self {
        let seed = packet::checksum(node.as_bytes());
        Self {
            random: fastrand::Rng::with_seed(seed.into()),
            loss,
            program_kind,
            last_sequence: None,
            traffic: Traffic::default(),
            heard_row: NO_ROW,
        }
    }

    /// Counts one packet from the node, and returns the acknowledgement if that gets back.
    pub fn carry(&mut self, bytes: &[u8]) -> Option<Packet> {
        let (sender, message): (Sender, Uplink) = packet::decode(bytes).ok()?;
        // A node without a model sends reports too, but they hold no label.
        let (stamp, has_data) = match message {
            Uplink::Sample(sample) => (sample.stamp, true),
            Uplink::Report(report) => (report.stamp, self.program_kind == ProgramKind::Classifier),
            _ => return None,
        };
        let wants_acknowledgement = stamp.reason != Reason::Stream;

        self.traffic.bytes_sent += bytes.len();
        if wants_acknowledgement && self.last_sequence == Some(sender.sequence) {
            self.traffic.retries += 1;
        } else if is_news(stamp.reason, has_data) {
            self.traffic.packets += 1;
        } else {
            self.traffic.heartbeats += 1;
        }

        let arrives = self.gets_through();
        if !arrives {
            self.traffic.lost += 1;
        } else if has_data {
            // A node counts its samples from 1.
            self.heard_row = stamp.index - 1;
        }
        if !wants_acknowledgement {
            return None;
        }

        self.last_sequence = Some(sender.sequence);
        if arrives {
            self.traffic.acknowledgements += 1;
        }
        if !arrives || !self.gets_through() {
            self.traffic.timeouts += 1;
            return None;
        }
        let acknowledgement = Ack {
            boot: sender.boot,
            sequence: sender.sequence,
            more: false,
        };
        Some(packet::encode(
            &Recipient { node: sender.node },
            &acknowledgement,
        ))
    }

    fn gets_through(&mut self) -> bool {
        self.random.f64() >= self.loss
    }
}

/// Whether a packet says more than that the node is alive.
fn is_news(reason: Reason, has_data: bool) -> bool {
    match reason {
        Reason::Heartbeat => false,
        // Without data, this is the start or the end of a fault.
        Reason::Change => true,
        _ => has_data,
    }
}
