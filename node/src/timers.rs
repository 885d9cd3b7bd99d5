//! Countdowns in milliseconds. Unlike deadlines on a clock, they cannot wrap.

#[derive(Clone, Copy)]
pub enum Timer {
    Sample,
    Heartbeat,
    Retry,
    /// The radio stays on.
    Listen,
    /// The node listens often, since someone is probably setting it up.
    Attentive,
    /// The next of those listens.
    ListenPoll,
}

pub struct Timers([u32; 6]);

impl Timers {
    pub const EXPIRED: Self = Self([0; 6]);

    pub fn advance(&mut self, elapsed_ms: u32) {
        self.0
            .iter_mut()
            .for_each(|left| *left = left.saturating_sub(elapsed_ms));
    }

    pub fn set(&mut self, timer: Timer, ms: u32) {
        self.0[timer as usize] = ms;
    }

    pub fn left(&self, timer: Timer) -> u32 {
        self.0[timer as usize]
    }

    #[inline(never)]
    pub fn is_due(&self, timer: Timer) -> bool {
        self.left(timer) == 0
    }

    /// Makes `timer` run for at least `ms`.
    #[inline(never)]
    pub fn extend(&mut self, timer: Timer, ms: u32) {
        self.set(timer, self.left(timer).max(ms));
    }

    /// The time until the first running timer ends.
    pub fn soonest(&self) -> u32 {
        self.0
            .iter()
            .copied()
            .filter(|&left| left > 0)
            .fold(u32::MAX, u32::min)
    }
}
