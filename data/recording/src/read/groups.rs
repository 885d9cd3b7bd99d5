//! Rows grouped by the text in some columns: by node, or by series in a long table.

use std::collections::{HashMap, HashSet};

use super::sheet::Cells;
use crate::read::Millis;
use crate::{Problem, limits};

pub(super) struct Group<'a> {
    /// The group's text in each of the columns, as its first row spells it.
    pub names: Vec<&'a str>,
    pub rows: Vec<u32>,
}

/// Splits each group by its cells in one more column, whatever their letter case.
pub(super) fn split<'a>(
    groups: Vec<Group<'a>>,
    cells: &'a Cells,
) -> Result<Vec<Group<'a>>, Problem> {
    let mut finer: Vec<Group> = Vec::new();
    for Group { names, rows } in groups {
        let (mut as_written, mut in_lower_case) = (HashMap::new(), HashMap::new());
        for row in rows {
            let cell = cells.get(row as usize);
            let at = *as_written.entry(cell).or_insert_with(|| {
                *in_lower_case
                    .entry(cell.to_lowercase())
                    .or_insert(finer.len())
            });
            if at == limits::SERIES {
                return Err(Problem::TooManySeries);
            } else if at == finer.len() {
                finer.push(Group {
                    names: names.iter().copied().chain([cell]).collect(),
                    rows: Vec::new(),
                });
            }
            finer[at].rows.push(row);
        }
    }
    Ok(finer)
}

/// How a column's cells follow one another, judged on the first rows.
pub(super) struct Pattern {
    rows: usize,
    distinct: usize,
    changes: usize,
    /// Changes at which time stood still or went back.
    changes_without_time: usize,
    /// All the rows at which it did.
    rows_without_time: usize,
    /// Rows whose cell last came up about one round of all the names ago.
    in_turn: usize,
}

impl Pattern {
    pub fn of(cells: &Cells, rows: &[u32], times: &[Millis]) -> Self {
        const JUDGED: usize = 50_000;
        let filled = rows
            .iter()
            .map(|&row| (cells.get(row as usize), times[row as usize]))
            .filter(|(cell, _)| !cell.is_empty());
        let filled: Vec<_> = filled.take(JUDGED).collect();
        let distinct = filled
            .iter()
            .map(|(cell, _)| cell)
            .collect::<HashSet<_>>()
            .len();
        let changes = || filled.array_windows().filter(|[(a, _), (b, _)]| a != b);
        let mut last_seen = HashMap::new();
        let rounds = filled
            .iter()
            .enumerate()
            .filter_map(|(at, (cell, _))| Some(at - last_seen.insert(cell, at)?));
        Self {
            rows: filled.len(),
            distinct,
            changes: changes().count(),
            changes_without_time: changes().filter(|[(_, a), (_, b)]| b <= a).count(),
            rows_without_time: filled
                .array_windows()
                .filter(|[(_, a), (_, b)]| b <= a)
                .count(),
            in_turn: rounds
                .filter(|round| (distinct * 3..=distinct * 5).contains(&(round * 4)))
                .count(),
        }
    }

    /// Whether the cells come up again, as names do and serial numbers do not.
    pub fn repeats(&self) -> bool {
        self.distinct == 1 || (self.distinct > 0 && self.distinct * 4 <= self.rows * 3)
    }

    /// Whether the cells come round in turn, as nodes do that share a log.
    pub fn takes_turns(&self) -> bool {
        self.distinct > 1 && self.repeats() && self.in_turn * 5 >= (self.rows - self.distinct) * 4
    }

    /// Whether each cell has one block of rows, and time starts again with each, as in a log sorted by node.
    pub fn starts_time_again(&self) -> bool {
        self.distinct > 1
            && [self.changes, self.changes_without_time] == [self.distinct - 1; 2]
            && self.rows_without_time * 4 < self.rows
    }

    /// Whether different cells share the same stretch of time, as nodes do and states do not.
    pub fn shares_time(&self) -> bool {
        // In shuffled or newest-first rows, time goes back whether or not the cell changes.
        let explains = self.changes_without_time * 10 >= self.rows_without_time * 9;
        self.distinct > 1
            && self.repeats()
            && explains
            && self.changes_without_time * 5 >= self.changes * 2
    }
}
