//! Which sensors are there, and when each is powered.
//!
//! A sensor is normally powered for one measurement, timed so that all of a sample's measurements end
//! together. If that would take more than a quarter of the sampling period, the sensor runs free: it stays
//! on, and a sample takes its latest measurement without waiting.

use tacit_protocol::{Channel, MISSING, Settings};

use crate::pins::{self, Pins};
use crate::sensor::{Sensor, Values};
use crate::{DRIVERS, Supply, Wiring, drivers};

/// How long what hangs on [`Supply::Pins`] gets before its first reading.
const PINS_WARM_UP_MS: u16 = 100;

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

struct State {
    was_found: bool,
    phase: Phase,
    /// When a free-running sensor began its measurement.
    started_ms: Option<u32>,
    values: Values,
}

/// Plain data, all zeros at first.
pub struct Sensors {
    states: [State; DRIVERS],
    pins: Pins,
    pins_are_powered: bool,
    period_ms: u32,
}

fn table<W: Wiring>() -> &'static [Sensor<W>; DRIVERS] {
    const { &drivers::<W>() }
}

impl Sensors {
    pub const NONE: Self = Self {
        states: [const {
            State {
                was_found: false,
                phase: Phase::Off,
                started_ms: None,
                values: [0; 2],
            }
        }; DRIVERS],
        pins: Pins::NONE,
        pins_are_powered: false,
        period_ms: 0,
    };

    /// Lists the sensors that answer, which takes two seconds. Call it once, at power-on.
    ///
    /// A sensor that is not listed is still tried whenever a model asks for it.
    pub fn find<W: Wiring>(&mut self, wiring: &mut W) {
        for (state, sensor) in self.states.iter_mut().zip(table::<W>()) {
            wiring.power(sensor.supply, true);
            wiring.pause_ms(sensor.warm_up_ms);
            state.was_found = (sensor.start)(wiring).is_some();
            wiring.power(sensor.supply, false);
        }
    }

    pub fn configure<W: Wiring>(&mut self, wiring: &mut W, settings: &Settings) {
        (self.pins, self.period_ms) = (Pins::of::<W>(settings), settings.period_ms);
        // A fed node takes no further sample that would turn a free-running sensor off.
        if settings.fed {
            self.sense(wiring, &[], &mut []);
        }
    }

    pub fn channel<W: Wiring>(&self, mut position: u8) -> Option<Channel> {
        for (state, sensor) in self.states.iter().zip(table::<W>()) {
            for &id in sensor.ids.iter().filter(|&&id| id != 0 && state.was_found) {
                if position == 0 {
                    return Some((sensor.describe)(id));
                }
                position -= 1;
            }
        }
        self.pins.ids().nth(position.into()).map(pins::describe)
    }

    /// Reads the channels `ids`, and leaves `readings` alone where the board has no such channel.
    #[inline(never)]
    pub fn sense<W: Wiring>(&mut self, wiring: &mut W, ids: &[u8], readings: &mut [i16]) {
        let wants_pins = ids.iter().any(|&id| self.pins.has(id));
        wiring.power(Supply::Pins, wants_pins);
        if !core::mem::replace(&mut self.pins_are_powered, wants_pins) && wants_pins {
            wiring.pause_ms(PINS_WARM_UP_MS);
        }

        for (state, sensor) in self.states.iter_mut().zip(table::<W>()) {
            let is_wanted = ids.iter().any(|&id| sensor.place_of(id).is_some());
            if !is_wanted {
                state.phase = Phase::Off;
            } else if state.phase == Phase::Off {
                (state.phase, state.started_ms) = (Phase::Due, None);
            }
        }
        self.start_due_sensors(wiring);
        for (state, sensor) in self.states.iter_mut().zip(table::<W>()) {
            if state.phase != Phase::Off {
                state.collect(sensor, wiring, self.period_ms);
            }
        }
        self.cut_idle_supplies(wiring);

        for (&id, reading) in ids.iter().zip(readings) {
            if let Some(value) = self.value::<W>(id).or_else(|| self.pins.read(wiring, id)) {
                *reading = value;
            }
        }
    }

    /// Counts down to the moment when every measurement is ready.
    #[inline(never)]
    fn start_due_sensors<W: Wiring>(&mut self, wiring: &mut W) {
        let mut left_ms = u16::MAX;
        loop {
            let mut next_ms = 0;
            for (state, sensor) in self.states.iter_mut().zip(table::<W>()) {
                if state.lead_ms(sensor) == left_ms {
                    state.advance(sensor, wiring);
                }
                next_ms = next_ms.max(state.lead_ms(sensor));
            }
            if left_ms != u16::MAX {
                wiring.pause_ms(left_ms - next_ms);
            }
            if next_ms == 0 {
                return;
            }
            left_ms = next_ms;
        }
    }

    /// Sensors on one bus share a supply.
    fn cut_idle_supplies<W: Wiring>(&self, wiring: &mut W) {
        for sensor in table::<W>() {
            let mut all = self.states.iter().zip(table::<W>());
            if !all.any(|(state, other)| other.supply == sensor.supply && state.phase != Phase::Off)
            {
                wiring.power(sensor.supply, false);
            }
        }
    }

    fn value<W: Wiring>(&self, id: u8) -> Option<i16> {
        let mut all = self.states.iter().zip(table::<W>());
        all.find_map(|(state, sensor)| state.values.get(sensor.place_of(id)?).copied())
    }
}

impl State {
    /// How long before the end of the countdown its next step comes. 0 if it has none.
    fn lead_ms<W>(&self, sensor: &Sensor<W>) -> u16 {
        match self.phase {
            Phase::Due => sensor.warm_up_ms + sensor.measure_ms,
            Phase::Warming => sensor.measure_ms,
            _ => 0,
        }
    }

    fn advance<W: Wiring>(&mut self, sensor: &Sensor<W>, wiring: &mut W) {
        if self.phase == Phase::Due {
            wiring.power(sensor.supply, true);
            self.phase = Phase::Warming;
        } else {
            self.start(sensor, wiring);
        }
    }

    #[inline(never)]
    fn start<W: Wiring>(&mut self, sensor: &Sensor<W>, wiring: &mut W) {
        self.phase = if (sensor.start)(wiring).is_some() {
            Phase::Measuring
        } else {
            Phase::Silent
        };
    }

    /// Takes the measurement if it is ready, and then turns the sensor off or begins the next.
    #[inline(never)]
    fn collect<W: Wiring>(&mut self, sensor: &Sensor<W>, wiring: &mut W, period_ms: u32) {
        if self
            .started_ms
            .is_some_and(|then| wiring.now_ms().wrapping_sub(then) <= sensor.measure_ms.into())
        {
            return;
        }
        let values = if self.phase == Phase::Measuring {
            (sensor.finish)(wiring)
        } else {
            None
        };
        self.values = values.unwrap_or([MISSING; 2]);
        if period_ms / 4 >= (sensor.warm_up_ms + sensor.measure_ms).into() {
            self.phase = Phase::Off;
            return;
        }
        if !sensor.restarts || self.phase == Phase::Silent {
            self.start(sensor, wiring);
        }
        self.started_ms = Some(wiring.now_ms());
    }
}
