//! When a node's part of a model's scores has moved enough to be sent.
//!
//! It is outside the band when any class's lead over any other has moved by more than the width
//! since it was last sent. So a slow drift is sent in the end, and with no patience the leads at
//! the sink are never off by more than the sum of the nodes' widths.

use tacit_protocol::uplink::Part;

use super::Rule;

/// The part that the sink holds.
///
/// ```
/// use tacit_node::settle::{DeadBand, Rule};
/// use tacit_protocol::uplink::Part;
///
/// let rule = Rule::dead_band(100, 0);
/// let mut band = DeadBand::EMPTY;
/// let mut moves = |scores: [i16; 2]| band.step(&rule, &Part::from_array(scores));
///
/// assert!(moves([0, 0]));
/// assert!(!moves([100, 100]));
/// // Neither has moved far from the first class, but one has from the other.
/// assert!(moves([-60, 60]));
/// ```
#[derive(Clone, Debug)]
pub struct DeadBand {
    /// For how many samples in a row the part has been outside the band.
    outside: u16,
    /// Empty before the first sample.
    held: Part,
}

impl DeadBand {
    pub const EMPTY: Self = Self {
        outside: 0,
        held: Part::new(),
    };

    pub fn restart(&mut self) {
        self.held.clear();
    }

    pub fn held(&self) -> &Part {
        &self.held
    }

    /// Takes a sample's part, and says whether that is now the one that is held.
    pub fn step(&mut self, rule: &Rule, part: &Part) -> bool {
        if !self.held.is_empty() {
            if self.distance(part) <= rule.threshold {
                self.outside = 0;
                return false;
            }
            if self.outside < rule.patience {
                self.outside += 1;
                return false;
            }
        }
        self.outside = 0;
        self.held.clear();
        // Both have the same room.
        let _ = self.held.extend_from_slice(part);
        true
    }

    /// The most that any class's lead over another has moved. The first class's score is always 0.
    fn distance(&self, part: &Part) -> u16 {
        let mut lowest = 0;
        let mut highest = 0;
        for (score, held) in part.iter().zip(&self.held) {
            let moved = score.saturating_sub(*held);
            lowest = moved.min(lowest);
            highest = moved.max(highest);
        }
        highest.abs_diff(lowest)
    }
}
