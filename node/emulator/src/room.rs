//! What the sensors see, and whether they work.

use clap::ValueEnum;
use tacit_sensors::id;

/// The digital pin that has a motion sensor.
const PIR_PIN: u8 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Sensor {
    Ds18b20,
    Dht22,
    Bh1750,
}

impl Sensor {
    pub const ALL: [Self; 3] = [Self::Ds18b20, Self::Dht22, Self::Bh1750];

    /// As its maker writes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ds18b20 => "DS18B20",
            Self::Dht22 => "DHT22",
            Self::Bh1750 => "BH1750",
        }
    }

    /// The id of its first channel.
    pub fn channel(self) -> u8 {
        match self {
            Self::Ds18b20 => id::TEMPERATURE,
            Self::Dht22 => id::HUMIDITY,
            Self::Bh1750 => id::LIGHT,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    Working,
    /// Gone, with its pull-up resistors.
    Unplugged,
    /// Its data line touches ground.
    Shorted,
}

/// How a DHT22 sends a temperature below zero. Both kinds are sold under that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frost {
    /// As the data sheet has it.
    SignAndMagnitude,
    TwosComplement,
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
    pub dht22_frost: Frost,
}

impl Room {
    pub const EMPTY: Self = Self {
        celsius: 20.5,
        humidity_percent: 38.0,
        lux: 15.0,
        analog: [0; 8],
        digital: 0,
        health: [Health::Working; 3],
        dht22_frost: Frost::SignAndMagnitude,
    };

    /// Someone brings light, warmth and breath, and trips the motion sensor.
    pub const OCCUPIED: Self = Self {
        celsius: 22.0,
        humidity_percent: 43.5,
        lux: 440.0,
        digital: 1 << PIR_PIN,
        ..Self::EMPTY
    };

    /// Changes only what a person would.
    pub fn set_occupied(&mut self, is_occupied: bool) {
        let typical = if is_occupied {
            Self::OCCUPIED
        } else {
            Self::EMPTY
        };
        self.celsius = typical.celsius;
        self.humidity_percent = typical.humidity_percent;
        self.lux = typical.lux;
        self.set_digital(PIR_PIN, is_occupied);
    }

    pub fn set_digital(&mut self, pin: u8, is_high: bool) {
        if is_high {
            self.digital |= 1 << pin;
        } else {
            self.digital &= !(1 << pin);
        }
    }

    pub fn health_of(&self, sensor: Sensor) -> Health {
        self.health[sensor as usize]
    }

    pub fn set_health(&mut self, sensor: Sensor, health: Health) {
        self.health[sensor as usize] = health;
    }
}
