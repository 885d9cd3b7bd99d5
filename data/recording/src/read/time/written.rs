//! A column of written dates and clocks.

use std::collections::HashMap;
use std::rc::Rc;

use jiff::civil::Date;

use super::stamp::{Clock, DAY, Setting, offset, with_colons};
use super::{Basis, NO_TIME, Times, midnight};
use crate::DateOrder::{self, DayFirst, MonthFirst, YearFirst};
use crate::Problem;
use crate::names::key;
use crate::read::heading::Heading;
use crate::read::sheet::Cells;
use crate::read::{Millis, Reader};

/// Consecutive rows with the same text around their clocks.
struct Stretch {
    start: usize,
    setting: Option<Rc<Setting>>,
}

pub(super) fn times(cells: &Cells, lines: &[u32], reader: &mut Reader) -> Result<Times, Problem> {
    let (mut millis, mut stretches) = (Vec::with_capacity(lines.len()), Vec::new());
    let (mut tick, mut around) = (DAY, None::<(String, String)>);
    let mut known = HashMap::new();
    for row in 0..lines.len() {
        let text = with_colons(cells.get(row));
        let Some(clock) = Clock::find(&text).filter(|_| !text.is_empty() && text.len() <= 80)
        else {
            millis.push(NO_TIME);
            continue;
        };
        if around
            .as_ref()
            .is_none_or(|(before, after)| before != clock.before || after != clock.after)
        {
            let sides = around.insert((clock.before.to_owned(), clock.after.to_owned()));
            let setting = known
                .entry(sides.clone())
                .or_insert_with(|| Setting::parse(&clock).map(Rc::new));
            stretches.push(Stretch {
                start: row,
                setting: setting.clone(),
            });
        }
        tick = tick.min(clock.tick);
        millis.push(clock.millis);
    }

    let settings = || {
        stretches
            .iter()
            .filter_map(|it| Some((lines[it.start], it.setting.as_deref()?)))
    };
    let dated: Vec<_> = settings()
        .filter(|(_, setting)| !setting.written.is_empty())
        .collect();
    let order = date_order(&dated, &cells.heading, reader)?;
    let in_heading = offset_in(&cells.heading);
    let first_offset = settings()
        .find_map(|(_, setting)| setting.offset)
        .or(in_heading)
        .filter(|_| !dated.is_empty());

    let ends = stretches
        .iter()
        .skip(1)
        .map(|next| next.start)
        .chain([lines.len()]);
    for (Stretch { start, setting }, end) in stretches.iter().zip(ends) {
        let day = setting.as_ref().and_then(|it| {
            if dated.is_empty() {
                Some(0)
            } else {
                it.date(order).map(midnight)
            }
        });
        let Some((setting, day)) = setting.as_ref().zip(day) else {
            millis[*start..end].fill(NO_TIME);
            continue;
        };
        let offset = match (
            first_offset,
            setting.offset.or(in_heading),
            &reader.options.time_zone,
        ) {
            (None, ..) => 0,
            (_, Some(offset), _) => offset,
            (_, None, Some(zone)) => super::zone::offset_at_wall(zone, day + millis[*start].max(0)),
            (_, None, None) => {
                return Err(Problem::MixedOffsets {
                    line: lines[*start],
                });
            }
        };
        for time in millis[*start..end]
            .iter_mut()
            .filter(|time| **time != NO_TIME)
        {
            *time = day + setting.on_24_hours(*time) - offset;
        }
    }
    if dated.is_empty() {
        return Ok(Times {
            millis,
            tick,
            basis: Basis::ClockAlone,
        });
    }
    Ok(Times {
        millis,
        tick,
        basis: first_offset.map_or(Basis::Wall, Basis::Offset),
    })
}

/// The offset in `Date Time, GMT+01:00`, `time (UTC)` or `Date-Time (EDT)`.
pub(super) fn offset_in(heading: &Heading) -> Option<Millis> {
    let words = heading.written.split([' ', ',', '(', ')', '[', ']', '_']);
    let in_capitals =
        |word: &str| word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_uppercase());
    let named = words.map(|word| (in_capitals(word), word.to_lowercase()));
    named
        .filter(|(in_capitals, word)| {
            *in_capitals || word.starts_with("gmt") || word.starts_with("utc")
        })
        .find_map(|(_, word)| offset(&word))
}

/// The order that the user or the heading gave, or the only one that these dates, or those of another file, allow.
fn date_order(
    dated: &[(u32, &Setting)],
    heading: &Heading,
    reader: &mut Reader,
) -> Result<DateOrder, Problem> {
    let differ = |a, b| {
        dated
            .iter()
            .find(|(_, setting)| setting.date(a) != setting.date(b))
    };
    let Some(&(line, example)) =
        differ(DayFirst, MonthFirst).or_else(|| differ(DayFirst, YearFirst))
    else {
        return Ok(DayFirst);
    };
    if let Some(order) = reader.options.date_order {
        return Ok(order);
    }
    let stated = [
        ("ddmmyy", DayFirst),
        ("mmddyy", MonthFirst),
        ("yymmdd", YearFirst),
    ];
    if let Some(&(_, order)) = stated
        .iter()
        .find(|(pattern, _)| key(&heading.written).contains(pattern))
    {
        return Ok(*reader.date_order.insert(order));
    }
    let dates = |order| {
        dated
            .iter()
            .filter_map(move |(_, setting)| setting.date(order))
    };
    let only = |a, b| {
        dated
            .iter()
            .find(|(_, it)| it.date(a).is_some() && it.date(b).is_none())
            .map(|&(line, _)| line)
    };
    let most = [DayFirst, MonthFirst, YearFirst]
        .map(|order| dates(order).count())
        .into_iter()
        .max()
        .unwrap_or(0);
    let mut orders = vec![DayFirst, MonthFirst, YearFirst];
    orders.retain(|&order| dates(order).count() == most);

    // With two-digit years, the wrong end for the year makes each day a year long.
    let days = |order| {
        let (first, last): (Option<Date>, _) = (dates(order).min(), dates(order).max());
        first
            .zip(last)
            .map_or(0, |(first, last)| (midnight(last) - midnight(first)) / DAY)
    };
    if let [year_last, .., YearFirst] = orders[..] {
        if days(YearFirst) * 20 < days(year_last)
            && orders.iter().all(|&it| it == YearFirst || days(it) > 300)
        {
            orders = vec![YearFirst];
        } else if days(year_last) * 2 < days(YearFirst) || !example.written.contains('-') {
            orders.pop();
        }
    }
    // Nobody puts the month first between points.
    if orders.contains(&DayFirst) && example.written.contains('.') {
        orders.retain(|&order| order != MonthFirst);
    }
    if let (Some(day_first), Some(month_first)) =
        (only(DayFirst, MonthFirst), only(MonthFirst, DayFirst))
        && orders != [YearFirst]
    {
        return Err(Problem::MixedDates {
            day_first,
            month_first,
        });
    }
    let order = match orders[..] {
        [order] => *reader.date_order.insert(order),
        [a, b] if differ(a, b).is_none() => return Ok(a),
        _ => reader
            .date_order
            .filter(|order| orders.contains(order))
            .ok_or_else(|| {
                let choices = if orders.contains(&YearFirst) {
                    "dmy, mdy or ymd"
                } else {
                    "dmy (day first) or mdy (month first)"
                };
                Problem::AmbiguousDate {
                    line,
                    date: example.written.clone(),
                    choices,
                }
            })?,
    };
    let part = ["day", "month", "year"][order as usize];
    reader
        .findings
        .note(format!("Dates have the {part} first."));
    Ok(order)
}
