//! The chip's pins by their Arduino numbers, wired as in `docs/hardware.md`.

use crate::Sensor;

pub const RX: u8 = 0;
pub const XBEE_SLEEP: u8 = 9;
pub const PINS_SUPPLY: u8 = 10;
pub const LED: u8 = 13;

/// PINB, DDRB, PORTB, and the same for ports C and D.
const REGISTERS: std::ops::Range<usize> = 0x23..0x2C;

impl Sensor {
    pub(crate) fn supply_pin(self) -> u8 {
        match self {
            Self::Ds18b20 => 5,
            Self::Dht22 => 7,
            Self::Bh1750 => 8,
        }
    }

    /// Data, and then the clock if there is one.
    pub(crate) fn bus_pins(self) -> &'static [u8] {
        match self {
            Self::Ds18b20 => &[4],
            Self::Dht22 => &[6],
            Self::Bh1750 => &[18, 19],
        }
    }
}

/// What the chip does to its pins, one bit each.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Drive {
    outputs: u32,
    /// Driven high, or pulled up.
    high: u32,
}

impl Drive {
    pub fn of(data: &[u8]) -> Self {
        let ports = &data[REGISTERS];
        let pins = |register: usize| {
            u32::from(ports[6 + register])
                | u32::from(ports[register]) << 8
                | u32::from(ports[3 + register]) << 14
        };
        Self {
            outputs: pins(1),
            high: pins(2),
        }
    }

    pub fn sinks(self, pin: u8) -> bool {
        (self.outputs & !self.high) >> pin & 1 != 0
    }

    pub fn sources(self, pin: u8) -> bool {
        (self.outputs & self.high) >> pin & 1 != 0
    }

    pub fn lifts(self, pin: u8) -> bool {
        self.high >> pin & 1 != 0
    }
}

/// Makes the chip read `levels` at its pins.
pub fn show(data: &mut [u8], levels: u32) {
    let ports = &mut data[REGISTERS];
    (ports[6], ports[0], ports[3]) = (
        levels as u8,
        (levels >> 8) as u8 & 0x3F,
        (levels >> 14) as u8,
    );
}
