//! The packets that a node sends, and their retries.

use tacit_protocol::history::RoughMs;
use tacit_protocol::packet::{self, Message, Sender};
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::{
    BriefReport, Centre, History, Part, PartialScores, PartialScoresWithVitals, Reason, Report,
    ReportWithVitals, Sample, SampleWithTime, Status, state_digest,
};
use tacit_protocol::wire::{Wire, put_list};
use tacit_protocol::{Packet, Vitals};

use super::outbox::{Item, retry_delay_ms};
use super::program::Program;
use super::timers::Timer;
use super::{LINK, Node};
use crate::board::Board;
use crate::inference::Inference;

impl<I: Inference> Node<I> {
    /// The header of the next packet, for a board that sends messages of its own.
    pub fn next_header(&mut self) -> Sender {
        let sequence = self.next_sequence();
        self.header(sequence)
    }

    fn header(&self, sequence: u16) -> Sender {
        Sender {
            node: self.settings.node,
            boot: self.boot_count,
            sequence,
        }
    }

    fn next_sequence(&mut self) -> u16 {
        self.sequence = self.sequence.wrapping_add(1);
        self.sequence
    }

    /// Sends the outbox's first item, if it is new or its retry is due.
    pub(super) fn send_from_outbox(&mut self, board: &mut impl Board) {
        let Some(item) = self.outbox.first() else {
            return;
        };
        if self.outbox.attempts == 0 {
            self.outbox.sequence = self.next_sequence();
        } else if !self.timers.is_due(Timer::Retry) {
            return;
        }

        self.outbox.attempts = self.outbox.attempts.saturating_add(1);
        let delay_ms = retry_delay_ms(self.outbox.attempts, self.settings.heartbeat_s);
        self.timers.set(Timer::Retry, delay_ms);

        let sequence = self.outbox.sequence;
        match item {
            Item::Report => self.send_report(board, sequence),
            Item::Block => self.send_block(board, sequence),
            Item::Sample => self.send_sample(board, sequence),
            Item::Centre => self.send_centre(board, sequence),
        }
    }

    /// Sends the last sample once, without waiting for an acknowledgement.
    pub(super) fn stream_sample(&mut self, board: &mut impl Board) {
        self.outbox.sample.reason = Reason::Stream;
        self.outbox.sample.moment = self.last_sample;
        let sequence = self.next_sequence();
        if self.program.reads_clock() {
            self.send_sample_with_time(board, sequence);
        } else {
            self.send_sample(board, sequence);
        }
    }

    fn send_report(&mut self, board: &mut impl Board, sequence: u16) {
        self.timers.set(Timer::Heartbeat, self.heartbeat_ms());
        self.blocks_since_report = 0;
        if self.outbox.report_carries_block {
            self.send_brief_report(board, sequence);
        } else {
            self.send_whole_report(board, sequence);
        }
        self.expect_reply();
    }

    /// What goes with a report, if the program is a part and no sensor has failed.
    #[inline(never)]
    pub(super) fn part(&self) -> Option<&Part> {
        let has_part = self.program.kind == ProgramKind::Part && self.answer().failed_channel == 0;
        self.program.runner.inference.part().filter(|_| has_part)
    }

    #[inline(never)]
    fn send_whole_report(&self, board: &mut impl Board, sequence: u16) {
        let report = Report {
            stamp: self.outbox.report.stamp(self.clock_ms),
            answer: self.answer(),
            program: self.program.id,
            settings: packet::digest(&self.settings),
            layout: self.layout,
        };
        let part = self.part();
        let vitals = board.vitals();

        // Field by field, which spares the ATmega a copy of the part.
        let kind = match (part, vitals) {
            (None, None) => Report::KIND,
            (Some(_), None) => PartialScores::KIND,
            (None, Some(_)) => ReportWithVitals::KIND,
            (Some(_), Some(_)) => PartialScoresWithVitals::KIND,
        };
        self.transmit(board, kind, sequence, &|packet| {
            report.put(packet);
            if let Some(part) = part {
                part.put(packet);
            }
            if let Some(vitals) = vitals {
                vitals.put(packet);
            }
        });
    }

    #[inline(never)]
    fn send_brief_report(&self, board: &mut impl Board, sequence: u16) {
        let state = state_digest(self.program.id, &self.settings, self.layout);
        let vitals = board.vitals().unwrap_or(Vitals::of_own_supply(0));
        self.transmit(board, BriefReport::KIND, sequence, &|packet| {
            self.outbox.report.reason.put(packet);
            self.answer().label.put(packet);
            state.put(packet);
            vitals.put(packet);
            match self.part() {
                Some(part) => part.put(packet),
                None => 0u8.put(packet),
            }
            self.put_history(packet);
        });
    }

    fn send_block(&mut self, board: &mut impl Board, sequence: u16) {
        if self.block_stands_in() {
            self.timers.set(Timer::Heartbeat, self.heartbeat_ms());
        }
        self.transmit(board, History::KIND, sequence, &|packet| {
            self.put_history(packet)
        });
        self.expect_reply();
    }

    /// The fields of a [`History`], without a copy of the block.
    #[inline(never)]
    fn put_history(&self, packet: &mut Packet) {
        if let Some(sealed) = &self.outbox.block {
            RoughMs::of(self.clock_ms.wrapping_sub(sealed.end_ms)).put(packet);
            sealed.block.put(packet);
        }
    }

    /// Field by field, which spares the ATmega two copies of the readings.
    fn send_sample(&mut self, board: &mut impl Board, sequence: u16) {
        self.transmit(board, Sample::KIND, sequence, &|packet| {
            self.outbox.sample.stamp(self.clock_ms).put(packet);
            self.layout.put(packet);
            self.answer().label.put(packet);
            put_list(self.sent_readings(), packet);
        });
        self.expect_reply();
    }

    fn send_sample_with_time(&mut self, board: &mut impl Board, sequence: u16) {
        self.transmit(board, SampleWithTime::KIND, sequence, &|packet| {
            self.last_sample.index.put(packet);
            self.layout.put(packet);
            self.answer().label.put(packet);
            self.minute_of_week().put(packet);
            put_list(self.sent_readings(), packet);
        });
        self.expect_reply();
    }

    #[inline(never)]
    fn send_centre(&mut self, board: &mut impl Board, sequence: u16) {
        if !Program::<I>::CAN_CLUSTER {
            return;
        }
        let cluster = self.outbox.first_centre();
        let centre = Centre {
            program: self.program.id,
            cluster,
            readings: self.program.runner.inference.centre(cluster),
        };
        self.send(board, sequence, &centre);
    }

    #[inline(never)]
    pub(super) fn send_status<B: Board>(&mut self, board: &mut B) {
        let status = Status {
            board: B::KIND,
            reset: self.reset_cause,
            limits: Program::<I>::limits::<B>(),
            channels: self.channel_ids.len() as u8,
            layout: self.layout,
            program: self.program.id,
            settings: self.settings,
        };
        self.reply(board, &status);
    }

    /// Sends a message once. The console repeats its command if the reply is lost.
    pub(super) fn reply(&mut self, board: &mut impl Board, message: &impl Message) {
        let sequence = self.next_sequence();
        self.send(board, sequence, message);
    }

    fn send<M: Message>(&mut self, board: &mut impl Board, sequence: u16, message: &M) {
        self.transmit(board, M::KIND, sequence, &|packet| message.put(packet));
        self.expect_reply();
    }

    /// Not generic over the message, so that the firmware holds one copy.
    #[inline(never)]
    fn transmit(
        &self,
        board: &mut impl Board,
        kind: u8,
        sequence: u16,
        put_fields: &dyn Fn(&mut Packet),
    ) {
        let mut packet = Packet::new();
        packet::begin(&mut packet, kind, &self.header(sequence));
        put_fields(&mut packet);
        packet::seal(&mut packet);

        board.send(&packet);
    }

    #[inline(never)]
    fn expect_reply(&mut self) {
        self.timers.extend(Timer::Listen, LINK.reply_ms);
    }
}
