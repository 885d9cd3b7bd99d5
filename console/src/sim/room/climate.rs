//! Sun, weather, and what the sensors at one desk measure. Every figure is invented.

use std::f64::consts::{PI, TAU};

use fastrand::Rng;
use tacit_recording::time::{DAY, Length, MINUTE};

use super::description::Room;

pub const PERIOD: Length = Length::seconds(30);

/// In periods: clouds pass in half an hour, and the weather turns in a day.
const CLOUD_MEMORY: f64 = 60.0;
const WEATHER_MEMORY: f64 = 2_880.0;

const SUNRISE_HOUR: f64 = 6.5;
const DAYLIGHT_HOURS: f64 = 12.0;
/// About four in the morning.
const COLDEST_SHARE_OF_DAY: f64 = 0.17;

/// Each against what a desk's own person adds.
const HEAT_OF_ANOTHER_PERSON: f64 = 0.25;
const HEAT_OF_FULL_SUN: f64 = 1.2;
const MOISTURE_OF_ANOTHER_PERSON: f64 = 0.45;

#[derive(Clone, Copy, Default)]
pub struct Outdoors {
    share_of_day: f64,
    /// Random walks with unit variance.
    clear_sky: f64,
    warm_weather: f64,
    /// From 0 at night to 1 at a clear noon.
    sun: f64,
}

impl Outdoors {
    pub fn step(&mut self, time_of_day: Length, random: &mut Rng) {
        self.share_of_day = time_of_day.share_of(DAY);
        self.clear_sky = wander(self.clear_sky, CLOUD_MEMORY, random);
        self.warm_weather = wander(self.warm_weather, WEATHER_MEMORY, random);

        let hours_since_sunrise = self.share_of_day * 24.0 - SUNRISE_HOUR;
        let height = (PI * hours_since_sunrise / DAYLIGHT_HOURS).sin().max(0.0);
        let through_clouds = (0.7 + 0.17 * self.clear_sky).clamp(0.15, 1.0);
        self.sun = height * through_clouds;
    }
}

/// What acts on one desk at one moment. People and lamps are counts.
pub struct Surroundings {
    pub outdoors: Outdoors,
    /// The share of the daylight that reaches the desk.
    pub window: f64,
    pub own_person: f64,
    pub other_people: f64,
    pub own_lamp: f64,
    pub other_lamps: f64,
}

/// What people and sun have added to the air at one desk.
#[derive(Clone, Copy, Default)]
pub struct Air {
    heat_c: f64,
    moisture_percent: f64,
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
    }

    /// Temperature, humidity and light, with noise.
    pub fn measure(&self, room: &Room, around: &Surroundings, random: &mut Rng) -> [f64; 3] {
        let outdoors = around.outdoors;
        let night_chill = 0.6 * (TAU * (outdoors.share_of_day - COLDEST_SHARE_OF_DAY)).cos();
        let temperature = 22.0 - night_chill + 0.25 * outdoors.warm_weather + self.heat_c;
        // Warmer air is drier, in relative terms.
        let humidity =
            43.0 - 1.2 * outdoors.warm_weather - 1.1 * self.heat_c + self.moisture_percent;
        let lamplight = room.lamp_lux * (around.own_lamp + room.spill * around.other_lamps);
        let daylight = room.daylight_lux * around.window * outdoors.sun;
        [
            temperature + 0.04 * normal(random),
            humidity + 0.2 * normal(random),
            ((lamplight + daylight) * (1.0 + 0.05 * normal(random))).max(0.0),
        ]
    }
}

/// One period of a first-order lag.
fn approach(value: &mut f64, goal: f64, lag_minutes: f64) {
    let share = (PERIOD.share_of(MINUTE) / lag_minutes).clamp(0.0, 1.0);
    *value += (goal - *value) * share;
}

/// Box and Muller's transform.
fn normal(random: &mut Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos()
}

/// The next value of a random walk with unit variance, which forgets in about `steps`.
fn wander(value: f64, steps: f64, random: &mut Rng) -> f64 {
    value * (1.0 - 1.0 / steps) + (2.0 / steps).sqrt() * normal(random)
}
