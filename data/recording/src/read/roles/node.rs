//! Whether a column says which node each row is from.

use std::collections::{HashMap, HashSet};

use super::long::LongColumns;
use crate::field_names::{DOUBTFUL_NODE_IDS, NODE_IDS, NODE_NAMES};
use crate::quantity::Quantity;
use crate::read::sheet::{Cell, Column, Kind, Rows};
use crate::read::time::RawTime;

/// These may take turns too.
const STATES: &str = "state status mode event note";
const JUDGED_ROWS: usize = 50_000;

pub fn is_named_for_nodes(column: &Column) -> bool {
    let heading = &column.heading;
    heading.is(NODE_IDS) || heading.is(NODE_NAMES) || heading.is("tag")
}

pub fn names_nodes(
    column: &Column,
    rows: &Rows,
    times: &[RawTime],
    long: Option<&LongColumns>,
) -> bool {
    let heading = &column.heading;
    let is_text = column.kind == Kind::Text;
    let may_be_number_of_node = column.kind == Kind::Number
        && Quantity::named(&heading.name).is_none()
        && column.sample().all(|cell| cell.parse::<u64>().is_ok());
    if !is_text && !may_be_number_of_node {
        return false;
    }
    if heading.is(NODE_IDS) && !heading.is(DOUBTFUL_NODE_IDS) {
        return true;
    }

    let pattern = Pattern::of(column, rows, times);
    let has_node_name = heading.is(NODE_NAMES);
    if heading.is(NODE_IDS) || (is_text && has_node_name) {
        pattern.repeats()
    } else if is_text {
        pattern.shares_time() || (pattern.takes_turns() && long.is_none() && !heading.is(STATES))
    } else {
        (pattern.takes_turns() && (pattern.shares_time() || has_node_name))
            || (pattern.starts_time_again() && (heading.is_made_up() || has_node_name))
    }
}

/// How a column's cells follow one another, judged on the first rows that have one.
#[derive(Default)]
struct Pattern {
    rows: usize,
    distinct: usize,
    changes: usize,
    /// Changes at which time stood still or went back.
    changes_without_time: usize,
    /// All the rows at which it did.
    rows_without_time: usize,
    /// Rows whose cell last came up about one round of all the names ago.
    rows_in_turn: usize,
}

impl Pattern {
    fn of(column: &Column, rows: &Rows, times: &[RawTime]) -> Self {
        let cell = |row: usize| column.cells.get(row);
        let filled = rows.iter().filter(|&row| !cell(row).is_empty());
        let judged: Vec<_> = filled.take(JUDGED_ROWS).collect();
        let names: HashSet<Cell> = judged.iter().map(|&row| cell(row)).collect();
        let mut pattern = Self {
            rows: judged.len(),
            distinct: names.len(),
            ..Self::default()
        };

        for &[above, row] in judged.array_windows() {
            let is_change = cell(above) != cell(row);
            if is_change {
                pattern.changes += 1;
            }
            if times[row] <= times[above] {
                pattern.rows_without_time += 1;
                if is_change {
                    pattern.changes_without_time += 1;
                }
            }
        }

        let mut last_seen = HashMap::new();
        for (position, &row) in judged.iter().enumerate() {
            if let Some(last) = last_seen.insert(cell(row), position)
                && (position - last).abs_diff(names.len()) * 4 <= names.len()
            {
                pattern.rows_in_turn += 1;
            }
        }
        pattern
    }

    /// Whether the cells come up again, as names do and serial numbers do not.
    fn repeats(&self) -> bool {
        self.distinct == 1 || (self.distinct > 0 && self.distinct * 4 <= self.rows * 3)
    }

    /// Whether the cells come round in turn, as nodes do that share a log.
    fn takes_turns(&self) -> bool {
        let repeated_rows = self.rows - self.distinct;
        self.distinct > 1 && self.repeats() && self.rows_in_turn * 5 >= repeated_rows * 4
    }

    /// Whether each cell has one block of rows, and time starts again with each, as in a log that
    /// is sorted by node.
    fn starts_time_again(&self) -> bool {
        self.distinct > 1
            && self.changes == self.distinct - 1
            && self.changes_without_time == self.changes
            && self.rows_without_time * 4 < self.rows
    }

    /// Whether different cells share the same stretch of time, as nodes do and states do not.
    fn shares_time(&self) -> bool {
        // In shuffled or newest-first rows, time goes back whether or not the cell changes.
        let changes_explain_it = self.changes_without_time * 10 >= self.rows_without_time * 9;
        self.distinct > 1
            && self.repeats()
            && changes_explain_it
            && self.changes_without_time * 5 >= self.changes * 2
    }
}
