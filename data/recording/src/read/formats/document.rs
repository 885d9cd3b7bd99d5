//! JSON documents: a list of records, or a list for each column.

use serde_json::{Map, Value};

use crate::payload::json::{self, JsonError};
use crate::read::sheet::{Cell, Heading, Sheet, SheetBuilder};
use crate::read::{Problem, memory};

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
pub fn sheet(text: &str) -> Result<Sheet, Problem> {
    let value_count = memchr::memchr2_iter(b',', b':', text.as_bytes()).count();
    memory::afford(text.len() * 4 + value_count * MEMORY_PER_VALUE)?;
    let values = parse_all(content(text))?;

    let mut sheet = SheetBuilder::default();
    sheet.add_text_bytes(text.len());
    if let [document] = &values[..] {
        if let Some(table) = ColumnLists::find(document) {
            table.add_to(&mut sheet)?;
        } else {
            add_records(&mut sheet, wrapped_records(document).unwrap_or(&values))?;
        }
    } else {
        add_records(&mut sheet, &values)?;
    }
    sheet.finish(None)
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
fn wrapped_records(document: &Value) -> Option<&Vec<Value>> {
    document
        .as_object()?
        .values()
        .filter_map(Value::as_array)
        .filter(|list| list.iter().any(Value::is_object))
        .max_by_key(|list| list.len())
}

/// The parser's limit on depth bounds the recursion.
fn add_records(sheet: &mut SheetBuilder, records: &[Value]) -> Result<(), Problem> {
    let is_nested = |item: &Value| item.is_object() || item.is_array();
    for record in records {
        match record {
            Value::Array(items) if items.iter().any(is_nested) => add_records(sheet, items)?,
            _ => add_record(sheet, record)?,
        }
    }
    Ok(())
}

fn add_record(sheet: &mut SheetBuilder, record: &Value) -> Result<(), Problem> {
    let row = sheet.rows();
    let mut outcome = Ok(());
    json::flatten(record, |name, cell| {
        if outcome.is_ok() {
            outcome = sheet.set_under(row, name, Cell::new(cell));
        }
    })?;
    outcome?;
    sheet.end_row(row as u32 + 1)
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
