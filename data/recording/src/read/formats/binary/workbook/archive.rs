//! Opening the workbook in a zip archive, once it is known not to unpack without bounds.

use std::io::{BufReader, Cursor, Read};

use calamine::{Ods, Reader, Sheets, Xlsb, Xlsx};
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::{Workbook, problem};
use crate::read::formats::binary::check_growth;
use crate::read::{Problem, memory};

/// The least that a cell counts for, against the limit on unpacking.
const BYTES_PER_CELL: u64 = 8;
/// The library holds a value and a formula for each cell of an OpenDocument sheet, twice.
const MEMORY_PER_BYTE: usize = 16;

pub fn open(bytes: &[u8]) -> Result<Workbook<'_>, Problem> {
    let file = Cursor::new(bytes);
    let mut archive = ZipArchive::new(file.clone()).map_err(Problem::damaged)?;
    // The zip library lets no part grow past the size that it states.
    let mut unpacked = 0_u64;
    for position in 0..archive.len() {
        let part = archive.by_index_raw(position).map_err(Problem::damaged)?;
        unpacked = unpacked.saturating_add(part.size());
    }

    let has = |ending: &str| {
        let mut names = archive.file_names_raw();
        names.any(|name| name.to_ascii_lowercase().ends_with(ending.as_bytes()))
    };
    let is_xlsx = has("workbook.xml");
    let is_xlsb = has("workbook.bin");
    if !is_xlsx && !is_xlsb && !has("content.xml") {
        return Err(Problem::NotText("a zip archive with no workbook in it"));
    }
    check_growth(bytes.len(), unpacked)?;
    memory::afford(unpacked as usize)?;

    if is_xlsx {
        Xlsx::new(file).map(Sheets::Xlsx).map_err(problem)
    } else if is_xlsb {
        Xlsb::new(file).map(Sheets::Xlsb).map_err(problem)
    } else {
        let content = archive.by_name("content.xml").map_err(Problem::damaged)?;
        let spelt_out = size_with_repeats(content);
        check_growth(bytes.len(), spelt_out)?;
        memory::afford(spelt_out as usize * MEMORY_PER_BYTE)?;
        Ods::new(file).map(Sheets::Ods).map_err(problem)
    }
}

/// OpenDocument writes a run of like rows or cells once, with a count, and the library spells them
/// all out. This is about how many bytes that makes, as far as the XML is sound.
fn size_with_repeats(content: impl Read) -> u64 {
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(content));
    xml.config_mut().expand_empty_elements = true;
    xml.config_mut().check_end_names = false;
    let mut buffer = Vec::new();
    let mut size = 0.0;
    let mut sheet = Extent::default();
    loop {
        let event_start = xml.buffer_position();
        buffer.clear();
        match xml.read_event_into(&mut buffer) {
            Ok(Event::Eof) | Err(_) => return (size + sheet.bytes()) as u64,
            Ok(Event::Start(tag)) => match tag.name().as_ref() {
                "table:table" => size += std::mem::take(&mut sheet).bytes(),
                "table:table-row" => sheet.start_row(&tag),
                "table:table-cell" | "table:covered-table-cell" => {
                    sheet.start_cell(&tag, event_start);
                }
                _ => {}
            },
            Ok(Event::End(tag)) if tag.name().as_ref().ends_with("table-cell") => {
                sheet.end_cell(xml.buffer_position());
            }
            Ok(_) => {}
        }
    }
}

/// How far a sheet's filled cells reach. The counts are floats, which cannot overflow.
#[derive(Default)]
struct Extent {
    row: f64,
    column: f64,
    row_repeats: f64,
    column_repeats: f64,
    /// Where the present cell starts in the XML, if it holds anything.
    filled_from: Option<u64>,
    filled_rows: f64,
    filled_columns: f64,
    repeated_bytes: f64,
}

impl Extent {
    fn start_row(&mut self, tag: &BytesStart) {
        self.row_repeats = count(tag, "table:number-rows-repeated");
        self.row += self.row_repeats;
        self.column = 0.0;
    }

    fn start_cell(&mut self, tag: &BytesStart, position: u64) {
        self.column_repeats = count(tag, "table:number-columns-repeated");
        self.column += self.column_repeats;
        let is_filled = tag.contains("office:") || tag.contains("table:formula");
        self.filled_from = is_filled.then_some(position);
    }

    fn end_cell(&mut self, position: u64) {
        /// Of a cell's XML, about this much is tags, which are not copied.
        const TAG_BYTES: u64 = 200;
        if let Some(start) = self.filled_from.take() {
            self.filled_rows = self.row;
            self.filled_columns = self.filled_columns.max(self.column);
            let text = (position - start).saturating_sub(TAG_BYTES) as f64;
            self.repeated_bytes += text * self.row_repeats * self.column_repeats;
        }
    }

    fn bytes(&self) -> f64 {
        self.filled_rows * self.filled_columns * BYTES_PER_CELL as f64 + self.repeated_bytes
    }
}

fn count(tag: &BytesStart, attribute: &str) -> f64 {
    let stated = tag.try_get_attribute(attribute).ok().flatten();
    let count = stated.and_then(|stated| stated.value.parse::<u64>().ok());
    count.unwrap_or(1) as f64
}
