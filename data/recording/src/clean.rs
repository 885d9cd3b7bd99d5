//! Setting aside sensor error codes and impossible readings.
//!
//! A name is only a hint: a column called `humidity` may hold raw counts, and an oven does pass 85 °C. So a
//! rule applies only where the channel's other readings bear it out.

use std::ops::RangeInclusive;

use jiff::tz::TimeZone;

use crate::names::{key, words};
use crate::quantity::{Quantity, among};
use crate::time::LabTime;
use crate::{Channel, Findings, Recording, Skipped};

/// What loggers write for no reading, and what a bus that reads all ones turns into.
const PLACEHOLDERS: [f64; 18] = [
    -99999.0,
    -9999.0,
    -7999.0,
    -6999.0,
    -999.9,
    -999.0,
    -200.0,
    -32768.0,
    -3276.8,
    999.0,
    999.9,
    3276.7,
    6553.5,
    9999.0,
    32767.0,
    65535.0,
    99999.0,
    4_294_967_295.0,
];
/// A DS18B20 that does not answer, as the DallasTemperature library reports it in °C and in °F.
const DISCONNECTED: [f64; 2] = [-127.0, -196.6];
/// A DS18B20 before its first conversion, in °C and in °F.
const POWER_ON: [f64; 2] = [85.0, 185.0];
/// A temperature that jumps further than this to a code, and back, did not really pass through it.
const JUMP: f64 = 15.0;
/// Temperatures of air and of what stands in it, in °C or °F.
const AIR: RangeInclusive<f64> = -70.0..=150.0;
/// No sensor leaves that range by this many degrees and is back within this many samples.
const GLITCH: f64 = 100.0;
const GLITCH_ROWS: usize = 2;
/// Channels with these words are computed from a quantity, and do not share its limits.
const DERIVED: &str =
    "slope delta diff change rate trend ratio z std var offset error raw adc norm scaled log index";

impl Recording {
    /// Makes sensor error codes and impossible readings missing, and says how many there were.
    pub fn clean(&mut self) -> Vec<Skipped> {
        let mut findings = Findings::default();
        let several = self.nodes.len() > 1;
        for node in &mut self.nodes {
            for channel in &mut node.channels {
                clean(
                    channel,
                    several.then_some(&node.name),
                    |row| node.times[row],
                    &self.time_zone,
                    &mut findings,
                );
            }
        }
        findings.skipped
    }
}

pub(crate) fn clean(
    channel: &mut Channel,
    node: Option<&String>,
    time_of: impl Fn(usize) -> LabTime,
    zone: &TimeZone,
    findings: &mut Findings,
) {
    let quantity = quantity(channel);
    let name = node.map_or_else(
        || channel.name.clone(),
        |node| format!("{node}.{}", channel.name),
    );
    let mut set_aside = |values: &mut [f64], why: &str, rows: Vec<usize>| {
        rows.iter().for_each(|&row| values[row] = f64::NAN);
        findings.skip(&name, why, rows.len(), || {
            Some(time_of(rows[0]).readable(zone))
        });
    };
    let (low, high) = channel.range();
    let values = &mut channel.values[..];
    let occurs = |code: &f64| (low..=high).contains(code);

    let mut is_temperature = quantity == Some(Quantity::Temperature);
    let may_be_code = |value: f64| value <= DISCONNECTED[0] || value >= 999.0;
    let is_code = |value: f64| {
        may_be_code(value) && (PLACEHOLDERS.contains(&value) || DISCONNECTED.contains(&value))
    };
    // A code is far outside the other readings, so if there are any, one is the lowest or the highest.
    if is_code(low) || is_code(high) || (is_temperature && low < DISCONNECTED[0]) {
        let (low, high) = range(values.iter().copied().filter(|&value| !is_code(value)));
        // A light or a count may really reach 999 or saturate, so a code must be far outside the other readings.
        let margin = if is_temperature {
            JUMP
        } else {
            2.0 * (high - low)
        };
        let saturates = matches!(quantity, Some(Quantity::Light | Quantity::Other) | None);
        let is_far = |value: f64| {
            value < low - margin && low > value / 2.0
                || value > high + margin && (!saturates || high < value / 10.0 && value > 999.9)
        };
        let is_certain = |value: f64| is_temperature && value < 0.0 && low > value + JUMP;
        let rows = rows_where(values, |value| {
            is_code(value) && (is_certain(value) || low <= high && is_far(value))
        });
        // This code gives away a DS18B20 under a name such as `field1`.
        is_temperature |=
            quantity.is_none() && rows.iter().any(|&row| values[row] == DISCONNECTED[0]);
        set_aside(values, "a sensor's error code", rows);
    }
    if is_temperature {
        for code in POWER_ON.into_iter().filter(occurs) {
            // A channel that often comes near the code, as a kettle does, may also jump to it.
            let near = values
                .iter()
                .filter(|&&value| value != code && (value - code).abs() <= JUMP)
                .count();
            if near * 10 <= values.len() {
                set_aside(
                    values,
                    "the power-on value of a DS18B20",
                    spikes(values, |value| value == code, JUMP, None),
                );
            }
        }
        if low < *AIR.start() || high > *AIR.end() {
            set_aside(
                values,
                "an impossible reading",
                spikes(
                    values,
                    |value| !AIR.contains(&value),
                    GLITCH,
                    Some(GLITCH_ROWS),
                ),
            );
        }
    }
    if let Some((possible, usual)) = quantity.and_then(|quantity| limits(quantity, &channel.unit))
        && !(possible.contains(&low) && possible.contains(&high))
    {
        let count = |range: &RangeInclusive<f64>| {
            values.iter().filter(|value| range.contains(value)).count()
        };
        let rows = rows_where(values, |value| {
            !value.is_nan() && !possible.contains(&value)
        });
        if count(&usual) >= 2 * rows.len() {
            set_aside(values, "an impossible reading", rows);
        }
    }
}

fn quantity(channel: &Channel) -> Option<Quantity> {
    let by_unit = match channel.unit.as_str() {
        "°C" | "°F" | "℃" | "degC" => Some(Quantity::Temperature),
        "lx" | "lux" => Some(Quantity::Light),
        _ => key(&channel.name)
            .contains("ds18")
            .then_some(Quantity::Temperature),
    };
    let is_derived = words(&channel.name).iter().any(|word| among(DERIVED, word));
    if is_derived {
        Some(Quantity::Other)
    } else {
        Quantity::named(&channel.name).or(by_unit)
    }
}

/// The readings that are possible, and those that show a channel to be in the unit that the limits assume.
fn limits(quantity: Quantity, unit: &str) -> Option<(RangeInclusive<f64>, RangeInclusive<f64>)> {
    let in_fahrenheit = key(unit).ends_with('f') || unit == "℉";
    Some(match quantity {
        Quantity::Temperature => (
            if in_fahrenheit { -459.67 } else { -273.15 }..=f64::MAX,
            AIR,
        ),
        // Sensors overshoot a little in fog.
        Quantity::Humidity if unit.is_empty() || unit.contains('%') => (0.0..=105.0, 2.0..=100.0),
        // The BH1750 library's errors are -1 and -2; an analogue sensor's offset is smaller.
        Quantity::Light => (-0.99..=f64::MAX, 0.0..=f64::MAX),
        Quantity::Co2 => (1.0..=1e6, 250.0..=10_000.0),
        Quantity::Pressure if ["hpa", "mbar", ""].contains(&&*key(unit)) => {
            (1.0..=f64::MAX, 850.0..=1100.0)
        }
        _ => return None,
    })
}

fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| {
        (low.min(value), high.max(value))
    })
}

fn rows_where(values: &[f64], test: impl Fn(f64) -> bool) -> Vec<usize> {
    (0..values.len()).filter(|&row| test(values[row])).collect()
}

/// The runs of at most `longest` suspect readings that stand more than `jump` clear of those beside them.
fn spikes(
    values: &[f64],
    is_suspect: impl Fn(f64) -> bool,
    jump: f64,
    longest: Option<usize>,
) -> Vec<usize> {
    let rows = rows_where(values, |value| !value.is_nan());
    let runs: Vec<_> = rows
        .chunk_by(|&a, &b| is_suspect(values[a]) == is_suspect(values[b]))
        .collect();
    let is_spike = |&at: &usize| {
        let (low, high) = range(runs[at].iter().map(|&row| values[row]));
        let before = at.checked_sub(1).and_then(|at| runs[at].last());
        let beside = || {
            before
                .into_iter()
                .chain(runs.get(at + 1).map(|run| &run[0]))
                .map(|&row| values[row])
        };
        // A brief one must be seen to come back.
        let is_seen =
            longest.is_none_or(|longest| beside().count() == 2 && runs[at].len() <= longest);
        is_suspect(low)
            && is_seen
            && (beside().all(|value| value < low - jump)
                || beside().all(|value| value > high + jump))
    };
    (0..runs.len())
        .filter(is_spike)
        .flat_map(|at| runs[at])
        .copied()
        .collect()
}
