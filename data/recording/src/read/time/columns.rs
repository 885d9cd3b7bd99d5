//! Finding the columns that together give the time.

use super::counted::epoch_unit;
use super::merit::{best, best_together};
use crate::names::is_one_of;
use crate::read::Problem;
use crate::read::sheet::{Column, Kind, Sheet};
use crate::stamp::{StampParts, utc_offset};

/// A time in fields needs at least the first four.
const FIELDS: [&str; 6] = [
    "year yyyy",
    "month mon",
    "day",
    "hour hr",
    "minute min",
    "second sec",
];
const FEWEST_FIELDS: usize = 4;

/// The columns that the user means by `--time`.
pub fn named(sheet: &Sheet, name: &str) -> Result<Vec<usize>, Problem> {
    let require = |name| sheet.require("--time", name);
    let columns = match require(name) {
        Ok(column) => vec![column],
        Err(_) => name
            .split([',', '+'])
            .map(require)
            .collect::<Result<_, _>>()?,
    };
    // Naming either the date or the clock means both.
    let found = find(sheet);
    match columns[..] {
        [column] if found.contains(&column) => Ok(found),
        _ => Ok(columns),
    }
}

/// There are none if the sheet has no time.
pub fn find(sheet: &Sheet) -> Vec<usize> {
    let candidates = Candidates::in_sheet(sheet);
    let alone = |column: Option<usize>| column.map(|column| vec![column]);
    let dated = [
        candidates.date_and_clock(),
        candidates.named_stamp(),
        alone(candidates.epoch()),
        alone(candidates.stamp),
        fields(sheet),
    ];
    let dated: Vec<_> = dated.into_iter().flatten().collect();
    best_together(sheet, dated)
        .or_else(|| alone(candidates.last_resort()))
        .unwrap_or_default()
}

/// The best column of each sort.
struct Candidates<'a> {
    sheet: &'a Sheet,
    /// Both a date and a clock.
    stamp: Option<usize>,
    date: Option<usize>,
    clock: Option<usize>,
    /// Named for time, but holding text. It is taken so that the error can show it.
    unreadable: Option<usize>,
    half_day: Option<usize>,
    offset: Option<usize>,
}

impl<'a> Candidates<'a> {
    fn in_sheet(sheet: &'a Sheet) -> Self {
        let with_parts = |has_date, has_clock| {
            let wanted = StampParts {
                has_date,
                has_clock,
            };
            best(sheet, |column| usual_parts(column) == wanted)
        };
        let text = |test: fn(&Column) -> bool| {
            best(sheet, |column| column.kind == Kind::Text && test(column))
        };
        Self {
            sheet,
            stamp: with_parts(true, true),
            date: with_parts(true, false),
            clock: with_parts(false, true),
            unreadable: text(|column| column.heading.names_time()),
            half_day: text(|column| column.sample().all(|cell| is_one_of(cell, "AM PM am pm"))),
            offset: text(holds_offsets),
        }
    }

    fn date_and_clock(&self) -> Option<Vec<usize>> {
        // A spreadsheet writes a date as its midnight.
        let midnights = self.stamp.filter(|&stamp| {
            let mut sample = self.sheet.columns[stamp].sample();
            sample.all(|cell| cell.ends_with("00:00:00"))
        });
        // A stamp is whole in itself, so a date and a clock beside it must have a better name.
        let name = |column: Option<usize>| self.sheet.columns[column?].heading.time_name();
        if midnights.is_none() && name(self.stamp).is_some() && name(self.stamp) >= name(self.clock)
        {
            return None;
        }
        let mut columns = vec![self.date.or(midnights)?, self.clock.or(self.unreadable)?];
        columns.extend(self.half_day.or(self.offset));
        Some(columns)
    }

    fn named_stamp(&self) -> Option<Vec<usize>> {
        let stamp = self.stamp?;
        let is_named = self.sheet.columns[stamp].heading.names_time();
        is_named.then(|| [stamp].into_iter().chain(self.offset).collect())
    }

    fn epoch(&self) -> Option<usize> {
        best(self.sheet, |column| {
            let heading = &column.heading;
            let may_be = self.stamp.is_none() && (heading.is_made_up() || heading.is("t"));
            column.kind == Kind::Number
                && (heading.names_time() || may_be)
                && epoch_unit(column).is_some()
        })
    }

    fn last_resort(&self) -> Option<usize> {
        let is_counter =
            |column: &Column| column.kind == Kind::Number && column.heading.names_time();
        self.clock
            .or(self.date)
            .or_else(|| best(self.sheet, is_counter))
            .or(self.unreadable)
    }
}

/// The parts that most of a column's cells have.
fn usual_parts(column: &Column) -> StampParts {
    let mut sample = Vec::new();
    if column.kind == Kind::Stamp || column.heading.names_time() {
        sample.extend(column.sample().map(StampParts::of));
    }
    let mostly = |test: fn(&&StampParts) -> bool| {
        sample.iter().flatten().filter(test).count() * 2 > sample.len()
    };
    StampParts {
        has_date: mostly(|parts| parts.has_date),
        has_clock: mostly(|parts| parts.has_clock),
    }
}

fn holds_offsets(column: &Column) -> bool {
    let is_offset = |cell: &str| utc_offset(&cell.to_lowercase()).is_some();
    column.heading.is("tz timezone offset utcoffset") && column.sample().all(is_offset)
}

/// A column for the year, one for the month, and so on.
fn fields(sheet: &Sheet) -> Option<Vec<usize>> {
    let column_called = |keys| {
        let mut columns = sheet.columns.iter();
        columns.position(|column| column.kind == Kind::Number && column.heading.is(keys))
    };
    let columns: Vec<_> = FIELDS.into_iter().map_while(column_called).collect();
    (columns.len() >= FEWEST_FIELDS).then_some(columns)
}
