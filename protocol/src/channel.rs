//! What a node measures, and how its integers stand for values.

use crate::MAX_CHANNELS;
use crate::wire::{List, Text};

/// The reading of a sensor that failed, or is absent. No value maps to it.
pub const MISSING: i16 = i16::MIN;

pub type Readings = List<i16, MAX_CHANNELS>;

crate::records! {
    Channel {
        /// How a model names this channel. It is the same on every board with this sensor, and never
        /// 0 or [`CLOCK_CHANNEL`](crate::CLOCK_CHANNEL).
        id: u8,
        scale: Scale,
        name: Text<24>,
        unit: Text<8>,
    }

    /// `value = (reading + offset) * step * 10^exponent`. Decimal, so that logs hold short exact
    /// numbers.
    #[derive(Copy, Hash)]
    Scale { step: u16, exponent: i8, offset: i32 }
}
