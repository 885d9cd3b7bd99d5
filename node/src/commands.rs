//! What a node does with each packet from the console.

use tacit_protocol::downlink::{Downlink, Feed, Probe};
use tacit_protocol::packet::{self, DecodeError, Recipient};
use tacit_protocol::uplink::{Description, Fed, Scores};
use tacit_protocol::wire::List;
use tacit_protocol::{BoardId, Label};

use crate::node::LINK;
use crate::timers::Timer;
use crate::{Board, Inference, Node};

impl<I: Inference> Node<I> {
    #[inline(never)]
    pub(crate) fn obey(&mut self, board: &mut impl Board, packet: &[u8]) {
        let Ok((Recipient { node }, command)) = &decode(packet) else {
            return;
        };
        let is_roll_call = *node == BoardId::UNNAMED && matches!(command, Downlink::Query(_));
        if *node != self.settings.node && !is_roll_call {
            return;
        }
        match command {
            Downlink::Ack(ack) => {
                if ack.boot == self.boot {
                    self.outbox.acknowledge(ack.sequence);
                }
                // A Zigbee parent may hand over an old acknowledgement first, and the right one after it.
                if !ack.more && !self.has_news() {
                    return self.timers.set(Timer::Listen, 0);
                }
            }
            Downlink::Query(query) => {
                self.send_status(board);
                if query.report {
                    self.repeat_answer();
                }
            }
            Downlink::Describe(describe) => self.describe(board, describe.position),
            Downlink::Configure(configure) => {
                if configure.settings.is_valid() && configure.settings != self.settings {
                    self.settings = configure.settings;
                    self.adopt_settings(board);
                }
                self.send_status(board);
            }
            Downlink::Chunk(chunk) => {
                let before = self.program.id;
                let progress = self.program.receive(board, chunk);
                if self.program.id != before {
                    self.start_afresh();
                }
                self.reply(board, &progress);
            }
            Downlink::Probe(probe) => self.probe(board, probe),
            Downlink::Blink(_) => {
                self.send_status(board);
                board.blink();
            }
            Downlink::Feed(feed) => self.feed(board, feed),
        }
        self.timers.extend(Timer::Listen, LINK.conversation_ms);
    }

    #[inline(never)]
    fn describe(&mut self, board: &mut impl Board, position: u8) {
        match board.channel(position) {
            Some(channel) => self.reply(
                board,
                &Description {
                    layout: self.layout,
                    position,
                    channel,
                },
            ),
            None => self.send_status(board),
        }
    }

    #[inline(never)]
    fn probe(&mut self, board: &mut impl Board, probe: &Probe) {
        let mut reply = Scores {
            nonce: probe.nonce,
            label: Label::NONE,
            total: 0,
            scores: List::new(),
        };
        if self.fits_model(&probe.readings) {
            self.program
                .runner
                .inference
                .probe(&probe.readings, probe.first, &mut reply);
        }
        self.reply(board, &reply);
    }

    fn feed(&mut self, board: &mut impl Board, feed: &Feed) {
        let is_repeat = self.has_answer && feed.number == self.last_fed;
        if self.settings.fed && self.fits_model(&feed.readings) && !is_repeat {
            self.last_fed = feed.number;
            self.take_inputs(board, &feed.readings);
        }
        self.reply(
            board,
            &Fed {
                number: feed.number,
            },
        );
    }

    fn fits_model(&self, readings: &[i16]) -> bool {
        self.program.infers() && readings.len() == self.program.runner.inference.channels().len()
    }
}

/// Not inlined, so that its temporaries are off the stack while the command runs.
#[inline(never)]
fn decode(packet: &[u8]) -> Result<(Recipient, Downlink), DecodeError> {
    packet::decode(packet)
}
