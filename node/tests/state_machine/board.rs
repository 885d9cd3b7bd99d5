//! A board of plain data, whose power can fail at any byte that it writes.

use tacit_node::Board;
use tacit_node::store::{Slot, Storage, eeprom};
use tacit_protocol::packet::{self, Sender};
use tacit_protocol::uplink::{BoardKind, Uplink};
use tacit_protocol::wire::clipped;
use tacit_protocol::{Channel, Scale, Settings};

const TEMPERATURE: u8 = 1;
pub const LIGHT: u8 = 2;

#[derive(Clone)]
pub struct TestBoard {
    pub temperature: i16,
    pub light: i16,
    /// The channels that the last sample read.
    pub sensed: Vec<u8>,
    pub sent: Vec<(Sender, Uplink)>,
    /// Bytes until the power fails. The byte that it fails in is spoilt.
    pub writes_left: Option<usize>,
    pub has_power: bool,
    eeprom: Vec<u8>,
}

impl TestBoard {
    pub fn blank() -> Self {
        Self {
            temperature: 20,
            light: 0,
            sensed: Vec::new(),
            sent: Vec::new(),
            writes_left: None,
            has_power: true,
            eeprom: vec![0xFF; eeprom::BYTES],
        }
    }

    pub fn with_power_restored(&self) -> Self {
        Self {
            writes_left: None,
            has_power: true,
            ..self.clone()
        }
    }

    fn write_byte(&mut self, address: usize, byte: u8) {
        if !self.has_power {
            return;
        }
        self.eeprom[address] = byte;
        match &mut self.writes_left {
            Some(0) => {
                self.eeprom[address] ^= 0x5A;
                self.has_power = false;
            }
            Some(left) => *left -= 1,
            None => {}
        }
    }
}

impl Storage for TestBoard {
    const PROGRAM_BYTES: u16 = eeprom::PROGRAM_BYTES;

    fn read(&mut self, slot: Slot, offset: u16, bytes: &mut [u8]) {
        let start = usize::from(eeprom::address(slot) + offset);
        bytes.copy_from_slice(&self.eeprom[start..][..bytes.len()]);
    }

    fn write(&mut self, slot: Slot, offset: u16, bytes: &[u8]) {
        let start = usize::from(eeprom::address(slot) + offset);
        for (address, &byte) in (start..).zip(bytes) {
            self.write_byte(address, byte);
        }
    }
}

impl Board for TestBoard {
    const KIND: BoardKind = BoardKind::StandIn;

    fn configure(&mut self, _: &Settings) {}

    fn channel(&self, position: u8) -> Option<Channel> {
        let (id, name) = match position {
            0 => (TEMPERATURE, "temperature"),
            1 => (LIGHT, "light"),
            _ => return None,
        };
        Some(Channel {
            id,
            scale: Scale {
                step: 1,
                exponent: 0,
                offset: 0,
            },
            name: clipped(name),
            unit: clipped(""),
        })
    }

    fn sense(&mut self, ids: &[u8], readings: &mut [i16]) {
        self.sensed = ids.to_vec();
        for (&id, reading) in ids.iter().zip(readings) {
            match id {
                TEMPERATURE => *reading = self.temperature,
                LIGHT => *reading = self.light,
                _ => {}
            }
        }
    }

    fn send(&mut self, packet: &[u8]) {
        self.sent.push(packet::decode(packet).unwrap());
    }

    fn blink(&mut self) {}
}
