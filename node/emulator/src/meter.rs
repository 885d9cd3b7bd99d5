//! Where the board's time goes.

use std::time::Duration;

use crate::chip::{Interrupts, State};
use crate::pins::{self, Drive, SensorPins};
use crate::room::Sensor;
use crate::time::{Ticks, to_duration};

/// What has been measured since the last [`Board::take_meter`](crate::Board::take_meter).
#[derive(Clone, Debug, Default)]
pub struct Meter {
    /// How often the chip has left power-down.
    pub wake_ups: u64,
    running: Ticks,
    idle: Ticks,
    powered_down: Ticks,
    /// In the order of [`Sensor::ALL`].
    sensors_powered: [Ticks; 3],
    pins_powered: Ticks,
    radio_awake: Ticks,
    led_lit: Ticks,
    /// How long interrupts have been off by now.
    without_interrupts: Ticks,
    longest_without_interrupts: Ticks,
}

impl Meter {
    pub fn running(&self) -> Duration {
        to_duration(self.running)
    }

    /// Asleep, with the clock and the UART going.
    pub fn idle(&self) -> Duration {
        to_duration(self.idle)
    }

    /// Running or idle.
    pub fn awake(&self) -> Duration {
        self.running() + self.idle()
    }

    pub fn powered_down(&self) -> Duration {
        to_duration(self.powered_down)
    }

    /// How long the sensor was fed, by its supply or through a data line.
    pub fn powered(&self, sensor: Sensor) -> Duration {
        to_duration(self.sensors_powered[sensor as usize])
    }

    /// How long the supply for analog and digital sensors was on.
    pub fn pins_powered(&self) -> Duration {
        to_duration(self.pins_powered)
    }

    pub fn radio_awake(&self) -> Duration {
        to_duration(self.radio_awake)
    }

    pub fn led_lit(&self) -> Duration {
        to_duration(self.led_lit)
    }

    /// The longest time with interrupts off. The UART holds two bytes meanwhile.
    pub fn longest_without_interrupts(&self) -> Duration {
        to_duration(self.longest_without_interrupts)
    }

    pub(crate) fn count_state(&mut self, state: State, interrupts: Interrupts, time: Ticks) {
        match state {
            State::Running => self.running += time,
            State::Idle => self.idle += time,
            State::PoweredDown => self.powered_down += time,
            State::Crashed => {}
        }

        if state == State::Running && interrupts == Interrupts::Off {
            self.without_interrupts += time;
            self.longest_without_interrupts =
                self.longest_without_interrupts.max(self.without_interrupts);
        } else {
            self.without_interrupts = 0;
        }
    }

    pub(crate) fn count_pins(&mut self, drive: Drive, time: Ticks) {
        for sensor in Sensor::ALL {
            let pins = SensorPins::of(sensor);
            if drive.lifts(pins.supply) || pins.bus().any(|pin| drive.lifts(pin)) {
                self.sensors_powered[sensor as usize] += time;
            }
        }
        if drive.sources(pins::PINS_SUPPLY) {
            self.pins_powered += time;
        }
        if drive.sinks(pins::XBEE_SLEEP) {
            self.radio_awake += time;
        }
        if drive.sources(pins::LED) {
            self.led_lit += time;
        }
    }
}
