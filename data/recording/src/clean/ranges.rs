//! The readings that are possible for each quantity.

use std::ops::RangeInclusive;

use super::{AIR, rows_where};
use crate::names::key;
use crate::quantity::Quantity;

pub struct Limits {
    pub possible: RangeInclusive<f64>,
    /// Readings in this range show a channel to be in the unit that `possible` assumes.
    usual: RangeInclusive<f64>,
}

impl Limits {
    pub fn of(quantity: Quantity, unit: &str) -> Option<Self> {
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
    pub fn broken_by(&self, values: &[f64]) -> Vec<usize> {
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
