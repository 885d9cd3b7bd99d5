//! The rows of one node or series, read but not yet named.

use super::marks::{Runs, runs};
use super::part::Reading;
use super::sheet::Sheet;
use super::values::Readings;
use crate::read::Millis;

pub(super) struct Batch {
    pub times: Vec<Millis>,
    /// One for each of [`Reading::numeric`].
    pub readings: Vec<Readings>,
    /// One for each of [`Reading::worded`].
    pub words: Vec<Runs>,
}

impl Batch {
    pub fn with_capacity(rows: usize, reading: &Reading) -> Self {
        Self {
            times: Vec::with_capacity(rows),
            readings: reading
                .numeric
                .iter()
                .map(|&(_, mark)| Readings::with_capacity(rows, mark))
                .collect(),
            words: vec![Runs::new(); reading.worded.len()],
        }
    }

    pub fn of(sheet: &Sheet, reading: &Reading, rows: &[u32]) -> Self {
        let mut batch = Self::with_capacity(rows.len(), reading);
        batch
            .times
            .extend(rows.iter().map(|&row| reading.times.millis[row as usize]));
        for (readings, &(at, _)) in batch.readings.iter_mut().zip(&reading.numeric) {
            let cells = &sheet.columns[at];
            rows.iter()
                .for_each(|&row| readings.push(cells.get(row as usize), sheet.lines[row as usize]));
        }
        batch.words = reading
            .worded
            .iter()
            .map(|&at| runs(&sheet.columns[at], rows))
            .collect();
        batch
    }

    /// Adds rows whose lines were counted from the one after `lines_above`.
    pub fn append(&mut self, later: Self, lines_above: u32) {
        self.times.extend(later.times);
        self.readings
            .iter_mut()
            .zip(&later.readings)
            .for_each(|(own, it)| own.append(it, lines_above));
        self.words
            .iter_mut()
            .zip(later.words)
            .for_each(|(own, runs)| own.extend(runs));
    }
}
