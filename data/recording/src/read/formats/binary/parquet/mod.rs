//! A Parquet file as a sheet, with what pandas notes of its index and time zones.

mod column;
mod meaning;

use std::sync::atomic::AtomicUsize;

use bytes::Bytes;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use meaning::Meaning;
use parquet::basic::Compression;
use parquet::file::metadata::ParquetMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};
use serde_json::Value;

use super::{check_growth, panics};
use crate::limits;
use crate::parallel;
use crate::read::formats::table::distinct_headings;
use crate::read::sheet::{Column, Heading, LineNumbers, Sheet};
use crate::read::{Problem, Reader, memory};

pub(super) fn sheet(bytes: Vec<u8>, reader: &mut Reader) -> Result<Sheet, Problem> {
    let file_bytes = bytes.len();
    let file = SerializedFileReader::new(Bytes::from(bytes)).map_err(Problem::damaged)?;
    let rows = checked_rows(file.metadata(), file_bytes)?;
    let pandas = pandas_columns(file.metadata());

    let mut names = Vec::new();
    let mut jobs = Vec::new();
    let schema = file.metadata().file_metadata().schema_descr();
    for (position, column) in schema.columns().iter().enumerate() {
        let name = column.path().string();
        let noted = pandas.iter().find(|noted| noted["field_name"] == name);
        let noted = noted.unwrap_or(&Value::Null);
        match Meaning::of(column, time_zone(noted)) {
            Some(meaning) => {
                names.push(heading(name, &meaning, noted));
                jobs.push((position, meaning));
            }
            None => reader.skip(&column.path().parts()[0], "lists", rows, None),
        }
    }

    let text_bytes = AtomicUsize::new(0);
    let cells = parallel::map(jobs, rows, |(position, meaning)| {
        panics::as_damage(|| column::read(&file, position, &meaning, &text_bytes))
    });
    let mut columns = Vec::new();
    for (name, cells) in distinct_headings(names).iter().zip(cells) {
        columns.push(Column::new(Heading::new(name), cells?));
    }
    let mut lines = LineNumbers::default();
    (1..=rows as u32).for_each(|line| lines.push(line));
    Ok(Sheet {
        columns,
        lines,
        separator: Some(b'\t'),
    })
}

/// The number of rows, if the file is within the limits and can be unpacked.
fn checked_rows(metadata: &ParquetMetaData, file_bytes: usize) -> Result<usize, Problem> {
    let columns = metadata.file_metadata().schema_descr().num_columns();
    if columns > limits::COLUMNS {
        return Err(Problem::TooManyColumns);
    }
    let mut rows = 0_u64;
    let mut unpacked = 0_u64;
    for group in metadata.row_groups() {
        rows = rows.saturating_add(group.num_rows() as u64);
        for chunk in group.columns() {
            if let Compression::BROTLI(_) | Compression::LZO = chunk.compression() {
                return Err(Problem::Compression);
            }
            unpacked = unpacked.saturating_add(chunk.uncompressed_size() as u64);
        }
    }
    // A run of like values is stored once, so the cells count too.
    let cells = rows.saturating_mul(columns.max(1) as u64);
    check_growth(file_bytes, unpacked.max(cells))?;
    memory::afford_cells(cells as usize)?;
    Ok(rows as usize)
}

fn pandas_columns(metadata: &ParquetMetaData) -> Vec<Value> {
    let mut notes = metadata
        .file_metadata()
        .key_value_metadata()
        .into_iter()
        .flatten();
    let columns = notes.find(|note| note.key == "pandas").and_then(|note| {
        let note: Value = serde_json::from_str(note.value.as_ref()?).ok()?;
        note["columns"].as_array().cloned()
    });
    columns.unwrap_or_default()
}

/// Parquet itself keeps instants in UTC, which would lose each row's time of day.
fn time_zone(noted: &Value) -> TimeZone {
    let name = noted["metadata"]["timezone"].as_str();
    let zone = name.and_then(|name| DateTimeParser::new().parse_time_zone(name).ok());
    zone.unwrap_or(TimeZone::UTC)
}

fn heading(name: String, meaning: &Meaning, noted: &Value) -> String {
    let numpy_type = noted["numpy_type"].as_str().unwrap_or_default();
    // Such as `[ns]`. To Parquet these are plain numbers.
    let unit_of_time = numpy_type.strip_prefix("timedelta64");
    let is_nameless_index = name.starts_with("__index_level_");
    match (is_nameless_index, meaning, unit_of_time) {
        (false, _, Some(unit)) => format!("{name} {unit}"),
        (false, ..) => name,
        (true, _, Some(unit)) => format!("time {unit}"),
        (true, Meaning::Stamp { .. } | Meaning::Date, _) => "time".to_owned(),
        // This is what pandas calls its row numbers once they have been through CSV.
        (true, ..) if numpy_type.contains("int") => "Unnamed: 0".to_owned(),
        (true, ..) => String::new(),
    }
}
