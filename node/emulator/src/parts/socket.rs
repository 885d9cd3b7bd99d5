//! A place for a sensor, whose pull-up resistors hang on its supply.

use super::bh1750::Bh1750;
use super::dht22::Dht22;
use super::ds18b20::Ds18b20;
use super::{Context, Edge, Output, Part};
use crate::fault::Fault;
use crate::pins::{Drive, PinSet, SensorPins};
use crate::room::{Health, Sensor};
use crate::time::{NEVER, Ticks};

/// What the chip finds on a sensor's bus.
pub struct Levels {
    pub high_pins: PinSet,
    /// When that may next change by itself.
    pub until: Ticks,
}

pub struct Socket {
    sensor: Sensor,
    pins: SensorPins,
    /// `None` while it has no power, so that it forgets everything.
    part: Option<Box<dyn Part>>,
    last_drive: Drive,
}

impl Socket {
    pub fn new(sensor: Sensor) -> Self {
        Self {
            sensor,
            pins: SensorPins::of(sensor),
            part: None,
            last_drive: Drive::default(),
        }
    }

    pub fn update(&mut self, drive: Drive, context: &mut Context) -> Levels {
        let health = context.room.health_of(self.sensor);
        let is_powered = drive.sources(self.pins.supply) && health == Health::Working;
        let output = if is_powered {
            self.run_part(drive, context)
        } else {
            self.part = None;
            Output {
                pulls_low: health == Health::Shorted,
                until: NEVER,
            }
        };
        self.last_drive = drive;

        let mut high_pins = 0;
        for pin in self.pins.bus() {
            if drive.sources(pin) {
                context.faults.push(Fault::DrivenHigh { pin });
            }
            let is_pulled_low = drive.sinks(pin) || (output.pulls_low && pin == self.pins.data);
            let is_pulled_up = is_powered || drive.lifts(pin);
            if is_pulled_up && !is_pulled_low {
                high_pins |= 1 << pin;
            }
        }
        Levels {
            high_pins,
            until: output.until,
        }
    }

    fn run_part(&mut self, drive: Drive, context: &mut Context) -> Output {
        let data_edge = self.edge(drive, self.pins.data);
        let clock_edge = self.pins.clock.and_then(|pin| self.edge(drive, pin));

        let part = self
            .part
            .get_or_insert_with(|| power_up(self.sensor, context.now));
        if let Some(edge) = data_edge {
            part.on_data_edge(edge, context);
        }
        if let Some(edge) = clock_edge {
            part.on_clock_edge(edge, context);
        }
        part.output(context)
    }

    fn edge(&self, drive: Drive, pin: u8) -> Option<Edge> {
        match (self.last_drive.sinks(pin), drive.sinks(pin)) {
            (false, true) => Some(Edge::PulledLow),
            (true, false) => Some(Edge::Released),
            _ => None,
        }
    }
}

fn power_up(sensor: Sensor, now: Ticks) -> Box<dyn Part> {
    match sensor {
        Sensor::Ds18b20 => Box::new(Ds18b20::new()),
        Sensor::Dht22 => Box::new(Dht22::new(now)),
        Sensor::Bh1750 => Box::new(Bh1750::default()),
    }
}
