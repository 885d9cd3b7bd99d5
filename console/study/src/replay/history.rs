//! The history that a quiet node of a replay keeps.

use tacit_learn::history::{self, Recent, Sensor};
use tacit_protocol::MAX_CHANNELS;
use tacit_protocol::history::Grid;
use tacit_protocol::wire::List;
use tacit_recording::Dataset;
use tacit_recording::text::same_name;

use crate::Options;

/// Empty if the node keeps none.
#[derive(Default)]
pub(super) struct ScriptedHistory {
    pub grids: List<Grid, MAX_CHANNELS>,
    /// For each grid, one on each row.
    readings: Vec<Vec<i16>>,
    /// The charge of reading its resting sensors once.
    pub survey_uc: f64,
}

impl ScriptedHistory {
    /// Of the columns of `node`, whose model reads the channels `used`.
    ///
    /// Each fold has a model of its own, so tolerances go by noise and packets alone.
    pub fn new(dataset: &Dataset, node: &str, used: &[String], options: &Options) -> Self {
        let columns = dataset.columns.iter().filter(|column| column.node == node);
        let mut sensors = Vec::from_iter(columns.map(|column| Sensor {
            name: &column.name,
            encoding: column.encoding,
            values: &column.values,
            is_used: used.iter().any(|name| same_name(name, &column.name)),
        }));
        sensors.sort_by_key(|sensor| !sensor.is_used);
        sensors.truncate(MAX_CHANNELS);
        let recent = Recent {
            times: &dataset.times,
            period: dataset.period,
            sensors,
            heartbeat: options.heartbeat(),
            model: None,
        };
        let wanted = options.history.get(node).cloned().unwrap_or_default();

        let mut scripted = Self::default();
        for (coding, sensor) in history::choose(&recent, &wanted)
            .iter()
            .zip(&recent.sensors)
        {
            scripted.grids.extend([coding.grid]);
            scripted
                .readings
                .push(sensor.encoding.readings(sensor.values));
            if !sensor.is_used {
                let readings = if coding.rests() {
                    1.0
                } else {
                    recent.heartbeat.share_of(dataset.period)
                };
                scripted.survey_uc += options.profile.survey_uc(sensor.name) * readings;
            }
        }
        scripted
    }

    pub fn copy_readings(&self, row: usize, readings: &mut [i16]) {
        for (reading, channel) in readings.iter_mut().zip(&self.readings) {
            *reading = channel[row];
        }
    }
}
