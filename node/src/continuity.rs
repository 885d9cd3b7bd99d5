//! The one rule for gaps and missed readings.

use tacit_protocol::GAP_PERIODS;

/// How a sample follows the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub elapsed_ms: u32,
    /// At most [`Settings::MAX_PERIOD_MS`](tacit_protocol::Settings::MAX_PERIOD_MS).
    pub period_ms: u32,
}

impl Interval {
    #[inline(always)]
    fn is_gap(self) -> bool {
        self.elapsed_ms > self.period_ms * GAP_PERIODS
    }
}

/// What to do with a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// Run the model.
    Step,
    /// Forget the past, and then run the model.
    Restart,
    /// Keep the last answer. A DHT22 drops a reading now and then, which is not worth a packet.
    Hold,
    /// Give no label, and name the channel that failed.
    Fault,
}

/// Whether a model's past still counts.
///
/// ```
/// use tacit_node::{Continuity, Interval, Next};
///
/// let on_time = Interval { elapsed_ms: 30_000, period_ms: 30_000 };
/// let mut continuity = Continuity::default();
/// let mut take = |is_complete| continuity.next(on_time, is_complete);
///
/// assert_eq!(take(true), Next::Restart);
/// // One missed reading is forgiven.
/// assert_eq!(take(false), Next::Hold);
/// assert_eq!(take(true), Next::Step);
/// // Two in a row are not.
/// assert_eq!(take(false), Next::Hold);
/// assert_eq!(take(false), Next::Fault);
/// assert_eq!(take(true), Next::Restart);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum Continuity {
    /// Before the first sample, and after a gap or a fault.
    #[default]
    Broken = 0,
    Running,
    MissedOne,
}

impl Continuity {
    /// Takes a sample, which is complete if none of its readings is missing.
    #[inline]
    pub fn next(&mut self, interval: Interval, is_complete: bool) -> Next {
        if interval.is_gap() {
            *self = Self::Broken;
        }

        let next = match (*self, is_complete) {
            (Self::Broken, true) => Next::Restart,
            (Self::Running | Self::MissedOne, true) => Next::Step,
            (Self::Running, false) => Next::Hold,
            (Self::Broken | Self::MissedOne, false) => Next::Fault,
        };
        *self = match next {
            Next::Step | Next::Restart => Self::Running,
            Next::Hold => Self::MissedOne,
            Next::Fault => Self::Broken,
        };
        next
    }
}
