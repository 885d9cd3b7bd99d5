//! Working days, weekends and holidays.

use fastrand::Rng;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Deserialize;
use tacit_recording::time::{DAY, HOUR, LabTime};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Calendar {
    weekend_use: f64,
    absence: f64,
    holidays: Vec<u32>,
}

#[derive(Clone, Copy)]
pub struct Day {
    /// The first is 0.
    pub number: u32,
    pub midnight: LabTime,
    pub date: Date,
    pub is_weekend: bool,
    pub is_holiday: bool,
}

/// Without a calendar, every day is a working day.
pub fn days(calendar: Option<&Calendar>, start: LabTime, count: u32, zone: &TimeZone) -> Vec<Day> {
    let day = |number| {
        let midnight = start + i64::from(number) * DAY;
        // At noon, daylight saving cannot change the date.
        let date = (midnight + 12 * HOUR).date(zone);
        Day {
            number,
            midnight,
            date,
            is_weekend: calendar.is_some() && date.weekday().to_monday_one_offset() > 5,
            is_holiday: calendar.is_some_and(|calendar| calendar.holidays.contains(&number)),
        }
    };
    (0..count).map(day).collect()
}

impl Calendar {
    /// Whether a desk is used at all on `day`.
    pub fn is_used(&self, day: &Day, random: &mut Rng) -> bool {
        let chance = if day.is_holiday {
            0.0
        } else if day.is_weekend {
            self.weekend_use
        } else {
            1.0 - self.absence
        };
        random.f64() < chance
    }
}
