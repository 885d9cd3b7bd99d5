//! Setting aside sensor error codes and impossible readings.
//!
//! A name is only a hint: a column called `humidity` may hold raw counts, and an oven does pass
//! 85 °C. So a rule applies only where the channel's other readings bear it out.

use std::ops::RangeInclusive;

use jiff::tz::TimeZone;

use crate::extremes::Extremes;
use crate::names::{key, mentions};
use crate::quantity::Quantity;
use crate::time::LabTime;
use crate::{Channel, Findings, Recording, Skipped};

/// What loggers write for no reading.
const PLACEHOLDERS: [f64; 13] = [
    -9999.0, -9999.9, -999.99, -999.9, -999.0, -888.88, -200.0, -99.99, -99.9, 999.0, 999.9,
    9999.0, 9999.9,
];
/// What loggers write, with either sign, for a signal that is past their range or a broken wire:
/// Campbell Scientific's two-byte floats, old and new, and then those of recorders such as Yokogawa's.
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
const DISCONNECTED_CELSIUS: f64 = -127.0;
const DISCONNECTED_FAHRENHEIT: f64 = -196.6;
/// A DS18B20 before its first conversion, in °C and in °F.
const POWER_ON: [f64; 2] = [85.0, 185.0];

/// A temperature that jumps further than this to a code, and back, did not pass through it.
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
        let has_several_nodes = self.nodes.len() > 1;
        for node in &mut self.nodes {
            let name = has_several_nodes.then_some(node.name.as_str());
            for channel in &mut node.channels {
                clean_channel(channel, name, &node.times, &self.time_zone, &mut findings);
            }
        }
        findings.skipped
    }
}

/// Findings name the `node` too, if it is given.
pub(crate) fn clean_channel(
    channel: &mut Channel,
    node: Option<&str>,
    times: &[LabTime],
    zone: &TimeZone,
    findings: &mut Findings,
) {
    let name = match node {
        Some(node) => format!("{node}.{}", channel.name),
        None => channel.name.clone(),
    };
    let mut set_aside = |values: &mut [f64], rows: Vec<usize>, why: &str| {
        findings.skip(&name, why, rows.len(), || {
            Some(times[rows[0]].readable(zone))
        });
        for row in rows {
            values[row] = f64::NAN;
        }
    };
    let quantity = quantity_of(channel);
    // Most channels show by these alone that a rule has nothing to find.
    let extremes = Extremes::of(&channel.values);
    let values = &mut channel.values[..];

    let codes = error_codes(values, extremes, quantity);
    // This code gives away a DS18B20 under a name such as `field1`.
    let is_ds18b20 =
        quantity.is_none() && codes.iter().any(|&row| values[row] == DISCONNECTED_CELSIUS);
    set_aside(values, codes, "a sensor's error code");

    if is_ds18b20 || quantity == Some(Quantity::Temperature) {
        for code in POWER_ON {
            if (extremes.low..=extremes.high).contains(&code) {
                let rows = power_on_values(values, code);
                set_aside(values, rows, "the power-on value of a DS18B20");
            }
        }
        if !extremes.are_within(&AIR) {
            set_aside(values, glitches(values), "an impossible reading");
        }
    }
    if let Some(limits) = quantity.and_then(|quantity| Limits::of(quantity, &channel.unit))
        && !extremes.are_within(&limits.possible)
    {
        set_aside(values, limits.broken_by(values), "an impossible reading");
    }
}

fn quantity_of(channel: &Channel) -> Option<Quantity> {
    if mentions(&channel.name, DERIVED) {
        return Some(Quantity::Other);
    }
    Quantity::named(&channel.name).or_else(|| match channel.unit.as_str() {
        "°C" | "°F" | "℃" | "degC" => Some(Quantity::Temperature),
        "lx" | "lux" => Some(Quantity::Light),
        _ if key(&channel.name).contains("ds18") => Some(Quantity::Temperature),
        _ => None,
    })
}

fn is_code(value: f64) -> bool {
    value == DISCONNECTED_CELSIUS
        || value == DISCONNECTED_FAHRENHEIT
        || PLACEHOLDERS.contains(&value)
        || BUS_FAULTS.contains(&value)
        || OVERRANGE.contains(&value.abs())
        || value.abs() >= OVERLOAD
}

/// The rows with a code that is far outside the other readings.
fn error_codes(values: &[f64], extremes: Extremes, quantity: Option<Quantity>) -> Vec<usize> {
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

fn power_on_values(values: &[f64], code: f64) -> Vec<usize> {
    // A channel that often comes near the code, as a kettle does, may also jump to it.
    let near = rows_where(values, |value| {
        value != code && (value - code).abs() <= JUMP
    });
    if near.len() * 10 > values.len() {
        return Vec::new();
    }
    let excursions = Excursion::all(values, |value| value == code).into_iter();
    excursions
        .filter(|excursion| excursion.stands_clear(JUMP))
        .flat_map(|excursion| excursion.rows)
        .collect()
}

fn glitches(values: &[f64]) -> Vec<usize> {
    let is_brief = |excursion: &Excursion| {
        let is_seen_to_return = excursion.neighbours.len() == 2;
        is_seen_to_return && excursion.rows.len() <= GLITCH_ROWS
    };
    let excursions = Excursion::all(values, |value| !AIR.contains(&value)).into_iter();
    excursions
        .filter(|excursion| is_brief(excursion) && excursion.stands_clear(GLITCH))
        .flat_map(|excursion| excursion.rows)
        .collect()
}

fn rows_where(values: &[f64], test: impl Fn(f64) -> bool) -> Vec<usize> {
    (0..values.len()).filter(|&row| test(values[row])).collect()
}

/// Suspect readings in a row.
struct Excursion {
    rows: Vec<usize>,
    extremes: Extremes,
    /// The readings just before and after it, where there are any.
    neighbours: Vec<f64>,
}

impl Excursion {
    fn all(values: &[f64], is_suspect: impl Fn(f64) -> bool) -> Vec<Self> {
        let rows = rows_where(values, |value| !value.is_nan());
        let mut excursions = Vec::new();
        let mut start = 0;
        for run in rows.chunk_by(|&row, &next| is_suspect(values[row]) == is_suspect(values[next]))
        {
            let end = start + run.len();
            if is_suspect(values[run[0]]) {
                let beside = [rows[..start].last(), rows.get(end)].into_iter().flatten();
                let readings: Vec<_> = run.iter().map(|&row| values[row]).collect();
                excursions.push(Self {
                    rows: run.to_vec(),
                    extremes: Extremes::of(&readings),
                    neighbours: beside.map(|&row| values[row]).collect(),
                });
            }
            start = end;
        }
        excursions
    }

    /// Whether it is more than `jump` above its neighbours, or as far below them.
    fn stands_clear(&self, jump: f64) -> bool {
        let Extremes { low, high } = self.extremes;
        self.neighbours.iter().all(|&value| value < low - jump)
            || self.neighbours.iter().all(|&value| value > high + jump)
    }
}

struct Limits {
    possible: RangeInclusive<f64>,
    /// Readings in this range show a channel to be in the unit that `possible` assumes.
    usual: RangeInclusive<f64>,
}

impl Limits {
    fn of(quantity: Quantity, unit: &str) -> Option<Self> {
        let limits = |possible, usual| Some(Self { possible, usual });
        let is_fahrenheit = key(unit).ends_with('f') || unit == "℉";
        let is_percent = unit.is_empty() || unit.contains('%');
        let is_hectopascal = matches!(key(unit).as_str(), "hpa" | "mbar" | "");
        match quantity {
            Quantity::Temperature if is_fahrenheit => limits(-459.67..=f64::MAX, AIR),
            Quantity::Temperature => limits(-273.15..=f64::MAX, AIR),
            // Sensors overshoot a little in fog.
            Quantity::Humidity if is_percent => limits(0.0..=105.0, 2.0..=100.0),
            // The BH1750 library's errors are -1 and -2. An analogue sensor's offset is smaller.
            Quantity::Light => limits(-0.99..=f64::MAX, 0.0..=f64::MAX),
            Quantity::Co2 => limits(1.0..=1e6, 250.0..=10_000.0),
            Quantity::Pressure if is_hectopascal => limits(1.0..=f64::MAX, 850.0..=1100.0),
            _ => None,
        }
    }

    /// The rows with impossible readings, if at least twice as many have usual ones.
    fn broken_by(&self, values: &[f64]) -> Vec<usize> {
        let impossible = rows_where(values, |value| {
            !value.is_nan() && !self.possible.contains(&value)
        });
        let usual = values.iter().filter(|value| self.usual.contains(value));
        if usual.count() >= 2 * impossible.len() {
            impossible
        } else {
            Vec::new()
        }
    }
}
