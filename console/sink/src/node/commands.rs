//! The next command that brings a node closer to what the roster wants, and when to send it.

use tacit_protocol::downlink::{Blink, CHUNK_BYTES, Chunk, Configure, Describe, Feed, Query};
use tacit_protocol::packet::{self, Message, Recipient};
use tacit_protocol::wire::List;
use tacit_protocol::{BoardId, LinkSpec, Packet};
use tacit_recording::time::Length;

use super::NodeContext;
use crate::effect::Effect;
use crate::peer::PendingCommand;
use crate::program::Program;

const QUICK_RETRY: Length = Length(LinkSpec::ZIGBEE.command_retry_ms as i64);
const SLOW_RETRY: Length = Length::seconds(15);

impl NodeContext<'_> {
    pub(super) fn addressed(&self, command: &impl Message) -> Packet {
        let board = self.entry.board.as_ref();
        let node = board.map_or(BoardId::UNNAMED, |board| board.id);
        packet::encode(&Recipient { node }, command)
    }

    pub(super) fn send(&mut self, packet: Packet) {
        if let Some(route) = &self.peer.route {
            self.effects.push(Effect::Send(route.clone(), packet));
        }
    }

    /// The most urgent thing that the node lacks, or that the console lacks from it.
    pub(super) fn next_command(&self) -> Option<Packet> {
        let peer = &*self.peer;
        let board = self.entry.board.as_ref()?;
        let lacks_answer =
            (peer.last_answer.is_none() || peer.wants_report) && self.may_be_listening();
        let query = Query {
            report: lacks_answer,
        };
        let Some(status) = &peer.status else {
            return Some(self.addressed(&query));
        };
        if peer.wants_blink {
            return Some(self.addressed(&Blink {}));
        }
        if board.layout != Some(status.layout) {
            let position = peer.described.len() as u8;
            return Some(self.addressed(&Describe { position }));
        }
        let settings = board.settings.as_ref()?.to_wire(board.id);
        if settings != status.settings {
            return Some(self.addressed(&Configure { settings }));
        }
        // Before the model, so that its first samples are kept too.
        if let Some(command) = self.plan_command() {
            return Some(command);
        }
        if let Some(wanted) = self.wanted() {
            if status.program != wanted.id {
                return Some(self.addressed(&self.next_chunk(&wanted)));
            }
            let untried = wanted.probes.get(peer.probes_passed(wanted.id));
            if let Some(case) = untried.filter(|_| !self.entry.verified) {
                return Some(self.addressed(&case.probe));
            }
        }
        if lacks_answer {
            return Some(self.addressed(&query));
        }
        Some(self.addressed(&Feed {
            number: peer.feed_number,
            readings: peer.feed.front()?.clone(),
        }))
    }

    /// A stale node is called too, since it may have restarted and be waiting to be spoken to.
    fn may_be_listening(&self) -> bool {
        let peer = &*self.peer;
        !peer.is_stale || !(peer.is_offline || peer.sleeps(self.entry))
    }

    fn next_chunk(&self, wanted: &Program) -> Chunk {
        let program = &wanted.model().program;
        let offset = self.peer.bytes_received(wanted.id);
        let unsent = program.iter().copied().skip(offset.into());
        Chunk {
            program: wanted.id,
            total: program.len() as u16,
            offset,
            bytes: List::from_iter(unsent.take(CHUNK_BYTES)),
        }
    }

    /// Sends the next command if it is a new one, or if its retry is due.
    pub fn send_due_command(&mut self) {
        self.settle_upload();
        let Some(packet) = self.next_command().filter(|_| self.peer.route.is_some()) else {
            self.peer.pending_command = None;
            return;
        };
        let earlier_attempts = match &self.peer.pending_command {
            Some(pending) if pending.packet != packet => 0,
            Some(pending) if self.is_retry_due(pending) => pending.attempts,
            Some(_) => return,
            None => 0,
        };
        self.peer.pending_command = Some(PendingCommand {
            packet: packet.clone(),
            sent_at: self.now.real,
            attempts: earlier_attempts + 1,
        });
        self.send(packet);
    }

    /// After the quick attempts, only a node that stays awake is asked again, and seldom.
    fn is_retry_due(&self, pending: &PendingCommand) -> bool {
        let waited = self.now.real - pending.sent_at;
        if pending.is_ignored() {
            waited >= SLOW_RETRY && !self.peer.sleeps(self.entry)
        } else {
            waited >= QUICK_RETRY
        }
    }

    /// The node has just spoken, so it is listening.
    pub(super) fn send_command_while_awake(&mut self) {
        if let Some(pending) = &mut self.peer.pending_command {
            pending.attempts = 0;
        }
        self.send_due_command();
    }

    pub(super) fn hear_fed(&mut self, number: u16) {
        if number == self.peer.feed_number && self.peer.feed.pop_front().is_some() {
            self.peer.feed_number = number.checked_add(1).unwrap_or(1);
        }
    }
}
