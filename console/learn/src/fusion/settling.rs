//! When a zone's label follows its model. Parts change seldom, so this goes by time and not by
//! samples.

use tacit_protocol::Label;
use tacit_recording::time::{LabTime, Length};

#[derive(Clone, Copy, Debug)]
pub struct Settling {
    pub label: Label,
    /// When the label gives way, unless the model agrees with it again by then.
    pub gives_way_at: Option<LabTime>,
}

impl Settling {
    pub const UNKNOWN: Self = Self {
        label: Label::NONE,
        gives_way_at: None,
    };

    /// The model's `winner` from `time` on. Nothing waits for a first label, or for its loss.
    pub fn take(&mut self, time: LabTime, winner: Label, hold: Length) {
        let due = self.gives_way_at.unwrap_or(time + hold);
        let must_wait = winner != self.label && due > time;
        if must_wait && ![winner, self.label].contains(&Label::NONE) {
            self.gives_way_at = Some(due);
        } else {
            self.label = winner;
            self.gives_way_at = None;
        }
    }
}
