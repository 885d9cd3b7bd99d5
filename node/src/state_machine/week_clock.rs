//! The local time of the week, which the sink tells and the node's own timer carries on.

use tacit_protocol::{MINUTES_PER_WEEK, NO_TIME, TimeOfWeek};

const MINUTE_MS: u16 = 60_000;

/// It counts elapsed time and never compares two moments, so no wrapping timer upsets it.
pub struct WeekClock {
    /// Counted from 1, which leaves 0 for a clock that has not been set.
    minute_number: i16,
    ms_into_minute: u16,
}

impl WeekClock {
    pub const UNSET: Self = Self {
        minute_number: 0,
        ms_into_minute: 0,
    };

    pub fn is_set(&self) -> bool {
        self.minute_number != 0
    }

    /// The minute of the week, or [`NO_TIME`].
    pub fn reading(&self) -> i16 {
        const _: () = assert!(NO_TIME == -1);
        self.minute_number - 1
    }

    /// It was `time`, `age_ms` ago. A minute that no week has is ignored.
    pub fn set(&mut self, time: TimeOfWeek, age_ms: u32) {
        if (0..MINUTES_PER_WEEK).contains(&time.minute) {
            self.minute_number = time.minute + 1;
            self.ms_into_minute = time.ms_into_minute;
            self.advance(age_ms);
        }
    }

    /// Minute by minute, since a division would take 1.1 KB of the ATmega's flash.
    #[inline(never)]
    pub fn advance(&mut self, elapsed_ms: u32) {
        if !self.is_set() {
            return;
        }
        let mut ms = elapsed_ms.saturating_add(self.ms_into_minute.into());
        while let Some(rest) = ms.checked_sub(MINUTE_MS.into()) {
            ms = rest;
            if self.minute_number == MINUTES_PER_WEEK {
                self.minute_number = 0;
            }
            self.minute_number += 1;
        }
        self.ms_into_minute = ms as u16;
    }
}
