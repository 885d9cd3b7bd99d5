//! When people are at their desks, and when their lamps are on.

use std::ops::Range;

use fastrand::Rng;
use serde::Deserialize;
use tacit_recording::time::{DAY, HOUR, LabTime, Length, MINUTE};
use tacit_recording::{Mark, Origin, Timeline, ZoneLog};

use super::calendar::{Calendar, Day};
use super::description::{Desk, Habit};

const EMPTY: &str = "empty";
const OCCUPIED: &str = "occupied";

/// The share of a timetable's bookings to which nobody comes.
const CANCELLED: f64 = 0.25;
/// On average, one or two people use a bookable room unannounced this often.
const DROP_IN_EVERY: Length = Length::hours(4);
/// A lamp that is left on burns until somebody passes, at most this much later.
const LONGEST_LEFT_ON: Length = Length::hours(16);

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lights {
    left_on: f64,
    left_off: f64,
}

/// How many people are at one desk.
pub struct Presence(Timeline<u8>);

impl Presence {
    pub fn of(desk: &Desk, days: &[Day], calendar: Option<&Calendar>, random: &mut Rng) -> Self {
        let mut presence = Self(Timeline::default());
        let timetable_seed = random.get_seed();
        for day in days {
            if calendar.is_some_and(|calendar| !calendar.is_used(day, random)) {
                continue;
            }
            match desk.habit {
                Habit::Routine => presence.add_routine(desk, day, random),
                Habit::AnyHour => {
                    let pause = MINUTE.times(desk.break_min);
                    presence.add_visits(desk, day, pause, desk.people, random);
                }
                Habit::Bookings => {
                    presence.add_visits(desk, day, DROP_IN_EVERY, Some(2), random);
                    presence.add_bookings(desk, day, timetable_seed, random);
                }
            }
        }
        presence
    }

    pub fn at(&self, time: LabTime) -> f64 {
        f64::from(*self.0.at(time))
    }

    /// The desk's ground truth.
    pub fn labels(&self, desk: &Desk, span: Range<LabTime>) -> ZoneLog {
        if desk.counted {
            self.head_counts(desk, span)
        } else {
            self.occupancy(desk, span)
        }
    }

    pub fn occupancy(&self, desk: &Desk, span: Range<LabTime>) -> ZoneLog {
        let mark = |&people: &u8| {
            let class = if people == 0 { EMPTY } else { OCCUPIED };
            Mark::Class(class.into(), Origin::Simulated)
        };
        ZoneLog {
            name: desk.name.clone(),
            spans: self.0.map(span.clone(), mark).spans(span),
            holds_numbers: false,
            empty: None,
        }
    }

    fn head_counts(&self, desk: &Desk, span: Range<LabTime>) -> ZoneLog {
        let mark = |people: &u8| Mark::Class(people.to_string().into(), Origin::Simulated);
        ZoneLog {
            name: desk.name.clone(),
            spans: self.0.map(span.clone(), mark).spans(span),
            holds_numbers: true,
            empty: None,
        }
    }

    fn add_routine(&mut self, desk: &Desk, day: &Day, random: &mut Rng) {
        let near = |hour| day.midnight + HOUR.times(hour) + about(30.0, random) - 30 * MINUTE;
        let [mut sits_down, goes_home] = desk.hours.map(near);
        while sits_down < goes_home {
            let gets_up = sits_down + about(desk.stay_min, random);
            self.0.paint(sits_down..gets_up, party(desk.people, random));
            sits_down = gets_up + about(desk.break_min, random);
        }
    }

    /// Visits that are as likely at one of the desk's hours as at another, about `pause` apart.
    fn add_visits(
        &mut self,
        desk: &Desk,
        day: &Day,
        pause: Length,
        most: Option<u8>,
        random: &mut Rng,
    ) {
        let [mut time, closes] = desk.hours.map(|hour| day.midnight + HOUR.times(hour));
        loop {
            let comes = time + pause.times(-(1.0 - random.f64()).ln());
            if comes >= closes {
                return;
            }
            time = comes + about(desk.stay_min, random);
            self.0.paint(comes..time, party(most, random));
        }
    }

    /// Bookings start on the hour, and are the same on each day of the week.
    fn add_bookings(&mut self, desk: &Desk, day: &Day, timetable_seed: u64, random: &mut Rng) {
        let weekday = day.date.weekday().to_monday_zero_offset().unsigned_abs();
        let mut timetable = Rng::with_seed(timetable_seed ^ u64::from(weekday)).fork();
        let [mut free_from, closes] = desk.hours.map(|hour| HOUR.times(hour));
        loop {
            let pause = MINUTE.times(2.0 * desk.break_min * timetable.f64());
            let start = (free_from + pause + 30 * MINUTE) / HOUR * HOUR;
            if start >= closes.min(DAY) {
                return;
            }
            let length = about(desk.stay_min, &mut timetable);
            let people = party(desk.people, &mut timetable);
            if random.f64() >= CANCELLED {
                let comes = day.midnight + start - about(6.0, random);
                let leaves = day.midnight + start + length.times(0.7 + 0.4 * random.f64());
                self.0
                    .paint(comes..leaves, random.u8(people.div_ceil(2)..=people));
            }
            free_from = start + length.max(HOUR);
        }
    }
}

fn about(minutes: f64, random: &mut Rng) -> Length {
    MINUTE.times(minutes * (0.4 + 1.2 * random.f64()))
}

/// How many people come together.
fn party(most: Option<u8>, random: &mut Rng) -> u8 {
    most.map_or(1, |most| random.u8(1..=most.max(1)))
}

/// When a desk's lamp is on. It follows its owner within minutes, but after the share `forgotten`
/// of stays it is left on for longer.
pub fn lamp(
    zone: &ZoneLog,
    forgotten: f64,
    lights: Option<&Lights>,
    random: &mut Rng,
) -> Timeline<bool> {
    let mut lamp = Timeline::default();
    for stay in zone.spans.iter().filter(|span| &*span.class == OCCUPIED) {
        let mut longest_lag = if random.f64() < forgotten {
            20 * MINUTE
        } else {
            MINUTE
        };
        if let Some(lights) = lights {
            if random.f64() < lights.left_off {
                continue;
            }
            if random.f64() < lights.left_on {
                longest_lag = LONGEST_LEFT_ON;
            }
        }
        let mut up_to = |longest: Length| Length(random.i64(0..longest.0));
        let on = stay.start + up_to(3 * MINUTE);
        let off = stay.end + up_to(longest_lag);
        if lights.is_some() {
            // Whoever leaves also turns off a lamp that they found on.
            lamp.paint(off..LabTime::MAX, false);
        }
        lamp.paint(on..off, true);
    }
    lamp
}
