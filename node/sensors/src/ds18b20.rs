//! The DS18B20 thermometer: one on its own line, with its supply pin connected.

use crc::{CRC_8_MAXIM_DOW, Crc, NoTable};
use tacit_protocol::{MISSING, Scale};

use crate::one_wire::{exchange, reset};
use crate::sensor::{Sensor, Values, channel};
use crate::{Supply, Wiring, id};

const SKIP_ROM: u8 = 0xCC;
const CONVERT: u8 = 0x44;
const READ_SCRATCHPAD: u8 = 0xBE;

const CRC: Crc<u8, NoTable> = Crc::<u8, NoTable>::new(&CRC_8_MAXIM_DOW);

pub const fn sensor<W: Wiring>() -> Sensor<W> {
    const SIXTEENTHS: Scale = Scale {
        step: 625,
        exponent: -4,
        offset: 0,
    };
    Sensor {
        supply: Supply::Ds18b20,
        ids: [id::TEMPERATURE, 0],
        describe: |id| channel(id, "temperature", "°C", SIXTEENTHS),
        warm_up_ms: 10,
        // The longest conversion, at 12 bits.
        measure_ms: 750,
        start: |wiring| command(wiring, CONVERT),
        finish: read,
        restarts: false,
    }
}

fn command(wiring: &mut impl Wiring, command: u8) -> Option<()> {
    reset(wiring)?;
    exchange(wiring, SKIP_ROM)?;
    exchange(wiring, command).map(drop)
}

fn read(wiring: &mut impl Wiring) -> Option<Values> {
    command(wiring, READ_SCRATCHPAD)?;
    let mut scratchpad = [0; 9];
    for byte in &mut scratchpad {
        *byte = exchange(wiring, u8::MAX)?;
    }
    Some([temperature(&scratchpad)?, MISSING])
}

fn temperature(scratchpad: &[u8; 9]) -> Option<i16> {
    let [low, high, _, _, configuration, _, remainder, ..] = *scratchpad;
    // Nine zeros pass the CRC, but the low bits of the configuration are always ones.
    let is_sound = CRC.checksum(scratchpad) == 0 && configuration & 0x1F == 0x1F;
    // A sensor that lost power holds 85 °C, and 0x0C where a true 85 °C leaves 0x10.
    let is_unconverted = (low, high, remainder) == (0x50, 0x05, 0x0C);
    (is_sound && !is_unconverted).then_some(i16::from_le_bytes([low, high]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scratchpad(reading: u16, remainder: u8) -> [u8; 9] {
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
    fn what_is_no_measurement_is_refused() {
        let at_power_on = [0x50, 0x05, 0x4B, 0x46, 0x7F, 0xFF, 0x0C, 0x10, 0x1C];
        assert_eq!(at_power_on, scratchpad(0x0550, 0x0C));
        let mut spoilt = scratchpad(0x0191, 0x0F);
        spoilt[0] ^= 1;
        for bytes in [at_power_on, spoilt, [0; 9], [0xFF; 9]] {
            assert_eq!(temperature(&bytes), None);
        }
    }
}
