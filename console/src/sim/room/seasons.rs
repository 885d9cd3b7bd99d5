//! What drifts over days and weeks, whoever is there. The year is that of the northern hemisphere.

use std::f64::consts::TAU;

use fastrand::Rng;
use serde::Deserialize;
use tacit_recording::time::{DAY, HOUR};

use super::calendar::Day;
use super::chance::{normal, wander};

/// Days of the year. The air lags the sun by a month.
const LONGEST_DAY: f64 = 172.0;
const WARMEST_DAY: f64 = 202.0;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Seasons {
    temperature_c: f64,
    humidity_percent: f64,
    daylight_hours: f64,
    weather_c: f64,
    weather_percent: f64,
    co2_drift_ppm: f64,
}

/// How far the moment is from a mild day at the equinox.
#[derive(Clone, Copy, Default)]
pub struct Drift {
    pub temperature_c: f64,
    pub humidity_percent: f64,
    pub daylight_hours: f64,
    pub co2_ppm: f64,
    /// In standard deviations.
    pub overcast: f64,
    pub wind: f64,
}

/// Random walks with unit variance.
pub struct Weather {
    warmth: f64,
    damp: f64,
    overcast: f64,
    wind: f64,
    co2_baseline: f64,
}

impl Weather {
    pub fn new(random: &mut Rng) -> Self {
        Self {
            warmth: normal(random),
            damp: normal(random),
            overcast: normal(random),
            wind: normal(random),
            co2_baseline: normal(random),
        }
    }

    pub fn step(&mut self, seasons: &Seasons, day: &Day, hour: f64, random: &mut Rng) -> Drift {
        wander(&mut self.warmth, 5 * DAY, random);
        wander(&mut self.damp, 3 * DAY, random);
        wander(&mut self.overcast, 36 * HOUR, random);
        wander(&mut self.wind, 12 * HOUR, random);
        wander(&mut self.co2_baseline, 20 * DAY, random);

        let day_of_year = f64::from(day.date.day_of_year()) + hour / 24.0;
        let nearness_to = |peak: f64| (TAU * (day_of_year - peak) / 365.25).cos();
        let summer = nearness_to(WARMEST_DAY);
        Drift {
            temperature_c: seasons.temperature_c * summer + seasons.weather_c * self.warmth,
            humidity_percent: seasons.humidity_percent * summer
                + seasons.weather_percent * self.damp,
            daylight_hours: seasons.daylight_hours * nearness_to(LONGEST_DAY),
            co2_ppm: seasons.co2_drift_ppm * self.co2_baseline,
            overcast: self.overcast,
            wind: self.wind,
        }
    }
}
