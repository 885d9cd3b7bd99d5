//! What Sensirion's sensors share: words with a CRC each, and their scales.
//!
//! The `scd4x` and `sht4x` crates wait inside their calls, and the first cannot tell an SCD40 from
//! an SCD41. So the drivers use only Sensirion's `sensirion-i2c`, on which both crates build.

use embedded_hal::i2c::I2c;
use sensirion_i2c::{crc8, i2c};
use tacit_protocol::Scale;

pub const HUNDREDTHS: Scale = Scale {
    step: 1,
    exponent: -2,
    offset: 0,
};

/// `None` unless the sensor answers, and every CRC is right.
pub fn read_words<const N: usize>(bus: &mut impl I2c, address: u8) -> Option<[u16; N]> {
    let mut words = [[0; 3]; N];
    i2c::read_words_with_crc(bus, address, words.as_flattened_mut()).ok()?;
    Some(words.map(|[high, low, _crc]| u16::from_be_bytes([high, low])))
}

pub fn write_word(bus: &mut impl I2c, address: u8, command: u16, word: u16) -> Option<()> {
    let ([first, second], [high, low]) = (command.to_be_bytes(), word.to_be_bytes());
    let crc = crc8::calculate(&[high, low]);
    bus.write(address, &[first, second, high, low, crc]).ok()
}

/// In hundredths, on a scale that runs from `lowest` to `highest`.
pub fn hundredths(word: u16, lowest: i32, highest: i32) -> i16 {
    let full_scale = i32::from(u16::MAX);
    let above_lowest = (100 * (highest - lowest) * i32::from(word) + full_scale / 2) / full_scale;
    (100 * lowest + above_lowest) as i16
}

pub fn centi_celsius(word: u16) -> i16 {
    hundredths(word, -45, 130)
}
