//! A message's fields as numbers.

use super::{Decoder, Field};
use crate::DecimalMark;
use crate::number::{Numeral, is_missing};
use crate::states::paired_reading;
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

/// Every number in one line or payload. Those without names are `value1` and so on.
pub fn payload_values(payload: &str) -> Vec<NamedValue> {
    let messages = Decoder::without_families()
        .line(payload)
        .unwrap_or_default();
    let fields = messages.iter().flat_map(|message| &message.fields);
    let with_switches = |field: &Field| {
        NamedValue::of_number(field)
            .or_else(|| Some(NamedValue::new(&field.name, paired_reading(&field.cell)?)))
    };
    fields.filter_map(with_switches).collect()
}

impl NamedValue {
    pub(super) fn new(name: &str, value: f64) -> Self {
        Self {
            name: name.to_owned(),
            unit: String::new(),
            value,
        }
    }

    /// `None` unless the field holds a number, or says that it has none.
    pub(super) fn of_number(Field { name, cell }: &Field) -> Option<Self> {
        let Some(numeral) = Numeral::parse(cell) else {
            return (!cell.is_empty() && is_missing(cell)).then(|| Self::new(name, f64::NAN));
        };
        let value = numeral.value(numeral.proven_mark().unwrap_or(DecimalMark::Point))?;
        Some(Self {
            unit: numeral.unit.to_owned(),
            ..Self::new(name, value)
        })
    }
}
