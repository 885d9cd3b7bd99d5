//! A workbook's sheets as text, so that they are read just as a CSV file is.

mod archive;
mod grid;

use std::fmt::Write;
use std::io::Cursor;

use calamine::{
    Data, Error, ExcelDateTime, OdsError, Reader as _, SheetType, SheetVisible, Sheets, Xls,
    XlsError, XlsbError, Xlsx, XlsxError,
};
use grid::Grid;
use jiff::SignedDuration;

use super::{write_clock, write_float};
use crate::read::formats::{self, Separator};
use crate::read::sheet::Sheet;
use crate::read::text::TextBlocks;
use crate::read::{Problem, Reader, magic};
use crate::text::same_name;
use crate::time::DAY;

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

/// A sheet that has something in it.
pub struct Worksheet {
    pub name: String,
    /// A line for each row, from the first on.
    pub text: String,
    separator: Separator,
}

impl Worksheet {
    pub(in crate::read) fn sheet(&self, reader: &mut Reader) -> Result<Sheet, Problem> {
        reader.file_bytes = self.text.len();
        let blocks = TextBlocks::open(self.text.as_bytes())?;
        formats::sheet(blocks, self.separator, reader)
    }
}

fn open_compound(bytes: &[u8]) -> Result<Workbook<'_>, Problem> {
    // A newer workbook with a password is kept in the old container.
    if let Err(XlsxError::Password) = Xlsx::new(Cursor::new(bytes)) {
        return Err(Problem::Password);
    }
    let workbook = Xls::new(Cursor::new(bytes));
    workbook.map(Sheets::Xls).map_err(problem)
}

fn problem(error: impl Into<Error>) -> Problem {
    match error.into() {
        Error::Xls(XlsError::Password)
        | Error::Xlsx(XlsxError::Password)
        | Error::Xlsb(XlsbError::Password)
        | Error::Ods(OdsError::Password) => Problem::Password,
        Error::Ods(OdsError::InvalidMime(_)) => Problem::NotText("a document"),
        error => Problem::damaged(error),
    }
}

/// The sheets that the user named, or else all that are not hidden.
pub fn worksheets(bytes: &[u8], wanted: &[String]) -> Result<Vec<Worksheet>, Problem> {
    let mut workbook = match bytes.starts_with(magic::ZIP) {
        true => archive::open(bytes)?,
        false => open_compound(bytes)?,
    };
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    let mut missing = wanted.iter();
    if let Some(name) = missing.find(|name| !sheets.iter().any(|it| same_name(&it.name, name))) {
        return Err(Problem::UnknownSheet {
            name: name.clone(),
            sheets: workbook.sheet_names(),
        });
    }
    sheets.retain(|sheet| match wanted {
        [] => sheet.visible == SheetVisible::Visible,
        _ => wanted.iter().any(|name| same_name(&sheet.name, name)),
    });

    let mut worksheets = Vec::new();
    let mut text_bytes = 0;
    for sheet in sheets {
        let mut grid = Grid::new(bytes.len(), text_bytes);
        fill(&mut grid, &mut workbook, &sheet.name)?;
        let separator = match grid.width() {
            0 => continue,
            // Lines that were pasted in have their own.
            1 => Separator::Unknown,
            _ => Separator::Tab,
        };
        let text = grid.into_text()?;
        text_bytes += text.len();
        worksheets.push(Worksheet {
            name: sheet.name,
            text,
            separator,
        });
    }
    Ok(worksheets)
}

fn fill(grid: &mut Grid, workbook: &mut Workbook, name: &str) -> Result<(), Problem> {
    let mut text = String::new();
    let mut add = |(row, column), value: &Data| {
        text.clear();
        write_cell(&mut text, value);
        grid.add(row, column, &text)
    };
    // Where the library can, it gives one cell at a time, and so holds no empty ones.
    match workbook {
        Sheets::Xlsx(workbook) => {
            let mut cells = workbook.worksheet_cells_reader(name).map_err(problem)?;
            while let Some(cell) = cells.next_cell().map_err(problem)? {
                add(cell.get_position(), &cell.get_value().clone().into())?;
            }
        }
        Sheets::Xlsb(workbook) => {
            let mut cells = workbook.worksheet_cells_reader(name).map_err(problem)?;
            while let Some(cell) = cells.next_cell().map_err(problem)? {
                add(cell.get_position(), &cell.get_value().clone().into())?;
            }
        }
        Sheets::Xls(_) | Sheets::Ods(_) => {
            let range = workbook.worksheet_range(name).map_err(problem)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                add((top + row as u32, left + column as u32), value)?;
            }
        }
    }
    Ok(())
}

/// A formula's value is the one that was saved with it.
fn write_cell(text: &mut String, value: &Data) {
    match value {
        Data::Float(number) => write_float(text, *number),
        Data::String(words) | Data::DateTimeIso(words) => text.push_str(words.trim()),
        Data::DateTime(time) => write_time(text, time),
        Data::DurationIso(length) => match length.parse::<SignedDuration>() {
            Ok(length) => write_clock(text, (length.as_secs_f64() * 1e3).round() as u64),
            Err(_) => text.push_str(length),
        },
        Data::Int(_) | Data::Bool(_) => text.push_str(&value.to_string()),
        Data::Error(_) | Data::Empty => {}
    }
}

fn write_time(text: &mut String, time: &ExcelDateTime) {
    /// A clock that is filled down past midnight goes on into the first days of 1900.
    const DAYS_OF_CLOCK: f64 = 366.0;
    if time.is_duration() {
        return write_clock(text, (time.as_f64() * DAY.0 as f64).round() as u64);
    }
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    if time.as_f64() >= DAYS_OF_CLOCK {
        let _ = write!(text, "{year}-{month:02}-{day:02} ");
    }
    let seconds = (u64::from(hour) * 60 + u64::from(minute)) * 60 + u64::from(second);
    write_clock(text, seconds * 1000 + u64::from(milli));
}
