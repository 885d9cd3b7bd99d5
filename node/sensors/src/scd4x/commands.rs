//! The SCD4x's commands. While it carries one out, it acknowledges nothing.

use sensirion_i2c::i2c::write_command_u16;

use crate::Wiring;
use crate::sensirion::{centi_celsius, hundredths, read_words, write_word};

const ADDRESS: u8 = 0x62;

pub const START_PERIODIC: u16 = 0x21B1;
pub const START_LOW_POWER_PERIODIC: u16 = 0x21AC;
pub const STOP_PERIODIC: u16 = 0x3F86;
const READ_MEASUREMENT: u16 = 0xEC05;
const GET_DATA_READY_STATUS: u16 = 0xE4B8;
const GET_SENSOR_VARIANT: u16 = 0x202F;

// An SCD40 has none of these.
pub const MEASURE_SINGLE_SHOT: u16 = 0x219D;
pub const POWER_DOWN: u16 = 0x36E0;
pub const WAKE_UP: u16 = 0x36F6;
const SET_CALIBRATION_INITIAL_PERIOD: u16 = 0x2445;
const SET_CALIBRATION_STANDARD_PERIOD: u16 = 0x244E;

/// What any command takes, unless it is one of the next three.
const COMMAND_US: u16 = 1_000;
pub const STOP_MS: u16 = 500;
pub const WAKE_UP_MS: u16 = 30;
pub const MEASURE_MS: u16 = 5_000;

const DATA_READY_BITS: u16 = 0x07FF;

// The highest four bits of the variant.
const SCD41: u16 = 1;
const SCD43: u16 = 5;

/// CO2 in ppm, and the temperature and humidity in hundredths.
pub type Values = [i16; 3];

pub fn send(wiring: &mut impl Wiring, command: u16) -> Option<()> {
    write_command_u16(wiring.i2c(), ADDRESS, command).ok()?;
    wiring.delay_us(COMMAND_US);
    Some(())
}

fn fetch<const N: usize>(wiring: &mut impl Wiring, command: u16) -> Option<[u16; N]> {
    send(wiring, command)?;
    read_words(wiring.i2c(), ADDRESS)
}

/// Early parts do not tell their variant, and so pass for an SCD40.
pub fn has_single_shot(wiring: &mut impl Wiring) -> bool {
    fetch(wiring, GET_SENSOR_VARIANT).is_some_and(|[word]| matches!(word >> 12, SCD41 | SCD43))
}

pub fn has_measurement(wiring: &mut impl Wiring) -> Option<bool> {
    fetch(wiring, GET_DATA_READY_STATUS).map(|[status]| status & DATA_READY_BITS != 0)
}

/// Each measurement can be read once.
pub fn read_measurement(wiring: &mut impl Wiring) -> Option<Values> {
    let [ppm, temperature, humidity] = fetch(wiring, READ_MEASUREMENT)?;
    // 0 ppm stands for no measurement. Its scale ends at 40,000, far past what it is specified for.
    let ppm = (ppm > 0).then(|| i16::try_from(ppm).unwrap_or(i16::MAX))?;
    Some([
        ppm,
        centi_celsius(temperature),
        hundredths(humidity, 0, 100),
    ])
}

/// Its self-calibration takes each single shot for five minutes, and the lowest CO2 of 44 hours,
/// and then of each 156, for fresh air. This keeps those hours true, until it loses power.
pub fn scale_calibration_periods(wiring: &mut impl Wiring, period_ms: u32) -> Option<()> {
    const ASSUMED_PERIOD_MS: u32 = 5 * 60_000;

    for (command, hours) in [
        (SET_CALIBRATION_INITIAL_PERIOD, 44),
        (SET_CALIBRATION_STANDARD_PERIOD, 156),
    ] {
        // It takes multiples of 4, and 0 would calibrate at once.
        let scaled = (hours * ASSUMED_PERIOD_MS).div_ceil(period_ms);
        let scaled = u16::try_from(scaled.next_multiple_of(4)).ok()?;
        write_word(wiring.i2c(), ADDRESS, command, scaled)?;
        wiring.delay_us(COMMAND_US);
    }
    Some(())
}
