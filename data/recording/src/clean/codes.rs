//! The numbers that sensors and loggers write in place of a reading.

use super::{JUMP, rows_where};
use crate::extremes::Extremes;
use crate::quantity::Quantity;

/// What loggers write for no reading.
const PLACEHOLDERS: [f64; 13] = [
    -9999.0, -9999.9, -999.99, -999.9, -999.0, -888.88, -200.0, -99.99, -99.9, 999.0, 999.9,
    9999.0, 9999.9,
];
/// What loggers write, with either sign, for a signal that is past their range or a broken wire:
/// Campbell Scientific's two-byte floats, old and new, then those of recorders such as Yokogawa's.
const OVERRANGE: [f64; 6] = [
    6999.0,
    7999.0,
    99_999.0,
    99_999_999.0,
    999_999_999.0,
    99_999.9,
];
/// No reading is this large. Bench instruments send 9.9E37 for an overload, and 9.91E37 for none.
const OVERLOAD: f64 = 1e30;
/// What a bus that reads all ones, or an integer's limit, turns into.
const BUS_FAULTS: [f64; 9] = [
    i32::MIN as f64,
    i32::MAX as f64,
    -32768.0,
    -3276.8,
    3276.7,
    6553.5,
    32767.0,
    65535.0,
    u32::MAX as f64,
];
/// A DS18B20 that does not answer, as the DallasTemperature library reports it.
pub const DISCONNECTED_CELSIUS: f64 = -127.0;
const DISCONNECTED_FAHRENHEIT: f64 = -196.6;

fn is_code(value: f64) -> bool {
    value == DISCONNECTED_CELSIUS
        || value == DISCONNECTED_FAHRENHEIT
        || PLACEHOLDERS.contains(&value)
        || BUS_FAULTS.contains(&value)
        || OVERRANGE.contains(&value.abs())
        || value.abs() >= OVERLOAD
}

/// The rows with a code that is far outside the other readings.
pub fn error_codes(values: &[f64], extremes: Extremes, quantity: Option<Quantity>) -> Vec<usize> {
    let is_temperature = quantity == Some(Quantity::Temperature);
    let may_hide_code = is_temperature && extremes.low < DISCONNECTED_CELSIUS;
    if !is_code(extremes.low) && !is_code(extremes.high) && !may_hide_code {
        return Vec::new();
    }

    let mut others = values.to_vec();
    others.retain(|&value| !is_code(value));
    let Extremes { low, high } = Extremes::of(&others);
    let has_other_readings = low <= high;
    let margin = if is_temperature {
        JUMP
    } else {
        2.0 * (high - low)
    };
    // A light or a count may really reach 999 or saturate.
    let may_saturate = matches!(quantity, Some(Quantity::Light | Quantity::Other) | None);

    let is_certain = |code: f64| is_temperature && code < 0.0 && low > code + JUMP;
    let is_far_below = |code: f64| code < low - margin && low > code / 2.0;
    let is_far_above = |code: f64| {
        let is_past_saturation = high < code / 10.0 && code > 999.9;
        code > high + margin && (!may_saturate || is_past_saturation)
    };
    let is_far = |code: f64| has_other_readings && (is_far_below(code) || is_far_above(code));
    // True readings may come much nearer to these, since the range was chosen to hold them.
    let is_overrange = |code: f64| {
        let is_clear = code - high > code.abs() / 5.0 || low - code > code.abs() / 5.0;
        code.abs() >= OVERLOAD || (OVERRANGE.contains(&code.abs()) && is_clear)
    };
    rows_where(values, |value| {
        is_code(value) && (is_certain(value) || is_far(value) || is_overrange(value))
    })
}
