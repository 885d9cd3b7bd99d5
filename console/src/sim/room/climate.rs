//! Sun, weather, and what the sensors at one desk measure. Every figure is invented.

use std::f64::consts::{PI, TAU};

use fastrand::Rng;
use tacit_recording::time::{DAY, Length};

use super::chance::{approach, normal, wander};
use super::description::Room;
use super::plant::PlantOutput;
use super::seasons::Drift;

/// Clouds pass in half an hour, and the weather turns in a day.
const CLOUD_MEMORY: Length = Length::minutes(30);
const WEATHER_MEMORY: Length = DAY;

/// At the equinox.
const SUNRISE_HOUR: f64 = 6.5;
const DAYLIGHT_HOURS: f64 = 12.0;
/// About four in the morning.
const COLDEST_SHARE_OF_DAY: f64 = 0.17;

/// Each against what a desk's own person adds.
const HEAT_OF_ANOTHER_PERSON: f64 = 0.25;
const HEAT_OF_FULL_SUN: f64 = 1.2;
const MOISTURE_OF_ANOTHER_PERSON: f64 = 0.45;

/// Walls take hours to follow the weather, and an hour to follow the heating.
const WALL_LAG_MIN: f64 = 180.0;
const PLANT_LAG_MIN: f64 = 60.0;
/// Relative humidity falls by about this much for each degree of heating.
const PERCENT_PER_PLANT_C: f64 = 2.3;

#[derive(Clone, Copy, Default)]
pub struct Outdoors {
    share_of_day: f64,
    /// Random walks with unit variance.
    clear_sky: f64,
    warm_weather: f64,
    /// From 0 at night to 1 at a clear noon.
    sun: f64,
    pub drift: Drift,
}

impl Outdoors {
    pub fn step(&mut self, time_of_day: Length, drift: Drift, random: &mut Rng) {
        self.share_of_day = time_of_day.share_of(DAY);
        self.drift = drift;
        wander(&mut self.clear_sky, CLOUD_MEMORY, random);
        wander(&mut self.warm_weather, WEATHER_MEMORY, random);

        let daylight_hours = DAYLIGHT_HOURS + drift.daylight_hours;
        let sunrise_hour = SUNRISE_HOUR - drift.daylight_hours / 2.0;
        let share_of_daylight = (self.share_of_day * 24.0 - sunrise_hour) / daylight_hours;
        // The sun of a long day also climbs higher.
        let noon_height = (daylight_hours / DAYLIGHT_HOURS).powi(2);
        let height = noon_height * (PI * share_of_daylight.clamp(0.0, 1.0)).sin();
        let through_clouds = (0.7 + 0.17 * self.clear_sky - 0.25 * drift.overcast).clamp(0.15, 1.0);
        self.sun = height * through_clouds;
    }
}

/// What acts on one desk at one moment. People and lamps are counts.
pub struct Surroundings {
    pub outdoors: Outdoors,
    pub plant: PlantOutput,
    /// The share of the daylight that reaches the desk.
    pub window: f64,
    pub own_person: f64,
    pub other_people: f64,
    pub own_lamp: f64,
    pub other_lamps: f64,
}

/// What people, sun, plant and seasons have added to the air at one desk.
#[derive(Clone, Copy, Default)]
pub struct Air {
    heat_c: f64,
    moisture_percent: f64,
    plant_c: f64,
    /// The seasons' share, which starts where they stand.
    drift_c: Option<f64>,
    drift_percent: Option<f64>,
}

impl Air {
    pub fn step(&mut self, room: &Room, around: &Surroundings) {
        let heat_sources = around.own_person
            + HEAT_OF_ANOTHER_PERSON * around.other_people
            + HEAT_OF_FULL_SUN * around.window * around.outdoors.sun;
        approach(
            &mut self.heat_c,
            room.heat_c * heat_sources,
            room.heat_lag_min,
        );

        let moisture_sources = around.own_person + MOISTURE_OF_ANOTHER_PERSON * around.other_people;
        let moisture = room.humidity_percent * moisture_sources;
        approach(&mut self.moisture_percent, moisture, room.humidity_lag_min);

        approach(&mut self.plant_c, around.plant.heat_c, PLANT_LAG_MIN);
        let drift = around.outdoors.drift;
        let follow =
            |felt: &mut Option<f64>, goal| approach(felt.get_or_insert(goal), goal, WALL_LAG_MIN);
        follow(&mut self.drift_c, drift.temperature_c);
        follow(&mut self.drift_percent, drift.humidity_percent);
    }

    /// Temperature, humidity and light, with noise.
    pub fn measure(&self, room: &Room, around: &Surroundings, random: &mut Rng) -> [f64; 3] {
        let outdoors = around.outdoors;
        let night_chill = 0.6 * (TAU * (outdoors.share_of_day - COLDEST_SHARE_OF_DAY)).cos();
        let temperature = 22.0 - night_chill + 0.25 * outdoors.warm_weather + self.heat_c;
        // Warmer air is drier, in relative terms.
        let humidity =
            43.0 - 1.2 * outdoors.warm_weather - 1.1 * self.heat_c + self.moisture_percent;
        let temperature = temperature + self.plant_c + self.drift_c.unwrap_or(0.0);
        let humidity =
            humidity - PERCENT_PER_PLANT_C * self.plant_c + self.drift_percent.unwrap_or(0.0);
        let lamplight = room.lamp_lux * (around.own_lamp + room.spill * around.other_lamps);
        let daylight = room.daylight_lux * around.window * outdoors.sun;
        [
            temperature + 0.04 * normal(random),
            (humidity + 0.2 * normal(random)).clamp(0.0, 100.0),
            ((lamplight + daylight) * (1.0 + 0.05 * normal(random))).max(0.0),
        ]
    }
}
