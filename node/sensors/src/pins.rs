//! Analog inputs, digital pins and pulse inputs as channels: `a0`, `d12`, `pulses0`.

use tacit_protocol::{Channel, Settings};

use crate::driver::unscaled_channel;
use crate::flash_text::text;
use crate::{Wiring, id};

/// One past the last pulse input's id.
const END: u8 = id::DIGITAL + 16;

/// The pins that the console has made channels, one bit each.
pub struct PinChannels {
    analog: u8,
    digital: u16,
}

impl PinChannels {
    pub const NONE: Self = Self {
        analog: 0,
        digital: 0,
    };

    pub fn of<W: Wiring>(settings: &Settings) -> Self {
        Self {
            analog: settings.analog_pins & W::ANALOG_PINS,
            digital: settings.digital_pins & (W::DIGITAL_PINS | Settings::PULSE_BITS),
        }
    }

    #[inline(never)]
    pub fn contains(&self, id: u8) -> bool {
        let pins = match id {
            id::ANALOG..id::DIGITAL => self.analog.into(),
            id::DIGITAL..END => self.digital,
            _ => 0,
        };
        (pins >> pin_number(id)) & 1 != 0
    }

    pub fn ids(&self) -> impl Iterator<Item = u8> {
        (id::ANALOG..END).filter(|&id| self.contains(id))
    }

    /// `None` for a pulse input, which is counted and not read.
    pub fn read(&self, wiring: &mut impl Wiring, id: u8) -> Option<i16> {
        if !self.contains(id) || id >= id::PULSES {
            None
        } else if id < id::DIGITAL {
            wiring.analog(pin_number(id))
        } else {
            Some(wiring.digital(pin_number(id)).into())
        }
    }
}

pub fn describe(id: u8) -> Channel {
    // By hand, since `core::fmt` would not fit in the ATmega.
    let (prefix, last_digit) = match id {
        ..id::DIGITAL => (text!("a"), pin_number(id)),
        id::PULSES.. => (text!("pulses"), id - id::PULSES),
        _ if pin_number(id) < 10 => (text!("d"), pin_number(id)),
        _ => (text!("d1"), pin_number(id) - 10),
    };
    let mut channel = unscaled_channel(id, prefix, text!(""));
    // Seven letters fit. The mask shows the compiler that the digit takes one byte.
    let _ = channel.name.push((b'0' + (last_digit & 0x0F)).into());
    channel
}

fn pin_number(id: u8) -> u8 {
    id & 0x0F
}
