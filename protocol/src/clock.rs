//! The clock: a channel without a sensor, whose reading is the local minute of the week.

/// No sensor has this id. A classifier that reads the clock lists it after all its other channels.
pub const CLOCK_CHANNEL: u8 = 0xFF;

/// The clock's readings run from 0, which is Monday 00:00, to one less than this.
pub const MINUTES_PER_WEEK: i16 = 7 * 24 * 60;

/// The clock's reading until a node has been told the time. It is not
/// [`MISSING`](crate::MISSING), so the model still runs.
pub const NO_TIME: i16 = -1;

crate::records! {
    /// A local time, to the millisecond.
    #[derive(Copy)]
    TimeOfWeek {
        /// As the clock reads it.
        minute: i16,
        ms_into_minute: u16,
    }
}
