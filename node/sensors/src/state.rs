//! One sensor's way through a measurement.
//!
//! A sensor is normally powered for one measurement. If that would take more than a quarter of the
//! sampling period, the sensor runs free: it stays on, and a sample takes its latest measurement
//! without waiting.

use tacit_protocol::MISSING;

use crate::Wiring;
use crate::driver::{Driver, Values};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Off,
    /// Wanted for this sample, and not yet powered.
    Due,
    Warming,
    Measuring,
    /// Powered, but it did not answer.
    Silent,
}

pub struct SensorState {
    /// Whether it answered at power-on.
    pub was_found: bool,
    phase: Phase,
    /// When a free-running sensor began its measurement.
    started_ms: Option<u32>,
    pub values: Values,
}

impl SensorState {
    pub const OFF: Self = Self {
        was_found: false,
        phase: Phase::Off,
        started_ms: None,
        values: [0; 2],
    };

    pub fn is_in_use(&self) -> bool {
        self.phase != Phase::Off
    }

    /// Asks for a measurement. A sensor that runs free carries on.
    pub fn request(&mut self) {
        if self.phase == Phase::Off {
            self.phase = Phase::Due;
            self.started_ms = None;
        }
    }

    pub fn release(&mut self) {
        self.phase = Phase::Off;
    }

    /// How long before the sample it must [`advance`](Self::advance). 0 if it need not.
    pub fn lead_ms<W>(&self, driver: &Driver<W>) -> u16 {
        match self.phase {
            Phase::Due => driver.cold_start_ms(),
            Phase::Warming => driver.measure_ms,
            _ => 0,
        }
    }

    /// Powers a sensor that is due, or starts one that has warmed up.
    pub fn advance<W: Wiring>(&mut self, driver: &Driver<W>, wiring: &mut W) {
        if self.phase == Phase::Due {
            wiring.power(driver.supply, true);
            self.phase = Phase::Warming;
        } else {
            self.start(driver, wiring);
        }
    }

    #[inline(never)]
    fn start<W: Wiring>(&mut self, driver: &Driver<W>, wiring: &mut W) {
        self.phase = match (driver.start)(wiring) {
            Some(()) => Phase::Measuring,
            None => Phase::Silent,
        };
    }

    /// Takes the measurement if it is ready, and then releases the sensor or begins the next.
    #[inline(never)]
    pub fn collect<W: Wiring>(&mut self, driver: &Driver<W>, wiring: &mut W, period_ms: u32) {
        if let Some(started_ms) = self.started_ms
            && wiring.now_ms().wrapping_sub(started_ms) <= driver.measure_ms.into()
        {
            return;
        }

        let values = match self.phase {
            Phase::Measuring => (driver.finish)(wiring),
            _ => None,
        };
        self.values = values.unwrap_or([MISSING; 2]);

        let runs_free = period_ms / 4 < driver.cold_start_ms().into();
        if !runs_free {
            self.release();
            return;
        }
        if !driver.finish_restarts || self.phase == Phase::Silent {
            self.start(driver, wiring);
        }
        self.started_ms = Some(wiring.now_ms());
    }
}
