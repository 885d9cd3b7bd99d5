//! Time along a row of cells.

use std::ops::Range;

use jiff::tz::TimeZone;
use ratatui::text::{Line, Span};
use tacit_recording::time::{DAY, HOUR, LabTime, Length, MINUTE, SECOND};

use super::dots::DOTS_ACROSS;
use super::text::faint;

const MONTH: Length = Length::days(28);
const SEASON: Length = Length::days(91);

pub const ROUND_LENGTHS: [Length; 24] = [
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
    MONTH,
    SEASON,
];

/// A millisecond for each column of dots.
const SHORTEST_CELL: Length = Length(DOTS_ACROSS as i64);

/// Cells from one tick to the next, at the least.
const TICK_CELLS: i64 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeAxis {
    pub start: LabTime,
    pub cell_length: Length,
    pub cells: u16,
}

/// The shortest round length of a cell that shows `length` in so many cells.
pub fn round_cell_length(length: Length, cells: i64) -> Length {
    let mut lengths = ROUND_LENGTHS.into_iter();
    lengths
        .find(|&cell| cell * cells >= length)
        .unwrap_or(SEASON)
}

impl TimeAxis {
    /// Its last cell holds `last`. Cells begin at multiples of their length, so a chart does not
    /// shimmer as it moves.
    pub fn ending(last: LabTime, cell_length: Length, cells: u16) -> Self {
        Self {
            start: last.rounded_down(cell_length) - (i64::from(cells) - 1) * cell_length,
            cell_length,
            cells,
        }
    }

    /// Shows `length`, up to `last`.
    pub fn showing(last: LabTime, length: Length, cells: u16) -> Self {
        let cell_length = length / i64::from(cells.max(1));
        Self::ending(last, cell_length.max(SHORTEST_CELL), cells)
    }

    pub fn span(&self) -> Range<LabTime> {
        self.start..self.start + self.cell_length * i64::from(self.cells)
    }

    pub fn cell_spans(self) -> impl Iterator<Item = Range<LabTime>> {
        (0..i64::from(self.cells)).map(move |column| {
            let start = self.start + column * self.cell_length;
            start..start + self.cell_length
        })
    }

    pub fn column(&self, time: LabTime) -> Option<u16> {
        self.span()
            .contains(&time)
            .then(|| ((time - self.start) / self.cell_length) as u16)
    }

    /// The column of dots that holds `time`, which may lie to either side of the axis.
    pub fn dot_column(&self, time: LabTime) -> i64 {
        let Length(stretched_ms) = DOTS_ACROSS as i64 * (time - self.start);
        let Length(cell_ms) = self.cell_length;
        stretched_ms.div_euclid(cell_ms)
    }

    /// Ticks at round times of the local day, each with its time to its right.
    pub fn ticks(&self, zone: &TimeZone) -> Line<'static> {
        let step = self.tick_step();
        let mut line = Line::default();
        let mut used = 0;
        for (column, cell) in self.cell_spans().enumerate() {
            let local_start = on_local_clock(cell.start, zone);
            let until_tick = local_start.rounded_up(step) - local_start;
            if until_tick >= self.cell_length || column < used {
                continue;
            }
            let label = tick_label(cell.start + until_tick, step, zone);
            if column + label.width() <= self.cells.into() {
                line.push_span(" ".repeat(column - used));
                used = column + label.width();
                line.push_span(label);
            }
        }
        line
    }

    fn tick_step(&self) -> Length {
        let least = self.cell_length * TICK_CELLS;
        let whole_days = least / DAY * DAY;
        let mut steps = ROUND_LENGTHS.into_iter();
        steps.find(|&step| step >= least).unwrap_or(whole_days)
    }
}

/// Shifted by the zone's offset, so that local midnight is a whole number of days.
fn on_local_clock(time: LabTime, zone: &TimeZone) -> LabTime {
    let offset = zone.to_offset(time.timestamp());
    time + Length::seconds(offset.seconds().into())
}

fn tick_label(time: LabTime, step: Length, zone: &TimeZone) -> Span<'static> {
    let local = on_local_clock(time, zone);
    let is_midnight = local.rounded_down(DAY) == local;
    let format = if step >= MONTH {
        "%-d %b %Y"
    } else if is_midnight {
        "%a %-d %b"
    } else if step < MINUTE {
        "%H:%M:%S"
    } else {
        "%H:%M"
    };
    let label = format!("╵{}", time.format(zone, format));
    if is_midnight {
        Span::raw(label)
    } else {
        faint(label)
    }
}
