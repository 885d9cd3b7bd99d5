//! The names that a sketch prints once, above its rows of bare numbers.

use std::sync::Arc;

use compact_str::format_compact;

use crate::heading::Heading;
use crate::message::envelope::{unframed, without_colours};
use crate::message::sketch::{SEPARATORS, is_reading};
use crate::message::{Field, Message};
use crate::names::starts_with_letter;
use crate::number::{is_missing, switch_reading};
use crate::quantity::Quantity;

#[derive(Default)]
pub(super) struct Header {
    columns: Option<Arc<[String]>>,
    /// The line before, if it could be a header. A row that fits must follow at once.
    offered: Option<Arc<[String]>>,
    /// The lab already calls the values `value1` and so on, and models may read those names.
    keeps_numbered_names: bool,
}

impl Header {
    pub fn recall(&mut self, channels: &[&str], columns: &[String]) {
        if !columns.is_empty() {
            self.columns = Some(columns.into());
        } else if channels.contains(&"value1") {
            self.keeps_numbered_names = true;
        }
    }

    pub fn columns(&self) -> Option<Arc<[String]>> {
        self.columns.clone()
    }

    /// The line as a message, if it is a row under the header.
    pub fn hear(&mut self, line: &str) -> Option<Message> {
        let line = without_colours(line);
        let cells = cells(unframed(line.trim()));
        if cells.is_empty() || self.keeps_numbered_names {
            return None;
        }
        let offered = std::mem::replace(&mut self.offered, names(&cells, &line));
        let is_row = cells.iter().any(|cell| is_reading(cell))
            && !cells.iter().any(|cell| names_itself(cell));
        let fits = |columns: &Arc<[String]>| is_row && columns.len() == cells.len();
        if let Some(offered) = offered.filter(fits) {
            self.columns = Some(offered);
        }

        let columns = self.columns.as_ref().filter(|columns| fits(columns))?;
        let fields = columns
            .iter()
            .zip(&cells)
            .map(|(heading, cell)| field_under(heading, cell));
        Some(Message::record(fields))
    }
}

/// A number takes the unit in its heading.
fn field_under(heading: &str, cell: &str) -> Field {
    let Heading { name, unit, .. } = Heading::new(heading);
    if !unit.is_empty() && cell.parse().is_ok_and(f64::is_finite) {
        Field::new(name, format_compact!("{cell} {unit}"))
    } else {
        Field::new(name, cell)
    }
}

fn cells(line: &str) -> Vec<&str> {
    let line = line.trim_start_matches('#').trim_end_matches(SEPARATORS);
    let mut separators = ['\t', ';', '|', ','].into_iter();
    match separators.find(|&separator| line.contains(separator)) {
        Some(separator) => line
            .split(separator)
            .map(|cell| cell.trim().trim_matches('"'))
            .collect(),
        None => line.split_whitespace().collect(),
    }
}

/// As `temp:21` does, and `12:00:01` does not.
fn names_itself(cell: &str) -> bool {
    cell.contains(['=', '{'])
        || (starts_with_letter(cell)
            && cell
                .split_once(':')
                .is_some_and(|(_, value)| is_reading(value.trim())))
}

/// `None` for chatter such as `Starting, please wait`.
fn names(cells: &[&str], line: &str) -> Option<Arc<[String]>> {
    let is_known = |cell: &&str| {
        let heading = Heading::new(cell);
        Quantity::named(cell).is_some() || !heading.unit.is_empty() || heading.names_time()
    };
    let is_name = |cell: &&str| {
        let is_serial_number = cell.matches(char::is_numeric).count() > 3 && !is_known(cell);
        let is_word = (!cell.contains(' ') || is_known(cell)) && !is_serial_number;
        starts_with_letter(cell)
            && is_word
            && !is_missing(cell)
            && switch_reading(cell).is_none()
            && !cell.contains([':', '=', '!'])
            && !cell.ends_with('.')
    };
    let known = cells.iter().filter(|cell| is_known(cell)).count();
    let is_header =
        cells.iter().all(is_name) && (line.contains(SEPARATORS) || 2 * known > cells.len());
    is_header.then(|| cells.iter().map(|&cell| cell.to_owned()).collect())
}
