//! The rows at the top of a table, by which its dialect and layout are judged.

use super::records::Block;
use crate::limits;
use crate::read::Problem;
use crate::read::sheet::Kind;

pub struct TopRow {
    /// There is at least one.
    pub cells: Vec<String>,
    pub kinds: Vec<Kind>,
}

pub fn parse(text: &str, separator: u8) -> Result<Vec<TopRow>, Problem> {
    let block = Block::parse(text, separator);
    let mut rows = Vec::new();
    for record in &block.records {
        // A table of the widest kind may still end each row with a separator.
        if record.cells.len() > limits::COLUMNS + 1 {
            return Err(Problem::TooManyColumns);
        }
        let cells = block.cells_of(record);
        let cells: Vec<_> = cells.map(|cell| cell.text().into_owned()).collect();
        rows.push(TopRow {
            kinds: cells.iter().map(|cell| Kind::of(cell)).collect(),
            cells,
        });
    }
    Ok(rows)
}

impl TopRow {
    pub fn is_comment(&self) -> bool {
        is_comment(&self.cells[0])
    }

    pub fn has_data(&self) -> bool {
        !self.is_comment() && self.kinds.iter().any(|kind| kind.is_data())
    }

    pub fn count(&self, kind: Kind) -> usize {
        self.kinds.iter().filter(|&&other| other == kind).count()
    }

    /// The number of cells, without the empty ones at the end.
    pub fn width(&self) -> usize {
        self.cells
            .iter()
            .rposition(|cell| !cell.is_empty())
            .map_or(0, |last| last + 1)
    }
}

pub fn is_comment(first_cell: &str) -> bool {
    let is_marked = first_cell.starts_with(['#', '%', '`']) || first_cell.starts_with("//");
    // A spreadsheet's `#N/A` is no comment.
    is_marked && Kind::of(first_cell) != Kind::Missing
}
