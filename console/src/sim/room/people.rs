//! When people are at their desks, and when their lamps are on.

use std::ops::Range;

use fastrand::Rng;
use tacit_recording::time::{DAY, HOUR, LabTime, Length, MINUTE};
use tacit_recording::{Mark, Origin, Timeline, ZoneLog};

use super::description::Desk;

const EMPTY: &str = "empty";
const OCCUPIED: &str = "occupied";

/// `span` starts at a midnight.
pub fn schedule(desk: &Desk, span: Range<LabTime>, random: &mut Rng) -> ZoneLog {
    let mark = |class: &str| Mark::Class(class.into(), Origin::Simulated);
    let mut about = |minutes: f64| MINUTE.times(minutes * (0.4 + 1.2 * random.f64()));
    let mut timeline = Timeline::default();
    timeline.paint(span.clone(), mark(EMPTY));
    for midnight in LabTime::every(DAY, span.clone()) {
        let near = |hour| midnight + HOUR.times(hour) + about(30.0) - 30 * MINUTE;
        let [mut sits_down, goes_home] = desk.hours.map(near);
        while sits_down < goes_home {
            let gets_up = sits_down + about(desk.stay_min);
            timeline.paint(sits_down..gets_up, mark(OCCUPIED));
            sits_down = gets_up + about(desk.break_min);
        }
    }
    ZoneLog {
        name: desk.name.clone(),
        spans: timeline.spans(span),
    }
}

pub fn is_in(zone: &ZoneLog, time: LabTime) -> bool {
    zone.at(time).is_some_and(|span| &*span.class == OCCUPIED)
}

/// A lamp follows its owner within minutes, but is left on for longer after the share `forgotten` of stays.
pub fn lamp(zone: &ZoneLog, forgotten: f64, random: &mut Rng) -> Timeline<bool> {
    let mut lamp = Timeline::default();
    for stay in zone.spans.iter().filter(|span| &*span.class == OCCUPIED) {
        let is_forgotten = random.f64() < forgotten;
        let mut up_to = |longest: Length| Length(random.i64(0..longest.0));
        let on = stay.start + up_to(3 * MINUTE);
        let off = stay.end + up_to(if is_forgotten { 20 * MINUTE } else { MINUTE });
        lamp.paint(on..off, true);
    }
    lamp
}
