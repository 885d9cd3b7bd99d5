//! What a channel measures, as far as its name shows.

use crate::names::{is_one_of, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantity {
    Temperature,
    Humidity,
    Light,
    Co2,
    Pressure,
    /// Measured by sensors, but with no limits that we know.
    Other,
}

impl Quantity {
    const ALL: [Self; 6] = [
        Self::Temperature,
        Self::Humidity,
        Self::Light,
        Self::Co2,
        Self::Pressure,
        Self::Other,
    ];

    /// The last quantity that `name` mentions, as in `light_sensor_temperature`.
    pub fn named(name: &str) -> Option<Self> {
        words(name).iter().rev().find_map(|word| {
            let unnumbered = word.trim_end_matches(char::is_numeric);
            Self::called(word).or_else(|| Self::called(unnumbered))
        })
    }

    fn called(word: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|quantity| is_one_of(word, quantity.words()))
    }

    fn words(self) -> &'static str {
        match self {
            Self::Temperature => {
                "temp temperature temperatur temperatura température tempc tempf tmp celsius"
            }
            Self::Humidity => {
                "hum humid humidity rh feuchte luftfeuchte luftfeuchtigkeit humidité humedad"
            }
            Self::Light => "light lux illuminance illumination licht helligkeit",
            Self::Co2 => "co2 eco2 co₂",
            Self::Pressure => "pressure press pres baro druck luftdruck",
            Self::Other => {
                "sound noise pir motion occupancy presence contact door voltage current power \
                 energy battery rssi voc tvoc pm pm1 pm2 pm25 pm10 no2 so2 o2 o3 nh3 ch4 h2 \
                 moisture distance acc accel gyro mag wind rain"
            }
        }
    }
}
