//! A table of text, for a terminal, a page, a spreadsheet or a paper.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use super::escape::{for_html, for_spreadsheet, for_terminal};
use crate::text::DASH;

#[derive(Clone, Debug, Default)]
pub struct Grid {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// So many columns hold names. The others hold figures, and are set to the right.
    pub(super) name_columns: usize,
    bold_cells: BTreeSet<CellPosition>,
    ranges: BTreeMap<CellPosition, String>,
    /// By the row that each stands above.
    subheadings: BTreeMap<usize, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct CellPosition {
    row: usize,
    column: usize,
}

impl Grid {
    /// With these headings, and no rows yet.
    pub(super) fn new(names: &[&str], figures: &[&str]) -> Self {
        let headings = names.iter().chain(figures);
        Self {
            header: headings.map(|&heading| heading.to_owned()).collect(),
            name_columns: names.len(),
            ..Self::default()
        }
    }

    /// The plain fields and lists of `objects`, unrounded and under their names in JSON.
    pub(super) fn of_json(objects: impl IntoIterator<Item = Value>) -> Self {
        let objects: Vec<_> = objects.into_iter().collect();
        let mut fields = Vec::new();
        for (field, value) in objects.iter().filter_map(Value::as_object).flatten() {
            if json_cell(value).is_some() && !fields.contains(&field.as_str()) {
                fields.push(field);
            }
        }

        let mut grid = Self::new(&[], &fields);
        for object in &objects {
            let cells = fields
                .iter()
                .map(|field| json_cell(&object[field]).unwrap_or_default());
            grid.rows.push(cells.collect());
        }
        grid
    }

    /// A page or a paper sets this cell in bold.
    pub(super) fn embolden(&mut self, row: usize, column: usize) {
        self.bold_cells.insert(CellPosition { row, column });
    }

    pub(super) fn embolden_last_row(&mut self) {
        for column in 0..self.header.len() {
            self.embolden(self.rows.len() - 1, column);
        }
    }

    pub(super) fn is_bold(&self, row: usize, column: usize) -> bool {
        self.bold_cells.contains(&CellPosition { row, column })
    }

    /// A paper prints this under the cell.
    pub(super) fn add_range(&mut self, row: usize, column: usize, range: String) {
        self.ranges.insert(CellPosition { row, column }, range);
    }

    pub(super) fn range(&self, row: usize, column: usize) -> Option<&str> {
        Some(self.ranges.get(&CellPosition { row, column })?)
    }

    pub(super) fn has_ranges(&self) -> bool {
        !self.ranges.is_empty()
    }

    /// A terminal or a paper prints this across all columns, above the next row that is added.
    pub(super) fn add_subheading(&mut self, text: String) {
        self.subheadings.insert(self.rows.len(), text);
    }

    /// Puts the next row under `subheading`, which is added unless the rows above are under it.
    pub(super) fn group_under(&mut self, subheading: String) {
        if self.subheadings.values().next_back() != Some(&subheading) {
            self.add_subheading(subheading);
        }
    }

    /// Adds a row whose last columns are empty.
    pub(super) fn add_short_row(&mut self, mut cells: Vec<String>) {
        cells.resize(self.header.len(), String::new());
        self.rows.push(cells);
    }

    pub(super) fn subheading(&self, row: usize) -> Option<&str> {
        Some(self.subheadings.get(&row)?)
    }

    /// With empty cells where there is no figure, so that its columns are read as numbers.
    pub(super) fn without_dashes(mut self) -> Self {
        let figures = self
            .rows
            .iter_mut()
            .flat_map(|row| &mut row[self.name_columns..]);
        figures.filter(|cell| *cell == DASH).for_each(String::clear);
        self
    }

    pub(super) fn csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for line in [&self.header].into_iter().chain(&self.rows) {
            let cells = line.iter().map(|cell| for_spreadsheet(cell).into_owned());
            writer.write_record(cells).expect("lines are equally long");
        }
        let bytes = writer.into_inner().expect("memory takes any write");
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub(super) fn html(&self) -> String {
        let mut html = String::from("<div class=\"wide\"><table>\n");
        html += &self.html_line(None, &self.header);
        for (row, cells) in self.rows.iter().enumerate() {
            html += &self.html_line(Some(row), cells);
        }
        html + "</table></div>\n"
    }

    /// `row` is `None` for the header.
    fn html_line(&self, row: Option<usize>, cells: &[String]) -> String {
        let tag = if row.is_some() { "td" } else { "th" };
        let mut html = String::from("<tr>");
        for (column, text) in cells.iter().enumerate() {
            let is_bold = row.is_some_and(|row| self.is_bold(row, column));
            let class = if column < self.name_columns {
                "name"
            } else if is_bold {
                "best"
            } else {
                "figure"
            };
            html += &format!("<{tag} class=\"{class}\">{}</{tag}>", for_html(text));
        }
        html + "</tr>\n"
    }

    /// A heading with a line break takes both of the first two lines, and any other the second.
    pub(super) fn heading_lines(&self) -> Vec<Vec<String>> {
        let mut upper = Vec::new();
        let mut lower = Vec::new();
        for heading in &self.header {
            let (first, second) = heading.split_once('\n').unwrap_or(("", heading));
            upper.push(for_terminal(first));
            lower.push(for_terminal(second));
        }

        let mut lines = vec![upper, lower];
        lines.retain(|line| line.iter().any(|cell| !cell.is_empty()));
        lines
    }

    fn terminal_lines(&self) -> Vec<Vec<String>> {
        let mut lines = self.heading_lines();
        for row in &self.rows {
            lines.push(row.iter().map(|cell| for_terminal(cell)).collect());
        }
        lines
    }

    fn padded(&self, cell: &str, column: usize, width: usize) -> String {
        let padding = " ".repeat(width - cell.width());
        if column < self.name_columns {
            format!("{cell}{padding}")
        } else {
            format!("{padding}{cell}")
        }
    }
}

/// In columns, for a terminal.
impl fmt::Display for Grid {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let lines = self.terminal_lines();
        let width_of = |column: usize| lines.iter().map(|line| line[column].width()).max();
        let widths: Vec<_> = (0..self.header.len()).filter_map(width_of).collect();

        let header_lines = lines.len() - self.rows.len();
        for (index, line) in lines.iter().enumerate() {
            if let Some(row) = index.checked_sub(header_lines)
                && let Some(subheading) = self.subheading(row)
            {
                writeln!(formatter, "{}", for_terminal(subheading))?;
            }
            let cells: Vec<_> = (0..widths.len())
                .map(|column| self.padded(&line[column], column, widths[column]))
                .collect();
            writeln!(formatter, "{}", cells.join("  ").trim_end())?;
        }
        Ok(())
    }
}

/// The first cell of a model's row.
pub(super) fn choice_mark(is_chosen: bool) -> String {
    if is_chosen { ">" } else { "" }.to_owned()
}

/// `None` for a value that holds an object.
fn json_cell(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some(String::new()),
        Value::String(text) => Some(text.clone()),
        Value::Array(items) => {
            let cells: Option<Vec<_>> = items.iter().map(json_cell).collect();
            Some(cells?.join("; "))
        }
        Value::Object(_) => None,
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
    }
}
