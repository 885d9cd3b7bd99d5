//! Telling what history costs from what a node would have sent anyway.

use tacit_recording::time::{LabTime, Length};

/// When a node would send its next heartbeat if it kept no history. A block that goes by itself
/// puts the real one off, so only one that comes before that time is a packet more.
#[derive(Clone, Copy, Debug, Default)]
pub struct UsualHeartbeats {
    due: Option<LabTime>,
}

impl UsualHeartbeats {
    /// A first answer counts as a change too.
    pub fn note_change(&mut self, now: LabTime, heartbeat: Length) {
        self.due = Some(now + heartbeat);
    }

    pub fn note_heartbeat(&mut self, now: LabTime, heartbeat: Length) {
        let next = self.due.unwrap_or(now) + heartbeat;
        self.due = Some(next.clamp(now, now + heartbeat));
    }

    /// Tells whether the block takes a heartbeat's place.
    pub fn note_block(&mut self, now: LabTime, heartbeat: Length) -> bool {
        let is_due = self.due.is_some_and(|due| due <= now);
        if is_due {
            self.note_heartbeat(now, heartbeat);
        }
        is_due
    }
}
