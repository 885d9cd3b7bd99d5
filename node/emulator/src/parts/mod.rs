//! The sensors, modelled at their pins from their data sheets. Each objects to timing that its sheet forbids.

mod bh1750;
mod dht22;
mod ds18b20;

use crate::pins::Drive;
use crate::time::{NEVER, Ticks, US, duration};
use crate::{Health, Room, Sensor};

/// Which end of its data sheet's ranges a sensor keeps to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    Fastest,
    Typical,
    Slowest,
}

/// What a sensor knows when something changes.
pub struct Moment<'a> {
    pub now: Ticks,
    pub room: &'a Room,
    pub pace: Pace,
    pub faults: &'a mut Vec<String>,
}

impl Moment<'_> {
    /// One of the fastest, the typical and the slowest time.
    fn paced(&self, us: [u64; 3]) -> Ticks {
        us[self.pace as usize] * US
    }

    /// Objects if less than `least` has passed since `then`.
    fn demand(&mut self, what: &str, then: Option<Ticks>, least: Ticks) {
        if let Some(time) = then
            .map(|then| self.now - then)
            .filter(|&time| time < least)
        {
            self.faults.push(format!(
                "{what} was {:?}, under {:?}",
                duration(time),
                duration(least)
            ));
        }
    }
}

/// A powered sensor.
trait Model: Send {
    /// The chip has begun or ceased to pull the data line low.
    fn data_changed(&mut self, is_pulled: bool, moment: &mut Moment);

    fn clock_changed(&mut self, _is_pulled: bool, _moment: &mut Moment) {}

    /// Whether it pulls the data line low, and when it must be asked again.
    fn output(&mut self, moment: &mut Moment) -> (bool, Ticks);
}

/// A place for a sensor, whose pull-up resistors hang on its supply.
pub struct Socket {
    sensor: Sensor,
    model: Option<Box<dyn Model>>,
    drive: Drive,
}

impl Socket {
    pub fn new(sensor: Sensor) -> Self {
        Self {
            sensor,
            model: None,
            drive: Drive::default(),
        }
    }

    /// Gives its pins that are high, and when that may next change by itself.
    pub fn update(&mut self, drive: Drive, moment: &mut Moment) -> (u32, Ticks) {
        let (pins, health) = (
            self.sensor.bus_pins(),
            moment.room.health[self.sensor as usize],
        );
        let before = std::mem::replace(&mut self.drive, drive);
        let (mut pulls_data, mut until) = (health == Health::Shorted, NEVER);
        if drive.sources(self.sensor.supply_pin()) && health == Health::Sound {
            let model = self.model.get_or_insert_with(|| match self.sensor {
                Sensor::Ds18b20 => Box::new(ds18b20::Ds18b20::new()),
                Sensor::Dht22 => Box::new(dht22::Dht22::new(moment.now)),
                Sensor::Bh1750 => Box::<bh1750::Bh1750>::default(),
            });
            for (line, &pin) in pins
                .iter()
                .enumerate()
                .filter(|&(_, &pin)| drive.sinks(pin) != before.sinks(pin))
            {
                match line {
                    0 => model.data_changed(drive.sinks(pin), moment),
                    _ => model.clock_changed(drive.sinks(pin), moment),
                }
            }
            (pulls_data, until) = model.output(moment);
        } else {
            self.model = None;
        }
        let mut high = 0;
        for &pin in pins {
            if drive.sources(pin) {
                moment
                    .faults
                    .push(format!("pin {pin} drove an open-drain line high"));
            }
            let is_low = drive.sinks(pin) || (pulls_data && pin == pins[0]);
            high |= u32::from(!is_low && (self.model.is_some() || drive.lifts(pin))) << pin;
        }
        (high, until)
    }
}

/// Whether `now` lies in one of `pulses`, and when the next one begins or ends.
fn pulse_at(pulses: &[std::ops::Range<Ticks>], now: Ticks) -> (bool, Ticks) {
    match pulses.iter().find(|pulse| now < pulse.end) {
        Some(pulse) if pulse.contains(&now) => (true, pulse.end),
        Some(pulse) => (false, pulse.start),
        None => (false, NEVER),
    }
}
