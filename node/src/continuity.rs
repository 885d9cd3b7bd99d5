//! The one rule for gaps and missed readings.

use tacit_protocol::GAP_PERIODS;

/// The longest time between two complete samples that a slow average outlasts. After longer, it
/// would tell of another part of the day.
pub const SHORT_PAUSE_MS: u32 = 2 * 3_600_000;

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
    /// Forget all but the slow averages, and then run the model.
    Resume,
    /// Forget the past, and then run the model.
    Restart,
    /// Keep the last answer. A DHT22 drops a reading now and then, which is not worth a packet.
    Hold,
    /// Give no label, and name the channel that failed.
    Fault,
}

impl Next {
    pub fn runs_model(self) -> bool {
        matches!(self, Self::Step | Self::Resume | Self::Restart)
    }

    /// Whether the model runs for the first time, or after a gap or a fault.
    pub fn follows_break(self) -> bool {
        matches!(self, Self::Resume | Self::Restart)
    }
}

/// Whether a model's past still counts.
///
/// ```
/// use tacit_node::{Continuity, Interval, Next};
///
/// let mut continuity = Continuity::FRESH;
/// let mut take = |minutes: u32, is_complete| {
///     let interval = Interval { elapsed_ms: minutes * 60_000, period_ms: 60_000 };
///     continuity.next(interval, is_complete)
/// };
///
/// assert_eq!(take(1, true), Next::Restart);
/// // One missed reading is forgiven.
/// assert_eq!(take(1, false), Next::Hold);
/// assert_eq!(take(1, true), Next::Step);
/// // Two in a row are not.
/// assert_eq!(take(1, false), Next::Hold);
/// assert_eq!(take(1, false), Next::Fault);
/// assert_eq!(take(1, true), Next::Resume);
/// // Slow averages outlast a gap too, unless it is long.
/// assert_eq!(take(120, true), Next::Resume);
/// assert_eq!(take(121, true), Next::Restart);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Continuity {
    state: State,
    /// How much longer a pause must last to be long.
    until_long_pause_ms: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
enum State {
    /// Before the first sample, and after a gap or a fault.
    Broken = 0,
    Running,
    MissedOne,
}

impl Continuity {
    /// Before the first sample. All zeros.
    pub const FRESH: Self = Self {
        state: State::Broken,
        until_long_pause_ms: 0,
    };

    /// For a fault or a gap that was seen elsewhere.
    pub fn interrupt(&mut self) {
        self.state = State::Broken;
    }

    /// Takes a sample, which is complete if none of its readings is missing.
    #[inline]
    pub fn next(&mut self, interval: Interval, is_complete: bool) -> Next {
        if interval.is_gap() {
            self.state = State::Broken;
        }
        self.until_long_pause_ms = self.until_long_pause_ms.saturating_sub(interval.elapsed_ms);

        let next = match (self.state, is_complete) {
            (State::Broken, true) if self.until_long_pause_ms > 0 => Next::Resume,
            (State::Broken, true) => Next::Restart,
            (State::Running | State::MissedOne, true) => Next::Step,
            (State::Running, false) => Next::Hold,
            (State::Broken | State::MissedOne, false) => Next::Fault,
        };
        self.state = match next {
            Next::Step | Next::Resume | Next::Restart => State::Running,
            Next::Hold => State::MissedOne,
            Next::Fault => State::Broken,
        };
        if is_complete {
            self.until_long_pause_ms = SHORT_PAUSE_MS + 1;
        }
        next
    }
}
