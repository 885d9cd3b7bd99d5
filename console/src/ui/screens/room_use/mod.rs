//! Use: what happened in the room, by hour, by visit and by day.

mod days;
mod draw;
mod heat_map;

use color_eyre::eyre::Result;
use tacit_recording::time::{LabTime, Length, MINUTE, WEEK};
use tacit_study::room_use::{Basis, PlaceUse, RoomUse};

use crate::ui::action::UseAction;
use crate::ui::command::Command;
use crate::ui::format;
use crate::ui::jobs::{Job, RefreshThrottle, Urgency};
use crate::ui::movement::stepped;
use crate::ui::shared::Shared;
use crate::workflow::room_use::Query;

/// How far back the screen looks. `None` is to the start.
const PERIODS: [Option<Length>; 4] = [
    Some(WEEK),
    Some(Length::days(28)),
    Some(Length::days(91)),
    None,
];

#[derive(Default)]
pub struct UseScreen {
    query: Query,
    /// `None` until the first reading is back. That may have found nothing, or failed.
    found: Option<Result<Option<RoomUse>, String>>,
    read_for: Option<UseVersion>,
    throttle: RefreshThrottle,
    /// A position among the room and its zones.
    place: usize,
    /// The selected day, counted from the latest.
    day_row: usize,
}

/// When any of these changes, the lab is read again.
#[derive(PartialEq)]
struct UseVersion {
    query: Query,
    labels_version: u32,
    minute: LabTime,
}

impl UseScreen {
    pub fn handle(&mut self, action: UseAction) {
        match action {
            UseAction::SelectZone(way) => {
                let count = self.room_use().map_or(0, |own| own.places().count());
                self.place = (self.place + count).saturating_add_signed(way.step()) % count.max(1);
            }
            UseAction::SelectDay(rows) => {
                let shown = self.room_use().zip(self.place());
                let count =
                    shown.map_or(0, |(own, place)| place.day_rows(&own.scope.time_zone).len());
                self.day_row = stepped(self.day_row.min(count.saturating_sub(1)), rows, count);
            }
            UseAction::Zoom(zoom) => {
                let present = PERIODS.iter().position(|&own| own == self.query.latest);
                self.query.latest =
                    PERIODS[stepped(present.unwrap_or(0), zoom.step(), PERIODS.len())];
            }
            UseAction::NextBasis => {
                let all = Basis::ALL.into_iter().cycle();
                let mut from_present = all.skip_while(|&own| own != self.query.basis);
                self.query.basis = from_present.nth(1).unwrap_or_default();
            }
        }
    }

    pub fn refresh(&mut self, shared: &Shared) -> Vec<Command> {
        let now = shared.snapshot.now;
        let wanted = UseVersion {
            query: self.query.clone(),
            labels_version: shared.snapshot.labels_version,
            minute: now.rounded_down(MINUTE),
        };
        let urgency = match &self.read_for {
            Some(last) if *last == wanted => return Vec::new(),
            Some(last) if last.query == wanted.query => Urgency::Routine,
            _ => Urgency::Urgent,
        };
        if !self.throttle.try_begin(urgency) {
            return Vec::new();
        }
        self.read_for = Some(wanted);
        let query = self.query.clone();
        vec![Command::Run(Job::ReadUse { query, now })]
    }

    pub fn finish_job(&mut self, found: Result<Option<RoomUse>>) {
        self.throttle.end();
        self.found = Some(found.map_err(|error| format::error(&error)));
    }

    fn room_use(&self) -> Option<&RoomUse> {
        self.found.as_ref()?.as_ref().ok()?.as_ref()
    }

    fn place(&self) -> Option<&PlaceUse> {
        self.room_use()?.places().take(self.place + 1).last()
    }
}
