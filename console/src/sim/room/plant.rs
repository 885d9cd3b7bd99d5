//! Heating, cooling and ventilation on a timer, which knows of weekends but not of holidays.

use serde::Deserialize;

use super::calendar::Day;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plant {
    hours: [f64; 2],
    at_weekends: bool,
    heat_c: f64,
    air_changes_per_hour: f64,
    sound_db: f64,
}

/// What the plant does at one moment. All is zero while it is off.
#[derive(Clone, Copy, Default)]
pub struct PlantOutput {
    pub heat_c: f64,
    pub air_changes_per_hour: f64,
    pub sound_db: f64,
}

impl Plant {
    pub fn output(&self, day: &Day, hour: f64) -> PlantOutput {
        let [on, off] = self.hours;
        if !(on..off).contains(&hour) || (day.is_weekend && !self.at_weekends) {
            return PlantOutput::default();
        }
        PlantOutput {
            heat_c: self.heat_c,
            air_changes_per_hour: self.air_changes_per_hour,
            sound_db: self.sound_db,
        }
    }
}
