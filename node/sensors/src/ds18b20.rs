//! The DS18B20 thermometer: one on its own line, with its supply pin connected.

use crc::{CRC_8_MAXIM_DOW, Crc, NoTable};
use tacit_protocol::{Channel, MISSING, Scale};

use crate::driver::{Driver, NO_CHANNEL, Values, channel};
use crate::flash_text::text;
use crate::{Supply, Wiring, id, one_wire};

const SKIP_ROM: u8 = 0xCC;
const CONVERT: u8 = 0x44;
const READ_SCRATCHPAD: u8 = 0xBE;

/// These bits of the configuration are always ones.
const RESERVED_BITS: u8 = 0x1F;

/// A sensor that has lost power holds 85 °C, and this remainder where a true 85 °C leaves 0x10.
const POWER_ON_REMAINDER: u8 = 0x0C;
const POWER_ON_READING: i16 = 85 * 16;

const CRC: Crc<u8, NoTable> = Crc::<u8, NoTable>::new(&CRC_8_MAXIM_DOW);

const SIXTEENTHS: Scale = Scale {
    step: 625,
    exponent: -4,
    offset: 0,
};

/// `reading i16 | alarms u16 | configuration | 0xFF | remainder | 0x10 | CRC-8`, low byte first.
type Scratchpad = [u8; 9];

pub const fn driver<W: Wiring>() -> Driver<W> {
    Driver {
        supply: Supply::Ds18b20,
        ids: [id::TEMPERATURE, NO_CHANNEL],
        describe,
        warm_up_ms: 10,
        // The longest conversion, at 12 bits.
        measure_ms: 750,
        start: |wiring| send_command(wiring, CONVERT),
        finish,
        finish_restarts: false,
    }
}

fn describe(id: u8) -> Channel {
    channel(id, text!("temperature"), text!("°C"), SIXTEENTHS)
}

fn send_command(wiring: &mut impl Wiring, command: u8) -> Option<()> {
    one_wire::reset(wiring)?;
    one_wire::exchange(wiring, SKIP_ROM)?;
    one_wire::exchange(wiring, command).map(drop)
}

fn finish(wiring: &mut impl Wiring) -> Option<Values> {
    send_command(wiring, READ_SCRATCHPAD)?;
    let mut scratchpad = [0; 9];
    for byte in &mut scratchpad {
        *byte = one_wire::exchange(wiring, one_wire::READ)?;
    }
    Some([temperature(&scratchpad)?, MISSING])
}

fn temperature(scratchpad: &Scratchpad) -> Option<i16> {
    let [low, high, _, _, configuration, _, remainder, ..] = *scratchpad;
    let reading = i16::from_le_bytes([low, high]);
    // Nine zeros pass the CRC, so it is not enough.
    let is_intact = CRC.checksum(scratchpad) == 0 && configuration & RESERVED_BITS == RESERVED_BITS;
    let has_lost_power = reading == POWER_ON_READING && remainder == POWER_ON_REMAINDER;
    (is_intact && !has_lost_power).then_some(reading)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scratchpad(reading: u16, remainder: u8) -> Scratchpad {
        let [low, high] = reading.to_le_bytes();
        let mut bytes = [low, high, 0x4B, 0x46, 0x7F, 0xFF, remainder, 0x10, 0];
        bytes[8] = CRC.checksum(&bytes[..8]);
        bytes
    }

    #[test]
    fn the_data_sheets_examples_are_read() {
        assert_eq!(temperature(&scratchpad(0x07D0, 0x10)), Some(125 * 16));
        assert_eq!(temperature(&scratchpad(0x0550, 0x10)), Some(85 * 16));
        assert_eq!(temperature(&scratchpad(0xFC90, 0x10)), Some(-55 * 16));
    }

    #[test]
    fn the_value_at_power_on_is_refused() {
        let at_power_on = [0x50, 0x05, 0x4B, 0x46, 0x7F, 0xFF, 0x0C, 0x10, 0x1C];
        assert_eq!(at_power_on, scratchpad(0x0550, 0x0C));
        assert_eq!(temperature(&at_power_on), None);
    }

    #[test]
    fn a_flipped_bit_is_refused() {
        let mut spoilt = scratchpad(0x0191, 0x0F);
        spoilt[0] ^= 1;
        assert_eq!(temperature(&spoilt), None);
    }

    #[test]
    fn a_stuck_line_is_refused() {
        assert_eq!(temperature(&[0; 9]), None);
        assert_eq!(temperature(&[0xFF; 9]), None);
    }
}
