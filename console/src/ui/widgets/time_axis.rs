//! Time along a row of cells.

use std::ops::Range;

use jiff::tz::TimeZone;
use ratatui::text::{Line, Span};
use tacit_lab::time::{self, DAY, HOUR, MINUTE, Millis, SECOND};

use super::text;
use crate::ui::theme;

/// Round lengths of time.
#[rustfmt::skip]
pub const STEPS: [Millis; 24] = [
    SECOND, 2 * SECOND, 5 * SECOND, 10 * SECOND, 30 * SECOND, MINUTE, 2 * MINUTE, 5 * MINUTE, 10 * MINUTE,
    20 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 8 * HOUR, 12 * HOUR, DAY, 2 * DAY, 3 * DAY,
    7 * DAY, 14 * DAY, 28 * DAY, 91 * DAY,
];

/// Cells from one tick to the next, at the least.
const TICK_CELLS: Millis = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeAxis {
    pub start: Millis,
    /// The length of a cell.
    pub cell: Millis,
    pub cells: u16,
}

impl TimeAxis {
    /// Its last cell holds `last`. Cells begin at multiples of their length, so a chart does not shimmer as it
    /// moves.
    pub fn ending(last: Millis, cell: Millis, cells: u16) -> Self {
        Self {
            start: (last.div_euclid(cell) + 1 - Millis::from(cells)) * cell,
            cell,
            cells,
        }
    }

    pub fn showing(last: Millis, length: Millis, cells: u16) -> Self {
        Self::ending(last, (length / Millis::from(cells.max(1))).max(2), cells)
    }

    pub fn span(&self) -> Range<Millis> {
        self.start..self.start + self.cell * Millis::from(self.cells)
    }

    pub fn spans(&self) -> impl Iterator<Item = Range<Millis>> + use<> {
        let Self { start, cell, cells } = *self;
        (0..Millis::from(cells))
            .map(move |column| start + column * cell..start + (column + 1) * cell)
    }

    pub fn column(&self, time: Millis) -> Option<u16> {
        self.span()
            .contains(&time)
            .then(|| ((time - self.start) / self.cell) as u16)
    }

    /// Ticks at round times of the local day, each with its time to its right.
    pub fn ticks(&self, zone: &TimeZone) -> Line<'static> {
        let least = self.cell * TICK_CELLS;
        let step = STEPS
            .into_iter()
            .find(|&step| step >= least)
            .unwrap_or(least / DAY * DAY);
        let local =
            |time| time + Millis::from(zone.to_offset(time::timestamp(time)).seconds()) * SECOND;
        let (mut line, mut used) = (Line::default(), 0);
        for (column, span) in self.spans().enumerate() {
            let wait = (-local(span.start)).rem_euclid(step);
            if wait >= self.cell || column < used {
                continue;
            }
            let is_midnight = local(span.start + wait).rem_euclid(DAY) == 0;
            let format = match step {
                _ if step >= STEPS[STEPS.len() - 2] => "%-d %b %Y",
                _ if is_midnight => "%a %-d %b",
                ..MINUTE => "%H:%M:%S",
                _ => "%H:%M",
            };
            let label = format!("╵{}", text::clock(span.start + wait, zone, format));
            let label = Span::styled(
                label,
                if is_midnight {
                    theme::PLAIN
                } else {
                    theme::FAINT
                },
            );
            if column + label.width() <= self.cells.into() {
                line.push_span(" ".repeat(column - used));
                used = column + label.width();
                line.push_span(label);
            }
        }
        line
    }
}
