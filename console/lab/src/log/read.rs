//! Reading one file of a log, as Tacit wrote it or as a spreadsheet saved it again.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use csv::StringRecord;
use tacit_recording::decode;

use super::Row;
use crate::error::{LabError, Result, RowError};
use crate::files::read_text;

/// No name of a first column holds any of these, so the first in a file is its delimiter.
const DELIMITERS: &[u8] = b",;\t";

pub struct LogFile<'a> {
    path: &'a Path,
    text: String,
    /// The byte of the file at which `text` goes on after its header, if it is only the end.
    resumes_at: u64,
    pub header: StringRecord,
}

impl<'a> LogFile<'a> {
    pub fn read(path: &'a Path) -> Result<Self> {
        Self::new(path, read_text(path)?, 0)
    }

    /// Reads the header and about the last `bytes`.
    pub fn read_end(path: &'a Path, bytes: u64) -> Result<Self> {
        let mut file = BufReader::new(File::open(path)?);
        let length = file.get_ref().metadata()?.len();
        let mut kept = Vec::new();
        let header_length = file.read_until(b'\n', &mut kept)? as u64;
        // A header outside ASCII, or with zeros, may be in another encoding.
        if length <= header_length + bytes || !kept.is_ascii() || kept.contains(&0) {
            return Self::read(path);
        }

        let cut_at = file.seek(SeekFrom::Start(length - bytes))?;
        let resumes_at = cut_at + file.skip_until(b'\n')? as u64;
        file.read_to_end(&mut kept)?;
        Self::new(path, decode::file_text(kept), resumes_at)
    }

    fn new(path: &'a Path, text: String, resumes_at: u64) -> Result<Self> {
        let text = decode::with_joined_accents(text);
        let mut header = csv_reader(&text)
            .headers()
            .map_err(csv_error(path))?
            .clone();
        header.trim();
        Ok(Self {
            path,
            text,
            resumes_at,
            header,
        })
    }

    /// Leaves out a last row without a line end, in which a number may be cut short.
    pub fn without_cut_row(mut self) -> Self {
        let whole_rows = self.text.rfind(['\n', '\r']).map_or(0, |end| end + 1);
        self.text.truncate(whole_rows);
        self
    }

    /// Counts lines and parses nothing, so each row must be one line.
    pub fn row_count(&self) -> usize {
        let lines = self.text.lines().filter(|line| !line.is_empty());
        lines.skip(1).count()
    }

    pub fn parse_rows<T>(&self, parse: fn(&Row) -> Result<T, RowError>) -> Result<Vec<T>> {
        let mut parsed = Vec::new();
        self.for_each_row(|row| {
            parsed.push(parse(row)?);
            Ok(())
        })?;
        Ok(parsed)
    }

    /// An error names the line. A last line that was cut short is passed over.
    pub fn for_each_row(&self, mut take: impl FnMut(&Row) -> Result<(), RowError>) -> Result<()> {
        let mut reader = csv_reader(&self.text);
        let mut fields = StringRecord::new();
        while reader
            .read_record(&mut fields)
            .map_err(csv_error(self.path))?
        {
            if is_blank(&fields) {
                continue;
            }
            let Err(cause) = Row::new(&self.header, &fields).and_then(|row| take(&row)) else {
                continue;
            };

            let is_last = reader.position().byte() == self.text.len() as u64;
            if is_last && !self.text.ends_with('\n') && cause.may_come_from_a_cut() {
                break;
            }
            let line_in_text = fields.position().map_or(0, csv::Position::line);
            return Err(LabError::BadRow {
                path: self.path.to_owned(),
                line: line_in_text + self.lines_left_out()?,
                cause,
            });
        }
        Ok(())
    }

    /// The field `name` of each row, however wrong the rest of it is.
    pub fn column(&self, name: &str) -> impl Iterator<Item = String> {
        let position = self
            .header
            .iter()
            .position(|own| own.eq_ignore_ascii_case(name));
        let rows = csv_reader(&self.text).into_records().flatten();
        rows.filter_map(move |fields| Some(fields.get(position?)?.trim().to_owned()))
    }

    fn lines_left_out(&self) -> io::Result<u64> {
        let mut start = Vec::new();
        File::open(self.path)?
            .take(self.resumes_at)
            .read_to_end(&mut start)?;
        let lines = start.iter().filter(|&&byte| byte == b'\n').count() as u64;
        // The header is not left out.
        Ok(lines.saturating_sub(1))
    }
}

/// The rows of all the files, in order.
pub fn parse_files<T>(paths: &[PathBuf], parse: fn(&Row) -> Result<T, RowError>) -> Result<Vec<T>> {
    let mut rows = Vec::new();
    for path in paths {
        rows.extend(LogFile::read(path)?.parse_rows(parse)?);
    }
    Ok(rows)
}

/// Whether UTF-8 can be added to the file. In two encodings, no editor would show all its names.
pub fn ends_in_utf_8(file: &mut File) -> io::Result<bool> {
    /// Thousands of rows, and quick enough for every write.
    const CHECKED_BYTES: u64 = 1 << 20;
    let start = file.metadata()?.len().saturating_sub(CHECKED_BYTES);
    let mut file = BufReader::new(file);
    file.seek(SeekFrom::Start(start))?;
    file.skip_until(b'\n')?;
    let mut end = Vec::new();
    file.read_to_end(&mut end)?;
    Ok(str::from_utf8(&end).is_ok())
}

fn csv_reader(text: &str) -> csv::Reader<&[u8]> {
    let delimiter = text.bytes().find(|byte| DELIMITERS.contains(byte));
    csv::ReaderBuilder::new()
        .delimiter(delimiter.unwrap_or(b','))
        .flexible(true)
        .from_reader(text.as_bytes())
}

fn csv_error(path: &Path) -> impl FnOnce(csv::Error) -> LabError {
    |cause| LabError::reading(path)(cause.into())
}

/// A file system may fill what a power cut lost with zeros.
fn is_blank(fields: &StringRecord) -> bool {
    fields.as_slice().trim_matches([' ', '\0']).is_empty()
}
