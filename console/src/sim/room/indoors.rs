//! CO2 and sound, which fill the whole room and also come from the rest of the building.

use std::f64::consts::PI;

use fastrand::Rng;
use tacit_recording::time::{HOUR, MINUTE};

use super::calendar::Day;
use super::chance::{approach, flicker, normal, wander};
use super::climate::Outdoors;
use super::description::Building;
use super::plant::PlantOutput;

const OUTDOOR_PPM: f64 = 425.0;
/// A seated adult breathes out about 18 litres of CO2 an hour.
const PPM_M3_PER_PERSON_HOUR: f64 = 18_000.0;
/// Air takes a while to reach the sensor, and to get into it.
const SENSOR_LAG_MIN: f64 = 8.0;

/// A door or window is open for this share of the time that people are in.
const AIRING_SHARE: f64 = 0.2;
const AIRING_CHANGES_PER_HOUR: f64 = 4.0;

const SILENCE_DB: f64 = 34.0;
const QUIET_PERSON_DB: f64 = 26.0;
const TALK_DB: f64 = 52.0;

/// The rest of the building is busiest in the middle of these hours.
const NEIGHBOURS_HOURS: [f64; 2] = [7.0, 21.0];
const NEIGHBOURS_ON_A_DAY_OFF: f64 = 0.15;

#[derive(Default)]
pub struct Indoors {
    /// Above the outdoor level, in the room and in the sensor.
    co2_ppm: f64,
    sensed_ppm: f64,
    /// Random walks with unit variance.
    bustle: f64,
    exertion: f64,
    /// From 0 at night to about 1.
    neighbours: f64,
    is_aired: bool,
    is_talking: bool,
    is_corridor_loud: bool,
}

/// What acts on the whole room at one moment.
pub struct Moment<'a> {
    pub day: &'a Day,
    pub hour: f64,
    pub people: f64,
    pub outdoors: Outdoors,
    pub plant: PlantOutput,
}

impl Indoors {
    pub fn step(&mut self, building: &Building, now: &Moment, random: &mut Rng) {
        wander(&mut self.bustle, 6 * HOUR, random);
        wander(&mut self.exertion, 2 * HOUR, random);
        self.neighbours = usual_neighbours(now) * (0.4 * self.bustle).exp();
        flicker(&mut self.is_aired, AIRING_SHARE, HOUR, random);
        flicker(&mut self.is_talking, building.talking, 8 * MINUTE, random);
        flicker(
            &mut self.is_corridor_loud,
            0.3 * self.neighbours,
            3 * MINUTE,
            random,
        );

        let mut air_changes = building.air_changes_per_hour * (0.4 * now.outdoors.drift.wind).exp();
        air_changes += now.plant.air_changes_per_hour;
        if self.is_aired && now.people > 0.0 {
            air_changes += AIRING_CHANGES_PER_HOUR;
        }
        let breath = now.people * PPM_M3_PER_PERSON_HOUR * (0.2 * self.exertion).exp();
        let steady_ppm =
            building.neighbours_ppm * self.neighbours + breath / (building.volume_m3 * air_changes);
        approach(&mut self.co2_ppm, steady_ppm, 60.0 / air_changes);
        approach(&mut self.sensed_ppm, self.co2_ppm, SENSOR_LAG_MIN);
    }

    /// CO2 and sound, with noise.
    pub fn measure(&self, building: &Building, now: &Moment, random: &mut Rng) -> [f64; 2] {
        let co2 = OUTDOOR_PPM + now.outdoors.drift.co2_ppm + self.sensed_ppm + 7.0 * normal(random);

        // Sounds add as powers, not as decibels.
        let mut power = |db: f64, spread: f64| 10f64.powf((db + spread * normal(random)) / 10.0);
        let mut sound = power(SILENCE_DB + now.outdoors.drift.wind, 0.7);
        sound += power(now.plant.sound_db, 0.7);
        sound += now.people * power(QUIET_PERSON_DB, 4.0);
        if self.is_talking {
            sound += now.people.sqrt() * power(TALK_DB, 5.0);
        }
        if self.is_corridor_loud {
            sound += power(building.neighbours_db, 5.0);
        }
        [co2, 10.0 * sound.log10()]
    }
}

fn usual_neighbours(now: &Moment) -> f64 {
    let [first, last] = NEIGHBOURS_HOURS;
    let share_of_hours = ((now.hour - first) / (last - first)).clamp(0.0, 1.0);
    let is_day_off = now.day.is_weekend || now.day.is_holiday;
    let peak = if is_day_off {
        NEIGHBOURS_ON_A_DAY_OFF
    } else {
        1.0
    };
    (PI * share_of_hours).sin() * peak
}
