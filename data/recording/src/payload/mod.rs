//! Single messages from other people's boards: a line that a sketch printed, or a JSON object.

pub(crate) mod json;
pub(crate) mod sketch;

use crate::DecimalMark;
use crate::number::{Numeral, is_missing, switch};

#[derive(Clone, Debug, PartialEq)]
pub struct NamedValue {
    /// As the board wrote it, and so not yet safe for a terminal or a path.
    pub name: String,
    pub unit: String,
    /// NaN where the board said that it has no reading.
    pub value: f64,
}

/// The readings in one line from a sketch. Chatter has none.
///
/// Bare numbers between commas, semicolons, tabs or spaces are called `value1`, `value2` and so on.
/// `name:value` and `name = value unit` keep their names.
pub fn sketch_values(line: &str) -> Vec<NamedValue> {
    let cells = sketch::bare(line).map(|cells| {
        (1..)
            .zip(cells)
            .map(|(at, cell)| named(&format!("value{at}"), cell))
    });
    match cells {
        Some(values) => values.flatten().collect(),
        None => sketch::pairs(line)
            .iter()
            .filter_map(|(name, cell)| named(name, cell))
            .collect(),
    }
}

/// The readings in a JSON object, under names such as `AM2301.Temperature`, or `None` if it is not one or
/// is past the [`limits`](crate::limits).
///
/// Booleans and words such as `ON` are 1 and 0, `null` is missing, and other text is left out.
pub fn json_values(payload: &[u8]) -> Option<Vec<NamedValue>> {
    let object = json::parse(str::from_utf8(payload).ok()?)
        .ok()
        .filter(serde_json::Value::is_object)?;
    let mut values = Vec::new();
    json::flatten(&object, &mut |name, cell| values.extend(named(name, cell))).ok()?;
    Some(values)
}

fn named(name: &str, cell: &str) -> Option<NamedValue> {
    let (value, unit) = match Numeral::new(cell) {
        Some(numeral) => (
            numeral.value(numeral.mark().unwrap_or(DecimalMark::Point))?,
            numeral.unit,
        ),
        None => (
            switch(cell).or((!cell.is_empty() && is_missing(cell)).then_some(f64::NAN))?,
            "",
        ),
    };
    Some(NamedValue {
        name: name.to_owned(),
        unit: unit.to_owned(),
        value,
    })
}
