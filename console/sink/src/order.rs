//! Telling new packets from late and repeated ones, with counters that wrap.

use tacit_lab::time::RealTime;
use tacit_protocol::LinkSpec;
use tacit_protocol::packet::Sender;
use tacit_recording::time::Length;

/// After this long, a packet that looks older than the last one is taken for new, so that no
/// corrupt or restarted counter can lock a node out.
const LONGEST_REORDERING: Length = Length(2 * LinkSpec::ZIGBEE.longest_hold_ms as i64);

/// The newest packet of some kind.
#[derive(Clone, Copy, Default)]
pub struct Latest {
    sender: Option<Sender>,
    heard: RealTime,
}

impl Latest {
    /// Whether `sender` is the newest packet so far, or that packet again.
    pub fn admit(&mut self, sender: Sender, now: RealTime) -> bool {
        let is_older = self.sender.is_some_and(|latest| precedes(sender, latest));
        if is_older && now - self.heard < LONGEST_REORDERING {
            return false;
        }
        self.sender = Some(sender);
        self.heard = now;
        true
    }

    pub fn is(&self, sender: Sender) -> bool {
        self.sender == Some(sender)
    }
}

fn precedes(one: Sender, other: Sender) -> bool {
    let lead = if one.boot == other.boot {
        one.sequence.wrapping_sub(other.sequence)
    } else {
        one.boot.wrapping_sub(other.boot)
    };
    lead.cast_signed() < 0
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// The highest so far, with this many numbers skipped.
    Next { skipped: u64 },
    /// One that was skipped.
    Late,
    /// One seen before, or too far back to tell.
    Repeat,
}

/// Which of the last 128 numbers have arrived.
#[derive(Clone, Copy, Default)]
pub struct Window {
    highest: u32,
    /// Bit `n` is `highest - n`. 0 before the first number.
    seen: u128,
}

impl Window {
    pub fn is_highest(&self, number: u32) -> bool {
        self.highest == number
    }

    /// For a counter of `bits` bits.
    pub fn note(&mut self, number: u32, bits: u32) -> Arrival {
        // Shifting to the top and back extends the sign of a narrower counter.
        let unused = u32::BITS - bits;
        let ahead = (number.wrapping_sub(self.highest) << unused).cast_signed() >> unused;
        if self.seen == 0 {
            self.highest = number;
            self.seen = 1;
            Arrival::Next { skipped: 0 }
        } else if ahead > 0 {
            self.highest = number;
            self.seen = self.seen.unbounded_shl(ahead.unsigned_abs()) | 1;
            Arrival::Next {
                skipped: u64::from(ahead.unsigned_abs()) - 1,
            }
        } else {
            let bit = 1u128.unbounded_shl(ahead.unsigned_abs()) & !self.seen;
            self.seen |= bit;
            if bit == 0 {
                Arrival::Repeat
            } else {
                Arrival::Late
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use tacit_protocol::BoardId;

    use super::Arrival::{Late, Next, Repeat};
    use super::*;

    #[test]
    fn a_window_follows_a_counter_round_its_end() {
        let mut window = Window::default();
        let arrivals = [65_534, 1, 65_535, 65_535, 1, 300, 2].map(|number| window.note(number, 16));
        assert_eq!(
            arrivals,
            [
                Next { skipped: 0 },
                Next { skipped: 2 },
                Late,
                Repeat,
                Repeat,
                Next { skipped: 298 },
                Repeat
            ]
        );
    }

    #[test]
    fn an_older_packet_is_refused_only_for_a_while() {
        let sender = |boot, sequence| Sender {
            node: BoardId(1),
            boot,
            sequence,
        };
        let mut latest = Latest::default();
        assert!(latest.admit(sender(65_535, 9), RealTime(0)));
        assert!(latest.admit(sender(0, 1), RealTime(10)));
        assert!(!latest.admit(sender(65_535, 10), RealTime(20)));
        assert!(latest.admit(sender(65_535, 10), RealTime(10) + LONGEST_REORDERING));
    }
}
