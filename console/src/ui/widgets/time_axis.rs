//! Time along a row of cells.

use std::ops::Range;

use jiff::tz::TimeZone;
use ratatui::text::{Line, Span};
use tacit_recording::time::{DAY, HOUR, LabTime, Length, MINUTE, SECOND};

use crate::ui::theme;

/// Round lengths of time.
pub const STEPS: [Length; 24] = [
    SECOND,
    Length::seconds(2),
    Length::seconds(5),
    Length::seconds(10),
    Length::seconds(30),
    MINUTE,
    Length::minutes(2),
    Length::minutes(5),
    Length::minutes(10),
    Length::minutes(20),
    Length::minutes(30),
    HOUR,
    Length::hours(2),
    Length::hours(3),
    Length::hours(6),
    Length::hours(8),
    Length::hours(12),
    DAY,
    Length::days(2),
    Length::days(3),
    Length::days(7),
    Length::days(14),
    Length::days(28),
    Length::days(91),
];

/// Cells from one tick to the next, at the least.
const TICK_CELLS: i64 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeAxis {
    pub start: LabTime,
    /// The length of a cell.
    pub cell: Length,
    pub cells: u16,
}

impl TimeAxis {
    /// Its last cell holds `last`. Cells begin at multiples of their length, so a chart does not shimmer as it
    /// moves.
    pub fn ending(last: LabTime, cell: Length, cells: u16) -> Self {
        Self {
            start: last.rounded_down(cell) - (i64::from(cells) - 1) * cell,
            cell,
            cells,
        }
    }

    pub fn showing(last: LabTime, length: Length, cells: u16) -> Self {
        Self::ending(
            last,
            (length / i64::from(cells.max(1))).max(Length(2)),
            cells,
        )
    }

    pub fn span(&self) -> Range<LabTime> {
        self.start..self.start + self.cell * i64::from(self.cells)
    }

    pub fn spans(&self) -> impl Iterator<Item = Range<LabTime>> + use<> {
        let Self { start, cell, cells } = *self;
        (0..i64::from(cells)).map(move |column| start + column * cell..start + (column + 1) * cell)
    }

    pub fn column(&self, time: LabTime) -> Option<u16> {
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
        let local = |time: LabTime| {
            time + Length::seconds(zone.to_offset(time.timestamp()).seconds().into())
        };
        let (mut line, mut used) = (Line::default(), 0);
        for (column, span) in self.spans().enumerate() {
            let wait = local(span.start).rounded_up(step) - local(span.start);
            if wait >= self.cell || column < used {
                continue;
            }
            let tick = local(span.start + wait);
            let is_midnight = tick.rounded_down(DAY) == tick;
            let format = match step {
                _ if step >= STEPS[STEPS.len() - 2] => "%-d %b %Y",
                _ if is_midnight => "%a %-d %b",
                _ if step < MINUTE => "%H:%M:%S",
                _ => "%H:%M",
            };
            let label = format!("╵{}", (span.start + wait).format(zone, format));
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
