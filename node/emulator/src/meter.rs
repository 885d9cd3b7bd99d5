//! Where the board's time goes, and how deep its stack.

use std::time::Duration;

use crate::Sensor;
use crate::chip::{Chip, RAM_END, State};
use crate::pins::{self, Drive};
use crate::time::{Ticks, duration};

const RETURN_ADDRESS_BYTES: u16 = 2;

/// What has been measured since the last [`Board::take_meter`](crate::Board::take_meter).
#[derive(Clone, Debug, Default)]
pub struct Meter {
    /// How often the chip has left power-down.
    pub wake_ups: u64,
    /// Running, idle and powered down.
    states: [Ticks; 3],
    sensors: [Ticks; 3],
    pins_supply: Ticks,
    radio: Ticks,
    led: Ticks,
    masked: Ticks,
    longest_masked: Ticks,
}

impl Meter {
    pub fn running(&self) -> Duration {
        duration(self.states[State::Running as usize])
    }

    /// Asleep, with the clock and the UART going.
    pub fn idle(&self) -> Duration {
        duration(self.states[State::Idle as usize])
    }

    pub fn powered_down(&self) -> Duration {
        duration(self.states[State::PoweredDown as usize])
    }

    /// How long the sensor was fed, by its supply or through a data line.
    pub fn powered(&self, sensor: Sensor) -> Duration {
        duration(self.sensors[sensor as usize])
    }

    /// How long the supply for analog and digital sensors was on.
    pub fn pins_powered(&self) -> Duration {
        duration(self.pins_supply)
    }

    pub fn radio_awake(&self) -> Duration {
        duration(self.radio)
    }

    pub fn led_lit(&self) -> Duration {
        duration(self.led)
    }

    /// The longest time with interrupts off. The UART holds two bytes meanwhile.
    pub fn longest_without_interrupts(&self) -> Duration {
        duration(self.longest_masked)
    }

    pub(crate) fn count_state(&mut self, state: State, takes_interrupts: bool, time: Ticks) {
        if let Some(total) = self.states.get_mut(state as usize) {
            *total += time;
        }
        self.masked = if takes_interrupts {
            0
        } else {
            self.masked + time
        };
        self.longest_masked = self.longest_masked.max(self.masked);
    }

    pub(crate) fn count_pins(&mut self, drive: Drive, time: Ticks) {
        let during = |condition: bool| if condition { time } else { 0 };
        for (total, sensor) in self.sensors.iter_mut().zip(Sensor::ALL) {
            *total += during(
                sensor
                    .bus_pins()
                    .iter()
                    .chain([&sensor.supply_pin()])
                    .any(|&pin| drive.lifts(pin)),
            );
        }
        self.pins_supply += during(drive.sources(pins::PINS_SUPPLY));
        self.radio += during(drive.sinks(pins::XBEE_SLEEP));
        self.led += during(drive.sources(pins::LED));
    }
}

/// An interrupt may come at any time, so the deepest one is counted on top of the program's deepest point.
#[derive(Default)]
pub struct StackGauge {
    low_byte: u8,
    interrupted_at: Option<u16>,
    program: u16,
    interrupt: u16,
}

impl StackGauge {
    pub fn observe(&mut self, chip: &mut Chip) {
        let pointer = chip.stack_pointer();
        // A function writes the pointer's high byte first, and until the low byte follows it means nothing.
        if std::mem::replace(&mut self.low_byte, pointer as u8) == pointer as u8 {
            return;
        }
        let depth = RAM_END.saturating_sub(pointer);
        if chip.is_in_interrupt() {
            let interrupted_at = *self
                .interrupted_at
                .get_or_insert(depth.saturating_sub(RETURN_ADDRESS_BYTES));
            self.interrupt = self.interrupt.max(depth.saturating_sub(interrupted_at));
        } else {
            (self.interrupted_at, self.program) = (None, self.program.max(depth));
        }
    }

    pub fn peak_bytes(&self) -> usize {
        (self.program + self.interrupt).into()
    }
}
