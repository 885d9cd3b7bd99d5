//! Analog inputs and digital pins as channels, named as on the board: `a0`, `d12`.

use tacit_protocol::{Channel, Scale, Settings};

use crate::sensor::channel;
use crate::{Wiring, id};

const END: u8 = id::DIGITAL + 16;

/// The pins that the console has made channels.
pub struct Pins {
    analog: u8,
    digital: u16,
}

impl Pins {
    pub const NONE: Self = Self {
        analog: 0,
        digital: 0,
    };

    pub fn of<W: Wiring>(settings: &Settings) -> Self {
        Self {
            analog: settings.analog_pins & W::ANALOG_PINS,
            digital: settings.digital_pins & W::DIGITAL_PINS,
        }
    }

    #[inline(never)]
    pub fn has(&self, id: u8) -> bool {
        let pins = match id {
            id::ANALOG..id::DIGITAL => self.analog.into(),
            id::DIGITAL..END => self.digital,
            _ => 0,
        };
        pins >> number(id) & 1 != 0
    }

    pub fn ids(&self) -> impl Iterator<Item = u8> {
        (id::ANALOG..END).filter(|&id| self.has(id))
    }

    pub fn read(&self, wiring: &mut impl Wiring, id: u8) -> Option<i16> {
        match id {
            _ if !self.has(id) => None,
            ..id::DIGITAL => wiring.analog(number(id)),
            _ => Some(wiring.digital(number(id)).into()),
        }
    }
}

pub fn describe(id: u8) -> Channel {
    let (prefix, digit) = match id {
        ..id::DIGITAL => ("a", number(id)),
        _ if number(id) < 10 => ("d", number(id)),
        _ => ("d1", number(id) - 10),
    };
    let mut channel = channel(
        id,
        prefix,
        "",
        Scale {
            step: 1,
            exponent: 0,
            offset: 0,
        },
    );
    // Three letters fit.
    let _ = channel.name.push((b'0' + digit).into());
    channel
}

fn number(id: u8) -> u8 {
    id & 0x0F
}
