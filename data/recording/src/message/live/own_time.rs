//! When a live message's readings were taken: at the time that it gives, if that can be believed.

use std::cmp::Reverse;

use jiff::Timestamp;

use crate::message::{Field, senml};
use crate::time::{HOUR, LabTime, Length};
use crate::time_name::TimeName;

/// 2020. A board whose clock has not been set gives 1970, 2000 or 2016.
const EARLIEST: LabTime = LabTime(1_577_836_800_000);

/// Clocks of whole seconds, and a message's way, are no reason to move a reading.
const NEAR_ENOUGH: Length = Length::seconds(2);

/// A clock that is this near to whole hours behind gives local time as UTC.
const NEAR_WHOLE_HOURS: Length = Length::seconds(30);
const FURTHEST_ZONE: Length = Length::hours(12);

/// A clock that gives one time for longer than this has stopped.
const LONGEST_STANDSTILL: Length = Length::seconds(10);

#[derive(Default)]
pub(super) struct OwnClock {
    /// The last time that it gave, and when that first came.
    last: Option<(LabTime, LabTime)>,
    /// It has given a count since its start, which may grow to pass for a time.
    counts: bool,
}

impl OwnClock {
    /// A time without an offset is in nobody knows what zone, so the arrival stands for it.
    pub fn time_of(&mut self, mut times: Vec<(TimeName, &Field)>, arrival: LabTime) -> LabTime {
        times.sort_by_key(|&(name, _)| Reverse(name));
        let mut own_times = times
            .iter()
            .filter(|(_, field)| !self.counts || field.cell.parse::<u32>().is_err());
        let Some(own) = own_times.find_map(|(_, field)| instant(field, arrival)) else {
            self.counts |= times
                .iter()
                .any(|(_, field)| field.cell.parse::<u32>().is_ok());
            return arrival;
        };
        let age = arrival - own;
        let last = self.last;
        let first_arrival = last
            .filter(|&(time, _)| time == own)
            .map_or(arrival, |(_, first)| first);
        self.last = Some((own, first_arrival));

        // Messages that were held back differ in their ages.
        let is_as_old_as_last =
            last.is_none_or(|(time, arrived)| (arrived - time - age).abs() <= NEAR_WHOLE_HOURS);
        let is_in_other_zone = is_as_old_as_last && is_whole_hours(age);
        let has_stopped = arrival - first_arrival > LONGEST_STANDSTILL;
        if age <= NEAR_ENOUGH || is_in_other_zone || has_stopped {
            arrival
        } else {
            own
        }
    }
}

fn is_whole_hours(age: Length) -> bool {
    let hours = HOUR * age.share_of(HOUR).round() as i64;
    (HOUR..=FURTHEST_ZONE).contains(&hours) && (age - hours).abs() <= NEAR_WHOLE_HOURS
}

fn instant(field: &Field, arrival: LabTime) -> Option<LabTime> {
    let Ok(count) = field.cell.parse::<f64>() else {
        return field
            .cell
            .parse::<Timestamp>()
            .ok()
            .map(LabTime::from)
            .filter(|&time| time >= EARLIEST);
    };
    if field.name == senml::TIME && count <= 0.0 {
        return Some(arrival + Length::from_seconds(count.max(-1e9)))
            .filter(|&time| time >= EARLIEST);
    }
    // Seconds, milliseconds, microseconds or nanoseconds.
    let mut times = [1e3, 1.0, 1e-3, 1e-6]
        .into_iter()
        .map(|to_ms| LabTime((count * to_ms) as i64));
    times.find(|time| (EARLIEST..arrival + FURTHEST_ZONE * 2).contains(time))
}
