//! Which columns hold the time, and when each row was.

pub(super) mod columns;
mod counted;
mod date_order;
mod merit;
mod raw;
mod upload;
mod written;
pub(super) mod zone;

use itertools::Itertools;
pub use raw::{Basis, FIRST_DAY, FURTHEST, NO_TIME, RawTime, RowTimes, STEPS_IN_PAUSE, midnight};

use super::sheet::{Cell, Cells, Column, Heading, Kind, Rows, Sheet};
use super::{Problem, Reader};
use crate::stamp::{is_stamp, stated_zone};
use crate::time::Length;

const LONGEST_PERIOD: Length = Length::days(366);

/// The time of each row of a log, from these columns or else from the user's period.
pub(super) fn of_log(
    sheet: &Sheet,
    columns: &[usize],
    reader: &mut Reader,
) -> Result<RowTimes, Problem> {
    let options = reader.options;
    let period = match (parse(sheet, columns, reader), options.period) {
        (Ok(mut times), _) => {
            upload::fill_missing(&mut times, sheet, columns, reader);
            return Ok(times);
        }
        (Err(Problem::NoTime | Problem::UnknownTimeUnit { .. }), Some(period)) => period,
        // Intervals of ground truth mean nothing on made-up times.
        (Err(Problem::NoTime), None) if options.truth.is_none() => {
            reader.findings.assumed_period = options.assumed_period;
            options.assumed_period.ok_or(Problem::NoTime)?
        }
        (Err(problem), _) => return Err(problem),
    };
    Ok(RowTimes {
        // Each node's times are made later. These only show that time goes on.
        times: (0..sheet.rows() as i64).map(Length).collect(),
        tick: Length::MILLISECOND,
        basis: Basis::Period(period.clamp(Length::MILLISECOND, LONGEST_PERIOD)),
    })
}

/// The rows that have a time, oldest first as far as their order shows.
pub(super) fn timed_rows(
    sheet: &Sheet,
    columns: &[usize],
    times: &[RawTime],
    reader: &mut Reader,
) -> Result<Rows, Problem> {
    // In this order, only the first can be `NO_TIME`.
    if times.is_sorted() && times.first() != Some(&NO_TIME) {
        return Ok(Rows::All(times.len()));
    }

    let (mut timed, timeless): (Vec<_>, Vec<_>) =
        (0..times.len() as u32).partition(|&row| times[row as usize] != NO_TIME);
    if timeless.len() > timed.len() {
        return Err(bad_times(sheet, columns, timeless[0] as usize));
    }
    for row in timeless {
        reader.skip_row("no readable time", sheet.lines.of(row as usize));
    }

    let steps = timed
        .array_windows()
        .map(|&[upper, lower]| times[lower as usize] - times[upper as usize]);
    let backward = steps.clone().filter(|&step| step < Length::ZERO).count();
    let forward = steps.filter(|&step| step > Length::ZERO).count();
    if backward > 2 * forward + 1 {
        reader.note("The newest rows come first.");
        timed.reverse();
    }
    Ok(Rows::Listed(timed))
}

fn bad_times(sheet: &Sheet, columns: &[usize], row: usize) -> Problem {
    let text_in = |&column: &usize| sheet.columns[column].cells.get(row).text();
    Problem::BadTimes {
        column: sheet.columns[columns[0]].heading.name.clone(),
        line: sheet.lines.of(row),
        cell: columns.iter().map(text_in).join(" "),
    }
}

/// The times that these columns hold together.
pub(super) fn parse(
    sheet: &Sheet,
    columns: &[usize],
    reader: &mut Reader,
) -> Result<RowTimes, Problem> {
    let column = match *columns {
        [] => return Err(Problem::NoTime),
        [only] => &sheet.columns[only],
        _ => &join(sheet, columns),
    };
    let mut times = if column.kind == Kind::Number && !column.sample().all(is_stamp) {
        counted::times(column, sheet.rows(), reader.options.time_unit)?
    } else {
        written::times(column, &sheet.lines, reader)?
    };
    if times.basis == Basis::Wall
        && let Some(zone) = stated_zone(&column.heading.written)
    {
        zone::apply(&mut times, &zone);
        if zone.to_fixed_offset().is_err() {
            reader.named_zone.get_or_insert(zone);
        }
    }
    Ok(times)
}

/// A date and a clock, or the year, month, day, hour and so on, as one column.
fn join(sheet: &Sheet, columns: &[usize]) -> Column {
    let columns: Vec<_> = columns
        .iter()
        .map(|&column| &sheet.columns[column])
        .collect();
    let marks: &[&str] = match columns.len() {
        ..=3 => &[" ", " "],
        _ => &["-", "-", " ", ":", ":"],
    };
    let ends_with_hour = columns.len() == 4;

    let mut joined = Cells::with_capacity(sheet.rows());
    let mut date = Cell::Text("").text();
    let mut text = String::new();
    for row in 0..sheet.rows() {
        let first = columns[0].cells.get(row);
        let second = columns[1].cells.get(row);
        // People write the date only where it changes.
        if !first.is_empty() {
            date = first.text();
        }

        text.clear();
        if !second.is_empty() {
            match date.strip_suffix("00:00:00") {
                Some(day) if second.starts_with_digit() => text.push_str(day),
                _ => text.push_str(&date),
            }
            for (column, mark) in columns[1..].iter().zip(marks) {
                text.push_str(mark);
                text.push_str(&column.cells.get(row).text());
            }
            if ends_with_hour {
                text.push_str(":00");
            }
        }
        joined.push(Cell::new(&text));
    }

    let mut headings = columns.iter().map(|column| &column.heading.written);
    Column::new(Heading::new(&headings.join(" ")), joined)
}
