//! A node's sensors, and how they round.

use serde::Deserialize;
use tacit_protocol::Scale;
use tacit_recording::{Channel, Encoding};

use super::description::Move;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sensor {
    Temperature = 1,
    Humidity,
    Light,
    Co2,
    Sound,
}

impl Sensor {
    /// In the order in which they are measured.
    pub const OF_A_DESK: [Self; 3] = [Self::Temperature, Self::Humidity, Self::Light];
    pub const OF_A_BUILDING: [Self; 2] = [Self::Co2, Self::Sound];

    /// The first three have the resolutions of a DS18B20, a DHT22 and a BH1750.
    pub fn empty_channel(self) -> Channel {
        let (name, unit, step, exponent) = match self {
            Self::Temperature => ("temperature", "°C", 625, -4),
            Self::Humidity => ("humidity", "%", 1, -1),
            Self::Light => ("light", "lx", 1, 0),
            Self::Co2 => ("co2", "ppm", 1, 0),
            Self::Sound => ("sound", "dB", 1, -1),
        };
        let scale = Scale {
            step,
            exponent,
            offset: 0,
        };
        Channel {
            name: name.to_owned(),
            unit: unit.to_owned(),
            values: Vec::new(),
            encoding: Some(Encoding::new(self as u8, scale)),
            simulated: true,
            ..Channel::default()
        }
    }

    /// Adds `value` to this sensor's `channel`, as it would read it.
    pub fn log(self, channel: &mut Channel, mut value: f64, moved: Option<&Move>) {
        if let Some(Move { gain, offset, .. }) = moved {
            value = value * gain.get(&self).unwrap_or(&1.0) + offset.get(&self).unwrap_or(&0.0);
        }
        let rounded = |encoding: Encoding| encoding.value(encoding.reading(value));
        channel.values.push(channel.encoding.map_or(value, rounded));
    }
}
