//! Which rows of a sheet are meant, and where in the file they were.

/// Some of a sheet's rows, in some order.
#[derive(Clone)]
pub enum Rows {
    /// Every one of so many, from the top. This is the usual case, and it needs no copies.
    All(usize),
    Listed(Vec<u32>),
}

impl Rows {
    pub fn len(&self) -> usize {
        match self {
            Self::All(count) => *count,
            Self::Listed(rows) => rows.len(),
        }
    }

    /// The sheet's row that has this position among them.
    #[inline]
    pub fn get(&self, position: usize) -> usize {
        match self {
            Self::All(_) => position,
            Self::Listed(rows) => rows[position] as usize,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.len()).map(|position| self.get(position))
    }
}

/// Each row's line in the file. Only rows that do not follow on the next line take memory.
#[derive(Default)]
pub struct LineNumbers {
    jumps: Vec<Jump>,
    rows: usize,
    last_line: u32,
}

struct Jump {
    row: u32,
    line: u32,
}

impl LineNumbers {
    pub fn rows(&self) -> usize {
        self.rows
    }

    #[inline]
    pub fn push(&mut self, line: u32) {
        if self.rows == 0 || line != self.last_line + 1 {
            let row = self.rows as u32;
            self.jumps.push(Jump { row, line });
        }
        self.rows += 1;
        self.last_line = line;
    }

    pub fn of(&self, row: usize) -> u32 {
        let row = row as u32;
        let jump = &self.jumps[self.jumps.partition_point(|jump| jump.row <= row) - 1];
        jump.line + (row - jump.row)
    }
}
