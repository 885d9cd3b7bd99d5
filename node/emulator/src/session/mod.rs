//! The console's side of the protocol, in virtual time, as far as tests and measurements need it.

mod commands;
mod framing;

use std::time::Duration;

pub use commands::Probed;
use framing::{Deframer, Framing};
use tacit_protocol::downlink::{Ack, AckWithTime};
use tacit_protocol::packet::{self, Message, Recipient, Sender};
use tacit_protocol::uplink::Uplink;
use tacit_protocol::xbee::Mode;
use tacit_protocol::{BoardId, Radio, Settings, TimeOfWeek, Vitals};

use crate::{Board, Image, Port, XbeePair};

const RETRY_AFTER: Duration = Duration::from_secs(1);
const ATTEMPTS: usize = 120;

/// Its methods panic if the firmware does not answer, or does what a data sheet forbids.
pub struct Session {
    pub board: Board,
    pub port: Port,
    /// What the node has said, without repeats or vitals.
    pub heard: Vec<Uplink>,
    /// Those of the last report.
    pub vitals: Option<Vitals>,
    /// What the node last accepted.
    pub settings: Settings,
    /// If set, each report's sample is said to have been taken at this time.
    pub time: Option<TimeOfWeek>,
    /// So many of the next acknowledgements are not sent.
    pub acks_to_lose: usize,
    last_header: Option<Sender>,
    deframer: Deframer,
}

impl Session {
    /// The factory's, with a name.
    pub const SETTINGS: Settings = Settings {
        node: BoardId(7),
        ..Settings::FACTORY
    };

    /// For a node that is given its readings, and so spends no time on sensors.
    pub const FED: Settings = Settings {
        fed: true,
        ..Self::SETTINGS
    };

    pub fn new(board: Board) -> Self {
        Self {
            board,
            port: Port::Usb,
            heard: Vec::new(),
            vitals: None,
            settings: Settings::FACTORY,
            time: None,
            acks_to_lose: 0,
            last_header: None,
            deframer: Deframer::default(),
        }
    }

    /// A new board on USB, configured.
    pub fn start(image: &Image, settings: Settings) -> Self {
        let mut session = Self::new(Board::new(image));
        session.configure(settings);
        session
    }

    /// Does as a user would: sets the node to sleep behind an XBee, and moves it from USB to a
    /// battery.
    pub fn move_to_radio(&mut self, pair: XbeePair) {
        let radio = match pair.mode() {
            Mode::Plain => Radio::Xbee,
            Mode::Escaped => Radio::XbeeEscaped,
        };
        self.configure(Settings {
            radio,
            sleep: true,
            ..self.settings
        });
        self.board.xbee = Some(pair);
        self.port = Port::Coordinator;
        self.board.cycle_power();
    }

    /// Lets `time` pass, and gives what was heard in it.
    pub fn listen(&mut self, time: Duration) -> &[Uplink] {
        let heard_before = self.heard.len();
        self.wait_for(time, |_| None::<()>);
        &self.heard[heard_before..]
    }

    /// The first thing that `pick` makes of a packet within `time`.
    pub fn wait_for<T>(
        &mut self,
        time: Duration,
        mut pick: impl FnMut(&Uplink) -> Option<T>,
    ) -> Option<T> {
        let deadline = self.board.now() + time;
        let mut picked = None;
        while picked.is_none() && self.run_to_output(deadline) {
            let heard_before = self.heard.len();
            for byte in self.board.read(self.port) {
                self.receive(byte);
            }
            picked = self.heard[heard_before..].iter().find_map(&mut pick);
        }
        assert_eq!(self.board.faults, []);
        picked
    }

    /// Sends `command` once.
    pub fn send(&mut self, command: &impl Message) {
        let node = self.last_header.map_or(BoardId::UNNAMED, |last| last.node);
        let packet = packet::encode(&Recipient { node }, command);
        let frame = self.framing().frame(&packet);
        self.board.write(self.port, &frame);
    }

    /// Repeats `command` until `pick` finds its reply.
    pub fn ask<M: Message, T>(
        &mut self,
        command: &M,
        mut pick: impl FnMut(&Uplink) -> Option<T>,
    ) -> T {
        for _ in 0..ATTEMPTS {
            self.send(command);
            if let Some(reply) = self.wait_for(RETRY_AFTER, &mut pick) {
                return reply;
            }
        }
        panic!("the firmware does not answer command {:#04X}", M::KIND)
    }

    /// False if the board is silent until `deadline`.
    fn run_to_output(&mut self, deadline: Duration) -> bool {
        let time_left = deadline.saturating_sub(self.board.now());
        self.board
            .run_until(time_left, |board| board.has_output(self.port))
    }

    fn framing(&self) -> Framing {
        match (self.port, &self.board.xbee) {
            (Port::Coordinator, Some(pair)) => Framing::Xbee(pair.mode()),
            _ => Framing::Serial,
        }
    }

    fn receive(&mut self, byte: u8) {
        let framing = self.framing();
        let Some(packet) = self.deframer.push(framing, byte) else {
            return;
        };
        let Ok((header, message)) = packet::decode::<Sender, Uplink>(packet) else {
            return;
        };
        let (message, vitals) = message.split_vitals();
        self.vitals = vitals.or(self.vitals);
        let is_repeat = self.last_header == Some(header);
        self.last_header = Some(header);

        if message.wants_ack() {
            self.acknowledge(header, &message);
        }
        if !is_repeat {
            self.heard.push(message);
        }
    }

    fn acknowledge(&mut self, header: Sender, message: &Uplink) {
        if self.acks_to_lose > 0 {
            self.acks_to_lose -= 1;
            return;
        }
        let ack = Ack {
            boot: header.boot,
            sequence: header.sequence,
            more: false,
        };
        match (message, self.time) {
            (Uplink::Sample(_) | Uplink::Centre(_), _) | (_, None) => self.send(&ack),
            (_, Some(sampled_at)) => self.send(&AckWithTime { ack, sampled_at }),
        }
    }
}
