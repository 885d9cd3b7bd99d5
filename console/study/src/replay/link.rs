//! The air, which loses packets, and a sink that counts and acknowledges them.

use tacit_learn::history::UsualHeartbeats;
use tacit_protocol::Packet;
use tacit_protocol::downlink::Ack;
use tacit_protocol::packet::{self, Recipient, Sender};
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::{Reason, Uplink};
use tacit_recording::time::{LabTime, Length};

use crate::{Options, Traffic};

/// In place of a row, while the sink has heard nothing.
pub(crate) const NO_ROW: u32 = u32::MAX;

pub(super) struct LossyLink {
    heartbeat: Length,
    usual_heartbeats: UsualHeartbeats,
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
    pub fn new(node: &str, program_kind: ProgramKind, options: &Options) -> Self {
        let seed = packet::checksum(node.as_bytes());
        Self {
            random: fastrand::Rng::with_seed(seed.into()),
            loss: options.loss,
            heartbeat: options.heartbeat(),
            usual_heartbeats: UsualHeartbeats::default(),
            program_kind,
            last_sequence: None,
            traffic: Traffic::default(),
            heard_row: NO_ROW,
        }
    }

    /// Counts one packet from the node, and returns the acknowledgement if that gets back.
    pub fn carry(&mut self, bytes: &[u8], now: LabTime) -> Option<Packet> {
        let (sender, message): (Sender, Uplink) = packet::decode(bytes).ok()?;
        let wants_acknowledgement = message.wants_ack();
        // A node without a model sends reports too, but they hold no label.
        let has_label = self.program_kind == ProgramKind::Classifier;
        // A node counts its samples from 1. A brief report has the answer as it is now.
        let (reason, index) = match message.split_vitals().0 {
            Uplink::Sample(sample) => (Some(sample.stamp.reason), Some(sample.stamp.index)),
            Uplink::Report(report) => (
                Some(report.stamp.reason),
                has_label.then_some(report.stamp.index),
            ),
            Uplink::BriefReport(brief) => (
                Some(brief.reason),
                has_label.then_some(self.traffic.samples as u32),
            ),
            Uplink::History(_) => (None, None),
            _ => return None,
        };

        self.traffic.bytes_sent += bytes.len();
        if wants_acknowledgement && self.last_sequence == Some(sender.sequence) {
            self.traffic.retries += 1;
        } else {
            self.count_new_packet(reason, index.is_some(), now);
        }

        let arrives = self.gets_through();
        if !arrives {
            self.traffic.lost += 1;
        } else if let Some(index) = index {
            self.heard_row = index - 1;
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

    /// A block that goes by itself has no `reason`.
    fn count_new_packet(&mut self, reason: Option<Reason>, has_data: bool, now: LabTime) {
        let usual = &mut self.usual_heartbeats;
        match reason {
            Some(reason) if is_news(reason, has_data) => {
                usual.note_change(now, self.heartbeat);
                self.traffic.packets += 1;
            }
            Some(_) => {
                usual.note_heartbeat(now, self.heartbeat);
                self.traffic.heartbeats += 1;
            }
            None if usual.note_block(now, self.heartbeat) => self.traffic.heartbeats += 1,
            None => self.traffic.history += 1,
        }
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
