//! A board made of plain data, with an ATmega's EEPROM.

use tacit_node::cluster::{Clusterer, memory_bytes};
use tacit_node::model::Classifier;
use tacit_node::store::{Memory, Slot, eeprom};
use tacit_node::{Board, Either};
use tacit_protocol::uplink::BoardKind;
use tacit_protocol::{BoardSpec, Channel, MISSING, Packet, Settings};

pub type SimInference = Either<
    Classifier<{ BoardSpec::STAND_IN.body_bytes() }>,
    Clusterer<{ memory_bytes(BoardSpec::STAND_IN) }>,
>;

#[derive(Clone)]
pub struct SimBoard {
    pub channels: Vec<Channel>,
    /// What each channel reads now.
    pub readings: Vec<i16>,
    pub eeprom: Box<[u8; eeprom::BYTES]>,
    /// What the node has sent since this was last emptied.
    pub sent: Vec<Packet>,
    /// How often it has read its sensors.
    pub senses: u64,
    pub paces_samples: bool,
    pub has_blinked: bool,
}

impl SimBoard {
    pub fn new(channels: Vec<Channel>) -> Self {
        let (readings, eeprom) = (
            vec![MISSING; channels.len()],
            Box::new([0xFF; eeprom::BYTES]),
        );
        Self {
            channels,
            readings,
            eeprom,
            sent: Vec::new(),
            senses: 0,
            paces_samples: false,
            has_blinked: false,
        }
    }

    fn cells(&mut self, slot: Slot, offset: u16, length: usize) -> &mut [u8] {
        &mut self.eeprom[usize::from(eeprom::address(slot) + offset)..][..length]
    }
}

impl Memory for SimBoard {
    const PROGRAM_BYTES: u16 = eeprom::PROGRAM_BYTES;

    fn read(&mut self, slot: Slot, offset: u16, bytes: &mut [u8]) {
        bytes.copy_from_slice(self.cells(slot, offset, bytes.len()));
    }

    fn write(&mut self, slot: Slot, offset: u16, bytes: &[u8]) {
        self.cells(slot, offset, bytes.len()).copy_from_slice(bytes);
    }
}

impl Board for SimBoard {
    const KIND: BoardKind = BoardKind::StandIn;

    fn configure(&mut self, _settings: &Settings) {}

    fn channel(&self, position: u8) -> Option<Channel> {
        self.channels.get(usize::from(position)).cloned()
    }

    fn sense(&mut self, ids: &[u8], readings: &mut [i16]) {
        self.senses += 1;
        for (&id, reading) in ids.iter().zip(readings) {
            let position = self.channels.iter().position(|channel| channel.id == id);
            *reading = position.map_or(MISSING, |position| self.readings[position]);
        }
    }

    fn send(&mut self, packet: &[u8]) {
        self.sent.extend(Packet::from_slice(packet));
    }

    fn blink(&mut self) {
        self.has_blinked = true;
    }

    fn paces_samples(&self) -> bool {
        self.paces_samples
    }
}
