//! A paper's table with a row for each model, and its score's ranges beside it.

use itertools::Itertools;

use super::captions::{EXPECTED, NO_RANGES, OVER_STARTS};
use super::grid::Grid;
use super::latex::PaperTable;
use super::runs::cells;
use crate::runs::Figures;
use crate::{Interval, text};

const COSTS: &str =
    "Packets are over the whole recording, without heartbeats. Battery life is an estimate.";

/// Rows under one subheading, if they have any.
pub(super) struct Group<'a> {
    pub subheading: Option<String>,
    pub rows: &'a [Figures],
}

struct Column {
    heading: &'static str,
    cell: fn(&Figures) -> Option<String>,
    /// What the caption says of it.
    meaning: &'static str,
}

const COLUMNS: [Column; 8] = [
    Column {
        heading: "macro F1",
        cell: |row| row.macro_f1.map(|_| cells::score(row)),
        meaning: "",
    },
    Column {
        heading: "mean error",
        cell: |row| row.mae.map(|_| cells::score(row)),
        meaning: "",
    },
    Column {
        heading: "over starts",
        cell: |row| row.f1_over_starts.map(Interval::score_text),
        meaning: OVER_STARTS,
    },
    Column {
        heading: "to expect",
        cell: cells::expected,
        meaning: EXPECTED,
    },
    Column {
        heading: "accuracy",
        cell: |row| row.accuracy.map(|share| text::score(Some(share))),
        meaning: "",
    },
    Column {
        heading: "packets",
        cell: |row| row.packets.map(|_| cells::packets(row)),
        meaning: COSTS,
    },
    Column {
        heading: "bytes",
        cell: |row| row.model_bytes.map(|_| cells::bytes(row)),
        meaning: "",
    },
    Column {
        heading: "battery",
        cell: |row| row.estimated_battery_days.map(|_| cells::battery(row)),
        meaning: "",
    },
];

/// `heading` stands over the names. Columns that no row has a figure for are left out.
pub(super) fn of_groups(heading: &str, groups: &[Group], caption: &str) -> PaperTable {
    let rows = || groups.iter().flat_map(|group| group.rows);
    let is_filled = |column: &&Column| rows().any(|row| (column.cell)(row).is_some());
    let columns = Vec::from_iter(COLUMNS.iter().filter(is_filled));

    let headings = Vec::from_iter(columns.iter().map(|column| column.heading));
    let mut grid = Grid::new(&[heading], &headings);
    for group in groups {
        if let Some(subheading) = &group.subheading {
            grid.add_subheading(subheading.clone());
        }
        for row in group.rows {
            let figures = columns.iter().map(|column| (column.cell)(row));
            let cells = [row.name.clone()].into_iter();
            grid.rows
                .push(cells.chain(figures.map(text::or_dash)).collect());
            if row.is_recommended {
                grid.embolden_last_row();
            }
        }
    }

    let mut sentences = vec![caption];
    if rows().any(|row| row.is_recommended) {
        sentences.push("Bold marks what is recommended.");
    }
    let lacks_ranges = |row: &Figures| row.expected.is_none() && row.f1_over_starts.is_none();
    if rows().any(|row| row.score().is_some()) && rows().all(lacks_ranges) {
        sentences.push(NO_RANGES);
    }
    sentences.extend(columns.iter().map(|column| column.meaning));
    let caption = sentences.iter().filter(|text| !text.is_empty()).join(" ");
    PaperTable { grid, caption }
}
