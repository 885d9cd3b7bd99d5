//! Ground truth from a file of intervals.

mod columns;

use std::ops::Range;
use std::sync::Arc;

use columns::IntervalColumns;
pub(super) use columns::names_intervals;

use super::groups::{self, Group};
use super::labels::{class_of, needed_mark};
use super::sheet::{Column, Kind, Rows, Sheet};
use super::time::{self, Basis, NO_TIME, RowTimes, midnight, zone};
use super::{IntervalFault, Problem, Reader};
use crate::time::{DAY, LabTime, Length};
use crate::{DecimalMark, Findings, Origin, Recording, Span, ZoneLog};

/// The zones in a sheet of intervals, whose times are in the zone of `recording` unless they say.
pub(super) fn zones(
    sheet: &Sheet,
    recording: &Recording,
    reader: &mut Reader,
) -> Result<Vec<ZoneLog>, Problem> {
    let intervals = Intervals::read(sheet, recording, reader)?;
    let mut groups = vec![Group::unnamed(Rows::All(sheet.rows()))];
    if let Some(column) = intervals.columns.zone {
        groups = groups::split(&groups, &sheet.columns[column].cells)?;
    }

    let mut zones = Vec::new();
    for group in groups {
        let name = match group.names.first() {
            Some(name) if !name.is_empty() => name,
            _ => &sheet.columns[intervals.columns.label].heading.name,
        };
        zones.push(ZoneLog {
            name: name.clone(),
            spans: intervals.spans(&group.rows, &mut reader.findings)?,
            ..ZoneLog::default()
        });
    }
    Ok(zones)
}

struct Intervals<'a> {
    sheet: &'a Sheet,
    columns: IntervalColumns,
    /// Of the labels.
    mark: Option<DecimalMark>,
    /// For each row.
    starts: Vec<Option<LabTime>>,
    ends: Vec<Option<LabTime>>,
    recording_end: LabTime,
}

impl<'a> Intervals<'a> {
    fn read(sheet: &'a Sheet, recording: &Recording, reader: &mut Reader) -> Result<Self, Problem> {
        let columns = IntervalColumns::find(sheet, reader).ok_or(Problem::NotIntervals)?;
        let starts = instants(sheet, &columns.bounds.start, recording, reader)?;
        let ends = match columns.bounds.end.last() {
            Some(&clock) if sheet.columns[clock].kind != Kind::Missing => {
                instants(sheet, &columns.bounds.end, recording, reader)?
            }
            _ => vec![None; sheet.rows()],
        };
        Ok(Self {
            sheet,
            mark: needed_mark(sheet, columns.label, &[], reader)?,
            columns,
            starts,
            ends,
            recording_end: recording.covered().unwrap_or_default().end,
        })
    }

    /// The spans of one zone's rows.
    fn spans(&self, rows: &Rows, findings: &mut Findings) -> Result<Vec<Span>, Problem> {
        let mut rows: Vec<_> = rows.iter().collect();
        rows.sort_by_key(|&row| self.starts[row]);

        let mut spans = Vec::new();
        for (position, &row) in rows.iter().enumerate() {
            let next_start = rows.get(position + 1).and_then(|&next| self.starts[next]);
            let label = self.sheet.columns[self.columns.label].cells.get(row);
            let outcome = self.interval(row, next_start).and_then(|interval| {
                match class_of(label, self.mark, findings) {
                    Some(class) if !interval.is_empty() => add_span(&mut spans, interval, class),
                    _ => Ok(()),
                }
            });
            if let Err(fault) = outcome {
                let line = self.sheet.lines.of(row);
                return Err(Problem::BadInterval { line, fault });
            }
        }
        Ok(spans)
    }

    /// With neither an end nor a duration, it lasts until the next one in its zone.
    fn interval(
        &self,
        row: usize,
        next_start: Option<LabTime>,
    ) -> Result<Range<LabTime>, IntervalFault> {
        let if_filled = |column: Option<usize>| {
            let column = &self.sheet.columns[column?];
            (!column.cells.get(row).is_empty()).then_some(column)
        };
        let start = self.starts[row].ok_or(IntervalFault::NoStart)?;
        let end = if if_filled(self.columns.bounds.end.last().copied()).is_some() {
            let end = self.ends[row].ok_or(IntervalFault::NoEnd)?;
            // Under one date, `22:00` to `06:00` ends on the next day.
            if end < start && self.columns.bounds.share_date() {
                end + DAY
            } else {
                end
            }
        } else if let Some(column) = if_filled(self.columns.duration) {
            start + duration(column, row).ok_or(IntervalFault::NoUnit)?
        } else {
            next_start.unwrap_or(self.recording_end.max(start))
        };

        if end < start {
            return Err(IntervalFault::Backwards);
        }
        Ok(start..end)
    }
}

/// Its unit is in the cell or else in the heading.
fn duration(column: &Column, row: usize) -> Option<Length> {
    let cell = column.cells.get(row).text();
    let with_unit = || format!("{cell}{}", column.heading.unit).parse().ok();
    cell.parse().ok().or_else(with_unit)
}

fn add_span(
    spans: &mut Vec<Span>,
    interval: Range<LabTime>,
    class: Arc<str>,
) -> Result<(), IntervalFault> {
    match spans.last_mut().filter(|last| last.end > interval.start) {
        Some(last) if last.class == class => last.end = last.end.max(interval.end),
        Some(last) => {
            let class = last.class.to_string();
            return Err(IntervalFault::Overlaps { class });
        }
        None => spans.push(Span {
            start: interval.start,
            end: interval.end,
            class,
            origin: Origin::Recording,
        }),
    }
    Ok(())
}

/// Each row's time in these columns. A clock without a date is on the recording's first day.
fn instants(
    sheet: &Sheet,
    columns: &[usize],
    recording: &Recording,
    reader: &mut Reader,
) -> Result<Vec<Option<LabTime>>, Problem> {
    let RowTimes { times, basis, .. } = time::parse(sheet, columns, reader)?;
    let mut readable = times.clone();
    readable.retain(|&time| time != NO_TIME);

    let instants = match basis {
        Basis::Utc { .. } => zone::at_offset(readable, Length::ZERO),
        Basis::Elapsed | Basis::Period(_) => {
            let first_day = midnight(reader.options.first_day());
            zone::at_offset(readable, -first_day)
        }
        Basis::Wall | Basis::ClockAlone => {
            let start = recording.covered().unwrap_or_default().start;
            basis.give_dates(&mut readable, midnight(start.date(&recording.time_zone)));
            zone::instants(readable, &recording.time_zone)
        }
    };
    let mut instants = instants.into_iter();
    let on_each_row = times.into_iter().map(|time| match time {
        NO_TIME => None,
        _ => instants.next(),
    });
    Ok(on_each_row.collect())
}
