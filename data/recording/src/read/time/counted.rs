//! A column of times as plain numbers: since 1970, since a spreadsheet's day zero, or since the board started.

use super::stamp::{DAY, HOUR};
use super::{Basis, NO_TIME, Times};
use crate::Problem;
use crate::names::words;
use crate::read::heading::Heading;
use crate::read::sheet::Cells;
use crate::read::{Millis, Reader};

/// Seconds since 1970 for the years 2000 to 2100. The same range in other units does not overlap it.
const EPOCH_SECONDS: std::ops::Range<f64> = 946_684_800.0..4_102_444_800.0;

/// The same years in a spreadsheet's days, and its number for 1970-01-01.
const SPREADSHEET_DAYS: std::ops::Range<f64> = 36_526.0..73_051.0;
const SPREADSHEET_1970: f64 = 25_569.0;

fn number(cell: &str) -> Option<f64> {
    cell.parse()
        .or_else(|_| cell.replace(',', ".").parse())
        .ok()
        .filter(|number: &f64| number.is_finite())
}

fn median(cells: &Cells) -> Option<f64> {
    let mut sample: Vec<_> = cells.sample().filter_map(number).collect();
    sample.sort_by(f64::total_cmp);
    sample.get(sample.len() / 2).copied()
}

/// The milliseconds in one unit, if the column counts from 1970.
pub(super) fn epoch_unit(cells: &Cells) -> Option<f64> {
    let median = median(cells)?;
    // A board's millis() reaches the range of epoch seconds after eleven days.
    let stated = stated_unit(&cells.heading);
    let fits = |unit: &f64| {
        EPOCH_SECONDS.contains(&(median * unit / 1000.0)) && stated.is_none_or(|it| it == *unit)
    };
    [1e3, 1.0, 1e-3, 1e-6].into_iter().find(fits)
}

fn stated_unit(heading: &Heading) -> Option<f64> {
    words(&heading.written)
        .iter()
        .rev()
        .find_map(|word| match word.as_str() {
            "ns" => Some(1e-6),
            "us" | "µs" | "micros" | "microseconds" => Some(1e-3),
            "ms" | "msec" | "millis" | "milliseconds" => Some(1.0),
            "s" | "sec" | "secs" | "second" | "seconds" => Some(1e3),
            "min" | "minute" | "minutes" => Some(6e4),
            "h" | "hour" | "hours" => Some(HOUR as f64),
            _ => None,
        })
}

/// What a column's numbers count.
pub(in crate::read) struct Scale {
    /// Milliseconds.
    unit: f64,
    basis: Basis,
}

impl Scale {
    pub(super) fn of(cells: &Cells, reader: &Reader) -> Result<Self, Problem> {
        let given = reader.options.time_unit;
        let in_days = cells
            .sample()
            .filter_map(number)
            .any(|days| days.fract() != 0.0)
            && cells
                .sample()
                .filter_map(number)
                .all(|days| SPREADSHEET_DAYS.contains(&days))
            && (cells.heading.written.to_lowercase().contains("dat")
                || cells.sample().any(|cell| cell.len() > 12));
        match (epoch_unit(cells), given.or(stated_unit(&cells.heading))) {
            (Some(unit), _) if given.is_none_or(|given| given == unit) => Ok(Self {
                unit,
                basis: Basis::Offset(0),
            }),
            (_, Some(unit)) => Ok(Self {
                unit,
                basis: Basis::Elapsed,
            }),
            _ if in_days => Ok(Self {
                unit: DAY as f64,
                basis: Basis::Wall,
            }),
            _ => Err(Problem::UnknownTimeUnit {
                column: cells.heading.name.clone(),
            }),
        }
    }

    pub fn time_in(&self, cell: &str) -> Option<Millis> {
        self.time(number(cell)?)
    }

    #[inline]
    pub fn time(&self, number: f64) -> Option<Millis> {
        let (millis, earliest) = match self.basis {
            Basis::Elapsed => (number * self.unit, -1e9),
            // A spreadsheet's days carry rounding errors of a few milliseconds.
            Basis::Wall => (
                ((number - SPREADSHEET_1970) * self.unit / 100.0).round() * 100.0,
                EPOCH_SECONDS.start,
            ),
            // Before a board has set its clock, it counts from 1970.
            _ => (number * self.unit, EPOCH_SECONDS.start),
        };
        (earliest * 1000.0..EPOCH_SECONDS.end * 1000.0)
            .contains(&millis)
            .then_some((millis + 0.5f64.copysign(millis)) as Millis)
    }
}

pub(super) fn times(cells: &Cells, rows: usize, reader: &Reader) -> Result<Times, Problem> {
    let scale = Scale::of(cells, reader)?;
    let time = |row| scale.time_in(cells.get(row)).unwrap_or(NO_TIME);
    Ok(Times {
        millis: (0..rows).map(time).collect(),
        tick: 1,
        basis: scale.basis,
    })
}
