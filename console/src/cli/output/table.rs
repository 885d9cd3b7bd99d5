//! Text in aligned columns.

use ratatui::text::Span;
use tacit_lab::names::printable;

const COLUMN_GAP: &str = "  ";

enum Alignment {
    Left,
    Right,
}

pub struct Column {
    heading: String,
    alignment: Alignment,
}

/// A column that is aligned to the left, as words are.
pub fn left(heading: &str) -> Column {
    Column {
        heading: heading.to_owned(),
        alignment: Alignment::Left,
    }
}

/// A column that is aligned to the right, as numbers are.
pub fn right(heading: &str) -> Column {
    Column {
        heading: heading.to_owned(),
        alignment: Alignment::Right,
    }
}

/// The value as text, or a dash if there is none.
pub fn or_dash(value: Option<impl ToString>) -> String {
    match value {
        Some(value) => value.to_string(),
        None => "-".to_owned(),
    }
}

pub struct Table {
    columns: Vec<Column>,
    /// The first holds the headings.
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(columns: impl Into<Vec<Column>>) -> Self {
        let columns = columns.into();
        let headings = columns.iter().map(|column| column.heading.clone());
        Self {
            rows: vec![headings.collect()],
            columns,
        }
    }

    /// A row may leave out its last cells.
    pub fn add_row(&mut self, cells: impl Into<Vec<String>>) {
        self.rows.push(cells.into());
    }

    pub fn print(&self) {
        let widths: Vec<_> = (0..self.columns.len())
            .map(|index| self.column_width(index))
            .collect();
        for row in &self.rows {
            let mut line = String::new();
            for ((cell, column), &width) in row.iter().zip(&self.columns).zip(&widths) {
                line += &column.pad(cell, width);
                line += COLUMN_GAP;
            }
            print_line!("{}", line.replace('\n', " ").trim_end());
        }
    }

    fn column_width(&self, index: usize) -> usize {
        let cells = self.rows.iter().filter_map(|row| row.get(index));
        cells.map(|cell| screen_width(cell)).max().unwrap_or(0)
    }
}

impl Column {
    fn pad(&self, cell: &str, width: usize) -> String {
        let padding = " ".repeat(width - screen_width(cell));
        match self.alignment {
            Alignment::Left => format!("{cell}{padding}"),
            Alignment::Right => format!("{padding}{cell}"),
        }
    }
}

/// Some characters take two of a terminal's cells, and some none.
fn screen_width(text: &str) -> usize {
    Span::raw(printable(text)).width()
}
