//! The console's side of the protocol, cut down to what tests and measurements need, in virtual time.

use std::time::Duration;

use tacit_protocol::downlink::{Ack, CHUNK_BYTES, Chunk, Configure, Describe, Feed, Probe, Query};
use tacit_protocol::packet::{self, Message, Recipient, Sender};
use tacit_protocol::uplink::{Outcome, Reason, Status, Uplink};
use tacit_protocol::wire::List;
use tacit_protocol::xbee::{self, Frame, Mode, UNKNOWN_NETWORK_ADDRESS};
use tacit_protocol::{BoardId, Channel, ProgramId, Radio, Readings, Settings, frame};

use crate::{Board, Image, Port, XbeePair};

const RETRY_AFTER: Duration = Duration::from_secs(1);
const ATTEMPTS: usize = 120;

/// Its methods panic if the firmware does not answer, or does what a data sheet forbids.
pub struct Session {
    pub board: Board,
    pub port: Port,
    /// What the node has said, without repeats. Every packet is acknowledged.
    pub heard: Vec<Uplink>,
    pub settings: Settings,
    last: Option<Sender>,
    serial: frame::Deframer,
    radio: xbee::Deframer,
}

impl Session {
    /// The factory's, with a name.
    pub const SETTINGS: Settings = Settings {
        node: BoardId(7),
        ..Settings::FACTORY
    };

    pub fn new(board: Board) -> Self {
        let (serial, radio) = Default::default();
        Self {
            board,
            port: Port::Usb,
            heard: Vec::new(),
            settings: Settings::FACTORY,
            last: None,
            serial,
            radio,
        }
    }

    /// A new board on USB, configured.
    pub fn start(image: &Image, settings: Settings) -> Self {
        let mut session = Self::new(Board::new(image));
        session.configure(settings);
        session
    }

    /// Does as a user would: sets the node to sleep behind an XBee, and moves it from USB to a battery.
    pub fn move_to_radio(&mut self, pair: XbeePair) {
        let radio = if pair.mode() == Mode::Plain {
            Radio::Xbee
        } else {
            Radio::XbeeEscaped
        };
        self.configure(Settings {
            radio,
            sleep: true,
            ..self.settings
        });
        (self.board.xbee, self.port) = (Some(pair), Port::Coordinator);
        self.board.cycle_power();
    }

    /// Lets `time` pass, and gives what was heard in it.
    pub fn listen(&mut self, time: Duration) -> &[Uplink] {
        let before = self.heard.len();
        self.wait_for(time, |_| None::<()>);
        &self.heard[before..]
    }

    /// The first thing that `pick` makes of a packet within `time`.
    pub fn wait_for<T>(
        &mut self,
        time: Duration,
        mut pick: impl FnMut(&Uplink) -> Option<T>,
    ) -> Option<T> {
        let (end, port) = (self.board.now() + time, self.port);
        let mut picked = None;
        while picked.is_none()
            && self
                .board
                .run_until(end.saturating_sub(self.board.now()), |board| {
                    board.has_output(port)
                })
        {
            for byte in self.board.read(port) {
                if let Some(message) = self.take(byte) {
                    picked = picked.or_else(|| pick(&message));
                    self.heard.push(message);
                }
            }
        }
        assert!(self.board.faults.is_empty(), "{:?}", self.board.faults);
        picked
    }

    /// Sends `command` once.
    pub fn send(&mut self, command: &impl Message) {
        let packet = packet::encode(
            &Recipient {
                node: self.last.map_or(BoardId::UNNAMED, |last| last.node),
            },
            command,
        );
        let mut bytes = Vec::new();
        match self.mode() {
            None => frame::write(&packet, |frame| bytes.extend(frame)),
            Some(mode) => {
                let (to, network_address) = (XbeePair::ADDRESS, UNKNOWN_NETWORK_ADDRESS);
                Frame::Transmit {
                    id: 0,
                    to,
                    network_address,
                    payload: &packet,
                }
                .write(mode, |byte| bytes.push(byte));
            }
        }
        self.board.write(self.port, &bytes);
    }

    /// Repeats `command` until `pick` finds its reply.
    pub fn ask<M: Message, T>(
        &mut self,
        command: &M,
        mut pick: impl FnMut(&Uplink) -> Option<T>,
    ) -> T {
        let reply = (0..ATTEMPTS).find_map(|_| {
            self.send(command);
            self.wait_for(RETRY_AFTER, &mut pick)
        });
        reply.unwrap_or_else(|| panic!("the firmware does not answer command {:#04X}", M::KIND))
    }

    pub fn status(&mut self) -> Status {
        self.ask(&Query { report: false }, |reply| match reply {
            Uplink::Status(status) => Some(status.clone()),
            _ => None,
        })
    }

    pub fn configure(&mut self, settings: Settings) {
        self.ask(&Configure { settings }, |reply| {
            matches!(reply, Uplink::Status(status) if status.settings == settings).then_some(())
        });
        self.settings = settings;
    }

    pub fn channels(&mut self) -> Vec<Channel> {
        let positions = 0..self.status().channels;
        let describe = |position| {
            self.ask(&Describe { position }, |reply| match reply {
                Uplink::Description(reply) if reply.position == position => {
                    Some(reply.channel.clone())
                }
                _ => None,
            })
        };
        positions.map(describe).collect()
    }

    pub fn chunk(program: &[u8], offset: u16) -> Chunk {
        let bytes = program[offset.into()..]
            .iter()
            .copied()
            .take(CHUNK_BYTES)
            .collect::<List<_, _>>();
        Chunk {
            program: ProgramId::of(program),
            total: program.len() as u16,
            offset,
            bytes,
        }
    }

    pub fn upload(&mut self, program: &[u8]) -> Outcome {
        let mut offset = 0;
        loop {
            let chunk = Self::chunk(program, offset);
            let outcome;
            (offset, outcome) = self.ask(&chunk, |reply| match reply {
                Uplink::Progress(progress) if progress.program == chunk.program => {
                    let is_news =
                        progress.received != chunk.offset || progress.outcome != Outcome::Receiving;
                    is_news.then_some((progress.received, progress.outcome))
                }
                _ => None,
            });
            if outcome != Outcome::Receiving {
                return outcome;
            }
        }
    }

    /// The model's label and all its scores.
    pub fn probe(&mut self, readings: &[i16]) -> (u8, Vec<i32>) {
        let mut scores = Vec::new();
        loop {
            let nonce = self.heard.len() as u8;
            let probe = Probe {
                nonce,
                first: scores.len() as u8,
                readings: listed(readings),
            };
            let page = self.ask(&probe, |reply| match reply {
                Uplink::Scores(page) if page.nonce == nonce => Some(page.clone()),
                _ => None,
            });
            scores.extend(page.scores);
            if scores.len() >= page.total.into() {
                return (page.label.0, scores);
            }
        }
    }

    /// Gives a fed node one sample.
    pub fn feed(&mut self, number: u16, readings: &[i16]) {
        self.ask(
            &Feed {
                number,
                readings: listed(readings),
            },
            |reply| matches!(reply, Uplink::Fed(fed) if fed.number == number).then_some(()),
        );
    }

    fn mode(&self) -> Option<Mode> {
        self.board
            .xbee
            .as_ref()
            .filter(|_| self.port == Port::Coordinator)
            .map(XbeePair::mode)
    }

    fn take(&mut self, byte: u8) -> Option<Uplink> {
        let packet = match self.mode() {
            None => self.serial.push(byte)?.ok()?,
            Some(mode) => match Frame::parse(self.radio.push(mode, byte)?)? {
                Frame::Receive { payload, .. } => payload,
                _ => return None,
            },
        };
        let (sender, message) = packet::decode::<Sender, Uplink>(packet).ok()?;
        let is_repeat = self.last.replace(sender) == Some(sender);
        let wants_ack = match &message {
            Uplink::Sample(sample) => sample.stamp.reason != Reason::Stream,
            other => matches!(other, Uplink::Report(_) | Uplink::Centre(_)),
        };
        if wants_ack {
            self.send(&Ack {
                boot: sender.boot,
                sequence: sender.sequence,
                more: false,
            });
        }
        (!is_repeat).then_some(message)
    }
}

fn listed(readings: &[i16]) -> Readings {
    readings.iter().copied().collect()
}
