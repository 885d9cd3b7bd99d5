//! A node on a board of plain data, with a model simple enough to reason about.

use tacit_node::store::{Memory, Slot, eeprom};
use tacit_node::{Board, Inference, Node, Step, Wait};
use tacit_protocol::downlink::{Ack, CHUNK_BYTES, Chunk, Configure};
use tacit_protocol::packet::{self, Message, Recipient, Sender};
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::{BoardKind, Limits, Outcome, ResetCause, Scores, Uplink};
use tacit_protocol::wire::{List, clipped};
use tacit_protocol::{BoardId, Channel, Label, ProgramId, Scale, Settings};

pub const SETTINGS: Settings = Settings {
    node: BoardId(7),
    ..Settings::FACTORY
};
pub const PERIOD: u32 = SETTINGS.period_ms;
pub const LIGHT: u8 = 2;

/// Label 1 where one channel passes a threshold. The body is the channel, the threshold, and padding.
pub struct Threshold([u8; 476]);

impl Inference for Threshold {
    const LIMITS: Limits = Limits {
        schemes: ProgramKind::Classifier.bit(),
        program_bytes: 478,
        cluster_bytes: 0,
    };
    const EMPTY: Self = Self([0; 476]);

    fn load(
        &mut self,
        _: ProgramKind,
        length: usize,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<(), Outcome> {
        fill(&mut self.0[..length]);
        if self.0[0] == 0 {
            Err(Outcome::Invalid)
        } else {
            Ok(())
        }
    }

    fn channels(&self) -> &[u8] {
        &self.0[..1]
    }

    fn restart(&mut self) {}

    fn step(&mut self, readings: &[i16]) -> Step {
        Step::label(Label((readings[0] > self.0[1].into()).into()))
    }

    fn probe(&self, _: &[i16], _: u8, _: &mut Scores) {}
}

pub fn threshold(channel: u8, level: u8, bytes: usize) -> Vec<u8> {
    let mut program = [&ProgramKind::Classifier.header()[..], &[channel, level]].concat();
    program.extend((4..bytes).map(|at| at as u8 ^ level));
    program
}

#[derive(Clone)]
pub struct TestBoard {
    /// Channels 1 and 2.
    pub readings: [i16; 2],
    pub sensed: Vec<u8>,
    pub eeprom: Vec<u8>,
    /// Bytes until the power fails. The byte that it fails in is spoilt.
    pub writes_left: Option<usize>,
    pub has_power: bool,
    sent: Vec<(Sender, Uplink)>,
}

impl Memory for TestBoard {
    const PROGRAM_BYTES: u16 = eeprom::PROGRAM_BYTES;

    fn read(&mut self, slot: Slot, offset: u16, bytes: &mut [u8]) {
        bytes.copy_from_slice(
            &self.eeprom[(eeprom::address(slot) + offset).into()..][..bytes.len()],
        );
    }

    fn write(&mut self, slot: Slot, offset: u16, bytes: &[u8]) {
        for (cell, &byte) in self.eeprom[(eeprom::address(slot) + offset).into()..]
            .iter_mut()
            .zip(bytes)
        {
            if self.has_power {
                self.has_power = self.writes_left != Some(0);
                self.writes_left = self.writes_left.map(|left| left.saturating_sub(1));
                *cell = if self.has_power { byte } else { byte ^ 0x5A };
            }
        }
    }
}

impl Board for TestBoard {
    const KIND: BoardKind = BoardKind::StandIn;

    fn configure(&mut self, _: &Settings) {}

    fn channel(&self, position: u8) -> Option<Channel> {
        let name = clipped(["temperature", "light"].get(usize::from(position))?);
        Some(Channel {
            id: position + 1,
            scale: Scale {
                step: 1,
                exponent: 0,
                offset: 0,
            },
            name,
            unit: clipped(""),
        })
    }

    fn sense(&mut self, ids: &[u8], readings: &mut [i16]) {
        self.sensed = ids.to_vec();
        for (&id, reading) in ids.iter().zip(readings) {
            *reading = *self.readings.get(usize::from(id) - 1).unwrap_or(reading);
        }
    }

    fn send(&mut self, packet: &[u8]) {
        self.sent.push(packet::decode(packet).unwrap());
    }

    fn blink(&mut self) {}
}

pub struct Bench {
    pub node: Box<Node<Threshold>>,
    pub board: TestBoard,
    pub wait: Wait,
    /// Whether the console acknowledges.
    pub is_heard: bool,
}

impl Bench {
    pub fn blank() -> Self {
        let eeprom = vec![0xFF; eeprom::BYTES];
        Self::boot(&TestBoard {
            readings: [20, 0],
            sensed: vec![],
            eeprom,
            writes_left: None,
            has_power: true,
            sent: vec![],
        })
    }

    pub fn boot(board: &TestBoard) -> Self {
        let (mut node, mut board) = (
            Box::new(Node::OFF),
            TestBoard {
                writes_left: None,
                has_power: true,
                ..board.clone()
            },
        );
        node.boot(&mut board, ResetCause::PowerOn, &Settings::FACTORY);
        Self {
            node,
            board,
            wait: Wait {
                ms: 0,
                listen: true,
            },
            is_heard: true,
        }
    }

    pub fn running(program: &[u8], settings: Settings) -> Self {
        let mut bench = Self::blank();
        bench.command(&Configure { settings });
        assert_eq!(bench.upload(program), Outcome::Running);
        bench
    }

    fn run(&mut self, elapsed: u32, packet: Option<&[u8]>) -> Vec<Uplink> {
        self.wait = self.node.run(&mut self.board, elapsed, packet);
        let mut heard = Vec::new();
        for (Sender { boot, sequence, .. }, message) in std::mem::take(&mut self.board.sent) {
            heard.push(message);
            if self.is_heard {
                heard.extend(self.command(&Ack {
                    boot,
                    sequence,
                    more: false,
                }));
            }
        }
        heard
    }

    pub fn command(&mut self, command: &impl Message) -> Vec<Uplink> {
        self.command_to(self.node.settings().node, command)
    }

    pub fn command_to(&mut self, node: BoardId, command: &impl Message) -> Vec<Uplink> {
        self.run(0, Some(&packet::encode(&Recipient { node }, command)))
    }

    /// Wakes the node whenever it asks to be, and gives what it sent.
    pub fn pass(&mut self, mut ms: u32) -> Vec<Uplink> {
        let mut heard = Vec::new();
        while ms > 0 {
            let step = self.wait.ms.min(ms);
            heard.extend(self.run(step, None));
            ms -= step;
        }
        heard
    }

    pub fn send_chunk(&mut self, chunk: &Chunk) -> (u16, Outcome) {
        let Uplink::Progress(progress) = &self.command(chunk)[0] else {
            panic!("a chunk is answered first")
        };
        (progress.received, progress.outcome)
    }

    pub fn upload(&mut self, program: &[u8]) -> Outcome {
        chunks(program)
            .iter()
            .map(|chunk| self.send_chunk(chunk).1)
            .collect::<Vec<_>>()
            .pop()
            .unwrap()
    }
}

pub fn chunks(program: &[u8]) -> Vec<Chunk> {
    let chunk = |(bytes, offset)| Chunk {
        program: ProgramId::of(program),
        total: program.len() as u16,
        offset,
        bytes: List::from_slice(bytes).unwrap(),
    };
    program
        .chunks(CHUNK_BYTES)
        .zip((0..).step_by(CHUNK_BYTES))
        .map(chunk)
        .collect()
}
