//! When the samples of a block of history were taken.
//!
//! A node gives lengths by its own clock, which on a sleeping ATmega may be a tenth off. A block that
//! follows the last one has a true time at each end of those lengths, so the error can be taken out.

use std::ops::Range;

use tacit_lab::HistoryBlock;
use tacit_protocol::uplink::History;
use tacit_recording::time::{LabTime, Length, MINUTE, SECOND};

/// More than any node's clock is off by.
const LARGEST_DRIFT: f64 = 0.15;

/// A link's delay would pass for drift in anything shorter.
const SHORTEST_MEASURE: Length = Length(10 * MINUTE.0);

/// A node's clock goes round in this time.
const LONGEST_AGE: Length = Length(u32::MAX as i64);

/// A block is repeated only until the next is sent, but a network may deliver it after a few more.
const LATEST_REPEAT: u8 = 8;

/// Where a node's history has got to.
#[derive(Default)]
pub struct BlockTimes {
    last: Option<LastBlock>,
    /// True time for each unit of the node's, as last measured.
    clock_rate: Option<f64>,
}

#[derive(Clone, Copy)]
struct LastBlock {
    boot: u16,
    number: u8,
    end: LabTime,
}

#[derive(Debug, PartialEq)]
pub struct Placed {
    /// From the sample before its first, to its last.
    pub span: Range<LabTime>,
    /// Nothing lies between the last block and this one.
    pub follows: bool,
    /// It has waited for longer than the node can count.
    pub is_untimed: bool,
}

impl BlockTimes {
    pub fn after(block: &HistoryBlock) -> Self {
        let last = LastBlock {
            boot: block.boot,
            number: block.number,
            end: block.end,
        };
        Self {
            last: Some(last),
            clock_rate: None,
        }
    }

    /// `None` for a block that has come before.
    pub fn place(&mut self, boot: u16, history: &History, arrived: LabTime) -> Option<Placed> {
        let age = Length(history.age.ms() as i64);
        let length = Length(history.block.span.ms() as i64);
        let number = history.block.number;
        let rate = self.clock_rate.unwrap_or(1.0);
        let end = arrived - age.times(rate);
        let mut placed = Placed {
            span: end - length.times(rate)..end,
            follows: false,
            is_untimed: false,
        };

        if let Some(last) = self.last.filter(|last| last.boot == boot) {
            let elapsed = arrived - last.end;
            let doubt = elapsed.times(LARGEST_DRIFT) + SECOND;
            if last.number.wrapping_sub(number) < LATEST_REPEAT && end - last.end <= doubt + MINUTE
            {
                return None;
            }
            placed.follows = number == last.number.wrapping_add(1);
            placed.is_untimed = elapsed > LONGEST_AGE && (elapsed - age - length).abs() > doubt;
            if placed.follows && (elapsed - age - length).abs() <= doubt {
                let rate = elapsed.share_of(age + length);
                placed.span = last.end..last.end + length.times(rate);
                self.clock_rate = (elapsed >= SHORTEST_MEASURE)
                    .then_some(rate)
                    .or(self.clock_rate);
            }
        }
        let end = placed.span.end;
        self.last = Some(LastBlock { boot, number, end });
        Some(placed)
    }
}

#[cfg(test)]
mod tests {
    use tacit_protocol::history::{Block, RoughMs};
    use tacit_protocol::wire::{List, Rest};
    use tacit_recording::time::{DAY, HOUR};

    use super::*;

    const START: LabTime = LabTime(1_800_000_000_000);

    /// An hour long by the node's clock.
    fn block(number: u8, age: Length) -> History {
        History {
            age: RoughMs::of(age.0 as u32),
            block: Block {
                plan: 1,
                number,
                samples: 120,
                span: RoughMs::of(HOUR.as_node_ms()),
                bits: Rest(List::new()),
            },
        }
    }

    fn after_first_block() -> BlockTimes {
        let mut times = BlockTimes::default();
        times.place(1, &block(255, Length::ZERO), START);
        times
    }

    #[test]
    fn three_days_by_a_slow_clock_get_their_true_times() {
        let mut times = after_first_block();
        let true_hour = HOUR.times(1.08);
        let arrived = START + true_hour * 72;
        for number in 0..72 {
            let placed = times
                .place(1, &block(number, HOUR * (71 - i64::from(number))), arrived)
                .unwrap();
            let error = placed.span.end - (START + true_hour * (i64::from(number) + 1));
            assert!(
                placed.follows && error.abs() < 5 * SECOND,
                "block {number} is off by {error}"
            );
        }

        // After a loss there is no true time behind the block, and the measured rate stands in.
        let placed = times
            .place(1, &block(80, Length::ZERO), arrived + DAY)
            .unwrap();
        assert!(!placed.follows);
        assert!((placed.span.end - placed.span.start - true_hour).abs() < 5 * SECOND);
    }

    #[test]
    fn a_block_counts_once_however_late_it_comes_again() {
        let mut times = after_first_block();
        assert_eq!(times.place(1, &block(255, SECOND), START + SECOND), None);
        assert_eq!(
            times.place(1, &block(255, DAY), START + DAY.times(1.1)),
            None
        );
        // The same number again, after 255 lost blocks or a reset.
        assert!(
            times
                .place(1, &block(255, Length::ZERO), START + 11 * DAY)
                .is_some()
        );
        assert!(
            times
                .place(2, &block(255, Length::ZERO), START + 11 * DAY)
                .is_some()
        );
    }

    #[test]
    fn a_block_older_than_a_node_can_count_gets_no_time() {
        let placed = after_first_block().place(1, &block(0, 60 * DAY), START + 60 * DAY + HOUR);
        assert!(placed.unwrap().is_untimed);
    }
}
