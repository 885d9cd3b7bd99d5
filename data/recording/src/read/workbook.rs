//! Which sheets of a workbook are logs, among its covers, settings and summaries.

use std::mem;
use std::path::Path;

use super::formats::Worksheet;
use super::part::RawPart;
use super::sheet::Sheet;
use super::{Problem, ReadError, Reader, Table, cut, time, truth};
use crate::names::{listed, mentions, shown};

/// Sheets with these words in their names are computed from the log, and may have times too.
const SUMMARIES: &str = "summary statistics stats pivot averages zusammenfassung statistik";

/// The sheets with readings and times, or if there are none, the largest.
pub(super) fn tables(
    sheets: &[Worksheet],
    path: &Path,
    reader: &mut Reader,
) -> Result<Vec<Table>, ReadError> {
    let Some(largest) = largest(sheets) else {
        return Err(Problem::Empty.into());
    };
    let mut logs = Vec::new();
    if sheets.len() > 1 {
        logs = timed_logs(sheets, reader)?;
    }
    if logs.is_empty() {
        let parts = largest
            .sheet(reader)
            .and_then(|sheet| cut::into_parts(sheet, reader));
        let parts = parts.map_err(|problem| in_sheet(problem, largest))?;
        logs.push((largest.name.as_str(), parts));
    }

    let names: Vec<_> = logs.iter().map(|&(name, _)| name).collect();
    let others = sheets
        .iter()
        .filter(|sheet| !names.contains(&sheet.name.as_str()));
    for sheet in others {
        let what = format!("sheet \"{}\"", sheet.name);
        let rows = sheet.text.lines().filter(|line| !line.is_empty()).count();
        reader.skip(
            &what,
            "not taken for a log; --sheet can name it",
            rows,
            None,
        );
    }
    if sheets.len() > 1 {
        let names = listed(names.iter().map(|name| format!("\"{name}\"")));
        reader.note(format!("Sheets read: {names}. --sheet chooses."));
    }

    let tables = logs.into_iter().map(|(name, parts)| Table {
        path: match names.len() {
            1 => path.to_owned(),
            _ => path.join(format!("{}.sheet", name.replace(['/', '\\'], " "))),
        },
        parts,
    });
    Ok(tables.collect())
}

fn largest(sheets: &[Worksheet]) -> Option<&Worksheet> {
    sheets.iter().max_by_key(|sheet| sheet.text.len())
}

fn timed_logs<'a>(
    sheets: &'a [Worksheet],
    reader: &mut Reader,
) -> Result<Vec<(&'a str, Vec<RawPart>)>, ReadError> {
    reader.has_several_files = true;
    let file_name = mem::take(&mut reader.file_name);
    let mut logs = Vec::new();
    for sheet in sheets {
        reader.file_name = format!("{file_name}[{}]", shown(&sheet.name));
        let findings_before = reader.findings.clone();
        match timed_parts(sheet, reader) {
            Ok(parts) => logs.push((sheet.name.as_str(), parts)),
            Err(problem) if shows_no_log(&problem) => reader.findings = findings_before,
            Err(problem) => return Err(in_sheet(problem, sheet)),
        }
    }
    reader.file_name = file_name;
    Ok(logs)
}

fn timed_parts(worksheet: &Worksheet, reader: &mut Reader) -> Result<Vec<RawPart>, Problem> {
    let is_chosen = !reader.options.sheets.is_empty();
    if !is_chosen && mentions(&worksheet.name, SUMMARIES) {
        return Err(Problem::NoReadings);
    }
    let sheet = worksheet.sheet(reader)?;
    if !is_chosen && reader.options.time.is_none() && time::columns::find(&sheet).is_empty() {
        return Err(Problem::NoTime);
    }
    if !is_chosen && truth::names_intervals(&sheet) {
        return Err(Problem::NoReadings);
    }
    let parts = cut::into_parts(sheet, reader)?;
    let is_blank = |part: &RawPart| part.channels.is_empty() && part.labels.is_empty();
    match parts.iter().all(is_blank) {
        true => Err(Problem::NoReadings),
        false => Ok(parts),
    }
}

fn shows_no_log(problem: &Problem) -> bool {
    matches!(
        problem,
        Problem::Empty
            | Problem::NoReadings
            | Problem::NoTime
            | Problem::BadTimes { .. }
            | Problem::UnknownColumn { .. }
            | Problem::Ragged { .. }
    )
}

fn in_sheet(problem: Problem, sheet: &Worksheet) -> ReadError {
    ReadError {
        sheet: Some(sheet.name.clone()),
        ..problem.into()
    }
}

/// The first sheet whose headings name intervals, or else the first of all.
pub(super) fn intervals(sheets: &[Worksheet], reader: &mut Reader) -> Result<Sheet, Problem> {
    for worksheet in sheets {
        let findings_before = reader.findings.clone();
        match worksheet.sheet(reader) {
            Ok(sheet) if truth::names_intervals(&sheet) => return Ok(sheet),
            _ => reader.findings = findings_before,
        }
    }
    sheets.first().ok_or(Problem::Empty)?.sheet(reader)
}
