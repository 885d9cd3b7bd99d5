//! The board's time, in cycles of a 16 MHz clock.

use std::time::Duration;

pub type Ticks = u64;

pub const US: Ticks = 16;
pub const MS: Ticks = 1_000 * US;
pub const SECOND: Ticks = 1_000 * MS;
pub const NEVER: Ticks = Ticks::MAX;

pub fn to_ticks(duration: Duration) -> Ticks {
    (duration.as_nanos() * u128::from(US) / 1_000) as Ticks
}

pub fn to_duration(ticks: Ticks) -> Duration {
    Duration::from_nanos(ticks * 1_000 / US)
}
