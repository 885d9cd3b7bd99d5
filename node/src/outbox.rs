//! Packets that must arrive. One is in flight at a time, and newer news replaces older.

use tacit_protocol::uplink::{Reason, Stamp};

const FIRST_RETRY_MS: u32 = 1_000;

/// How long a packet waits after `attempts` sendings. The wait doubles, so that a dead console does not
/// drain the battery, and stops at a quarter of the heartbeat, so that a link's return is noticed in time.
pub fn retry_delay_ms(attempts: u8, heartbeat_s: u16) -> u32 {
    let longest = (u32::from(heartbeat_s) * 250).max(FIRST_RETRY_MS);
    (FIRST_RETRY_MS << attempts.saturating_sub(1).min(14)).min(longest)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Item {
    Report,
    Sample,
    /// The lowest of `Outbox::centres`.
    Centre,
}

/// A sample's index, and its time on the node's wrapping clock.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    pub index: u32,
    pub clock_ms: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct News {
    pub is_due: bool,
    pub reason: Reason,
    pub moment: Moment,
}

impl News {
    const NONE: Self = Self {
        is_due: false,
        reason: Reason::First,
        moment: Moment {
            index: 0,
            clock_ms: 0,
        },
    };

    #[inline(never)]
    pub fn stamp(&self, clock_ms: u32) -> Stamp {
        let Moment {
            index,
            clock_ms: taken_ms,
        } = self.moment;
        Stamp {
            reason: self.reason,
            index,
            age_ms: clock_ms.wrapping_sub(taken_ms),
        }
    }
}

pub(crate) struct Outbox {
    pub report: News,
    pub sample: News,
    /// Bit `n`: centre `n` is still to be sent.
    pub centres: u16,
    /// How often the first item has been sent, under `sequence`. 0 when nothing is in flight.
    pub attempts: u8,
    pub sequence: u16,
}

impl Outbox {
    pub const EMPTY: Self = Self {
        report: News::NONE,
        sample: News::NONE,
        centres: 0,
        attempts: 0,
        sequence: 0,
    };

    pub fn first(&self) -> Option<Item> {
        if self.report.is_due {
            Some(Item::Report)
        } else if self.sample.is_due {
            Some(Item::Sample)
        } else {
            (self.centres != 0).then_some(Item::Centre)
        }
    }

    #[inline(never)]
    pub fn post_report(&mut self, reason: Reason, moment: &Moment) {
        self.report = News {
            is_due: true,
            reason,
            moment: *moment,
        };
        self.attempts = 0;
    }

    pub fn post_sample(&mut self, reason: Reason, moment: &Moment) {
        self.sample = News {
            is_due: true,
            reason,
            moment: *moment,
        };
        self.attempts = 0;
    }

    pub fn post_centres(&mut self, moved: u16) {
        self.centres |= moved;
        if moved != 0 && self.first() == Some(Item::Centre) {
            self.attempts = 0;
        }
    }

    pub fn acknowledge(&mut self, sequence: u16) {
        if self.attempts == 0 || sequence != self.sequence {
            return;
        }
        match self.first() {
            Some(Item::Report) => self.report.is_due = false,
            Some(Item::Sample) => self.sample.is_due = false,
            _ => self.centres &= self.centres.wrapping_sub(1),
        }
        self.attempts = 0;
    }
}
