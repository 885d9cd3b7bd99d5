//! The lab's time, which never steps back while it follows the wall clock.

use std::time::Instant;

use tacit_lab::Clock;
use tacit_lab::time::RealTime;
use tacit_recording::time::{LabTime, Length, MINUTE};
use tacit_sink::Now;

/// While the system's clock is behind the lab's, the lab's runs this much slower until they meet.
const SLEW: i64 = 20;

pub struct LabClock {
    kind: Clock,
    origin: Instant,
    /// The last time that was known to be right, on both clocks. `None` before a replay's first.
    anchor: Option<Now>,
    last: LabTime,
    /// `None` until the clock has been read once, and then how far it has jumped unnoticed.
    jump: Option<Length>,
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
            jump: None,
        }
    }

    pub fn now(&mut self) -> Now {
        self.at(
            LabTime::wall_clock(),
            RealTime(0) + Length::from(self.origin.elapsed()),
        )
    }

    fn at(&mut self, wall: LabTime, real: RealTime) -> Now {
        if self.is_wall() {
            let slowed = self
                .anchor
                .map(|anchor| anchor.lab + (real - anchor.real) * (SLEW - 1) / SLEW);
            let ahead = self.anchor.map_or(Length::ZERO, |anchor| {
                wall - anchor.lab - (real - anchor.real)
            });
            self.jump = Some(self.jump.map_or(Length::ZERO, |jump| {
                if ahead > MINUTE { jump + ahead } else { jump }
            }));
            if slowed.is_none_or(|slowed| wall >= slowed) {
                self.anchor = Some(Now { lab: wall, real });
            }
            self.last = wall.max(slowed.unwrap_or(wall));
        }
        Now {
            lab: self.last,
            real,
        }
    }

    /// How far the system's clock has jumped forward since this was last asked.
    pub fn take_jump(&mut self) -> Option<Length> {
        self.jump
            .as_mut()
            .map(std::mem::take)
            .filter(|&jump| jump > Length::ZERO)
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
        (self.kind, self.last, self.anchor) = (
            Clock::Replay,
            time,
            Some(Now {
                lab: time,
                real: RealTime(0),
            }),
        );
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
        assert!(
            LabClock::new(Clock::Wall, Some(floor))
                .at(LabTime(0), RealTime(0))
                .lab
                > floor
        );
    }
}
