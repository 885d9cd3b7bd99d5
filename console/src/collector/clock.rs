//! The lab's time, which never steps back while it follows the wall clock.

use std::time::Instant;

use tacit_lab::Clock;
use tacit_lab::time::RealTime;
use tacit_recording::time::{LabTime, Length, MINUTE};
use tacit_sink::Now;

/// While the system's clock is behind the lab's, the lab's runs this much slower until they meet.
const SLEW: i64 = 20;

const SMALLEST_JUMP: Length = MINUTE;

pub struct LabClock {
    kind: Clock,
    origin: Instant,
    /// The last time that was known to be right, on both clocks. `None` before a replay's first.
    anchor: Option<Now>,
    last: LabTime,
    /// The time between two runs of the collector is no jump.
    has_been_read: bool,
    unreported_jump: Length,
}

impl LabClock {
    /// `floor` is the last time in the lab's files.
    pub fn new(kind: Clock, floor: Option<LabTime>) -> Self {
        let anchor = floor.map(|lab| Now {
            lab: lab + Length::MILLISECOND,
            real: RealTime(0),
        });
        Self {
            kind,
            origin: Instant::now(),
            anchor,
            last: floor.unwrap_or_else(LabTime::wall_clock),
            has_been_read: false,
            unreported_jump: Length::ZERO,
        }
    }

    pub fn now(&mut self) -> Now {
        let real = RealTime(0) + Length::from(self.origin.elapsed());
        self.at(LabTime::wall_clock(), real)
    }

    fn at(&mut self, wall: LabTime, real: RealTime) -> Now {
        if self.is_wall() {
            self.follow_wall(wall, real);
        }
        Now {
            lab: self.last,
            real,
        }
    }

    fn follow_wall(&mut self, wall: LabTime, real: RealTime) {
        self.last = wall;
        if let Some(anchor) = self.anchor {
            let elapsed = real - anchor.real;
            let ahead = wall - (anchor.lab + elapsed);
            if self.has_been_read && ahead > SMALLEST_JUMP {
                self.unreported_jump += ahead;
            }
            self.last = wall.max(anchor.lab + elapsed * (SLEW - 1) / SLEW);
        }
        if self.last == wall {
            self.anchor = Some(Now { lab: wall, real });
        }
        self.has_been_read = true;
    }

    /// How far the system's clock has jumped forward since this was last asked.
    pub fn take_jump(&mut self) -> Option<Length> {
        let jump = std::mem::take(&mut self.unreported_jump);
        (jump > Length::ZERO).then_some(jump)
    }

    /// What [`Self::now`] last gave.
    pub fn last(&self) -> LabTime {
        self.last
    }

    pub fn is_wall(&self) -> bool {
        self.kind == Clock::Wall
    }

    /// Whether the lab has a time of its own yet.
    pub fn has_begun(&self) -> bool {
        self.anchor.is_some()
    }

    pub fn follow_replay(&mut self, time: LabTime) {
        self.kind = Clock::Replay;
        self.last = time;
        self.anchor = Some(Now {
            lab: time,
            real: RealTime(0),
        });
    }

    /// How far the system's clock is behind.
    pub fn lead(&self) -> Length {
        if self.is_wall() {
            self.last - LabTime::wall_clock()
        } else {
            Length::ZERO
        }
    }
}

#[cfg(test)]
mod tests {
    use tacit_recording::time::{HOUR, SECOND};

    use super::*;

    #[test]
    fn a_step_back_is_absorbed_and_a_step_forward_is_followed() {
        let mut clock = LabClock::new(Clock::Wall, None);
        let mut time_at = |wall: Length, real: Length| {
            let now = clock.at(LabTime(0) + wall, RealTime(0) + real);
            (now.lab - LabTime(0), clock.take_jump())
        };
        assert_eq!(time_at(10 * HOUR, Length::ZERO), (10 * HOUR, None));
        assert_eq!(
            time_at(9 * HOUR + 20 * SECOND, 20 * SECOND),
            (10 * HOUR + 19 * SECOND, None)
        );
        assert_eq!(time_at(29 * HOUR, 20 * HOUR), (29 * HOUR, None));
        assert_eq!(time_at(40 * HOUR, 21 * HOUR), (40 * HOUR, Some(10 * HOUR)));
        assert_eq!(clock.take_jump(), None);
    }

    #[test]
    fn a_clock_that_starts_behind_the_files_does_not_rewind_the_lab() {
        let floor = LabTime(0) + 10 * HOUR;
        let mut clock = LabClock::new(Clock::Wall, Some(floor));
        assert!(clock.at(LabTime(0), RealTime(0)).lab > floor);
    }
}
