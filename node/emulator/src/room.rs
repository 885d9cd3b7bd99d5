//! What the sensors see, and whether they work.

use clap::ValueEnum;
use tacit_sensors::id;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Sensor {
    Ds18b20,
    Dht22,
    Bh1750,
}

impl Sensor {
    pub const ALL: [Self; 3] = [Self::Ds18b20, Self::Dht22, Self::Bh1750];

    /// The id of its first channel.
    pub fn channel(self) -> u8 {
        [id::TEMPERATURE, id::HUMIDITY, id::LIGHT][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    Sound,
    /// Gone, with its pull-up resistors.
    Unplugged,
    /// Its data line touches ground.
    Shorted,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Room {
    pub celsius: f64,
    pub humidity_percent: f64,
    pub lux: f64,
    /// From 0 to 1,023.
    pub analog: [u16; 8],
    /// Bit `n`: what is on digital pin `n` drives it high.
    pub digital: u16,
    /// In the order of [`Sensor::ALL`].
    pub health: [Health; 3],
}

impl Room {
    pub const EMPTY: Self = Self {
        celsius: 20.5,
        humidity_percent: 38.0,
        lux: 15.0,
        analog: [0; 8],
        digital: 0,
        health: [Health::Sound; 3],
    };

    /// Someone brings light, warmth and breath, and trips a PIR on pin 2.
    pub fn set_occupied(&mut self, is_occupied: bool) {
        let Self {
            celsius,
            humidity_percent,
            lux,
            ..
        } = Self::EMPTY;
        (self.celsius, self.humidity_percent, self.lux) = if is_occupied {
            (22.0, 43.5, 440.0)
        } else {
            (celsius, humidity_percent, lux)
        };
        self.set_digital(2, is_occupied);
    }

    pub fn set_digital(&mut self, pin: u8, high: bool) {
        self.digital = self.digital & !(1 << pin) | u16::from(high) << pin;
    }

    pub fn set_health(&mut self, sensor: Sensor, health: Health) {
        self.health[sensor as usize] = health;
    }
}
