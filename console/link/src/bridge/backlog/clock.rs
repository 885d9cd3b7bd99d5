//! Steps of the system's clock, found by comparing it with a steady one.
//!
//! A Raspberry Pi's clock is wrong until the network comes. When it is set, the packets that were
//! stamped before are none the older for it.

use std::time::Instant;

use tacit_recording::time::{LabTime, Length};

/// A smaller difference is drift.
const SMALLEST_STEP: Length = Length::seconds(2);

pub struct ClockSteps {
    origin: Instant,
    /// In order, and never empty.
    settings: Vec<Setting>,
}

/// How the system's clock stood from some record on.
struct Setting {
    first_index: u64,
    /// What it would have shown at `origin`.
    time_at_origin: LabTime,
}

impl ClockSteps {
    pub fn new(first_index: u64) -> Self {
        let first = Setting {
            first_index,
            time_at_origin: LabTime::wall_clock(),
        };
        Self {
            origin: Instant::now(),
            settings: vec![first],
        }
    }

    /// Takes the system's time, and the index that the next record will have.
    pub fn observe(&mut self, now: LabTime, next_index: u64) {
        let time_at_origin = now - Length::from(self.origin.elapsed());
        if (time_at_origin - self.present().time_at_origin).abs() > SMALLEST_STEP {
            self.settings.push(Setting {
                first_index: next_index,
                time_at_origin,
            });
        }
    }

    /// How far the clock has been set forward since that record. Of an earlier run's, nothing is
    /// known.
    pub fn stepped_since(&self, index: u64) -> Length {
        let mut settings = self.settings.iter();
        match settings.rfind(|setting| setting.first_index <= index) {
            Some(then) => self.present().time_at_origin - then.time_at_origin,
            None => Length::ZERO,
        }
    }

    fn present(&self) -> &Setting {
        &self.settings[self.settings.len() - 1]
    }
}
