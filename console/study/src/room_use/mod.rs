//! What happened in the room: its use by hour and weekday, its visits, and each day's first arrival
//! and last departure.
//!
//! Time with neither a label nor a fresh belief is unknown. It never counts as empty or as in use.

mod days;
mod json;
mod presence;
mod tally;
#[cfg(test)]
mod tests;
mod visits;
mod week;
mod wording;

use std::ops::Range;
use std::sync::Arc;

use jiff::tz::TimeZone;
use tacit_learn::Belief;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Mark, Timeline, compare_classes};

pub use self::days::{Bound, DayUse};
pub use self::presence::{Basis, Presence};
pub use self::tally::Tally;
pub use self::visits::{LengthBin, Visit, Visits};
pub use self::week::{WEEKDAYS, Week};
pub use self::wording::{DayRow, LEGEND, hours};

/// The name of all zones together.
const ROOM: &str = "all zones";

/// What is to be worked out.
#[derive(Clone, Debug)]
pub struct Scope {
    pub span: Range<LabTime>,
    pub time_zone: TimeZone,
    pub basis: Basis,
    /// An absence up to this long does not end a visit.
    pub longest_break: Length,
}

/// How many people a class means, if that is known.
pub type PeopleOfClass<'a> = dyn Fn(&str) -> Option<u32> + 'a;

/// What is known of one zone.
pub struct Evidence<'a> {
    pub name: String,
    pub labels: Timeline<Mark>,
    pub beliefs: Timeline<Belief>,
    pub people: Box<PeopleOfClass<'a>>,
    /// Whether those are a count, and not only nobody or somebody.
    pub has_head_count: bool,
}

#[derive(Clone, Debug)]
pub struct RoomUse {
    pub scope: Scope,
    pub simulated: bool,
    pub zones: Vec<PlaceUse>,
    /// All zones together, if there are several. It is in use when any is, and empty when all are.
    pub room: Option<PlaceUse>,
    /// Sentences on the zones that it could say little or nothing of.
    pub remarks: Vec<String>,
}

/// Of one zone, or of them all.
#[derive(Clone, Debug)]
pub struct PlaceUse {
    pub name: String,
    pub has_head_count: bool,
    /// `None` while it is unknown.
    pub presence: Timeline<Option<Presence>>,
    pub total: Tally,
    /// How long a zone had each class, unless it has a head count.
    pub classes: Vec<(Arc<str>, Length)>,
    pub week: Week,
    pub visits: Visits,
    /// Every day of the span, in order.
    pub days: Vec<DayUse>,
}

impl RoomUse {
    pub fn new(scope: Scope, evidence: &[Evidence]) -> Self {
        let of_zone = |zone: &Evidence| {
            let presence = Presence::of_zone(zone, &scope);
            PlaceUse::new(&zone.name, zone.has_head_count, presence, &scope)
        };
        let zones = Vec::from_iter(evidence.iter().map(of_zone));
        // A zone that nothing was ever known of would keep the room from ever being empty.
        let (known, unknown): (Vec<_>, Vec<_>) =
            zones.iter().partition(|zone| zone.total.share().is_some());
        let room = (known.len() > 1).then(|| {
            let parts = Vec::from_iter(known.iter().map(|zone| &zone.presence));
            let presence = Timeline::merge(scope.span.clone(), &parts, Presence::of_all);
            PlaceUse::new(ROOM, true, presence, &scope)
        });
        let left_out = wording::left_out_of_room(&unknown).filter(|_| room.is_some());
        Self {
            remarks: Vec::from_iter(left_out),
            scope,
            simulated: false,
            zones,
            room,
        }
    }

    /// The whole room first.
    pub fn places(&self) -> impl Iterator<Item = &PlaceUse> {
        self.room.iter().chain(&self.zones)
    }
}

impl PlaceUse {
    fn new(
        name: &str,
        has_head_count: bool,
        presence: Timeline<Option<Presence>>,
        scope: &Scope,
    ) -> Self {
        let visits = Visits::of(&presence, scope);
        Self {
            name: name.to_owned(),
            has_head_count,
            total: Tally::of(&presence, scope.span.clone()),
            classes: if has_head_count {
                Vec::new()
            } else {
                time_by_class(&presence, scope)
            },
            week: Week::of(&presence, scope),
            days: DayUse::all(&presence, &visits.all, scope),
            visits,
            presence,
        }
    }
}

fn time_by_class(presence: &Timeline<Option<Presence>>, scope: &Scope) -> Vec<(Arc<str>, Length)> {
    let mut classes: Vec<(Arc<str>, Length)> = Vec::new();
    for (stretch, presence) in presence.stretches(scope.span.clone()) {
        let Some(class) = presence.as_ref().and_then(|own| own.class.as_ref()) else {
            continue;
        };
        let length = stretch.end - stretch.start;
        match classes.iter_mut().find(|(known, _)| known == class) {
            Some((_, total)) => *total += length,
            None => classes.push((Arc::clone(class), length)),
        }
    }
    classes.sort_by(|(one, _), (other, _)| compare_classes(one, other));
    classes
}
