//! Which sensors are there, and when each is powered.
//!
//! A sample's measurements are timed to end together, so the slowest sensor is powered first.

use tacit_protocol::{Channel, Settings};

use crate::driver::NO_CHANNEL;
use crate::pins::{self, PinChannels};
use crate::pulses::{Pulses, REST_MS};
#[cfg(feature = "sensirion")]
use crate::scd4x::Scd4x;
use crate::state::SensorState;
use crate::{DRIVER_COUNT, Supply, Wiring, drivers};

/// How long what hangs on [`Supply::Pins`] gets before its first reading.
const PINS_WARM_UP_MS: u16 = 100;

/// A pulse input that will not settle is left unwatched for this long, so that the chip can sleep.
const CHATTER_SLEEP_MS: u32 = 5_000;

/// All of a board's channels. Plain data, and all zeros at first.
pub struct Sensors {
    /// In the order of [`drivers`].
    states: [SensorState; DRIVER_COUNT],
    #[cfg(feature = "sensirion")]
    scd4x: Scd4x,
    pins: PinChannels,
    pulses: Pulses,
    pins_are_powered: bool,
    period_ms: u32,
}

impl Sensors {
    pub const NONE: Self = Self {
        states: [SensorState::OFF; DRIVER_COUNT],
        #[cfg(feature = "sensirion")]
        scd4x: Scd4x::NONE,
        pins: PinChannels::NONE,
        pulses: Pulses::OFF,
        pins_are_powered: false,
        period_ms: 0,
    };

    /// Lists the sensors that answer, which takes two to five seconds. Call it once, at power-on.
    ///
    /// A sensor that is not listed is still tried whenever a model asks for it.
    pub fn find<W: Wiring>(&mut self, wiring: &mut W) {
        for (state, driver) in self.states.iter_mut().zip(drivers::<W>()) {
            wiring.power(driver.supply, true);
            wiring.pause_ms(driver.warm_up_ms);
            state.was_found = (driver.start)(wiring).is_some();
            wiring.power(driver.supply, false);
        }
        #[cfg(feature = "sensirion")]
        {
            let warm_ups = drivers::<W>().iter().map(|driver| driver.warm_up_ms);
            self.scd4x.find(wiring, warm_ups.sum());
        }
    }

    pub fn configure<W: Wiring>(&mut self, wiring: &mut W, settings: &Settings) {
        self.pins = PinChannels::of::<W>(settings);
        self.period_ms = settings.period_ms;
        // A fed node takes no further sample that would turn a free-running sensor off.
        if settings.fed {
            self.power_off(wiring);
        }
    }

    /// The channel at `position`. Those of the sensors that were found come before the pins.
    pub fn channel<W: Wiring>(&self, mut position: u8) -> Option<Channel> {
        for (state, driver) in self.states.iter().zip(drivers::<W>()) {
            for &id in &driver.ids {
                if id == NO_CHANNEL || !state.was_found {
                    continue;
                }
                if position == 0 {
                    return Some((driver.describe)(id));
                }
                position -= 1;
            }
        }
        #[cfg(feature = "sensirion")]
        for channel in self.scd4x.channels() {
            if position == 0 {
                return Some(channel);
            }
            position -= 1;
        }
        self.pins.ids().nth(position.into()).map(pins::describe)
    }

    /// Reads the channels `ids`, and leaves `readings` alone where the board has no such channel.
    #[inline(never)]
    pub fn sense<W: Wiring>(&mut self, wiring: &mut W, ids: &[u8], readings: &mut [i16]) {
        self.switch_pins_supply(wiring, ids);
        self.request_sensors::<W>(ids);
        #[cfg(feature = "sensirion")]
        self.start_scd4x(wiring, ids);
        self.count_down(wiring);
        self.collect(wiring);
        #[cfg(feature = "sensirion")]
        self.scd4x.finish(wiring, &mut self.pulses);
        self.cut_idle_supplies(wiring);

        self.pulses.read(wiring, &self.pins, ids, readings);
        for (&id, reading) in ids.iter().zip(readings) {
            let measured = self.measured_value::<W>(id);
            if let Some(value) = measured.or_else(|| self.pins.read(wiring, id)) {
                *reading = value;
            }
        }
    }

    /// Cuts every supply, those of free-running sensors too.
    pub fn power_off<W: Wiring>(&mut self, wiring: &mut W) {
        self.sense(wiring, &[], &mut []);
    }

    /// Call it at least every [`LOOK_EVERY_MS`](crate::LOOK_EVERY_MS) for as long as it tells that
    /// pulses are being counted.
    pub fn count_pulses(&mut self, wiring: &mut impl Wiring) -> bool {
        self.pulses.look(wiring)
    }

    /// Before a sleep that cuts the supplies, and in which nothing runs until a pulse input changes.
    /// Gives the longest that it may last.
    pub fn suspend<W: Wiring>(&mut self, wiring: &mut W) -> u32 {
        self.switch_pins_supply(wiring, &[]);
        self.request_sensors::<W>(&[]);
        self.cut_idle_supplies(wiring);

        // A short pulse rests twice: after its rise, and after its fall.
        self.pulses.look(wiring);
        for _ in 0..2 {
            if self.pulses.is_resting() {
                wiring.pause_ms(REST_MS);
                self.pulses.look(wiring);
            }
        }
        if self.pulses.is_resting() {
            CHATTER_SLEEP_MS
        } else {
            u32::MAX
        }
    }

    fn switch_pins_supply<W: Wiring>(&mut self, wiring: &mut W, ids: &[u8]) {
        let is_wanted = ids.iter().any(|&id| self.pins.contains(id));
        wiring.power(Supply::Pins, is_wanted);
        let was_powered = core::mem::replace(&mut self.pins_are_powered, is_wanted);
        if !was_powered && is_wanted {
            wiring.pause_ms(PINS_WARM_UP_MS);
        }
    }

    fn request_sensors<W: Wiring>(&mut self, ids: &[u8]) {
        for (state, driver) in self.states.iter_mut().zip(drivers::<W>()) {
            if ids.iter().any(|&id| driver.index_of(id).is_some()) {
                state.request();
            } else {
                state.release();
            }
        }
    }

    /// It is the slowest. Returns when it has as long to go as the next slowest.
    #[cfg(feature = "sensirion")]
    fn start_scd4x<W: Wiring>(&mut self, wiring: &mut W, ids: &[u8]) {
        let wait_ms = self
            .scd4x
            .start(wiring, &mut self.pulses, ids, self.period_ms);
        let sensors = self.states.iter().zip(drivers::<W>());
        let others_ms = sensors
            .map(|(state, driver)| state.lead_ms(driver))
            .fold(0, u16::max);
        if wait_ms > others_ms {
            self.pulses.pause_ms(wiring, wait_ms - others_ms);
        }
    }

    /// Powers and starts each sensor in its turn, and returns when every measurement is ready.
    #[inline(never)]
    fn count_down<W: Wiring>(&mut self, wiring: &mut W) {
        // No sensor has this lead, so the first round only finds the longest.
        const NOT_BEGUN: u16 = u16::MAX;

        let mut left_ms = NOT_BEGUN;
        loop {
            let mut next_ms = 0;
            for (state, driver) in self.states.iter_mut().zip(drivers::<W>()) {
                if state.lead_ms(driver) == left_ms {
                    state.advance(driver, wiring);
                }
                next_ms = next_ms.max(state.lead_ms(driver));
            }
            if left_ms != NOT_BEGUN {
                self.pulses.pause_ms(wiring, left_ms - next_ms);
            }
            if next_ms == 0 {
                return;
            }
            left_ms = next_ms;
        }
    }

    fn collect<W: Wiring>(&mut self, wiring: &mut W) {
        for (state, driver) in self.states.iter_mut().zip(drivers::<W>()) {
            if state.is_in_use() {
                state.collect(driver, wiring, self.period_ms);
            }
        }
    }

    fn cut_idle_supplies<W: Wiring>(&self, wiring: &mut W) {
        for driver in drivers::<W>() {
            if !self.needs_supply::<W>(driver.supply) {
                wiring.power(driver.supply, false);
            }
        }
    }

    /// Sensors on one bus share a supply.
    fn needs_supply<W: Wiring>(&self, supply: Supply) -> bool {
        let mut sensors = self.states.iter().zip(drivers::<W>());
        sensors.any(|(state, driver)| driver.supply == supply && state.is_in_use())
    }

    fn measured_value<W: Wiring>(&self, id: u8) -> Option<i16> {
        #[cfg(feature = "sensirion")]
        if let Some(value) = self.scd4x.value(id) {
            return Some(value);
        }
        let mut sensors = self.states.iter().zip(drivers::<W>());
        sensors.find_map(|(state, driver)| state.values.get(driver.index_of(id)?).copied())
    }
}
