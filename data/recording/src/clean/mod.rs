//! Setting aside sensor error codes and impossible readings.
//!
//! A name is only a hint: a column called `humidity` may hold raw counts, and an oven does pass
//! 85 °C. So a rule applies only where the channel's other readings bear it out.

mod codes;
mod excursions;
mod ranges;

use std::ops::RangeInclusive;

use codes::{DISCONNECTED_CELSIUS, error_codes};
use excursions::{glitches, power_on_values};
use jiff::tz::TimeZone;
use ranges::Limits;

use crate::extremes::Extremes;
use crate::names::{key, mentions};
use crate::quantity::Quantity;
use crate::time::LabTime;
use crate::{Channel, Findings, Recording, Skipped};

/// A DS18B20 before its first conversion, in °C and in °F.
const POWER_ON: [f64; 2] = [85.0, 185.0];

/// A temperature that jumps further than this to a code, and back, did not pass through it.
const JUMP: f64 = 15.0;
/// Temperatures of air and of what stands in it, in °C or °F.
const AIR: RangeInclusive<f64> = -70.0..=150.0;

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

fn rows_where(values: &[f64], test: impl Fn(f64) -> bool) -> Vec<usize> {
    (0..values.len()).filter(|&row| test(values[row])).collect()
}
