//! JSON documents: a list of records, or a list for each column.

use serde_json::{Map, Value};

use super::messages::MessageSheet;
use crate::message::is_list_of_gateways;
use crate::message::json::{self, JsonError};
use crate::read::sheet::{Cell, Heading, Sheet, SheetBuilder};
use crate::read::{Problem, Reader, memory};

/// A parsed value takes up to 72 bytes, and an object's member twice that.
const MEMORY_PER_VALUE: usize = 160;

/// The text from its first line that is neither a comment nor a code fence.
pub fn content(text: &str) -> &str {
    let mut rest = text.trim().trim_end_matches('`');
    while rest.starts_with(['/', '#', '`']) {
        rest = rest
            .split_once('\n')
            .map_or("", |(_, below)| below.trim_start());
    }
    rest
}

/// Whether the text is JSON that does not keep to one record on each line.
pub fn is_document(text: &str) -> bool {
    let text = content(text);
    if let Some(items) = text.strip_prefix('[') {
        return items.trim_start().starts_with(['{', '[']);
    }
    let mut lines = text.lines().map(str::trim);
    let Some(first) = lines.next().filter(|first| first.starts_with('{')) else {
        return false;
    };
    let opened = first.matches(['{', '[']).count();
    let closed = first.matches(['}', ']']).count();
    let runs_on = opened > closed && first.ends_with(['{', '[', ',']);
    runs_on || lines.next().is_none()
}

/// Parsed JSON has no lines, so its rows are numbered in their place.
pub(super) fn sheet(text: &str, reader: &mut Reader) -> Result<Sheet, Problem> {
    let value_count = memchr::memchr2_iter(b',', b':', text.as_bytes()).count();
    memory::afford(text.len() * 4 + value_count * MEMORY_PER_VALUE)?;
    let values = parse_all(content(text))?;

    let mut messages = MessageSheet::default();
    messages.sheet.add_text_bytes(text.len());
    let records = match &values[..] {
        [document] => match ColumnLists::find(document) {
            Some(table) => {
                table.add_to(&mut messages.sheet)?;
                &[]
            }
            None => wrapped_records(document).unwrap_or(&values),
        },
        records => records,
    };
    for record in records {
        let decoded = reader.options.decoder.record(None, record)?;
        messages.prepare_for(decoded.iter());
        for message in decoded {
            messages.add(message, messages.sheet.rows() as u32 + 1)?;
        }
    }
    messages.finish(reader)
}

/// One value, or several that follow one another.
fn parse_all(text: &str) -> Result<Vec<Value>, JsonError> {
    if let Ok(value) = json::parse(text) {
        return Ok(vec![value]);
    }
    let stream = serde_json::Deserializer::from_str(text).into_iter();
    Ok(stream.collect::<Result<_, _>>()?)
}

/// An API wraps its records, as ThingSpeak does in `feeds`.
fn wrapped_records(document: &Value) -> Option<&[Value]> {
    document
        .as_object()?
        .iter()
        .filter(|(name, _)| !is_list_of_gateways(name))
        .filter_map(|(_, member)| member.as_array())
        .filter(|list| list.iter().any(Value::is_object))
        .max_by_key(|list| list.len())
        .map(Vec::as_slice)
}

/// A table that is written as a list for each column, as weather services do.
struct ColumnLists<'a> {
    members: &'a Map<String, Value>,
    rows: usize,
}

impl<'a> ColumnLists<'a> {
    /// The document or one of its members, if that has a list of times.
    fn find(document: &'a Value) -> Option<Self> {
        let inner = document.as_object()?.values();
        [document].into_iter().chain(inner).find_map(|candidate| {
            let members = candidate.as_object()?;
            let (_, times) = members
                .iter()
                .find(|(name, _)| Heading::new(name).names_time())?;
            let rows = times.as_array()?.len();
            Some(Self { members, rows })
        })
    }

    fn add_to(&self, sheet: &mut SheetBuilder) -> Result<(), Problem> {
        for (name, member) in self.members {
            let Some(list) = member.as_array().filter(|list| list.len() == self.rows) else {
                continue;
            };
            for (row, item) in list.iter().enumerate() {
                match item.as_str() {
                    Some(text) => sheet.set_under(row, name, Cell::new(text))?,
                    None => sheet.set_under(row, name, Cell::new(&item.to_string()))?,
                }
            }
        }
        for number in 1..=self.rows {
            sheet.end_row(number as u32)?;
        }
        Ok(())
    }
}
