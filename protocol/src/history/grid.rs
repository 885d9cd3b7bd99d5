//! The levels that stand for one channel's readings.

use super::bit_length;
use crate::MISSING;

const RESTING: u16 = 1 << 15;

crate::records! {
    /// Level `n` stands for the reading `n * step`, and level [`MISSING`] for no reading.
    ///
    /// ```
    /// use tacit_protocol::history::Grid;
    ///
    /// let grid = Grid::sampled(16);
    /// assert_eq!(grid.tolerance(), 10);
    /// assert_eq!(grid.nearest_level(41), 3);
    /// // Level 2 stands for 32. It holds a little past halfway, so that noise moves nothing.
    /// assert_eq!(grid.next_level(2, 42), 2);
    /// assert_eq!(grid.next_level(2, 43), 3);
    /// ```
    #[derive(Copy)]
    Grid {
        /// Bit 15: the channel rests. The others: the step.
        bits: u16,
    }
}

impl Grid {
    pub const MAX_STEP: u16 = !RESTING;

    /// Of a channel that is read with every sample. `step` is from 1 to [`Self::MAX_STEP`].
    pub const fn sampled(step: u16) -> Self {
        Self { bits: step }
    }

    /// Of a channel whose sensor stays off, but for one reading in each heartbeat.
    pub const fn resting(step: u16) -> Self {
        Self {
            bits: step | RESTING,
        }
    }

    pub const fn is_resting(self) -> bool {
        self.bits & RESTING != 0
    }

    /// Never 0, whatever arrived.
    pub fn step(self) -> u16 {
        (self.bits & Self::MAX_STEP).max(1)
    }

    /// The furthest that a reading is from what its level stands for.
    pub fn tolerance(self) -> u16 {
        self.step() / 2 + self.step() / 8
    }

    #[inline(never)]
    pub fn nearest_level(self, reading: i16) -> i16 {
        if reading == MISSING {
            return MISSING;
        }
        let level = ((reading.unsigned_abs() + self.step() / 2) / self.step()).cast_signed();
        if reading < 0 { -level } else { level }
    }

    /// What `level` stands for. At either end, that may lie just past the readings.
    pub fn reading(self, level: i16) -> i32 {
        i32::from(level) * i32::from(self.step())
    }

    /// The level that follows `level`. A jump goes no further than it must, which takes fewer bits.
    pub fn next_level(self, level: i16, reading: i16) -> i16 {
        if self.holds(level, reading) {
            return level;
        }
        let nearest = self.nearest_level(reading);
        let short = if nearest < level {
            nearest.wrapping_add(1)
        } else {
            nearest.wrapping_sub(1)
        };
        if level != MISSING && self.holds(short, reading) {
            short
        } else {
            nearest
        }
    }

    #[inline(never)]
    fn holds(self, level: i16, reading: i16) -> bool {
        if level == MISSING || reading == MISSING {
            return level == reading;
        }
        self.reading(level).abs_diff(reading.into()) <= self.tolerance().into()
    }

    /// The bits of a whole level, as a signed number. The lowest such number is [`MISSING`].
    pub fn level_bits(self) -> u8 {
        bit_length(self.nearest_level(i16::MAX).cast_unsigned()) + 1
    }
}
