//! What a table's rows of data are like, and which row above them is their header.

use itertools::Itertools;

use super::dialect::Dialect;
use super::headings::{self, is_units, names_time};
use super::top_row::TopRow;
use crate::names::{mentions, starts_with_letter};
use crate::read::sheet::Kind;

/// Words of a sketch's greeting or a title, and of no header.
const CHATTER: &str = "start starting started begin boot booting init initializing initialized setup \
    ready found connected done ok test demo example log logger logging data";

pub struct Body<'a> {
    /// The lower rows that have the commonest number of cells.
    typical: Vec<&'a TopRow>,
    /// One for each of those cells.
    kinds: Vec<Kind>,
    /// The number of them without those at the end that are always empty.
    pub width: usize,
    /// The same, judged by all rows of data.
    pub widest: usize,
    pub fewest_cells: usize,
}

impl<'a> Body<'a> {
    pub fn of(rows: &'a [TopRow], dialect: Dialect) -> Option<Self> {
        let data: Vec<_> = rows.iter().filter(|row| row.has_data()).collect();
        let lower = &data[data.len() / 3..];
        let rows_by_length = lower.iter().counts_by(|row| row.cells.len());
        let lengths = rows_by_length.keys().copied();
        let length = lengths.max_by_key(|length| (rows_by_length[length], *length))?;

        let mut typical = lower.to_vec();
        typical.retain(|row| row.cells.len() == length);
        let kinds = (0..length)
            .map(|column| Kind::commonest(typical.iter().map(|row| row.kinds[column])))
            .collect();
        let width = typical.iter().map(|row| row.width()).max()?;

        let mut widest = width;
        let mut fewest_cells = width;
        if dialect != Dialect::Spaces {
            widest = data.iter().map(|row| row.width()).max()?.min(length);
            // Some programs leave out the empty cells at the end of a row, but then do so often.
            let is_often = |rows: &usize| rows * 4 > lower.len().max(4);
            let shorter = (2..width).find(|cells| rows_by_length.get(cells).is_some_and(is_often));
            fewest_cells = shorter.unwrap_or(width);
        }
        Some(Self {
            typical,
            kinds,
            width,
            widest,
            fewest_cells,
        })
    }

    fn first_stamp_column(&self) -> Option<usize> {
        self.kinds.iter().position(|&kind| kind == Kind::Stamp)
    }

    /// Whether a row has the kinds of cell that the columns have.
    pub fn fits(&self, row: &TopRow) -> bool {
        if !row.has_data() || row.cells.len() < self.fewest_cells {
            return false;
        }
        if let Some(column) = self.first_stamp_column() {
            let is_title = row.width() == 1 && row.cells.len() > 1 && !row.cells[0].contains(':');
            return row.kinds.get(column) == Some(&Kind::Stamp) && !is_title;
        }

        let in_place_of_numbers: Vec<Kind> = (row.kinds.iter().zip(&self.kinds))
            .filter(|(_, column)| **column == Kind::Number)
            .map(|(&kind, _)| kind)
            .collect();
        in_place_of_numbers.contains(&Kind::Number)
            && !in_place_of_numbers.contains(&Kind::Text)
            && !in_place_of_numbers.contains(&Kind::Stamp)
    }

    /// A row of names, one for the time, above the first whole row of data. A detail further up,
    /// such as `Start time,2026-03-14 12:00`, may have its time just where the rows have theirs.
    pub fn header_below_details(&self, rows: &[TopRow]) -> Option<usize> {
        let is_whole = |row: &TopRow| {
            let mut kinds = row.kinds.iter().zip(&self.kinds);
            row.count(Kind::Number) > 0
                && kinds.all(|(&kind, &usual)| kind == usual || kind == Kind::Missing)
        };
        let data_columns = self.kinds.iter().filter(|kind| kind.is_data()).count();
        let mut above = rows.iter().take_while(|row| !is_whole(row));
        above.position(|row| {
            let has_time = row.cells.iter().any(|cell| names_time(cell));
            has_time && !row.has_data() && row.count(Kind::Text) >= data_columns
        })
    }

    /// The row of names: the nearest above the data, unless only one further up names the time.
    pub fn find_header(&self, above: &[TopRow]) -> Option<usize> {
        let nearest = |test: &dyn Fn(&TopRow) -> bool| {
            let mut rows = above.iter();
            rows.rposition(|row| self.may_be_header(row) && test(row))
        };
        let has_time = |row: &TopRow| row.cells.iter().any(|cell| names_time(cell));
        let is_prose = |row: &TopRow| {
            row.cells.len() + 1 < self.width || (row.is_comment() && row.width() < self.width)
        };
        let is_names = |row: &TopRow| !is_prose(row) && !is_units(row);

        nearest(&|row| is_names(row) && has_time(row) && row.width() + 1 >= self.width)
            .or_else(|| nearest(&is_names))
            .or_else(|| nearest(&|row| !is_prose(row) || has_time(row)))
    }

    /// The last row above the data, if other marks than the data's split it into a name for each
    /// column. Sketches often print `time temp hum` over rows with tabs.
    pub fn header_split_otherwise(&self, above: &[TopRow]) -> Option<(usize, Vec<String>)> {
        let header = above.iter().rposition(|row| row.width() > 0)?;
        let line = above[header].cells.join("\t");
        let fits = |names: &Vec<String>| {
            // A title may happen to have as many words.
            let names_stamp =
                |column: usize| names.get(column).is_some_and(|name| names_time(name));
            let is_prose = line.trim_end().ends_with(['.', '!', ':'])
                || (self.first_stamp_column().is_none() && mentions(&line, CHATTER));
            names.len() == self.width
                && !is_prose
                && names
                    .iter()
                    .all(|name| Kind::of(name) != Kind::Number || starts_with_letter(name))
                && self.first_stamp_column().is_none_or(names_stamp)
        };
        let names = headings::splits(&line).into_iter().find(fits)?;
        Some((header, names))
    }

    fn may_be_header(&self, row: &TopRow) -> bool {
        let mut names = row.count(Kind::Text);
        let mut numbers = row.count(Kind::Number);
        // Over a column each, `open` and `error` are names, though they could be readings.
        let are_words = row.cells.iter().all(|cell| starts_with_letter(cell));
        if names > 0 && are_words && row.cells.len() == self.width {
            names = self.width;
            numbers = 0;
        }
        let is_lone_name = names == 1 && numbers == 0;
        let is_title =
            is_lone_name && self.width > 1 && (row.cells.len() == 1 || !row.cells[0].is_empty());
        // Such as `Serial,12345`.
        let is_detail = names <= numbers && self.first_stamp_column().is_none();
        names > 0
            && !is_title
            && !is_detail
            && row.cells.len() * 2 > self.width
            && row.count(Kind::Stamp) == 0
    }

    pub fn names_in(&self, header: &TopRow, dialect: Dialect) -> Vec<String> {
        // An empty heading at the end is a column's only if the rows below are no longer.
        let mut count = header.width();
        if header.cells.len() >= self.kinds.len() {
            count = count.max(self.width);
        }
        let mut names = header.cells[..count].to_vec();

        let has_too_many =
            |names: &[String]| dialect == Dialect::Spaces && names.len() > self.width;
        if has_too_many(&names) && matches!(names[0].as_str(), "#" | "%") {
            names.remove(0);
        } else if let Some(name) = names[0].strip_prefix('#')
            && !name.is_empty()
        {
            names[0] = name.trim().to_owned();
        }
        if has_too_many(&names) {
            headings::join_date_and_time(&mut names);
        }
        names
    }

    /// Whether the column that lacks a heading is the first, as R writes it.
    pub fn has_row_names(&self, names: &[String]) -> bool {
        /// More digits than this would be a time since 1970.
        const LONGEST_ROW_NUMBER: usize = 8;
        let named_time = names.iter().position(|name| names_time(name));
        match (self.first_stamp_column(), named_time) {
            (Some(stamp), Some(named)) => stamp == named + 1,
            (Some(0), None) => true,
            _ => {
                let number = |row: &TopRow| row.cells[0].parse::<u64>().ok();
                let rises = self.typical.is_sorted_by(|upper, lower| {
                    number(upper).is_some() && number(upper) < number(lower)
                });
                let is_numbered = rises && self.typical[0].cells[0].len() <= LONGEST_ROW_NUMBER;
                is_numbered || self.typical.iter().all(|row| row.kinds[0] == Kind::Text)
            }
        }
    }
}
