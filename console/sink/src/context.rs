//! What the sink borrows from the lab for the length of a call.

use tacit_lab::time::RealTime;
use tacit_lab::{Config, Labels, Roster};
use tacit_recording::time::LabTime;

/// The lab's clock may be a replay's. Waiting for a reply takes real time all the same.
#[derive(Clone, Copy, Debug, Default)]
pub struct Now {
    pub lab: LabTime,
    pub real: RealTime,
}

/// For calls that may change the roster.
pub struct LabContext<'a> {
    pub config: &'a Config,
    pub roster: &'a mut Roster,
    pub now: Now,
    /// If not, no node is told the time.
    pub is_clock_trusted: bool,
}

/// For calls that only describe the lab.
#[derive(Clone, Copy)]
pub struct LabView<'a> {
    pub config: &'a Config,
    pub roster: &'a Roster,
    pub labels: &'a Labels,
    pub now: LabTime,
}

/// When something reached its link or its gateway.
#[derive(Clone, Copy, Debug)]
pub struct Arrived {
    pub time: LabTime,
    /// It had waited for an unknown time, so `time` is only the latest that it can have been.
    pub is_untimed: bool,
}

impl Arrived {
    pub fn at(time: LabTime) -> Self {
        Self {
            time,
            is_untimed: false,
        }
    }
}
