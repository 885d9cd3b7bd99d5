//! Which columns hold the time, and when each row was.

mod counted;
mod stamp;
mod stamps;
mod written;
pub(super) mod zone;

use jiff::civil::Date;
use stamp::{DAY, parts_of};
pub(super) use stamp::{HOUR, is_stamp};
pub(super) use stamps::{Day, Stamps};

use super::Reader;
use super::heading::Heading;
use super::sheet::{Cells, Kind, Sheet};
use crate::Problem;
use crate::names::words;
use crate::quantity::among;
use crate::read::Millis;

/// The time of a row that has none.
pub(super) const NO_TIME: Millis = Millis::MIN;

/// Where time is counted from, and the date of a log that has none.
pub(super) const FIRST_DAY: Date = Date::constant(1970, 1, 1);

pub(super) struct Times {
    pub millis: Vec<Millis>,
    /// The smallest step that the column can show.
    pub tick: Millis,
    pub basis: Basis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Basis {
    /// True instants. The first was written with this offset.
    Offset(Millis),
    /// What a clock on the wall showed, in a zone that the file does not give.
    Wall,
    /// The same, with no date.
    ClockAlone,
    /// Since the board started.
    Elapsed,
    /// Rows are this far apart.
    Period(Millis),
}

pub(super) fn midnight(date: Date) -> Millis {
    FIRST_DAY.duration_until(date).as_secs() * 1000
}

/// Whether a heading is made of nothing but words for time, unlike `response time`.
pub(super) fn names_time(heading: &Heading) -> bool {
    const TIME: &str = "time timestamp timestamps date datetime ts tst epoch unix unixtime millis micros uptime elapsed \
                        seconds secs ms zeit uhrzeit datum zeitstempel heure horodatage fecha hora tijd tid ora 时间 時間 日時";
    const BESIDE: &str = "s sec min h us ns utc gmt local iso stamp of day since start boot rtc server device sample \
                          and in t log real relative mm ss hh dd yy yyyy";
    let words = words(heading.name.rsplit('.').next().unwrap_or(""));
    let beside =
        |word: &String| among(BESIDE, word) || word.starts_with(|it: char| it.is_ascii_digit());
    heading.is("createdat lastchanged lastupdated received receivedat recordedat")
        || (heading.role == "t" && among("s ms us min", &heading.unit))
        || (words.iter().any(|word| among(TIME, word))
            && words.iter().all(|word| among(TIME, word) || beside(word)))
}

/// The positions of the columns that together give the time. There are none if the sheet has no time.
pub(super) fn columns(
    sheet: &Sheet,
    kinds: &[Kind],
    reader: &Reader,
) -> Result<Vec<usize>, Problem> {
    if let Some(name) = &reader.options.time {
        let apart = || {
            name.split([',', '+'])
                .map(|name| sheet.require("--time", name))
                .collect()
        };
        let named = sheet
            .require("--time", name)
            .map(|at| vec![at])
            .or_else(|_| apart())?;
        return Ok(match (&named[..], find(sheet, kinds)) {
            // Naming either the date or the clock means both.
            ([at], found) if found.contains(at) => found,
            _ => named,
        });
    }
    Ok(find(sheet, kinds))
}

pub(super) fn find(sheet: &Sheet, kinds: &[Kind]) -> Vec<usize> {
    let heading = |at: usize| &sheet.columns[at].heading;
    // Of several, the one that is named for it and that changes, unlike InfluxDB's `_start`.
    let best = |test: &dyn Fn(usize) -> bool| {
        let varies = |at: usize| {
            sheet.columns[at]
                .sample()
                .any(|cell| Some(cell) != sheet.columns[at].sample().next())
        };
        (0..kinds.len())
            .rev()
            .filter(|&at| test(at))
            .max_by_key(|&at| (varies(at), names_time(heading(at))))
    };
    let shapes: Vec<_> = (0..kinds.len())
        .map(|at| {
            let written = kinds[at] == Kind::Stamp || names_time(heading(at));
            let parts: Vec<_> = sheet.columns[at]
                .sample()
                .filter(|_| written)
                .map(parts_of)
                .collect();
            let mostly = |test: fn(&(Millis, bool)) -> bool| {
                parts.iter().flatten().filter(|it| test(it)).count() * 2 > parts.len()
            };
            (mostly(|&(_, dated)| dated), mostly(|&(tick, _)| tick < DAY))
        })
        .collect();
    let shaped = |shape| best(&|at| shapes[at] == shape);
    let numbers = |test: &dyn Fn(&Cells) -> bool| {
        best(&|at| kinds[at] == Kind::Number && test(&sheet.columns[at]))
    };
    let called =
        |keys: &str| (0..kinds.len()).find(|&at| heading(at).is(keys) && kinds[at] == Kind::Number);

    let (date, clock) = (shaped((true, false)), shaped((false, true)));
    let at_midnight = |&at: &usize| {
        sheet.columns[at]
            .sample()
            .all(|cell| cell.ends_with("00:00:00"))
    };
    let whole = shaped((true, true));
    let unreadable_clock = || best(&|at| kinds[at] == Kind::Text && names_time(heading(at)));
    let meridiem = best(&|at| {
        kinds[at] == Kind::Text
            && sheet.columns[at]
                .sample()
                .all(|it| among("AM PM am pm", it))
    });
    let offset = best(&|at| {
        let is_offset = |cell: &str| stamp::offset(&cell.to_lowercase()).is_some();
        heading(at).is("tz timezone offset utcoffset")
            && kinds[at] == Kind::Text
            && sheet.columns[at].sample().all(is_offset)
    });
    let apart = date
        .or(whole.filter(at_midnight))
        .zip(clock.or_else(unreadable_clock));
    let apart =
        apart.filter(|_| whole.is_none_or(|at| at_midnight(&at) || !names_time(heading(at))));
    let fields = [
        "year yyyy",
        "month mon",
        "day",
        "hour hr",
        "minute min",
        "second sec",
    ]
    .map(called);
    let fields: Vec<_> = fields.into_iter().map_while(|at| at).collect();
    let is_epoch = |cells: &Cells| {
        counted::epoch_unit(cells).is_some()
            && (names_time(&cells.heading) || cells.heading.is_made_up() || cells.heading.is("t"))
    };
    let alone = |at: Option<usize>| at.map(|at| vec![at]);
    None.or(apart.map(|(date, clock)| {
        [date, clock]
            .into_iter()
            .chain(meridiem.or(offset))
            .collect()
    }))
    .or(whole
        .filter(|&at| names_time(heading(at)))
        .map(|at| [at].into_iter().chain(offset).collect()))
    .or_else(|| {
        alone(numbers(&|cells| {
            is_epoch(cells) && (whole.is_none() || names_time(&cells.heading))
        }))
    })
    .or(alone(whole))
    .or((fields.len() >= 4).then_some(fields))
    .or(alone(clock.or(date)))
    .or_else(|| alone(numbers(&|cells| names_time(&cells.heading))))
    .or_else(|| alone(unreadable_clock()))
    .unwrap_or_default()
}

/// The time of each row of a log, from the columns at `positions` or else from the user's period.
pub(super) fn read(
    sheet: &Sheet,
    positions: &[usize],
    reader: &mut Reader,
) -> Result<Times, Problem> {
    let times = match (parse(sheet, positions, reader), reader.options.period) {
        (Err(Problem::NoTime | Problem::UnknownTimeUnit { .. }), Some(period)) => Times {
            millis: vec![0; sheet.rows()],
            tick: 1,
            basis: Basis::Period(period.clamp(1, 366 * DAY)),
        },
        (times, _) => times?,
    };
    let timeless = || (0..sheet.rows()).filter(|&row| times.millis[row] == NO_TIME);
    if let Some(row) = timeless()
        .next()
        .filter(|_| timeless().count() * 2 > sheet.rows())
    {
        let column = sheet.columns[positions[0]].heading.name.clone();
        let cell = positions
            .iter()
            .map(|&at| sheet.columns[at].get(row))
            .collect::<Vec<_>>()
            .join(" ");
        return Err(Problem::BadTimes {
            column,
            line: sheet.lines[row],
            cell,
        });
    }
    timeless().for_each(|row| reader.skip_row("no readable time", sheet.lines[row]));
    Ok(times)
}

/// The times that the columns at `positions` hold together.
pub(super) fn parse(
    sheet: &Sheet,
    positions: &[usize],
    reader: &mut Reader,
) -> Result<Times, Problem> {
    let cells = match *positions {
        [] => return Err(Problem::NoTime),
        [at] => &sheet.columns[at],
        _ => &join(sheet, positions),
    };
    if is_counted(cells) {
        counted::times(cells, sheet.rows(), reader)
    } else {
        written::times(cells, &sheet.lines, reader)
    }
}

fn is_counted(cells: &Cells) -> bool {
    cells.kind() == Kind::Number && !cells.sample().all(is_stamp)
}

/// A date and a clock, or the year, month, day, hour and so on, as one column.
fn join(sheet: &Sheet, positions: &[usize]) -> Cells {
    let columns: Vec<_> = positions.iter().map(|&at| &sheet.columns[at]).collect();
    let mut joined = Cells::new(
        &columns
            .iter()
            .map(|it| it.heading.written.as_str())
            .collect::<Vec<_>>()
            .join(" "),
    );
    let marks: &[&str] = if columns.len() >= 4 {
        &["-", "-", " ", ":", ":"]
    } else {
        &[" "; 2]
    };
    let (mut date, mut text) = ("", String::new());
    for row in 0..sheet.rows() {
        // People write the date only where it changes.
        date = Some(columns[0].get(row))
            .filter(|cell| !cell.is_empty())
            .unwrap_or(date);
        text.clear();
        let has_clock = columns[1]
            .get(row)
            .starts_with(|it: char| it.is_ascii_digit());
        text.push_str(
            date.strip_suffix("00:00:00")
                .filter(|_| has_clock)
                .unwrap_or(date),
        );
        columns[1..]
            .iter()
            .zip(marks)
            .for_each(|(column, mark)| text.extend([mark, column.get(row)]));
        if columns.len() == 4 {
            text.push_str(":00");
        }
        joined.set(
            row,
            if columns[1].get(row).is_empty() {
                ""
            } else {
                &text
            },
        );
    }
    joined
}

impl Basis {
    /// Puts one node's times on the calendar if they have no date, starting on or after `from`.
    pub fn date(self, times: &mut [Millis], from: Millis) {
        match self {
            Self::Offset(_) | Self::Wall => {}
            Self::Period(period) => (0..).zip(times).for_each(|(row, time): (Millis, _)| {
                *time = from + row.saturating_mul(period).min(FURTHEST)
            }),
            Self::ClockAlone => {
                // A clock that goes back a little is rows out of order; by more, it has passed midnight.
                let mut last = None;
                for time in times {
                    let earliest = last.map_or(from, |last| last - HOUR);
                    *time =
                        *last.insert((earliest + (*time - earliest).rem_euclid(DAY)).min(FURTHEST));
                }
            }
            Self::Elapsed => {
                // A count that falls by more than half is a restart. How long it took is unknown, so it is a gap.
                let step = crate::recording::median_step(times)
                    .unwrap_or(0)
                    .abs()
                    .max(1);
                let (mut zero, mut last) = (from, 0);
                for time in times {
                    if *time < last / 2 {
                        zero = (zero + last + step * 10).min(FURTHEST);
                    }
                    (last, *time) = (*time, zero + *time);
                }
            }
        }
    }
}

/// Made-up times stop at about the year 5000, within what a date can show.
pub(super) const FURTHEST: Millis = 100_000_000_000_000;
