//! Features of the time, centred on when the room is busy.
//!
//! Each is 0 at the busiest time of a busy day, and also on a node that has not been told the time.
//! There, the sensors decide.

use std::f64::consts::TAU;

use tacit_node::settle::{Form, MINUTES_PER_DAY, Trace};

use super::Clock;
use super::caution::empty_class;
use crate::samples::{Samples, Subsample};

const DAYS_PER_WEEK: usize = 7;

/// A day of the week is quiet if it is less busy than this share of the busiest.
const QUIET_SHARE: f64 = 0.1;

pub(super) fn clock_traces(samples: &Samples, subsample: &Subsample, clock: Clock) -> Vec<Trace> {
    if clock == Clock::Unread {
        return Vec::new();
    }
    let source = samples.sensors();
    let trace = |form, pivot| Trace {
        source: source as u8,
        form,
        rate: 0,
        gain: 0,
        pivot,
    };

    let empty = empty_class(&samples.dataset.target);
    let minute_of_week = |&row: &usize| samples.readings(row)[source];
    let rows = subsample.rows.iter();
    let busy_rows = rows.clone().filter(|&&row| samples.label(row) != empty);
    let all_minutes: Vec<_> = rows.map(minute_of_week).collect();
    let busy_minutes: Vec<_> = busy_rows.map(minute_of_week).collect();

    let middle = mean_time_of_day(&busy_minutes);
    let mut traces = vec![
        trace(Form::TimeAway, middle),
        trace(Form::TimeOfDay, middle),
    ];
    let quiet_days = quiet_days(&all_minutes, &busy_minutes);
    if clock == Clock::TimeOfWeek && quiet_days != 0 {
        traces.push(trace(Form::DayOfWeek, quiet_days.into()));
    }
    traces
}

pub(super) fn weekday_place(traces: &[Trace]) -> Option<usize> {
    traces
        .iter()
        .position(|trace| trace.form == Form::DayOfWeek)
}

/// Around the clock's face, so that 23:00 and 01:00 give midnight.
fn mean_time_of_day(minutes: &[i16]) -> i16 {
    let radians_per_minute = TAU / f64::from(MINUTES_PER_DAY);
    let angles = minutes
        .iter()
        .map(|&minute| f64::from(minute) * radians_per_minute);
    let sines: f64 = angles.clone().map(f64::sin).sum();
    let cosines: f64 = angles.map(f64::cos).sum();
    let mean = sines.atan2(cosines) / radians_per_minute;
    (mean.round() as i16).rem_euclid(MINUTES_PER_DAY)
}

/// A bit for each, with Monday the lowest. A day that was never seen is not known to be quiet.
fn quiet_days(all_minutes: &[i16], busy_minutes: &[i16]) -> u8 {
    let by_day = |minutes: &[i16]| {
        let mut counts = [0.0; DAYS_PER_WEEK];
        for minute in minutes {
            counts[(minute / MINUTES_PER_DAY) as usize] += 1.0;
        }
        counts
    };
    let all = by_day(all_minutes);
    let busy = by_day(busy_minutes);

    let seen_days = (0..DAYS_PER_WEEK).filter(|&day| all[day] > 0.0);
    let busy_share = |day: usize| busy[day] / all[day];
    let busiest = seen_days.clone().map(busy_share).fold(0.0, f64::max);
    seen_days
        .filter(|&day| busy_share(day) < QUIET_SHARE * busiest)
        .map(|day| 1 << day)
        .sum()
}
