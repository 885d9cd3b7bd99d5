//! The lab's time, which never steps back while it follows the wall clock.

use std::time::Instant;

use tacit_lab::Clock;
use tacit_lab::time::{MINUTE, Millis, wall_clock};
use tacit_sink::Now;

/// While the system's clock is behind the lab's, the lab's runs this much slower until they meet.
const SLEW: Millis = 20;

pub struct LabClock {
    kind: Clock,
    origin: Instant,
    /// The last time that was known to be right, on both clocks. `None` before a replay's first.
    anchor: Option<Now>,
    last: Millis,
    /// `None` until the clock has been read once, and then how far it has jumped unnoticed.
    jump: Option<Millis>,
}

impl LabClock {
    /// `floor` is the last time in the lab's files.
    pub fn new(kind: Clock, floor: Option<Millis>) -> Self {
        let anchor = floor.map(|lab| Now {
            lab: lab + 1,
            real: 0,
        });
        Self {
            kind,
            origin: Instant::now(),
            anchor,
            last: floor.unwrap_or_else(wall_clock),
            jump: None,
        }
    }

    pub fn now(&mut self) -> Now {
        self.at(wall_clock(), self.origin.elapsed().as_millis() as Millis)
    }

    fn at(&mut self, wall: Millis, real: Millis) -> Now {
        if self.is_wall() {
            let slowed = self
                .anchor
                .map(|anchor| anchor.lab + (real - anchor.real) * (SLEW - 1) / SLEW);
            let ahead = self
                .anchor
                .map_or(0, |anchor| wall - anchor.lab - (real - anchor.real));
            self.jump = Some(
                self.jump
                    .map_or(0, |jump| if ahead > MINUTE { jump + ahead } else { jump }),
            );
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
    pub fn take_jump(&mut self) -> Option<Millis> {
        self.jump
            .as_mut()
            .map(std::mem::take)
            .filter(|&jump| jump > 0)
    }

    /// What [`Self::now`] last gave.
    pub fn last(&self) -> Millis {
        self.last
    }

    pub fn is_wall(&self) -> bool {
        self.kind == Clock::Wall
    }

    /// Whether the lab has a time of its own yet.
    pub fn has_begun(&self) -> bool {
        self.anchor.is_some()
    }

    pub fn follow_replay(&mut self, time: Millis) {
        (self.kind, self.last, self.anchor) =
            (Clock::Replay, time, Some(Now { lab: time, real: 0 }));
    }

    /// How far the system's clock is behind.
    pub fn lead(&self) -> Millis {
        if self.is_wall() {
            self.last - wall_clock()
        } else {
            0
        }
    }
}

#[cfg(test)]
mod tests {
    use tacit_lab::time::{HOUR, SECOND};

    use super::*;

    #[test]
    fn a_step_back_is_absorbed_and_a_step_forward_is_followed() {
        let mut clock = LabClock::new(Clock::Wall, None);
        assert_eq!(clock.at(10 * HOUR, 0).lab, 10 * HOUR);
        assert_eq!(
            clock.at(9 * HOUR + 20 * SECOND, 20 * SECOND).lab,
            10 * HOUR + 19 * SECOND
        );
        assert_eq!(clock.at(29 * HOUR, 20 * HOUR).lab, 29 * HOUR);
        assert_eq!(clock.take_jump(), None);
        assert_eq!(clock.at(40 * HOUR, 21 * HOUR).lab, 40 * HOUR);
        assert_eq!(
            [clock.take_jump(), clock.take_jump()],
            [Some(10 * HOUR), None]
        );
    }

    #[test]
    fn a_clock_that_starts_behind_the_files_does_not_rewind_the_lab() {
        assert!(LabClock::new(Clock::Wall, Some(10 * HOUR)).at(0, 0).lab > 10 * HOUR);
    }
}
