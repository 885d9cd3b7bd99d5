//! A board and a model that make the real node transmit on the rows that a replay chooses.

use std::collections::VecDeque;

use tacit_node::store::{self, Area, Record, Slot, Storage};
use tacit_node::{Board, Inference, Step, shewhart};
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::{BoardKind, Limits, Outcome, Scores};
use tacit_protocol::wire::clipped;
use tacit_protocol::{Channel, Label, MAX_CHANNELS, MISSING, Packet, Scale, Settings, Vitals};
use tacit_recording::Column;

/// Room for the settings, or for a threshold on every channel.
const SLOT_BYTES: usize = 128;
const SLOTS_PER_AREA: usize = 2;
const AREAS: usize = 3;

/// Any will do, since only the length of a report counts.
const SUPPLY_MV: u16 = 3_300;

/// A board whose channels read what they are told to.
pub(super) struct ScriptedBoard {
    level: i16,
    /// One for each channel.
    pub readings: Vec<i16>,
    /// What the node has sent, and the link has not yet taken.
    pub outgoing: VecDeque<Packet>,
    memory: [[[u8; SLOT_BYTES]; SLOTS_PER_AREA]; AREAS],
}

impl ScriptedBoard {
    /// With a stored program of this kind. Under Shewhart, any change of a reading is a move.
    pub fn new(channel_count: usize, kind: ProgramKind) -> Self {
        let channel_count = channel_count.min(MAX_CHANNELS);
        let mut board = Self {
            level: 0,
            readings: vec![0; channel_count],
            outgoing: VecDeque::new(),
            memory: [[[0; SLOT_BYTES]; SLOTS_PER_AREA]; AREAS],
        };

        let mut program = Record::next(&mut board, Area::Program);
        program.append(&mut board, &kind.header());
        if kind == ProgramKind::Shewhart {
            for id in 1..=channel_count as u8 {
                program.append(&mut board, &shewhart::entry(id, 0));
            }
        }
        program.commit(&mut board);
        board
    }

    /// Makes every reading differ from the last, as 0 does from 1.
    pub fn toggle_readings(&mut self) {
        self.level = 1 - self.level;
        self.readings.fill(self.level);
    }

    /// Makes each channel miss its reading if its column does on `row`.
    pub fn copy_misses(&mut self, columns: &[Column], row: usize) {
        for (reading, column) in self.readings.iter_mut().zip(columns) {
            *reading = if column.values[row].is_nan() {
                MISSING
            } else {
                self.level
            };
        }
    }

    fn stored(&mut self, slot: Slot, offset: u16, length: usize) -> &mut [u8] {
        let area = &mut self.memory[slot.area as usize];
        &mut area[usize::from(slot.second)][offset.into()..][..length]
    }
}

impl Storage for ScriptedBoard {
    const PROGRAM_BYTES: u16 = SLOT_BYTES as u16 - store::HEADER_BYTES;

    fn read(&mut self, slot: Slot, offset: u16, bytes: &mut [u8]) {
        bytes.copy_from_slice(self.stored(slot, offset, bytes.len()));
    }

    fn write(&mut self, slot: Slot, offset: u16, bytes: &[u8]) {
        self.stored(slot, offset, bytes.len())
            .copy_from_slice(bytes);
    }
}

impl Board for ScriptedBoard {
    const KIND: BoardKind = BoardKind::StandIn;

    fn configure(&mut self, _: &Settings) {}

    fn channel(&self, position: u8) -> Option<Channel> {
        if usize::from(position) >= self.readings.len() {
            return None;
        }
        Some(Channel {
            id: position + 1,
            scale: Scale {
                step: 1,
                exponent: 0,
                offset: 0,
            },
            name: clipped(""),
            unit: clipped(""),
        })
    }

    /// The node asks for every channel by its position, or else for none.
    fn sense(&mut self, _: &[u8], readings: &mut [i16]) {
        readings.copy_from_slice(&self.readings[..readings.len()]);
    }

    fn vitals(&mut self) -> Option<Vitals> {
        Some(Vitals::of_own_supply(SUPPLY_MV))
    }

    fn send(&mut self, packet: &[u8]) {
        self.outgoing.extend(Packet::from_slice(packet));
    }

    fn blink(&mut self) {}

    fn paces_samples(&self) -> bool {
        true
    }
}

/// A model that is told its label. No real model would do, since the labels that it stands for came
/// from a different one in each fold.
pub(super) struct ScriptedModel {
    label: Label,
}

impl ScriptedModel {
    pub fn change_label(&mut self) {
        self.label = Label(1 - self.label.0);
    }
}

impl Inference for ScriptedModel {
    const LIMITS: Limits = Limits {
        schemes: ProgramKind::Classifier.bit(),
        program_bytes: u16::MAX,
        cluster_bytes: 0,
    };
    const EMPTY: Self = Self { label: Label(0) };

    fn load(&mut self, _: ProgramKind, _: usize, _: impl FnOnce(&mut [u8])) -> Result<(), Outcome> {
        Ok(())
    }

    fn channels(&self) -> &[u8] {
        &[]
    }

    fn restart(&mut self) {}

    fn step(&mut self, _: &[i16]) -> Step {
        Step::label(self.label)
    }

    fn probe(&self, _: &[i16], _: u8, _: &mut Scores) {}
}
