//! Workbooks and Parquet, which libraries read from bytes in memory.

mod panics;
mod parquet;
mod workbook;

use std::fmt::Write;
use std::io::Read;

pub use workbook::Worksheet;

use super::Contents;
use crate::read::sheet::Cell;
use crate::read::{Problem, Reader, magic, memory};
use crate::{DecimalMark, limits};

/// So many bytes at the start of a file tell its format.
pub const MAGIC_BYTES: u64 = 5;

pub fn is_binary(start: &[u8]) -> bool {
    [magic::ZIP, magic::COMPOUND, magic::PARQUET]
        .iter()
        .any(|magic| start.starts_with(magic))
}

/// Of a workbook, it reads the `sheets` with these names, or with none all that are not hidden.
pub(super) fn read(
    file: impl Read,
    sheets: &[String],
    reader: &mut Reader,
) -> Result<Contents, Problem> {
    if reader.file_bytes > limits::FILE {
        return Err(Problem::TooLarge);
    }
    memory::afford(2 * reader.file_bytes)?;
    let mut bytes = Vec::with_capacity(reader.file_bytes);
    if file.take(limits::FILE as u64 + 1).read_to_end(&mut bytes)? > limits::FILE {
        return Err(Problem::TooLarge);
    }

    panics::as_damage(|| match bytes.starts_with(magic::PARQUET) {
        true => parquet::sheet(bytes, reader).map(Contents::Table),
        false => workbook::worksheets(&bytes, sheets).map(Contents::Workbook),
    })
}

/// Refuses a file of `packed` bytes that would grow to `unpacked`.
fn check_growth(packed: usize, unpacked: u64) -> Result<(), Problem> {
    if unpacked > limits::most_unpacked(packed) as u64 {
        Err(Problem::Expansion)
    } else if unpacked > limits::FILE as u64 {
        Err(Problem::TooLarge)
    } else {
        Ok(())
    }
}

/// Appends a stored number in its shortest form, or nothing for NaN or infinity.
fn write_float(text: &mut String, number: impl zmij::Float) {
    let mut buffer = zmij::Buffer::new();
    let digits = buffer.format(number);
    if !digits.ends_with(|last: char| last.is_ascii_digit()) {
        return;
    }
    let digits = digits.strip_suffix(".0").unwrap_or(digits);
    text.push_str(digits);

    // `1.234` could be a thousand, and `1.2340` cannot.
    let point = DecimalMark::Point;
    if matches!(Cell::new(digits), Cell::Decimal(plain) if plain.has(point) && !plain.proves(point))
    {
        text.push('0');
    }
}

/// Appends `09:05:00` or `09:05:00.250`. The hours may pass 24.
fn write_clock(text: &mut String, millis: u64) {
    let seconds = millis / 1000;
    let minutes = seconds / 60;
    let _ = write!(
        text,
        "{:02}:{:02}:{:02}",
        minutes / 60,
        minutes % 60,
        seconds % 60
    );
    if !millis.is_multiple_of(1000) {
        let _ = write!(text, ".{:03}", millis % 1000);
    }
}
