//! The chip's pins by their Arduino numbers, wired as in `docs/hardware.md`.

use crate::registers::{DDR_OFFSET, DataMemory, PINB, PINC, PIND, PORT_OFFSET};
use crate::room::Sensor;

pub const RX: u8 = 0;
pub const XBEE_SLEEP: u8 = 9;
pub const PINS_SUPPLY: u8 = 10;
pub const LED: u8 = 13;

// Port D has the pins from 0. Port B has only six, since the crystal takes its last two.
pub const FIRST_OF_PORT_B: u8 = 8;
const FIRST_OF_PORT_C: u8 = 14;
const PORT_B_MASK: u8 = 0x3F;

/// Bit `n` stands for pin `n`.
pub type PinSet = u32;

#[derive(Clone, Copy)]
pub struct SensorPins {
    pub supply: u8,
    pub data: u8,
    pub clock: Option<u8>,
}

impl SensorPins {
    pub fn of(sensor: Sensor) -> Self {
        match sensor {
            Sensor::Ds18b20 => Self {
                supply: 5,
                data: 4,
                clock: None,
            },
            Sensor::Dht22 => Self {
                supply: 7,
                data: 6,
                clock: None,
            },
            Sensor::Bh1750 => Self {
                supply: 8,
                data: 18,
                clock: Some(19),
            },
        }
    }

    /// Its open-drain lines.
    pub fn bus(self) -> impl Iterator<Item = u8> {
        std::iter::once(self.data).chain(self.clock)
    }
}

/// What the chip does to its pins.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Drive {
    outputs: PinSet,
    /// Driven high, or pulled up.
    high: PinSet,
}

impl Drive {
    pub fn of(memory: &DataMemory) -> Self {
        Self {
            outputs: read_ports(memory, DDR_OFFSET),
            high: read_ports(memory, PORT_OFFSET),
        }
    }

    /// Whether the pin is driven low.
    pub fn sinks(self, pin: u8) -> bool {
        contains(self.outputs & !self.high, pin)
    }

    /// Whether the pin is driven high.
    pub fn sources(self, pin: u8) -> bool {
        contains(self.outputs & self.high, pin)
    }

    /// Whether the pin is driven high, or pulled up.
    pub fn lifts(self, pin: u8) -> bool {
        contains(self.high, pin)
    }
}

/// Makes the chip read these pins as high, and the rest as low.
pub fn set_inputs(memory: &mut DataMemory, high_pins: PinSet) {
    memory[PIND] = high_pins as u8;
    memory[PINB] = (high_pins >> FIRST_OF_PORT_B) as u8 & PORT_B_MASK;
    memory[PINC] = (high_pins >> FIRST_OF_PORT_C) as u8;
}

/// The same register of all three ports.
fn read_ports(memory: &DataMemory, offset: usize) -> PinSet {
    let port_d = PinSet::from(memory[PIND + offset]);
    let port_b = PinSet::from(memory[PINB + offset]);
    let port_c = PinSet::from(memory[PINC + offset]);
    port_d | (port_b << FIRST_OF_PORT_B) | (port_c << FIRST_OF_PORT_C)
}

fn contains(pins: PinSet, pin: u8) -> bool {
    pins & (1 << pin) != 0
}
