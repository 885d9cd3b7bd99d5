//! Packets that wait for the broker.

use tacit_protocol::Packet;

/// The oldest packet makes room, and the node repeats a change that is lost.
const CAPACITY: usize = 16;

/// A packet's version, kind and sender, which a retry shares with its first sending.
const HEADER_BYTES: usize = 10;

pub struct WaitingPacket {
    /// When the node sent it.
    pub sent_ms: u32,
    pub packet: Packet,
}

/// Oldest first.
pub struct Backlog(heapless::Vec<WaitingPacket, CAPACITY>);

impl Backlog {
    pub const EMPTY: Self = Self(heapless::Vec::new());

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A retry replaces its earlier sending.
    pub fn push(&mut self, packet: Packet, sent_ms: u32) {
        self.0
            .retain(|earlier| header(&earlier.packet) != header(&packet));
        if self.0.is_full() {
            self.0.remove(0);
        }
        let _ = self.0.push(WaitingPacket { sent_ms, packet });
    }

    pub fn pop(&mut self) -> Option<WaitingPacket> {
        if self.is_empty() {
            return None;
        }
        Some(self.0.remove(0))
    }
}

fn header(packet: &[u8]) -> Option<&[u8]> {
    packet.get(..HEADER_BYTES)
}
