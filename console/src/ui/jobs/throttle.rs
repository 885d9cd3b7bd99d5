//! Keeping a reading that repeats from overlapping itself, or from hogging a core.

use std::time::{Duration, Instant};

/// To keep an idle screen cheap, a reading rests this many times as long as it took, up to a limit.
const REST_FACTOR: u32 = 100;
const LONGEST_REST: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Urgency {
    #[default]
    Routine,
    /// A key asked for it, so it does not wait for the rest to end.
    Urgent,
}

#[derive(Default)]
pub enum RefreshThrottle {
    #[default]
    Unused,
    Reading {
        since: Instant,
    },
    Resting {
        until: Instant,
    },
}

impl RefreshThrottle {
    /// Gives whether a reading may begin. If so, it counts as begun.
    pub fn try_begin(&mut self, urgency: Urgency) -> bool {
        let now = Instant::now();
        let may_begin = match *self {
            Self::Unused => true,
            Self::Reading { .. } => false,
            Self::Resting { until } => until <= now || urgency == Urgency::Urgent,
        };
        if may_begin {
            *self = Self::Reading { since: now };
        }
        may_begin
    }

    pub fn end(&mut self) {
        if let Self::Reading { since } = *self {
            let rest = (since.elapsed() * REST_FACTOR).min(LONGEST_REST);
            *self = Self::Resting {
                until: Instant::now() + rest,
            };
        }
    }
}
