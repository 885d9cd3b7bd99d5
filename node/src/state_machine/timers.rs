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
    /// The next sample reads the resting channels too. Only this one wakes nobody.
    Survey,
}

const TIMERS: usize = Timer::Survey as usize + 1;

pub struct Timers {
    left_ms: [u32; TIMERS],
}

impl Timers {
    pub const EXPIRED: Self = Self {
        left_ms: [0; TIMERS],
    };

    pub fn advance(&mut self, elapsed_ms: u32) {
        for left_ms in &mut self.left_ms {
            *left_ms = left_ms.saturating_sub(elapsed_ms);
        }
    }

    #[inline(never)]
    pub fn set(&mut self, timer: Timer, ms: u32) {
        self.left_ms[timer as usize] = ms;
    }

    #[inline(never)]
    pub fn left(&self, timer: Timer) -> u32 {
        self.left_ms[timer as usize]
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

    /// Makes `timer` run for at most `ms`.
    #[inline(never)]
    pub fn shorten(&mut self, timer: Timer, ms: u32) {
        self.set(timer, self.left(timer).min(ms));
    }

    /// The time until the first running timer ends.
    pub fn soonest(&self) -> u32 {
        let waking = &self.left_ms[..Timer::Survey as usize];
        let running = waking.iter().copied().filter(|&ms| ms > 0);
        running.fold(u32::MAX, u32::min)
    }
}
