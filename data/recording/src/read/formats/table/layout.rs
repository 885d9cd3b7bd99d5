//! Finding a table's header and first row, below whatever titles and notes stand above them.

use super::body::Body;
use super::dialect::Dialect;
use super::headings::{self, is_units};
use super::top_row::TopRow;
use crate::read::Problem;

pub struct Layout {
    /// Distinct, and one for each column.
    pub headings: Vec<String>,
    /// The rows that gave the headings and units. There are none if the headings are made up.
    pub header_rows: Vec<usize>,
    pub first_data: usize,
    /// A row with fewer cells than this was cut short.
    pub fewest_cells: usize,
}

impl Layout {
    pub fn find(rows: &[TopRow], dialect: Dialect) -> Result<Self, Problem> {
        let body = Body::of(rows, dialect).ok_or(Problem::NoReadings)?;
        let top = body.header_below_details(rows).unwrap_or(0);
        let first_from = |top| (top..rows.len()).find(|&row| body.fits(&rows[row]));
        let first_data = first_from(top).or_else(|| first_from(0));
        let first_data = first_data.ok_or(Problem::NoReadings)?;
        let above = &rows[..first_data];

        let without_header = |columns| Self {
            headings: headings::distinct(vec![String::new(); columns]),
            header_rows: Vec::new(),
            first_data,
            fewest_cells: body.fewest_cells,
        };
        let found = body.find_header(above);
        let mut found = found.map(|header| (header, body.names_in(&above[header], dialect)));
        if found
            .as_ref()
            .is_none_or(|(_, names)| names.len() < body.width)
        {
            found = body.header_split_otherwise(above).or(found);
        }
        let Some((header, mut names)) = found else {
            return Ok(without_header(body.widest));
        };
        if dialect == Dialect::Spaces && names.len() > body.width {
            return Ok(without_header(body.width));
        }

        let mut header_rows = vec![header];
        if let Some(units) = (header + 1..first_data).find(|&row| is_units(&above[row])) {
            headings::add_units(&mut names, &above[units]);
            header_rows.push(units);
        }
        if header > 0 && headings::has_repeats(&names) {
            headings::add_groups(&mut names, &above[header - 1]);
        }
        if names.len() + 1 == body.width && body.has_row_names(&names) {
            names.insert(0, String::new());
        }
        Ok(Self {
            headings: headings::distinct(names),
            header_rows,
            first_data,
            fewest_cells: body.fewest_cells,
        })
    }
}
