//! Recordings as CSV for other tools.

mod edge_impulse;
mod table;

use std::fmt::{Display, Write as _};
use std::io::{self, Write};

pub use edge_impulse::{EdgeImpulseSample, LabelColumn};
pub use table::{SpanRow, write_labels, write_spans, write_table, write_untimed_table};

/// Ends the heading of a column that no real sensor measured. The reader knows it too.
pub(crate) const SIMULATED_MARK: &str = " [simulated]";

const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// CSV whose text is safe in a spreadsheet and in a terminal.
struct CsvWriter<W: Write> {
    csv: csv::Writer<W>,
    /// Room for the text of a value.
    buffer: String,
}

impl<W: Write> CsvWriter<W> {
    fn new(out: W) -> Self {
        Self {
            csv: csv::Writer::from_writer(out),
            buffer: String::new(),
        }
    }

    /// A name or a label, which came from someone's file.
    fn text(&mut self, text: &str) -> io::Result<()> {
        // Most are one word, and come on every row.
        if text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return self.csv.write_field(text).map_err(io_error);
        }
        let mut plain = text.replace(char::is_control, " ");
        if plain.trim_start().starts_with(FORMULA_STARTS) && plain.parse::<f64>().is_err() {
            plain.insert(0, '\'');
        }
        // A spreadsheet set to semicolons would start a new cell in the middle of this one.
        self.value(plain.replace(';', ","))
    }

    fn value(&mut self, value: impl Display) -> io::Result<()> {
        self.printed(|buffer| write!(buffer, "{value}").map_err(io::Error::other))
    }

    fn printed(&mut self, print: impl FnOnce(&mut String) -> io::Result<()>) -> io::Result<()> {
        self.buffer.clear();
        print(&mut self.buffer)?;
        self.csv.write_field(&self.buffer).map_err(io_error)
    }

    fn empty(&mut self) -> io::Result<()> {
        self.csv.write_field("").map_err(io_error)
    }

    fn end_row(&mut self) -> io::Result<()> {
        self.csv.write_record(None::<&str>).map_err(io_error)
    }

    fn finish(mut self) -> io::Result<()> {
        self.csv.flush()
    }
}

/// Unlike the CSV library's own conversion, this keeps the kind, by which a closed pipe is known.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

/// `name`, after that of its node or zone where it needs one.
fn heading(owner: Option<&str>, name: &str) -> String {
    match owner {
        Some(owner) => format!("{owner}_{name}"),
        None => name.to_owned(),
    }
}

fn marked(heading: String, is_simulated: bool) -> String {
    if is_simulated {
        heading + SIMULATED_MARK
    } else {
        heading
    }
}
