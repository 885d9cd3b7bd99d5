//! What a simulation found, and the promises that it is held to.

use tacit_learn::heartbeat_bound;
use tacit_recording::time::{HOUR, Length};

use super::radio::MAX_DELAY;

pub const HEARTBEAT: Length = HOUR;

/// The sink is ticked this often, and every second while it has just spoken.
pub const TICK: Length = Length::seconds(15);

/// The stated bound, the delay of the packet that it counts from, and the simulation's own step.
pub fn longest_allowed_error() -> Length {
    heartbeat_bound(HEARTBEAT) + MAX_DELAY + TICK
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    pub packets: u64,
    pub uploads: u64,
    pub reboots: u64,
    pub outages: u64,
    /// Boots in which the sequence number wrapped.
    pub wraps: u64,
    /// Samples at which the node ran no whole model, or answered otherwise than its model does.
    pub unsound_answers: u64,
    pub samples_logged_twice: u64,
    /// Clear spells that ended without the wanted model running and verified.
    pub unfinished_uploads: u64,
    pub longest_error: Length,
    pub longest_recovery: Length,
}

impl Outcome {
    pub fn merge(self, other: Self) -> Self {
        Self {
            packets: self.packets + other.packets,
            uploads: self.uploads + other.uploads,
            reboots: self.reboots + other.reboots,
            outages: self.outages + other.outages,
            wraps: self.wraps + other.wraps,
            unsound_answers: self.unsound_answers + other.unsound_answers,
            samples_logged_twice: self.samples_logged_twice + other.samples_logged_twice,
            unfinished_uploads: self.unfinished_uploads + other.unfinished_uploads,
            longest_error: self.longest_error.max(other.longest_error),
            longest_recovery: self.longest_recovery.max(other.longest_recovery),
        }
    }

    pub fn keeps_every_promise(&self) -> bool {
        self.unsound_answers == 0
            && self.samples_logged_twice == 0
            && self.unfinished_uploads == 0
            && self.longest_error <= longest_allowed_error()
            && self.longest_recovery <= HEARTBEAT
    }
}
