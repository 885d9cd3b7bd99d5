//! Rows grouped by the text in some columns: by node, or by series in a long table.

use std::collections::HashMap;

use super::Problem;
use super::sheet::{Cell, Cells, Rows};
use crate::limits;

pub struct Group {
    /// The group's text in each of the columns, as its first row spells it.
    pub names: Vec<String>,
    pub rows: Rows,
}

impl Group {
    pub fn unnamed(rows: Rows) -> Self {
        let names = Vec::new();
        Self { names, rows }
    }
}

/// Splits each group by its cells in one more column, whatever their letter case.
pub fn split(groups: &[Group], cells: &Cells) -> Result<Vec<Group>, Problem> {
    let mut finer = Vec::new();
    for group in groups {
        let mut splitter = Splitter::default();
        for row in group.rows.iter() {
            splitter.add(row, cells.get(row));
            if finer.len() + splitter.subgroups.len() > limits::SERIES {
                return Err(Problem::TooManySeries);
            }
        }
        for subgroup in splitter.subgroups {
            let mut names = group.names.clone();
            names.push(subgroup.name);
            let rows = Rows::Listed(subgroup.rows);
            finer.push(Group { names, rows });
        }
    }
    Ok(finer)
}

#[derive(Default)]
struct Splitter<'a> {
    subgroups: Vec<Subgroup>,
    subgroup_by_lower_case: HashMap<String, usize>,
    spellings: Vec<Spelling<'a>>,
    spelling_by_cell: HashMap<Cell<'a>, usize>,
    last_spelling: usize,
}

struct Subgroup {
    name: String,
    rows: Vec<u32>,
}

struct Spelling<'a> {
    cell: Cell<'a>,
    subgroup: usize,
    /// The spelling that came next last time. Nodes mostly keep their turns, which saves hashing.
    successor: usize,
}

impl<'a> Splitter<'a> {
    #[inline]
    fn add(&mut self, row: usize, cell: Cell<'a>) {
        let spelling = match self.spellings.get(self.last_spelling) {
            Some(last) if self.spellings[last.successor].cell == cell => last.successor,
            _ => self.look_up(cell),
        };
        self.spellings[self.last_spelling].successor = spelling;
        self.last_spelling = spelling;
        self.subgroups[self.spellings[spelling].subgroup]
            .rows
            .push(row as u32);
    }

    fn look_up(&mut self, cell: Cell<'a>) -> usize {
        let spelling = *self
            .spelling_by_cell
            .entry(cell)
            .or_insert(self.spellings.len());
        if spelling < self.spellings.len() {
            return spelling;
        }

        let name = cell.text().into_owned();
        let subgroup = *self
            .subgroup_by_lower_case
            .entry(name.to_lowercase())
            .or_insert(self.subgroups.len());
        if subgroup == self.subgroups.len() {
            let rows = Vec::new();
            self.subgroups.push(Subgroup { name, rows });
        }
        self.spellings.push(Spelling {
            cell,
            subgroup,
            successor: spelling,
        });
        spelling
    }
}
