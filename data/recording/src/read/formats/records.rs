//! JSON documents, in which each record names its own values.

use serde_json::Value;

use crate::payload::json;
use crate::read::heading::Heading;
use crate::read::sheet::Sheet;
use crate::read::time::names_time;
use crate::{Problem, limits};

/// The text from its first line that is neither a comment nor a code fence.
fn content(text: &str) -> &str {
    let mut rest = text.trim().trim_end_matches('`');
    while rest.starts_with(['/', '#', '`']) {
        rest = rest
            .split_once('\n')
            .map_or("", |(_, below)| below.trim_start());
    }
    rest
}

/// Whether the text is JSON that does not keep to one record on each line.
pub(super) fn is_document(text: &str) -> bool {
    let text = content(text);
    let mut lines = text.lines().map(str::trim);
    match text.split_at_checked(1) {
        Some(("[", rest)) => rest.trim_start().starts_with(['{', '[']),
        Some(("{", _)) => {
            lines.next().is_some_and(|first| {
                first.matches(['{', '[']).count() > first.matches(['}', ']']).count()
                    && first.ends_with(['{', '[', ','])
            }) || lines.next().is_none()
        }
        _ => false,
    }
}

pub(super) fn from_document(text: &str) -> Result<Sheet, Problem> {
    // A parsed value takes up to 72 bytes, and an object's member twice that.
    limits::afford(
        text.len() * 4 + memchr::memchr2_iter(b',', b':', text.as_bytes()).count() * 160,
    )?;
    let values = match json::parse(content(text)) {
        Ok(value) => vec![value],
        Err(_) => {
            let stream = serde_json::Deserializer::from_str(content(text)).into_iter();
            stream
                .collect::<Result<_, _>>()
                .map_err(|error| json::problem(&error))?
        }
    };
    if let [only] = &values[..]
        && let Some(sheet) = by_columns(only)?
    {
        return Ok(sheet);
    }
    // An API wraps its records, as ThingSpeak does in `feeds`.
    let lists = values
        .iter()
        .filter(|_| values.len() == 1)
        .filter_map(Value::as_object)
        .flat_map(|it| it.values());
    let wrapped = lists
        .filter_map(Value::as_array)
        .filter(|list| list.iter().any(Value::is_object))
        .max_by_key(|it| it.len());
    let mut pending: Vec<_> = wrapped.unwrap_or(&values).iter().rev().collect();
    let mut sheet = Sheet::default();
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(items) if items.iter().any(|it| it.is_object() || it.is_array()) => {
                pending.extend(items.iter().rev())
            }
            record => {
                add_object(&mut sheet, record)?;
                // Parsed JSON has no lines, so records are counted instead.
                let number = sheet.rows() as u32 + 1;
                end_row(&mut sheet, number, text)?;
            }
        }
    }
    Ok(sheet)
}

/// A table that is written as a list for each column, as weather services do.
fn by_columns(document: &Value) -> Result<Option<Sheet>, Problem> {
    let members = document
        .as_object()
        .into_iter()
        .flat_map(|members| members.values());
    let mut tables = [document]
        .into_iter()
        .chain(members)
        .filter_map(Value::as_object);
    let Some((table, rows)) = tables.find_map(|table| {
        let (_, times) = table
            .iter()
            .find(|(name, _)| names_time(&Heading::new(name)))?;
        Some((table, times.as_array()?.len()))
    }) else {
        return Ok(None);
    };
    let mut sheet = Sheet::default();
    for (name, list) in table
        .iter()
        .filter_map(|(name, list)| Some((name, list.as_array().filter(|it| it.len() == rows)?)))
    {
        for (row, cell) in list.iter().enumerate() {
            set(
                &mut sheet,
                row,
                name,
                &cell
                    .as_str()
                    .map_or_else(|| cell.to_string(), str::to_owned),
            )?;
        }
    }
    sheet.lines = (1..=rows as u32).collect();
    Ok(Some(sheet))
}

pub(super) fn set(sheet: &mut Sheet, row: usize, name: &str, cell: &str) -> Result<(), Problem> {
    sheet.place(name).map(|at| sheet.columns[at].set(row, cell))
}

fn add_object(sheet: &mut Sheet, object: &Value) -> Result<(), Problem> {
    let (row, mut fitted) = (sheet.rows(), Ok(()));
    json::flatten(object, &mut |name, cell| {
        if fitted.is_ok() {
            fitted = set(sheet, row, name, cell);
        }
    })?;
    fitted
}

pub(super) fn end_row(sheet: &mut Sheet, line: u32, text: &str) -> Result<(), Problem> {
    sheet.lines.push(line);
    if sheet.rows().is_multiple_of(4096) {
        sheet.check_size(text.len())
    } else {
        Ok(())
    }
}
