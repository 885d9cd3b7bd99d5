//! What a sketch prints, or publishes as plain text.

mod bare;
mod pairs;
mod sender;

pub(crate) use bare::{SEPARATORS, bare_cells, is_reading};
use bare::{numbered, unnamed_cells};
pub(crate) use pairs::pairs;
use pairs::{ASSIGNMENTS, alternating};
pub(super) use sender::TAG;
pub(crate) use sender::is_from_sender;

use super::{Field, Form, Message};
use crate::number::Numeral;
use crate::states::paired_reading;

/// What a line or a payload holds that is not JSON.
pub(super) fn message(text: &str) -> Message {
    let (sender, text) = sender::split(text);
    if text.is_empty() && sender.as_ref().is_some_and(|sender| sender.name == "node") {
        return Message::heading(sender);
    }
    let (mut fields, form) = match unnamed_cells(text) {
        Some(cells) => (numbered("value", cells).collect(), Form::Bare),
        None if text.contains(ASSIGNMENTS) => (pairs(text), Form::Printed),
        None => (alternating(text).unwrap_or_default(), Form::Printed),
    };
    let has_value =
        |field: &Field| is_reading(&field.cell) || paired_reading(&field.cell).is_some();
    if !fields.iter().any(has_value) {
        return Message::default();
    }
    fields.extend(sender);
    fields.extend(trailing_time(text).filter(|_| form == Form::Printed));
    Message {
        fields,
        form,
        ..Message::default()
    }
}

/// Whether a payload is one number, word or phrase. With its unit, `21,5 °C` is one number.
pub(super) fn is_one_value(payload: &str) -> bool {
    let has_unit = Numeral::parse(payload).is_some_and(|numeral| !numeral.unit.is_empty());
    let has_several = unnamed_cells(payload).is_some_and(|cells| cells.len() > 1);
    has_unit || (!has_several && !payload.contains(ASSIGNMENTS) && alternating(payload).is_none())
}

/// InfluxDB's line protocol ends with the time.
fn trailing_time(line: &str) -> Option<Field> {
    const EPOCH_DIGITS: usize = 10;
    let (before, last) = line.rsplit_once(' ')?;
    let is_time =
        last.len() >= EPOCH_DIGITS && last.parse::<u64>().is_ok() && !before.ends_with(ASSIGNMENTS);
    is_time.then(|| Field::new("timestamp", last))
}
