//! A room's file. `data/room.toml` explains the fields.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use color_eyre::eyre::Result;
use serde::Deserialize;

use super::calendar::Calendar;
use super::people::Lights;
use super::plant::Plant;
use super::seasons::Seasons;
use super::sensors::Sensor;

const MAX_DESKS: usize = 64;
const HOURS_OF_A_DAY: RangeInclusive<f64> = 0.0..=24.0;
const STAY_MINUTES: RangeInclusive<f64> = 1.0..=1_440.0;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Room {
    pub seed: u64,
    pub(super) lamp_lux: f64,
    pub(super) spill: f64,
    pub(super) forgotten: f64,
    pub(super) daylight_lux: f64,
    pub(super) heat_c: f64,
    pub(super) heat_lag_min: f64,
    pub(super) humidity_percent: f64,
    pub(super) humidity_lag_min: f64,
    pub(super) desks: Vec<Desk>,
    pub(super) calendar: Option<Calendar>,
    pub(super) seasons: Option<Seasons>,
    pub(super) plant: Option<Plant>,
    pub(super) lights: Option<Lights>,
    pub(super) building: Option<Building>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Desk {
    pub name: String,
    /// Desks that share one are counted together. Without it, a desk is a zone of its own.
    pub zone: Option<String>,
    pub window: f64,
    pub hours: [f64; 2],
    pub stay_min: f64,
    pub break_min: f64,
    #[serde(default)]
    pub habit: Habit,
    /// The most that come at once.
    pub people: Option<u8>,
    #[serde(default)]
    pub counted: bool,
    pub moved: Option<Move>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Habit {
    #[default]
    Routine,
    Bookings,
    AnyHour,
}

/// From `day` on, a sensor reads its old value times its gain, plus its offset.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Move {
    pub day: u32,
    #[serde(default)]
    pub gain: BTreeMap<Sensor, f64>,
    #[serde(default)]
    pub offset: BTreeMap<Sensor, f64>,
}

/// What CO2 and sound depend on. A room without it has neither sensor.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Building {
    pub volume_m3: f64,
    pub air_changes_per_hour: f64,
    pub neighbours_ppm: f64,
    pub neighbours_db: f64,
    pub talking: f64,
}

#[derive(Debug, thiserror::Error)]
pub enum RoomError {
    #[error("the room's file is broken. Compare it with data/room.toml")]
    Syntax(#[source] toml::de::Error),
    #[error("a room has 1 to {MAX_DESKS} desks, not {0}")]
    DeskCount(usize),
    #[error("the hours of `{desk}` must be from 0 to 24")]
    Hours { desk: String },
    #[error("a stay or break of `{desk}` must take 1 to 1440 minutes")]
    Stay { desk: String },
    #[error("the building's `volume_m3` and `air_changes_per_hour` must be above 0")]
    Airless,
}

impl Room {
    pub fn parse(text: &str) -> Result<Self> {
        let room: Self = toml::from_str(text).map_err(RoomError::Syntax)?;
        if !(1..=MAX_DESKS).contains(&room.desks.len()) {
            return Err(RoomError::DeskCount(room.desks.len()).into());
        }
        for desk in &room.desks {
            tacit_lab::names::check("desk", &desk.name)?;
            tacit_lab::names::check("zone", desk.zone())?;
            desk.check()?;
        }
        if room
            .building
            .as_ref()
            .is_some_and(|building| !building.has_air())
        {
            return Err(RoomError::Airless.into());
        }
        Ok(room)
    }

    pub fn built_in() -> Self {
        Self::parse(tacit_data::ROOM).expect("the built-in room is valid")
    }

    /// With its second and third desks in one zone.
    pub fn with_shared_zone(mut self, zone: &str) -> Self {
        for desk in self.desks.iter_mut().skip(1).take(2) {
            desk.zone = Some(zone.to_owned());
        }
        self
    }
}

impl Desk {
    pub fn zone(&self) -> &str {
        self.zone.as_ref().unwrap_or(&self.name)
    }

    fn check(&self) -> Result<(), RoomError> {
        let desk = self.name.clone();
        if !self.hours.iter().all(|hour| HOURS_OF_A_DAY.contains(hour)) {
            return Err(RoomError::Hours { desk });
        }
        if !STAY_MINUTES.contains(&self.stay_min) || !STAY_MINUTES.contains(&self.break_min) {
            return Err(RoomError::Stay { desk });
        }
        Ok(())
    }
}

impl Building {
    fn has_air(&self) -> bool {
        self.volume_m3 > 0.0 && self.air_changes_per_hour > 0.0
    }
}
