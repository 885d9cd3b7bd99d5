//! The SCD40, SCD41 and SCD43 CO2 sensors.
//!
//! They are no [`Driver`](crate::driver::Driver), since they are never switched off: no pin gives
//! their peaks of 200 mA, and one that loses power between readings never calibrates itself. So
//! they measure on through the chip's deep sleep, in the mode that costs least at the period.

mod commands;

use commands::{MEASURE_MS, Values, send};
use tacit_protocol::{Channel, MISSING, Scale};

use crate::driver::channel;
use crate::flash_text::text;
use crate::pulses::Pulses;
use crate::sensirion::HUNDREDTHS;
use crate::{Wiring, id};

/// In the order of [`Values`].
const IDS: [u8; 3] = [id::SCD_CO2, id::SCD_TEMPERATURE, id::SCD_HUMIDITY];

/// Between two measurements in its low-power mode.
const LOW_POWER_MS: u32 = 30_000;

/// How often a busy sensor is asked again.
const RETRY_MS: u16 = 250;

const PPM: Scale = Scale {
    step: 1,
    exponent: 0,
    offset: 0,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// Absent, failed, or as it was left before a reset.
    Unknown,
    Idle,
    /// No model reads it. An SCD41 is powered down.
    Unused,
    /// Measuring periodically for its first reading, which as a single shot would be off.
    Starting,
    /// Every 5 s.
    Periodic,
    LowPowerPeriodic,
    /// Taking its first single shot, which the data sheet says to discard.
    Discarding,
    SingleShot,
}

/// Plain data, which outlasts deep sleep.
pub struct Scd4x {
    was_found: bool,
    has_single_shot: bool,
    mode: Mode,
    /// What the mode was chosen for.
    period_ms: u32,
    values: Option<Values>,
    /// For how long a periodic mode has had nothing new.
    stale_ms: u32,
}

impl Scd4x {
    pub const NONE: Self = Self {
        was_found: false,
        has_single_shot: false,
        mode: Mode::Unknown,
        period_ms: 0,
        values: None,
        stale_ms: 0,
    };

    /// A reset of the chip may have come during a single shot, `waited_ms` ago.
    pub fn find(&mut self, wiring: &mut impl Wiring, waited_ms: u16) {
        let mut none_yet = Pulses::OFF;
        let pulses = &mut none_yet;
        let patience_ms = MEASURE_MS.saturating_sub(waited_ms);
        wait_until_awake(wiring, pulses, patience_ms);
        self.was_found = self.make_idle(wiring, pulses).is_some();
    }

    pub fn channels(&self) -> impl Iterator<Item = Channel> {
        let [co2, temperature, humidity] = IDS;
        let channels = [
            channel(co2, text!("scd_co2"), text!("ppm"), PPM),
            channel(
                temperature,
                text!("scd_temperature"),
                text!("°C"),
                HUNDREDTHS,
            ),
            channel(humidity, text!("scd_humidity"), text!("%"), HUNDREDTHS),
        ];
        channels.into_iter().filter(|_| self.was_found)
    }

    /// Begins what a sample of the channels `ids` needs, and gives the time until
    /// [`finish`](Self::finish).
    pub fn start(
        &mut self,
        wiring: &mut impl Wiring,
        pulses: &mut Pulses,
        ids: &[u8],
        period_ms: u32,
    ) -> u16 {
        let wait_ms = if ids.iter().any(|id| IDS.contains(id)) {
            self.start_measuring(wiring, pulses, period_ms)
        } else {
            self.stop_measuring(wiring, pulses).map(|()| 0)
        };
        if wait_ms.is_none() {
            self.mode = Mode::Unknown;
        }
        wait_ms.unwrap_or(0)
    }

    pub fn finish(&mut self, wiring: &mut impl Wiring, pulses: &mut Pulses) {
        self.values = match self.mode {
            Mode::Starting => self.first_values(wiring, pulses),
            Mode::Periodic => self.latest_values(wiring, MEASURE_MS.into()),
            Mode::LowPowerPeriodic => self.latest_values(wiring, LOW_POWER_MS),
            Mode::SingleShot => commands::read_measurement(wiring),
            Mode::Unused => return,
            Mode::Unknown | Mode::Idle | Mode::Discarding => None,
        };
        if self.values.is_none() {
            self.mode = Mode::Unknown;
        }
    }

    /// `None` if `id` is not one of its channels.
    pub fn value(&self, id: u8) -> Option<i16> {
        let index = IDS.iter().position(|&own| own == id)?;
        Some(self.values.map_or(MISSING, |values| values[index]))
    }

    fn start_measuring(
        &mut self,
        wiring: &mut impl Wiring,
        pulses: &mut Pulses,
        period_ms: u32,
    ) -> Option<u16> {
        self.end_discarded_shot(wiring, pulses);
        let has_same_period = core::mem::replace(&mut self.period_ms, period_ms) == period_ms;
        match self.mode {
            Mode::Periodic | Mode::LowPowerPeriodic if has_same_period => return Some(0),
            Mode::SingleShot if has_same_period => send(wiring, commands::MEASURE_SINGLE_SHOT)?,
            _ => {
                self.make_idle(wiring, pulses)?;
                send(wiring, commands::START_PERIODIC)?;
                self.mode = Mode::Starting;
            }
        }
        Some(MEASURE_MS)
    }

    fn stop_measuring(&mut self, wiring: &mut impl Wiring, pulses: &mut Pulses) -> Option<()> {
        // One that has failed may still be measuring.
        let may_be_there = self.was_found || self.mode != Mode::Unknown;
        if may_be_there && self.mode != Mode::Unused {
            self.end_discarded_shot(wiring, pulses);
            self.make_idle(wiring, pulses)?;
            if self.has_single_shot {
                send(wiring, commands::POWER_DOWN)?;
            }
        }
        self.mode = Mode::Unused;
        Some(())
    }

    fn make_idle(&mut self, wiring: &mut impl Wiring, pulses: &mut Pulses) -> Option<()> {
        if self.mode != Mode::Idle {
            wait_until_awake(wiring, pulses, 0);
            send(wiring, commands::STOP_PERIODIC)?;
            pulses.pause_ms(wiring, commands::STOP_MS);
            // What its buffer still holds may be old, or a shot that was to be discarded.
            commands::read_measurement(wiring);
            self.has_single_shot = commands::has_single_shot(wiring);
            self.mode = Mode::Idle;
        }
        Some(())
    }

    /// It is long over, unless new settings or a new model have brought this sample forward.
    fn end_discarded_shot(&mut self, wiring: &mut impl Wiring, pulses: &mut Pulses) {
        if self.mode == Mode::Discarding {
            wait_until_awake(wiring, pulses, MEASURE_MS);
            commands::read_measurement(wiring);
            self.mode = Mode::SingleShot;
        }
    }

    /// Also puts it into the mode that suits the period.
    fn first_values(&mut self, wiring: &mut impl Wiring, pulses: &mut Pulses) -> Option<Values> {
        // Its 5 s are by its own clock.
        for _ in 0..4 {
            if !commands::has_measurement(wiring)? {
                pulses.pause_ms(wiring, RETRY_MS);
            }
        }
        let values = commands::read_measurement(wiring)?;
        self.stale_ms = 0;
        self.mode = Mode::Periodic;

        if self.period_ms >= LOW_POWER_MS {
            self.make_idle(wiring, pulses)?;
            if self.has_single_shot {
                commands::scale_calibration_periods(wiring, self.period_ms)?;
                send(wiring, commands::MEASURE_SINGLE_SHOT)?;
                self.mode = Mode::Discarding;
            } else {
                send(wiring, commands::START_LOW_POWER_PERIODIC)?;
                self.mode = Mode::LowPowerPeriodic;
            }
        }
        Some(values)
    }

    /// One that has lost power answers, but has stopped measuring.
    fn latest_values(&mut self, wiring: &mut impl Wiring, interval_ms: u32) -> Option<Values> {
        if commands::has_measurement(wiring)? {
            self.stale_ms = 0;
            return commands::read_measurement(wiring);
        }
        self.stale_ms += self.period_ms;
        self.values.filter(|_| self.stale_ms <= 2 * interval_ms)
    }
}

/// Returns when it answers, or after `patience_ms`.
fn wait_until_awake(wiring: &mut impl Wiring, pulses: &mut Pulses, patience_ms: u16) {
    for retries_left in (0..=patience_ms.div_ceil(RETRY_MS)).rev() {
        if commands::has_measurement(wiring).is_some() {
            return;
        }
        // This is never acknowledged.
        send(wiring, commands::WAKE_UP);
        let wait_ms = match retries_left {
            0 => commands::WAKE_UP_MS,
            _ => RETRY_MS,
        };
        pulses.pause_ms(wiring, wait_ms);
    }
}
