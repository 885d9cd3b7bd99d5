//! The next command that brings a node closer to what the roster wants, and when to send it.

use color_eyre::eyre::{Result, ensure};
use tacit_protocol::downlink::{Blink, CHUNK_BYTES, Chunk, Configure, Describe, Feed, Query};
use tacit_protocol::packet::{self, Message, Recipient};
use tacit_protocol::wire::List;
use tacit_protocol::{BoardId, LinkSpec, Packet, Readings};
use tacit_recording::time::Length;

use super::peer::Asked;
use super::{Effect, NodeContext, Sink};

const RETRY: Length = Length(LinkSpec::ZIGBEE.command_retry_ms as i64);

/// Enough to outlast a boot and a DHT22's warm-up, in which a node is deaf. After them, a sleeping node is
/// left alone until it speaks, and others are asked seldom.
pub const QUICK_ATTEMPTS: u32 = 12;
const SLOW_RETRY: Length = Length::seconds(15);

const MAX_FEED: usize = 100_000;

impl Sink {
    pub fn blink(&mut self, node: usize) {
        self.peers[node].wants_blink = true;
    }

    /// Queues samples for a node whose settings say that it is fed.
    pub fn feed(&mut self, node: usize, samples: Vec<Readings>) -> Result<()> {
        let peer = &mut self.peers[node];
        ensure!(
            peer.feed.len() + samples.len() <= MAX_FEED,
            "the node is {MAX_FEED} samples behind. Send them more slowly"
        );
        if peer.feed_number == 0 {
            // The node may remember the last number of an earlier collector.
            peer.feed_number = self.random.u16(1..);
        }
        peer.feed.extend(samples);
        Ok(())
    }

    /// Drops the news of a failed upload, since there is a new attempt.
    pub fn forget_failure(&mut self, node: usize) {
        self.peers[node].failure = None;
        self.peers[node].probed = None;
    }
}

impl NodeContext<'_> {
    pub(super) fn addressed(&self, command: &impl Message) -> Packet {
        packet::encode(
            &Recipient {
                node: self
                    .entry
                    .board
                    .as_ref()
                    .map_or(BoardId::UNNAMED, |board| board.id),
            },
            command,
        )
    }

    pub(super) fn send(&mut self, packet: Packet) {
        self.effects.extend(
            self.peer
                .route
                .clone()
                .map(|route| Effect::Send(route, packet)),
        );
    }

    pub(super) fn next_command(&self) -> Option<Packet> {
        let (peer, board) = (&*self.peer, self.entry.board.as_ref()?);
        let lacks_answer = peer.last_answer.is_none() && !peer.is_stale;
        let Some(status) = &peer.status else {
            return Some(self.addressed(&Query {
                report: lacks_answer,
            }));
        };
        if peer.wants_blink {
            return Some(self.addressed(&Blink {}));
        }
        if board.layout != Some(status.layout) {
            return Some(self.addressed(&Describe {
                position: peer.described.len() as u8,
            }));
        }
        let settings = board.settings.as_ref()?.to_wire(board.id);
        if settings != status.settings {
            return Some(self.addressed(&Configure { settings }));
        }
        if let Some(wanted) = self
            .entry
            .model
            .as_ref()
            .and_then(|id| self.programs.get(id))
        {
            if status.program != wanted.id {
                let program = &wanted.stored.model.program;
                let offset = peer.bytes_received(wanted.id);
                let bytes = program
                    .get(offset.into()..)
                    .and_then(|rest| rest.chunks(CHUNK_BYTES).next());
                let bytes = List::from_slice(bytes.unwrap_or_default()).ok()?;
                return Some(self.addressed(&Chunk {
                    program: wanted.id,
                    total: program.len() as u16,
                    offset,
                    bytes,
                }));
            }
            if let Some((probe, _)) = wanted
                .probes
                .get(self.peer.probes_passed(wanted.id))
                .filter(|_| !self.entry.verified)
            {
                return Some(self.addressed(probe));
            }
        }
        if lacks_answer {
            return Some(self.addressed(&Query { report: true }));
        }
        let readings = peer.feed.front()?.clone();
        Some(self.addressed(&Feed {
            number: peer.feed_number,
            readings,
        }))
    }

    /// Sends the next command if it is a new one, or if its retry is due.
    pub(super) fn send_due_command(&mut self) {
        self.settle_upload();
        let Some(packet) = self.next_command().filter(|_| self.peer.route.is_some()) else {
            self.peer.asked = None;
            return;
        };
        let sleeps = self
            .peer
            .status
            .as_ref()
            .map(|status| status.settings.sleep);
        let sleeps = sleeps.or(self.entry.settings().map(|settings| settings.sleep)) == Some(true);
        let mut attempts = 0;
        if let Some(asked) = self
            .peer
            .asked
            .as_ref()
            .filter(|asked| asked.packet == packet)
        {
            let wait = match asked.attempts {
                ..QUICK_ATTEMPTS => RETRY,
                _ if sleeps => Length::MAX,
                _ => SLOW_RETRY,
            };
            if self.now.real - asked.at < wait {
                return;
            }
            attempts = asked.attempts;
        }
        self.peer.asked = Some(Asked {
            packet: packet.clone(),
            at: self.now.real,
            attempts: attempts + 1,
        });
        self.send(packet);
    }

    /// The node has just spoken, so it is listening.
    pub(super) fn send_command_while_awake(&mut self) {
        if let Some(asked) = &mut self.peer.asked {
            asked.attempts = 0;
        }
        self.send_due_command();
    }
}
