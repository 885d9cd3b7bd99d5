//! Every sample of a quiet node, to within a tolerance, in a few dozen bytes an hour.
//!
//! The console gives a node a [`Plan`], with a [`Grid`] for each channel. A channel stays on one
//! *level* of its grid until a reading is too far from it. A [`Block`] holds the levels of its first
//! sample and every move after that, so it can be read without any other block.
//!
//! Its bits run from the top of each byte, and zeros fill the last:
//!
//! ```text
//! block   the level of each sampled channel | events
//! event   1                  on the last event's track, one sample later    | amount
//!         01 γ(samples - 1)  on that track, later still                     | amount
//!         00 track γ(samples + 1)                                           | amount
//! amount  sign | γ(size)
//! γ(n)    a zero for each of n's binary digits after the first | those digits, from the first
//! ```
//!
//! The sampled channels are tracks 0, 1 and so on, and their amount is a number of levels. The next
//! track is the clock's, on which a block begins. There, an amount above zero is the periods that
//! went by without a sample, and [`SURVEY`] is followed by the level of each resting channel.
//!
//! The console sends the plan before the model, and again after each boot. A node takes a new one
//! only while no block waits.
//!
//! | When | The node sends |
//! |---|---|
//! | A change or a heartbeat is due, and the open block fits beside it | A `BriefReport` |
//! | A change is due, and the block does not fit | The `Report`. The block goes later |
//! | The block is full, or does not fit beside a heartbeat | A `History` |
//! | Its plan, program or settings change | A `History` with the samples so far |
//!
//! A first answer, a fault, an anomaly and drift always take a whole `Report`. A block goes a
//! heartbeat after its start at the latest. A `History` stands in for a heartbeat, but only twelve
//! times in a row, since it does not tell the supply.
//!
//! A `BriefReport` whose state the sink does not know is not acknowledged until a `Status` has
//! explained it.

mod grid;
mod read;
mod rough;

pub use grid::Grid;
pub use read::Row;
pub use rough::RoughMs;

use crate::MAX_CHANNELS;
use crate::wire::{List, Rest};

/// What a `History` packet has room for.
pub const BLOCK_BYTES: usize = 37;

/// What a `BriefReport` has room for, less two bytes for each score of its part.
pub const BYTES_BESIDE_REPORT: usize = 29;

/// The amount on the clock's track that says that the resting channels were read too.
pub const SURVEY: i16 = -1;

/// Among a node's `Limits::schemes`, if its firmware keeps history.
pub const KEEPS_HISTORY: u8 = 1 << 7;

crate::records! {
    /// How a node keeps its history.
    #[derive(Default)]
    Plan {
        /// By which the console finds it again. Each block repeats it.
        id: u8,
        /// The digest of the channels that it was made for. With any others, it counts for nothing.
        layout: u16,
        /// One for each channel, by position. With none, the node keeps no history.
        grids: List<Grid, MAX_CHANNELS>,
    }

    /// Samples that follow one another.
    Block {
        plan: u8,
        /// One more than the block's before, if that ended with the sample before. It wraps.
        number: u8,
        samples: u16,
        /// Up to the last sample, from the one before the first. Where there was none, from one
        /// period before the first.
        span: RoughMs,
        bits: Rest<BLOCK_BYTES>,
    }
}

impl Plan {
    /// All zeros.
    pub const OFF: Self = Self {
        id: 0,
        layout: 0,
        grids: List::new(),
    };

    /// The number of the clock's track, which is that of the sampled channels.
    #[inline(never)]
    pub fn clock_track(&self) -> u8 {
        self.grids.iter().filter(|grid| !grid.is_resting()).count() as u8
    }
}

/// How many binary digits `number` has.
#[inline(never)]
pub fn bit_length(mut number: u16) -> u8 {
    // The ATmega cannot count leading zeros, and the bound keeps the compiler from trying.
    let mut length = 0;
    while number != 0 && length < 16 {
        number >>= 1;
        length += 1;
    }
    length
}
