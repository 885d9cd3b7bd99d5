//! An invented office, sampled every five minutes from a Monday on.

use std::f64::consts::PI;
use std::fmt::Write;
use std::ops::Range;

use jiff::tz::TimeZone;
use tacit_recording::time::{DAY, HOUR, LabTime, Length};
use tacit_recording::{ReadOptions, Recording};

/// 2 March 2026.
pub const MONDAY: LabTime = LabTime(1_772_409_600_000);
pub const PERIOD: Length = Length::minutes(5);

#[derive(Clone, Copy)]
pub struct Moment {
    pub time: LabTime,
    pub people: u32,
    pub light: f64,
    pub temperature: f64,
}

pub fn at(day: i64, hour: i64) -> LabTime {
    MONDAY + DAY * day + HOUR * hour
}

/// It is in use from 9 to 12 and from 13 to 18 on working days, but for a `holiday`.
pub fn moments(days: Range<i64>, holiday: Option<i64>) -> Vec<Moment> {
    let mut random = fastrand::Rng::with_seed(days.start as u64);
    let times = LabTime::every(PERIOD, at(days.start, 0)..at(days.end, 0));
    let moment = |time: LabTime| {
        let day = (time - MONDAY) / DAY;
        let hour = ((time - MONDAY) % DAY).share_of(HOUR);
        let is_open = day % 7 < 5 && Some(day) != holiday;
        let people = match hour {
            9.0..12.0 if is_open => 1,
            13.0..18.0 if is_open => 2,
            _ => 0,
        };
        let daylight = 80.0 * ((hour - 7.0) / 10.0 * PI).sin().max(0.0);
        let lamps = [0.0, 400.0, 500.0][people as usize];
        Moment {
            time,
            people,
            light: ((daylight + lamps) * (1.0 + random.f64() / 50.0)).round(),
            temperature: 20.0 + daylight / 40.0 + f64::from(random.u8(..10)) / 50.0,
        }
    };
    times.map(moment).collect()
}

pub fn with(mut moments: Vec<Moment>, change: impl Fn(&mut Moment)) -> Vec<Moment> {
    moments.iter_mut().for_each(change);
    moments
}

pub fn csv(moments: &[Moment]) -> String {
    let mut text = "time,light,temperature,label\n".to_owned();
    for moment in moments {
        let time = moment.time.format(&TimeZone::UTC, "%F %T");
        let label = ["empty", "occupied"][usize::from(moment.people > 0)];
        let (light, temperature) = (moment.light, moment.temperature);
        writeln!(text, "{time},{light},{temperature:.2},{label}").unwrap();
    }
    text
}

pub fn recording(moments: &[Moment]) -> Recording {
    let read = tacit_recording::read_bytes(csv(moments).as_bytes(), &ReadOptions::default());
    read.unwrap().0
}
