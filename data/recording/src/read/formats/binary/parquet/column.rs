//! One Parquet column as cells.

use std::sync::atomic::{AtomicUsize, Ordering};

use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::file::reader::FileReader;

use super::meaning::Meaning;
use crate::limits;
use crate::read::formats::binary::write_float;
use crate::read::sheet::{Cell, Cells};
use crate::read::{Problem, memory};

const ROWS_PER_BATCH: usize = 1 << 14;

/// The column at `position`, from all row groups. `text_bytes` counts the text of all columns.
pub fn read(
    file: &dyn FileReader,
    position: usize,
    meaning: &Meaning,
    text_bytes: &AtomicUsize,
) -> Result<Cells, Problem> {
    let schema = file.metadata().file_metadata().schema_descr();
    let mut cells = Cells::default();
    for group in 0..file.num_row_groups() {
        let group = file.get_row_group(group).map_err(Problem::damaged)?;
        let chunk = Chunk {
            cells: &mut cells,
            rows: group.metadata().num_rows() as usize,
            filled_level: schema.column(position).max_def_level(),
            text_bytes,
        };
        let is_unsigned = matches!(meaning, Meaning::Unsigned);
        match group
            .get_column_reader(position)
            .map_err(Problem::damaged)?
        {
            ColumnReader::BoolColumnReader(values) => {
                chunk.read(values, |text, value| text.push_str(&value.to_string()))
            }
            ColumnReader::Int32ColumnReader(values) if is_unsigned => {
                chunk.read(values, |text, &value| {
                    meaning.write_integer(text, (value as u32).into());
                })
            }
            ColumnReader::Int32ColumnReader(values) => chunk.read(values, |text, &value| {
                meaning.write_integer(text, value.into())
            }),
            ColumnReader::Int64ColumnReader(values) => {
                chunk.read(values, |text, &value| meaning.write_integer(text, value))
            }
            ColumnReader::Int96ColumnReader(values) => chunk.read(values, |text, value| {
                meaning.write_integer(text, value.to_millis())
            }),
            ColumnReader::FloatColumnReader(values) => {
                chunk.read(values, |text, &value| write_float(text, value))
            }
            ColumnReader::DoubleColumnReader(values) => {
                chunk.read(values, |text, &value| write_float(text, value))
            }
            ColumnReader::ByteArrayColumnReader(values) => chunk.read(values, |text, value| {
                meaning.write_bytes(text, value.data())
            }),
            ColumnReader::FixedLenByteArrayColumnReader(values) => chunk
                .read(values, |text, value| {
                    meaning.write_bytes(text, value.data())
                }),
        }?;
    }
    Ok(cells)
}

/// One row group's part of a column.
struct Chunk<'a> {
    cells: &'a mut Cells,
    rows: usize,
    /// A row at a lower definition level is null, and has no stored value.
    filled_level: i16,
    text_bytes: &'a AtomicUsize,
}

impl Chunk<'_> {
    fn read<Stored: DataType>(
        mut self,
        mut stored: ColumnReaderImpl<Stored>,
        write: impl Fn(&mut String, &Stored::T),
    ) -> Result<(), Problem> {
        let mut text = String::new();
        while self.rows > 0 {
            let wanted = self.rows.min(ROWS_PER_BATCH);
            let mut levels = Vec::new();
            let mut values = Vec::new();
            let batch = stored.read_records(wanted, Some(&mut levels), None, &mut values);
            let (rows, ..) = batch.map_err(Problem::damaged)?;
            if rows != wanted {
                return Err(Problem::damaged("a column ends early"));
            }
            self.rows -= rows;

            let mut values = values.iter();
            let mut written = 0;
            for row in 0..rows {
                text.clear();
                let is_filled = levels
                    .get(row)
                    .is_none_or(|&level| level == self.filled_level);
                if is_filled && let Some(value) = values.next() {
                    write(&mut text, value);
                }
                self.cells.push(Cell::new(&text));
                written += text.len();
            }
            if self.text_bytes.fetch_add(written, Ordering::Relaxed) > limits::FILE {
                return Err(Problem::TooLarge);
            }
            memory::afford(2 * self.cells.memory())?;
        }
        Ok(())
    }
}
