//! When a live message's readings were taken: at the time that it gives, if that can be believed.

use std::cmp::Reverse;

use jiff::Timestamp;

use crate::message::{Field, senml};
use crate::time::{HOUR, LabTime, Length};
use crate::time_name::TimeName;

/// 2020. A board whose clock has not been set gives 1970, 2000 or 2016.
const EARLIEST: LabTime = LabTime(1_577_836_800_000);

/// Clocks of whole seconds, and the time on the way, are no reason to move a reading.
const NEAR_ENOUGH: Length = Length::seconds(2);

/// A clock that is this near to whole hours behind gives local time as UTC.
const NEAR_WHOLE_HOURS: Length = Length::seconds(30);
const FURTHEST_ZONE: Length = Length::hours(12);

/// A clock that gives one time for longer than this has stopped.
const LONGEST_STANDSTILL: Length = Length::seconds(10);

#[derive(Default)]
pub(super) struct OwnClock {
    last: Option<GivenTime>,
    /// The device has given a count since its start, which may grow to pass for a time.
    has_given_count: bool,
}

#[derive(Clone, Copy)]
struct GivenTime {
    time: LabTime,
    first_arrival: LabTime,
}

impl GivenTime {
    fn age(self) -> Length {
        self.first_arrival - self.time
    }
}

impl OwnClock {
    /// The zone of a time without an offset is unknown, so the arrival stands for such a time.
    pub fn time_of(&mut self, mut times: Vec<(TimeName, &Field)>, arrival: LabTime) -> LabTime {
        times.sort_by_key(|&(name, _)| Reverse(name));
        let is_count = |field: &Field| field.cell.parse::<u32>().is_ok();
        let mut believable = times
            .iter()
            .filter(|(_, field)| !(self.has_given_count && is_count(field)));
        let Some(own) = believable.find_map(|(_, field)| instant(field, arrival)) else {
            self.has_given_count |= times.iter().any(|(_, field)| is_count(field));
            return arrival;
        };
        let age = arrival - own;
        let first_arrival = match self.last {
            Some(last) if last.time == own => last.first_arrival,
            _ => arrival,
        };
        let last = self.last.replace(GivenTime {
            time: own,
            first_arrival,
        });

        // Messages that were held back differ in their ages.
        let is_as_old_as_last =
            last.is_none_or(|last| (last.age() - age).abs() <= NEAR_WHOLE_HOURS);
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
        let time = LabTime::from(field.cell.parse::<Timestamp>().ok()?);
        return (time >= EARLIEST).then_some(time);
    };
    if field.name == senml::TIME && count <= 0.0 {
        let time = arrival + Length::from_seconds(count.max(-1e9));
        return (time >= EARLIEST).then_some(time);
    }
    // Seconds, milliseconds, microseconds or nanoseconds.
    let mut times = [1e3, 1.0, 1e-3, 1e-6]
        .into_iter()
        .map(|to_ms| LabTime((count * to_ms) as i64));
    times.find(|time| (EARLIEST..arrival + FURTHEST_ZONE * 2).contains(time))
}
