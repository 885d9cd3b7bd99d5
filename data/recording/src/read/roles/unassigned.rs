//! The columns of a sheet that have no role yet.

use crate::read::sheet::{Column, Sheet};

pub struct Unassigned<'a> {
    pub sheet: &'a Sheet,
    positions: Vec<usize>,
}

impl<'a> Unassigned<'a> {
    pub fn all(sheet: &'a Sheet) -> Self {
        let positions = (0..sheet.columns.len()).collect();
        Self { sheet, positions }
    }

    pub fn find(&self, test: impl Fn(&Column) -> bool) -> Vec<usize> {
        let positions = self.positions.iter().copied();
        positions
            .filter(|&position| test(&self.sheet.columns[position]))
            .collect()
    }

    /// The column that passes `test` under the earliest of `keys`, which are separated by spaces.
    pub fn find_called(&self, keys: &str, test: impl Fn(&Column) -> bool) -> Option<usize> {
        keys.split(' ').find_map(|key| {
            let found = self.find(|column| column.heading.key == key && test(column));
            found.first().copied()
        })
    }

    pub fn remove(&mut self, assigned: &[usize]) {
        self.positions
            .retain(|position| !assigned.contains(position));
    }

    pub fn take(&mut self, test: impl Fn(&Column) -> bool) -> Vec<usize> {
        let found = self.find(test);
        self.remove(&found);
        found
    }
}
