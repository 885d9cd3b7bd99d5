//! Ground truth from a file of intervals.

use std::ops::Range;

use jiff::tz::TimeZone;

use super::Reader;
use super::groups::{Group, split};
use super::marks::{Marks, runs};
use super::sheet::{Cells, Kind, Sheet};
use super::time::{self, Basis, HOUR, NO_TIME, midnight, zone};
use crate::names::{shown, words};
use crate::quantity::among;
use crate::read::Millis;
use crate::time::{LabTime, Length};
use crate::{Origin, Problem, Span, ZoneLog};

const STARTS: &str = "start started from begin since onset von beginn";
const ENDS: &str = "end ended to until stop finish offset bis ende";
const LABELS: &str =
    "label class state activity occupancy occupied count people truth value status event";
const ZONES: &str = "zone room node location place area";

struct Columns {
    /// A time, or a date and a clock.
    start: Vec<usize>,
    end: Vec<usize>,
    duration: Option<usize>,
    zone: Option<usize>,
    label: usize,
}

impl Columns {
    fn find(sheet: &Sheet, reader: &mut Reader) -> Option<Self> {
        let all = || 0..sheet.columns.len();
        let called = |names: &str| -> Vec<_> {
            all()
                .filter(|&at| {
                    words(&sheet.columns[at].heading.name)
                        .iter()
                        .any(|word| among(names, word))
                })
                .collect()
        };
        let stamps: Vec<_> = all()
            .filter(|&at| sheet.columns[at].kind() == Kind::Stamp)
            .collect();
        let (mut start, mut end) = (called(STARTS), called(ENDS));
        if let ([_], [day]) = (&start[..], &called("date day datum")[..])
            && !start.contains(day)
            && !end.contains(day)
        {
            start.insert(0, *day);
            end.splice(..0, end.first().map(|_| *day));
        } else if start.is_empty() {
            let kinds: Vec<_> = sheet.columns.iter().map(Cells::kind).collect();
            let apart = time::find(sheet, &kinds);
            (start, end) = match stamps[..] {
                [first, second] if apart.len() == 1 => (vec![first], vec![second]),
                // Audacity's labels are seconds from the start, with no header.
                [] if kinds.starts_with(&[Kind::Number; 2])
                    && kinds.len() == 3
                    && apart.iter().all(|&at| at == 0) =>
                {
                    (vec![0], vec![1])
                }
                _ => (apart, end),
            };
        }
        let (duration, zone) = (called("duration length").first().copied(), called(ZONES));
        let free: Vec<_> = all()
            .filter(|at| !start.contains(at) && !end.contains(at) && Some(*at) != duration)
            .collect();
        let asked = reader
            .options
            .labels
            .iter()
            .find_map(|name| Some((name, *sheet.called(name).first()?)));
        reader
            .labels_found
            .extend(asked.map(|(name, _)| name.clone()));
        let named = || {
            LABELS
                .split(' ')
                .find_map(|name| called(name).into_iter().find(|at| free.contains(at)))
        };
        let others: Vec<_> = free
            .iter()
            .copied()
            .filter(|at| !zone.contains(at))
            .collect();
        let label = asked
            .map(|(_, at)| at)
            .or_else(named)
            .or(others.first().copied().filter(|_| others.len() == 1))?;
        let zone = zone
            .into_iter()
            .find(|at| *at != label && free.contains(at));
        (!start.is_empty() && start.len().max(end.len()) <= 2).then_some(Self {
            start,
            end,
            duration,
            zone,
            label,
        })
    }
}

/// The zones in a sheet of intervals, for a recording that covers `covered`. An interval with no end lasts
/// until the next one in its zone.
pub(super) fn zones(
    sheet: &Sheet,
    covered: &Range<Millis>,
    time_zone: &TimeZone,
    reader: &mut Reader,
) -> Result<Vec<ZoneLog>, Problem> {
    let columns = Columns::find(sheet, reader).ok_or(Problem::NotIntervals)?;
    let starts = instants(sheet, &columns.start, covered.start, time_zone, reader)?;
    let has_ends = columns
        .end
        .last()
        .is_some_and(|&at| sheet.columns[at].kind() != Kind::Missing);
    let ends = has_ends
        .then(|| instants(sheet, &columns.end, covered.start, time_zone, reader))
        .transpose()?;
    let mut groups = vec![Group {
        names: Vec::new(),
        rows: (0..sheet.rows() as u32).collect(),
    }];
    if let Some(at) = columns.zone {
        groups = split(groups, &sheet.columns[at])?;
    }

    let mut zones = Vec::new();
    for Group { names, mut rows } in groups {
        rows.sort_by_key(|&row| starts[row as usize]);
        let mut spans: Vec<Span> = Vec::new();
        for (at, class) in Marks::new("", &runs(&sheet.columns[columns.label], &rows))
            .classes()
            .cloned()
            .enumerate()
        {
            let row = rows[at] as usize;
            let faulty = |fault: String| Problem::BadInterval {
                line: sheet.lines[row],
                fault,
            };
            let start = Some(starts[row])
                .filter(|&start| start != NO_TIME)
                .ok_or_else(|| faulty("has no readable start".into()))?;
            let written = |at: Option<&usize>| {
                at.map(|&at| &sheet.columns[at])
                    .filter(|it| !it.get(row).is_empty())
            };
            let end = if written(columns.end.last()).is_some() {
                let end = ends
                    .as_ref()
                    .map(|ends| ends[row])
                    .filter(|&end| end != NO_TIME);
                let end = end.ok_or_else(|| faulty("has no readable end".into()))?;
                // One date for both clocks: `22:00` to `06:00` ends on the next day.
                let shares_date = columns.start.len() == 2 && columns.start[0] == columns.end[0];
                if shares_date && end < start {
                    end + 24 * HOUR
                } else {
                    end
                }
            } else if let Some(cells) = written(columns.duration.as_ref()) {
                let length = cells
                    .get(row)
                    .parse()
                    .map(|length: Length| length.0)
                    .or_else(|_| {
                        (format!("{}{}", cells.get(row), cells.heading.unit))
                            .parse()
                            .map(|length: Length| length.0)
                    });
                start
                    + length
                        .map_err(|_| faulty("has a duration with no unit, such as min".into()))?
            } else {
                rows.get(at + 1)
                    .map_or(covered.end.max(start), |&next| starts[next as usize])
            };
            if end < start {
                return Err(faulty("ends before it starts".into()));
            }
            let Some(class) = class.filter(|_| start < end) else {
                continue;
            };
            match spans.last_mut().filter(|last| last.end > LabTime(start)) {
                Some(last) if last.class == class => last.end = last.end.max(LabTime(end)),
                Some(last) => {
                    return Err(faulty(format!(
                        "overlaps one that says \"{}\"",
                        shown(&last.class)
                    )));
                }
                None => spans.push(Span {
                    start: LabTime(start),
                    end: LabTime(end),
                    class,
                    origin: Origin::Recording,
                }),
            }
        }
        let name = names
            .first()
            .copied()
            .filter(|name| !name.is_empty())
            .unwrap_or(&sheet.columns[columns.label].heading.name);
        zones.push(ZoneLog {
            name: name.to_owned(),
            spans,
        });
    }
    Ok(zones)
}

fn instants(
    sheet: &Sheet,
    columns: &[usize],
    first: Millis,
    time_zone: &TimeZone,
    reader: &mut Reader,
) -> Result<Vec<Millis>, Problem> {
    let time::Times {
        mut millis, basis, ..
    } = time::parse(sheet, columns, reader)?;
    let mut known: Vec<_> = millis
        .iter()
        .copied()
        .filter(|&time| time != NO_TIME)
        .collect();
    match basis {
        Basis::Offset(_) => {}
        Basis::Elapsed | Basis::Period(_) => known
            .iter_mut()
            .for_each(|time| *time += reader.options.date.map_or(0, midnight)),
        Basis::Wall | Basis::ClockAlone => {
            let day = LabTime(first).date(time_zone);
            basis.date(&mut known, midnight(day));
            zone::to_instants(&mut known, time_zone);
        }
    }
    millis
        .iter_mut()
        .filter(|time| **time != NO_TIME)
        .zip(known)
        .for_each(|(time, instant)| *time = instant);
    Ok(millis)
}
