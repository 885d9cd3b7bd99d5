//! What a node does with each packet from the console.

use tacit_protocol::downlink::{Ack, AckWithTime, Chunk, Downlink, Feed, Probe};
use tacit_protocol::packet::{self, DecodeError, Recipient};
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::{Description, Fed, Scores};
use tacit_protocol::wire::List;
use tacit_protocol::{BoardId, Label, Readings, Settings, TimeOfWeek};

use super::timers::Timer;
use super::week_clock::WeekClock;
use super::{LINK, Node};
use crate::board::Board;
use crate::inference::Inference;

impl<I: Inference> Node<I> {
    /// The ATmega's stack is deepest below this, so the larger handlers have frames of their own.
    #[inline(never)]
    pub(super) fn handle_packet(&mut self, board: &mut impl Board, packet: &[u8]) {
        let Ok((recipient, command)) = &mut decode(packet) else {
            return;
        };
        let is_roll_call =
            recipient.node == BoardId::UNNAMED && matches!(command, Downlink::Query(_));
        if recipient.node != self.settings.node && !is_roll_call {
            return;
        }

        if I::CAN_READ_CLOCK
            && let Downlink::AckWithTime(AckWithTime { ack, sampled_at }) = command
            && self.awaits(ack)
        {
            self.set_clock(*sampled_at);
        }
        match command {
            Downlink::Ack(ack) | Downlink::AckWithTime(AckWithTime { ack, .. }) => {
                if self.awaits(ack) {
                    self.note_acknowledged(board);
                }
                // A Zigbee parent may hand over an old acknowledgement first, and the right one
                // after it.
                if !ack.more && !self.awaits_ack() {
                    self.timers.set(Timer::Listen, 0);
                    return;
                }
            }
            Downlink::Query(query) => {
                self.send_status(board);
                if query.report {
                    self.post_heartbeat(board, true);
                }
                // Whoever asks may lack the readings that its silence stands for.
                if self.program.kind == ProgramKind::Shewhart && self.has_answer {
                    self.outbox.repeat_sample();
                }
            }
            Downlink::Describe(describe) => {
                if self.describe(board, describe.position).is_none() {
                    self.send_status(board);
                }
            }
            Downlink::Configure(configure) => {
                self.configure(board, &configure.settings);
                self.send_status(board);
            }
            Downlink::Chunk(chunk) => self.receive_chunk(board, chunk),
            Downlink::Probe(probe) => self.probe(board, probe),
            Downlink::Blink(_) => {
                self.send_status(board);
                board.blink();
            }
            Downlink::Feed(feed) => self.feed(board, feed),
            Downlink::Record(record) => self.take_plan(board, &record.plan),
        }
        self.timers.extend(Timer::Listen, LINK.conversation_ms);
    }

    #[inline(never)]
    fn awaits(&self, ack: &Ack) -> bool {
        ack.boot == self.boot_count && self.outbox.is_in_flight(ack.sequence)
    }

    /// Takes the time of the sample that the packet in flight is about.
    #[inline(never)]
    fn set_clock(&mut self, sampled_at: TimeOfWeek) {
        if !self.week_clock.is_set() {
            // Its answer was made without the time.
            self.timers.set(Timer::Sample, 0);
        }
        let sampled_ms = match &self.outbox.block {
            Some(sealed) if !self.outbox.report.is_due => sealed.end_ms,
            _ => self.outbox.report.moment.clock_ms,
        };
        self.week_clock
            .set(sampled_at, self.clock_ms.wrapping_sub(sampled_ms));
    }

    /// `None` if there is no such channel.
    #[inline(never)]
    fn describe(&mut self, board: &mut impl Board, position: u8) -> Option<()> {
        let description = Description {
            layout: self.layout,
            position,
            channel: board.channel(position)?,
        };
        self.reply(board, &description);
        Some(())
    }

    #[inline(never)]
    fn configure(&mut self, board: &mut impl Board, settings: &Settings) {
        if settings.is_valid() && *settings != self.settings {
            self.settings = *settings;
            self.adopt_settings(board);
        }
    }

    #[inline(never)]
    fn receive_chunk(&mut self, board: &mut impl Board, chunk: &Chunk) {
        let old_program = self.program.id;
        let progress = self.program.receive(board, chunk);
        if self.program.id != old_program {
            self.start_afresh(board);
        }
        if I::CAN_READ_CLOCK && !self.program.reads_clock() {
            // Nobody would correct it, and a later model would start on a time that has drifted.
            self.week_clock = WeekClock::UNSET;
        }
        self.reply(board, &progress);
    }

    #[inline(never)]
    fn probe(&mut self, board: &mut impl Board, probe: &Probe) {
        let mut reply = Scores {
            nonce: probe.nonce,
            label: Label::NONE,
            total: 0,
            scores: List::new(),
        };
        if self.program.takes(&probe.readings) {
            let model = &self.program.runner.inference;
            model.probe(&probe.readings, probe.first, &mut reply);
        }
        self.reply(board, &reply);
    }

    fn feed(&mut self, board: &mut impl Board, feed: &mut Feed) {
        if I::CAN_READ_CLOCK {
            self.add_clock_reading(&mut feed.readings);
        }
        let number = feed.number;
        let is_repeat = self.has_answer && number == self.last_feed_number;
        if self.settings.fed && self.program.takes(&feed.readings) && !is_repeat {
            self.last_feed_number = number;
            self.update_answer(board, &feed.readings);
        }
        self.reply(board, &Fed { number });
    }

    #[inline(never)]
    fn add_clock_reading(&self, readings: &mut Readings) {
        if self.program.reads_clock() && readings.push(self.minute_of_week()).is_err() {
            // There were too many, so the model must not take them.
            readings.clear();
        }
    }
}

/// Not inlined, so that its temporaries are off the stack while the command runs.
#[inline(never)]
fn decode(packet: &[u8]) -> Result<(Recipient, Downlink), DecodeError> {
    packet::decode(packet)
}
