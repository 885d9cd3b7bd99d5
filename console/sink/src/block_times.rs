//! When the samples of a block of history were taken.
//!
//! A node gives lengths by its own clock, which on a sleeping ATmega may be a tenth
//! off. A block that follows the last one has a true time at each end of those lengths,
//! so the error can be taken out.

use std::ops::Range;

use tacit_lab::HistoryBlock;
use tacit_protocol::uplink::History;
use tacit_recording::time::{HOUR, LabTime, Length, MINUTE, SECOND};

use crate::context::Arrived;

/// More than any node's clock is off by.
const LARGEST_DRIFT: f64 = 0.15;

/// A link's delay would pass for drift in anything shorter.
const SHORTEST_MEASURE: Length = Length(10 * MINUTE.0);

/// A node's clock goes round in 49 days, or sooner if it runs fast.
const LONGEST_AGE: Length = Length::days(40);

/// Samples that are this far apart get whole seconds, since their times are no better known.
const WHOLE_SECONDS_FROM: Length = Length::seconds(10);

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
    is_untimed: bool,
}

#[derive(Debug, PartialEq)]
pub struct Placed {
    /// From the sample before its first, to its last.
    pub span: Range<LabTime>,
    precision: Length,
    /// Nothing lies between the last block and this one.
    pub follows: bool,
    /// It has waited for an unknown time, and follows nothing.
    pub is_untimed: bool,
}

impl Placed {
    /// The time at which `periods` of all its periods have gone by. They are taken to be equal.
    pub fn time_after(&self, periods: u32, all_periods: u32) -> LabTime {
        let Range { start, end } = self.span;
        if periods == all_periods {
            return end;
        }
        self.rounded(start + (end - start) * i64::from(periods) / i64::from(all_periods))
    }

    fn round_to_seconds(&mut self, latest_end: LabTime) {
        self.precision = SECOND;
        let start = self.rounded(self.span.start);
        let end = self.rounded(self.span.end).min(latest_end);
        self.span = start..end;
    }

    fn rounded(&self, time: LabTime) -> LabTime {
        (time + self.precision / 2).rounded_down(self.precision)
    }
}

impl BlockTimes {
    pub fn after(block: &HistoryBlock) -> Self {
        let last = LastBlock {
            boot: block.boot,
            number: block.number,
            end: block.end,
            is_untimed: false,
        };
        Self {
            last: Some(last),
            clock_rate: None,
        }
    }

    /// `None` for a block that has come before.
    pub fn place(&mut self, boot: u16, history: &History, arrived: Arrived) -> Option<Placed> {
        let age = age_of(history);
        let length = Length(history.block.span.ms() as i64);
        let number = history.block.number;
        let rate = self.clock_rate.unwrap_or(1.0);
        let end = arrived.time - age.times(rate);
        let mut placed = Placed {
            span: end - length.times(rate)..end,
            precision: Length::MILLISECOND,
            follows: false,
            is_untimed: arrived.is_untimed,
        };

        if let Some(last) = self.last.filter(|last| last.boot == boot) {
            let elapsed = arrived.time - last.end;
            let doubt = elapsed.times(LARGEST_DRIFT) + SECOND;
            let may_have_wrapped = elapsed > LONGEST_AGE;
            let is_no_later = may_have_wrapped || end - last.end <= doubt + MINUTE;
            if last.number.wrapping_sub(number) < LATEST_REPEAT && is_no_later {
                return None;
            }
            placed.follows = number == last.number.wrapping_add(1) && !last.is_untimed;
            // Whether the block and its age fill the time since the last block.
            let adds_up = (elapsed - age - length).abs() <= doubt;
            // One wrapped age in a thousand looks as fresh as an hour.
            placed.is_untimed |= may_have_wrapped && !adds_up && age > HOUR;
            if placed.follows && placed.is_untimed {
                placed.span = last.end..last.end + length.times(rate);
                placed.is_untimed = false;
            } else if placed.follows && adds_up {
                let measured_rate = elapsed.share_of(age + length);
                placed.span = last.end..last.end + length.times(measured_rate);
                if elapsed >= SHORTEST_MEASURE {
                    self.clock_rate = Some(measured_rate);
                }
            }
        }
        if length >= WHOLE_SECONDS_FROM * i64::from(history.block.samples) {
            placed.round_to_seconds(arrived.time);
        }
        self.last = Some(LastBlock {
            boot,
            number,
            end: placed.span.end,
            is_untimed: placed.is_untimed,
        });
        Some(placed)
    }
}

/// How long before its sending the block ended, by the node's clock.
pub fn age_of(history: &History) -> Length {
    Length(history.age.ms() as i64)
}

#[cfg(test)]
mod tests {
    use tacit_protocol::history::{Block, RoughMs};
    use tacit_protocol::wire::{List, Rest};
    use tacit_recording::time::DAY;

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
        times.place(1, &block(255, Length::ZERO), Arrived::at(START));
        times
    }

    #[test]
    fn three_days_by_a_slow_clock_get_their_true_times() {
        let mut times = after_first_block();
        let true_hour = HOUR.times(1.08);
        let arrived = START + true_hour * 72;
        for number in 0..72 {
            let placed = times
                .place(
                    1,
                    &block(number, HOUR * (71 - i64::from(number))),
                    Arrived::at(arrived),
                )
                .unwrap();
            let error = placed.span.end - (START + true_hour * (i64::from(number) + 1));
            assert!(
                placed.follows && error.abs() < 10 * SECOND,
                "block {number} is off by {error}"
            );
        }

        // After a loss there is no true time behind the block, and the measured rate stands in.
        let placed = times
            .place(1, &block(80, Length::ZERO), Arrived::at(arrived + DAY))
            .unwrap();
        assert!(!placed.follows);
        assert!((placed.span.end - placed.span.start - true_hour).abs() < 5 * SECOND);
    }

    #[test]
    fn a_block_counts_once_however_late_it_comes_again() {
        let mut times = after_first_block();
        assert_eq!(
            times.place(1, &block(255, SECOND), Arrived::at(START + SECOND)),
            None
        );
        assert_eq!(
            times.place(1, &block(255, DAY), Arrived::at(START + DAY.times(1.1))),
            None
        );
        // The same number again, after 255 lost blocks or a reset.
        assert!(
            times
                .place(1, &block(255, Length::ZERO), Arrived::at(START + 11 * DAY))
                .is_some()
        );
        assert!(
            times
                .place(2, &block(255, Length::ZERO), Arrived::at(START + 11 * DAY))
                .is_some()
        );
    }

    #[test]
    fn a_block_older_than_a_node_can_count_has_a_time_only_if_it_follows_one() {
        let arrived = Arrived::at(START + 60 * DAY + HOUR);
        let next = after_first_block()
            .place(1, &block(0, 60 * DAY), arrived)
            .unwrap();
        assert_eq!((next.span.start, next.is_untimed), (START, false));
        let later = after_first_block()
            .place(1, &block(2, 60 * DAY), arrived)
            .unwrap();
        assert!(later.is_untimed);
        let fresh = after_first_block()
            .place(1, &block(2, SECOND), arrived)
            .unwrap();
        assert!(!fresh.is_untimed);
    }
}
