//! Regular rows from a log that reports a value only when it changes.

use crate::Channel;
use crate::align::is_switch;
use crate::read::part::{Part, Shape};
use crate::read::{Problem, Reader, memory};
use crate::steps::median_step;
use crate::time::{DAY, LabTime, Length};

/// When nothing at all has changed for this long, the logger was off.
const LONGEST_SILENCE: Length = DAY;
const ROUND_PERIODS_IN_SECONDS: [i64; 9] = [1, 2, 5, 10, 15, 30, 60, 120, 300];
/// A motion sensor's bursts must not make a month into millions of rows.
const MOST_ROWS_PER_REPORT: i64 = 20;

/// If the parts are a log of changes, says so and holds their values.
pub(super) fn hold_changes(parts: &mut Vec<Part>, reader: &mut Reader) -> Result<(), Problem> {
    let Some(period) = period_of_rows(parts, reader.options.period) else {
        return Ok(());
    };
    reader.findings.held = Some(period);
    reader.note(format!(
        "Values are reported when they change, so tables hold each until the next, on rows \
         {period} apart. --period sets another step."
    ));
    if reader.options.as_reported {
        return Ok(());
    }

    let mut times = regular_times(parts, period)?;
    if reader.options.period.is_none() {
        follow_table(&mut times, parts, period);
    }
    let between_rows = Vec::from_iter(series(parts).flat_map(|part| brief_states(part, &times)));
    times.extend(between_rows);
    times.sort();
    times.dedup();
    let mut held_parts = Vec::new();
    for part in parts.iter_mut().filter(|part| part.shape != Shape::Wide) {
        if let Some(mut channel) = part.channels.pop() {
            channel.values = latest_values(&part.times, &channel, &times);
            let mut held = part.sibling(times.clone());
            held.channels.push(channel);
            held_parts.push(held);
        }
    }
    parts.append(&mut held_parts);
    Ok(())
}

/// The parts from long tables that have readings. Each has one channel.
fn series(parts: &[Part]) -> impl Iterator<Item = &Part> {
    parts
        .iter()
        .filter(|part| part.shape != Shape::Wide && !part.channels.is_empty())
}

/// `None` unless the parts are a log of changes.
fn period_of_rows(parts: &[Part], given: Option<Length>) -> Option<Length> {
    let reports: Vec<_> = series(parts)
        .map(|part| part.channels[0].reading_times(&part.times))
        .filter(|times| !times.is_empty())
        .collect();
    let busiest = reports.iter().max_by_key(|times| times.len())?;
    let usual_step = median_step(busiest)?;

    let needs_holding = if series(parts).any(|part| part.shape == Shape::Changes) {
        let is_regular_already = regularity(busiest) == 1.0
            && reports
                .iter()
                .all(|times| are_in_step(times, busiest, usual_step));
        !is_regular_already || given.is_some_and(|given| given != usual_step)
    } else {
        let irregular = reports.iter().filter(|times| regularity(times) < 0.5);
        series(parts).all(never_repeats) && irregular.count() * 2 > reports.len()
    };
    if !needs_holding {
        return None;
    }

    let covered = busiest[busiest.len() - 1] - busiest[0];
    let wanted = usual_step.max(covered / (MOST_ROWS_PER_REPORT * busiest.len() as i64));
    let round_periods = ROUND_PERIODS_IN_SECONDS.map(Length::seconds);
    let nearest = round_periods
        .into_iter()
        .min_by_key(|&period| (period - wanted).abs());
    let period = given.or(nearest)?;
    Some(period.clamp(Length::MILLISECOND, LONGEST_SILENCE))
}

/// The share of the steps that are within a tenth of the usual one.
fn regularity(times: &[LabTime]) -> f64 {
    let Some(usual) = median_step(times) else {
        return 1.0;
    };
    let steps = times
        .array_windows()
        .map(|[earlier, later]| later - earlier);
    let regular = steps.filter(|&step| (step - usual).abs() * 10 <= usual);
    regular.count() as f64 / (times.len() - 1) as f64
}

fn are_in_step(times: &[LabTime], others: &[LabTime], period: Length) -> bool {
    let mut shifts = times.iter().zip(others).map(|(time, other)| time - other);
    times.len() == others.len() && shifts.all(|shift| shift.abs() * 4 <= period)
}

fn never_repeats(part: &Part) -> bool {
    let mut pairs = part.channels[0].values.array_windows();
    pairs.all(|[value, next]| value != next)
}

/// Times `period` apart, wherever the logger was on.
fn regular_times(parts: &[Part], period: Length) -> Result<Vec<LabTime>, Problem> {
    let long_parts = parts.iter().filter(|part| part.shape != Shape::Wide);
    let mut reports: Vec<_> = long_parts.flat_map(|part| &part.times).copied().collect();
    reports.sort_unstable();
    // Each stretch has a row at or after its last report.
    let stretches = reports
        .chunk_by(|earlier, later| later - earlier <= LONGEST_SILENCE)
        .map(|stretch| stretch[0]..stretch[stretch.len() - 1] + period);

    let rows: i64 = stretches
        .clone()
        .map(|span| (span.end - span.start) / period + 1)
        .sum();
    // Each series has its own copy of the times.
    memory::afford_cells((rows as usize).saturating_mul(2 * series(parts).count()))?;
    Ok(stretches
        .flat_map(|span| LabTime::every(period, span))
        .collect())
}

/// Beside a logger's table, values are held on the table's rows, so that each row has the very
/// latest. The regular `times` stay only outside the table and in its gaps.
fn follow_table(times: &mut Vec<LabTime>, parts: &[Part], period: Length) {
    let tables = parts.iter().filter(|part| part.shape == Shape::Wide);
    let table = tables.max_by_key(|part| part.times.len());
    let (Some(Part { times: rows, .. }), Some(&last)) = (table, times.last()) else {
        return;
    };
    if memory::afford_cells(rows.len().saturating_mul(2 * series(parts).count())).is_err() {
        return;
    }
    let was_on = |&&row: &&LabTime| {
        let earlier = times[..times.partition_point(|&time| time <= row)].last();
        match earlier {
            Some(&time) if time == last => row - time <= LONGEST_SILENCE,
            Some(&time) => row - time <= period,
            None => false,
        }
    };
    let rows = Vec::from_iter(rows.iter().filter(was_on).copied());
    times.retain(|&time| {
        let next = rows.partition_point(|&row| row < time);
        next == 0 || next == rows.len() || rows[next] - rows[next - 1] > period
    });
    times.extend(rows);
    times.sort();
}

/// When a switch took a state that it had left again by the next of `rows`.
fn brief_states(part: &Part, rows: &[LabTime]) -> Vec<LabTime> {
    let channel = &part.channels[0];
    if !is_switch(channel) {
        return Vec::new();
    }
    let mut changes: Vec<_> = part.times.iter().zip(&channel.values).collect();
    changes.dedup_by_key(|(_, value)| value.to_bits());
    let rows_before = |time: &LabTime| rows.partition_point(|row| row < time);
    changes
        .array_windows()
        .filter(|[(start, value), (end, _)]| {
            !value.is_nan() && rows_before(start) == rows_before(end)
        })
        .map(|[(start, _), _]| **start)
        .collect()
}

/// A missing reading is held like any other.
fn latest_values(reported_at: &[LabTime], channel: &Channel, times: &[LabTime]) -> Vec<f64> {
    let mut reports = reported_at.iter().zip(&channel.values).peekable();
    let mut latest = f64::NAN;
    let mut values = Vec::with_capacity(times.len());
    for time in times {
        while let Some((_, &value)) = reports.next_if(|&(reported, _)| reported <= time) {
            latest = value;
        }
        values.push(latest);
    }
    values
}
