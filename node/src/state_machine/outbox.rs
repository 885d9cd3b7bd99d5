//! Packets that must arrive. One is in flight at a time, and a newer one replaces an older of its
//! kind.

use tacit_protocol::uplink::{Reason, Stamp};

use crate::history::Sealed;

const FIRST_RETRY_MS: u32 = 1_000;

/// Enough to pass a quarter of the longest heartbeat.
const MAX_DOUBLINGS: u8 = 14;

/// How long a packet waits after `attempts` sendings. The wait doubles, so that a dead console does
/// not drain the battery, and stops at a quarter of the heartbeat, so that a link's return is
/// noticed in time.
pub fn retry_delay_ms(attempts: u8, heartbeat_s: u16) -> u32 {
    let quarter_heartbeat_ms = u32::from(heartbeat_s) * (1_000 / 4);
    let longest_ms = quarter_heartbeat_ms.max(FIRST_RETRY_MS);
    let doublings = attempts.saturating_sub(1).min(MAX_DOUBLINGS);
    (FIRST_RETRY_MS << doublings).min(longest_ms)
}

/// What can wait in the outbox, the most urgent first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Item {
    Report,
    Sample,
    /// That of [`Outbox::first_centre`].
    Centre,
    Block,
}

/// A sample's index, and its time on the node's wrapping clock.
#[derive(Clone, Copy)]
pub struct Moment {
    pub index: u32,
    pub clock_ms: u32,
}

impl Moment {
    pub const ZERO: Self = Self {
        index: 0,
        clock_ms: 0,
    };
}

/// A report or a sample. Its content is taken from the node at each sending.
#[derive(Clone, Copy)]
pub struct Pending {
    pub is_due: bool,
    pub reason: Reason,
    pub moment: Moment,
}

impl Pending {
    const NONE: Self = Self {
        is_due: false,
        reason: Reason::First,
        moment: Moment::ZERO,
    };

    fn due(reason: Reason, moment: &Moment) -> Self {
        Self {
            is_due: true,
            reason,
            moment: *moment,
        }
    }

    #[inline(never)]
    pub fn stamp(&self, clock_ms: u32) -> Stamp {
        Stamp {
            reason: self.reason,
            index: self.moment.index,
            age_ms: clock_ms.wrapping_sub(self.moment.clock_ms),
        }
    }
}

#[repr(C)]
pub struct Outbox {
    pub report: Pending,
    pub sample: Pending,
    /// Bit `n`: centre `n` is still to be sent.
    centres: u16,
    /// How often the first item has been sent, under `sequence`. 0 when nothing is in flight.
    pub attempts: u8,
    pub sequence: u16,
    /// The block ends with the report's sample, and they share a packet.
    pub report_carries_block: bool,
    /// The oldest history that the console lacks. No newer block replaces it.
    pub block: Option<Sealed>,
}

impl Outbox {
    pub const EMPTY: Self = Self {
        report: Pending::NONE,
        sample: Pending::NONE,
        centres: 0,
        attempts: 0,
        sequence: 0,
        report_carries_block: false,
        block: None,
    };

    pub fn keep_only_block(&mut self) {
        self.report.is_due = false;
        self.sample.is_due = false;
        self.centres = 0;
        self.attempts = 0;
    }

    #[inline(never)]
    pub fn first(&self) -> Option<Item> {
        if self.report.is_due {
            Some(Item::Report)
        } else if self.sample.is_due {
            Some(Item::Sample)
        } else if self.centres != 0 {
            Some(Item::Centre)
        } else if self.block.is_some() {
            Some(Item::Block)
        } else {
            None
        }
    }

    /// The lowest cluster whose centre is still to be sent.
    pub fn first_centre(&self) -> u8 {
        self.centres.trailing_zeros() as u8
    }

    #[inline(never)]
    pub fn post_report(&mut self, reason: Reason, moment: &Moment) {
        self.report = Pending::due(reason, moment);
        self.attempts = 0;
    }

    pub fn post_sample(&mut self, reason: Reason, moment: &Moment) {
        self.sample = Pending::due(reason, moment);
        self.attempts = 0;
    }

    /// Posts the last sample again, unless it is still on its way.
    pub fn repeat_sample(&mut self) {
        if !self.sample.is_due {
            self.sample.is_due = true;
            self.sample.reason = Reason::Heartbeat;
        }
    }

    pub fn post_centres(&mut self, moved: u16) {
        self.centres |= moved;
        if moved != 0 && self.first() == Some(Item::Centre) {
            self.attempts = 0;
        }
    }

    pub fn is_in_flight(&self, sequence: u16) -> bool {
        self.attempts != 0 && sequence == self.sequence
    }

    /// Drops the item in flight.
    pub fn acknowledge(&mut self) {
        match self.first() {
            Some(Item::Report) => {
                self.report.is_due = false;
                if self.report_carries_block {
                    self.block = None;
                }
            }
            Some(Item::Block) => self.block = None,
            Some(Item::Sample) => self.sample.is_due = false,
            // This clears the lowest bit that is set.
            Some(Item::Centre) | None => self.centres &= self.centres.wrapping_sub(1),
        }
        self.attempts = 0;
    }
}
