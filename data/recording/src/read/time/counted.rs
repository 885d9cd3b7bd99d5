//! A column of times as plain numbers: since 1970, since a spreadsheet's day zero, or since the
//! board started.

use std::ops::Range;

use super::raw::{Basis, NO_TIME, RawTime, RowTimes, blank_times};
use crate::names::words;
use crate::parallel::{self, ROWS_PER_JOB};
use crate::read::Problem;
use crate::read::sheet::{Cell, Column, Heading};
use crate::time::Length;

// Units, in milliseconds.
const NANOSECOND: f64 = 1e-6;
const MICROSECOND: f64 = 1e-3;
const MILLISECOND: f64 = 1.0;
const SECOND: f64 = 1e3;
const MINUTE: f64 = 60.0 * SECOND;
const HOUR: f64 = 60.0 * MINUTE;
const DAY: f64 = 24.0 * HOUR;

/// Seconds since 1970 for the years 2000 to 2100. The same years in other units do not overlap it.
const EPOCH_SECONDS: Range<f64> = 946_684_800.0..4_102_444_800.0;
/// The same years in a spreadsheet's days, and its number for 1970-01-01.
const SPREADSHEET_DAYS: Range<f64> = 36_526.0..73_051.0;
const SPREADSHEET_1970: f64 = 25_569.0;
/// A spreadsheet's days carry errors of a few milliseconds, so they are rounded to this many.
const SPREADSHEET_ROUNDING: f64 = 100.0;
const EARLIEST_ELAPSED_SECONDS: f64 = -1e9;

pub fn times(column: &Column, rows: usize, given_unit: Option<f64>) -> Result<RowTimes, Problem> {
    let scale = Scale::of(column, given_unit)?;
    let mut times = blank_times(rows);
    parallel::in_order(
        times.chunks_mut(ROWS_PER_JOB).enumerate(),
        |(job, times)| {
            for (row, time) in (job * ROWS_PER_JOB..).zip(times) {
                *time = scale.time(column.cells.get(row)).unwrap_or(NO_TIME);
            }
        },
        Ok,
    )?;
    Ok(RowTimes {
        times,
        tick: Length::MILLISECOND,
        basis: scale.basis,
    })
}

/// The milliseconds in one unit, if the column counts from 1970.
pub fn epoch_unit(column: &Column) -> Option<f64> {
    let mut sample: Vec<_> = column.sample().filter_map(number).collect();
    sample.sort_by(f64::total_cmp);
    let median = sample.get(sample.len() / 2)?;

    // A board's millis() reaches the range of epoch seconds after eleven days.
    let stated = stated_unit(&column.heading);
    [SECOND, MILLISECOND, MICROSECOND, NANOSECOND]
        .into_iter()
        .filter(|&unit| stated.is_none_or(|stated| stated == unit))
        .find(|unit| EPOCH_SECONDS.contains(&(median * unit / SECOND)))
}

fn stated_unit(heading: &Heading) -> Option<f64> {
    let unit_of = |word: &String| match word.as_str() {
        "ns" => Some(NANOSECOND),
        "us" | "µs" | "micros" | "microseconds" => Some(MICROSECOND),
        "ms" | "msec" | "millis" | "milliseconds" => Some(MILLISECOND),
        "s" | "sec" | "secs" | "second" | "seconds" => Some(SECOND),
        "min" | "minute" | "minutes" => Some(MINUTE),
        "h" | "hour" | "hours" => Some(HOUR),
        _ => None,
    };
    words(&heading.written).iter().rev().find_map(unit_of)
}

fn holds_spreadsheet_days(column: &Column) -> bool {
    /// A reading seldom has as many letters as a day with its fraction.
    const LONGEST_READING: usize = 12;
    let days: Vec<_> = column.sample().filter_map(number).collect();
    let is_named_date = column.heading.written.to_lowercase().contains("dat");
    days.iter().any(|day| day.fract() != 0.0)
        && days.iter().all(|day| SPREADSHEET_DAYS.contains(day))
        && (is_named_date || column.sample().any(|cell| cell.len() > LONGEST_READING))
}

fn number(cell: &str) -> Option<f64> {
    let number: f64 = cell
        .parse()
        .or_else(|_| cell.replace(',', ".").parse())
        .ok()?;
    number.is_finite().then_some(number)
}

/// What a column's numbers count.
struct Scale {
    /// In milliseconds.
    unit: f64,
    basis: Basis,
}

impl Scale {
    fn of(column: &Column, given_unit: Option<f64>) -> Result<Self, Problem> {
        if let Some(unit) = epoch_unit(column)
            && given_unit.is_none_or(|given| given == unit)
        {
            let first_offset = Length::ZERO;
            let basis = Basis::Utc { first_offset };
            Ok(Self { unit, basis })
        } else if let Some(unit) = given_unit.or(stated_unit(&column.heading)) {
            let basis = Basis::Elapsed;
            Ok(Self { unit, basis })
        } else if holds_spreadsheet_days(column) {
            let basis = Basis::Wall;
            Ok(Self { unit: DAY, basis })
        } else {
            let column = column.heading.name.clone();
            Err(Problem::UnknownTimeUnit { column })
        }
    }

    #[inline]
    fn time(&self, cell: Cell) -> Option<RawTime> {
        let count = match cell {
            Cell::Decimal(decimal) => decimal.value(),
            Cell::Text(text) => number(text)?,
        };
        let millis = match self.basis {
            Basis::Wall => {
                let exact = (count - SPREADSHEET_1970) * self.unit;
                (exact / SPREADSHEET_ROUNDING).round() * SPREADSHEET_ROUNDING
            }
            _ => count * self.unit,
        };
        // Before a board has set its clock it counts from 1970, and those rows have no true time.
        let earliest = match self.basis {
            Basis::Elapsed => EARLIEST_ELAPSED_SECONDS,
            _ => EPOCH_SECONDS.start,
        };
        let is_possible = (earliest * SECOND..EPOCH_SECONDS.end * SECOND).contains(&millis);
        // This rounds without the call that `round` makes.
        is_possible.then_some(Length((millis + 0.5_f64.copysign(millis)) as i64))
    }
}
