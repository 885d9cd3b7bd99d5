//! Changes of the digital pins that are still to come.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::room::Room;
use crate::time::{NEVER, Ticks, to_ticks};

/// A high level on a digital pin, as from a PIR or a contact.
#[derive(Clone, Copy, Debug)]
pub struct Pulse {
    pub pin: u8,
    /// From now until it rises.
    pub after: Duration,
    pub length: Duration,
    /// How often the contact springs back, at each end of the pulse.
    pub bounces: u32,
}

/// How long a bouncing contact stays on either side.
const BOUNCE: Duration = Duration::from_micros(350);

/// Each pin's next levels, by their times.
#[derive(Default)]
pub(crate) struct Signals(BTreeMap<(Ticks, u8), bool>);

impl Signals {
    pub fn add(&mut self, pulse: Pulse, now: Ticks) {
        for (edge, level) in [(pulse.after, true), (pulse.after + pulse.length, false)] {
            for step in 0..=2 * pulse.bounces {
                let time = now + to_ticks(edge + step * BOUNCE);
                self.0.insert((time, pulse.pin), level == (step % 2 == 0));
            }
        }
    }

    /// Makes the changes that are due, and tells when the next is.
    pub fn apply(&mut self, room: &mut Room, now: Ticks) -> Ticks {
        while let Some(change) = self.0.first_entry() {
            let (time, pin) = *change.key();
            if time > now {
                return time;
            }
            room.set_digital(pin, change.remove());
        }
        NEVER
    }
}
