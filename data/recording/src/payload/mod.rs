//! Single messages from other people's boards: a line that a sketch printed, or a JSON object.

pub(crate) mod json;
pub(crate) mod sketch;

use crate::DecimalMark;
use crate::names::is_one_of;
use crate::number::{Numeral, is_missing, switch_reading};
use crate::time::Length;

#[derive(Clone, Debug, PartialEq)]
pub struct NamedValue {
    /// As the board wrote it, and so not yet safe for a terminal or a path.
    pub name: String,
    pub unit: String,
    /// NaN where the board said that it has no reading.
    pub value: f64,
}

/// What a board says that runs a model by itself, and speaks only on a change or as a heartbeat.
#[derive(Clone, Debug, PartialEq)]
pub struct OwnLabel {
    /// `None` while it has none. Like `failed_sensor`, it is not yet safe for a terminal.
    pub class: Option<String>,
    pub failed_sensor: Option<String>,
    /// It will speak again within this time.
    pub heartbeat: Length,
    /// How many it has taken since its last message.
    pub samples: u32,
}

/// The readings in one line from a sketch. Chatter has none.
///
/// Bare numbers between commas, semicolons, tabs or spaces are called `value1`, `value2` and so on.
/// `name:value` and `name = value unit` keep their names.
pub fn sketch_values(line: &str) -> Vec<NamedValue> {
    match sketch::bare_cells(line) {
        Some(cells) => (1..)
            .zip(cells)
            .filter_map(|(number, cell)| NamedValue::parse(&format!("value{number}"), cell))
            .collect(),
        None => sketch::pairs(line)
            .iter()
            .filter_map(|pair| NamedValue::parse(&pair.name, pair.cell))
            .collect(),
    }
}

/// The readings in a JSON object, under names such as `AM2301.Temperature`, or `None` if it is not
/// one or is past the [`limits`](crate::limits).
///
/// Booleans and words such as `ON` are 1 and 0, `null` is missing, and other text is left out.
pub fn json_values(payload: &[u8]) -> Option<Vec<NamedValue>> {
    let message = json::parse(str::from_utf8(payload).ok()?).ok()?;
    let unit = json::stated_unit(message.as_object()?);
    let mut values = Vec::new();
    json::flatten(&message, |name, cell| {
        values.extend(NamedValue::parse(name, cell))
    })
    .ok()?;
    if let Some(unit) = unit
        && let Some(reading) = values
            .iter_mut()
            .find(|reading| is_one_of(&reading.name, "value v state"))
    {
        reading.unit = unit.to_owned();
    }
    Some(values)
}

/// A message that is one number with its unit. A comma in it then parts no values, as in `21,5 °C`.
pub fn value_with_unit(payload: &str) -> Option<NamedValue> {
    NamedValue::parse("value1", payload).filter(|reading| !reading.unit.is_empty())
}

impl NamedValue {
    fn parse(name: &str, cell: &str) -> Option<Self> {
        let numeral = Numeral::parse(cell);
        let value = match numeral {
            Some(numeral) => numeral.value(numeral.proven_mark().unwrap_or(DecimalMark::Point))?,
            None if !cell.is_empty() && is_missing(cell) => f64::NAN,
            None => switch_reading(cell)?,
        };
        Some(Self {
            name: name.to_owned(),
            unit: numeral.map_or("", |numeral| numeral.unit).to_owned(),
            value,
        })
    }
}
