//! The clock: a channel without a sensor, whose reading is the local minute of the week.
//!
//! The sink answers each report and block of a program that reads it with `AckWithTime`, and sends
//! that to no other node. While the lab doubts its own clock, or the packet's time is unknown, it
//! sends a plain `Ack`, as a bridge always does.
//!
//! | When | The node |
//! |---|---|
//! | It boots, or starts to read the clock | Answers without the time, until that is acknowledged |
//! | It first learns the time | Samples at once, and drops what its model had settled on |
//! | It is told the time again | Is put right. Its model and its sampling go on undisturbed |
//! | It hears no time | Counts on by its timer, which may drift by 6 minutes an hour |
//! | It sleeps, or gets another program that reads the clock | Keeps the time |
//! | It is reset, or gets any other program | Forgets the time |
//!
//! An `AckWithTime` that is not for the packet in flight is ignored. A `Probe` holds the clock's
//! reading. A `Feed` does not, and the node adds its own.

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
