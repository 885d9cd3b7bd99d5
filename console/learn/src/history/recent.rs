//! A node's own recent samples, from which its tolerances are chosen.

use std::ops::Range;

use jiff::tz::TimeZone;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Encoding, NodeLog};

use crate::SavedModel;

/// A week at 30 s. More would tell little more.
const MOST_ROWS: usize = 20_000;

/// One of a node's channels.
#[derive(Clone, Copy)]
pub struct Sensor<'a> {
    pub name: &'a str,
    pub encoding: Encoding,
    /// NaN is a missing reading.
    pub values: &'a [f64],
    /// The model reads it, so it is on anyway.
    pub is_used: bool,
}

/// What tolerances are chosen from.
pub struct Recent<'a> {
    pub times: &'a [LabTime],
    pub period: Length,
    /// With a value for each time.
    pub sensors: Vec<Sensor<'a>>,
    pub heartbeat: Length,
    /// With the time zone of its clock. Without one, only noise and packets count.
    pub model: Option<(&'a SavedModel, &'a TimeZone)>,
}

impl<'a> Recent<'a> {
    pub fn of_log(
        log: &'a NodeLog,
        rows: Range<usize>,
        model: &'a SavedModel,
        heartbeat: Length,
        time_zone: &'a TimeZone,
    ) -> Self {
        let sensors = log
            .channels
            .iter()
            .enumerate()
            .map(|(position, channel)| Sensor {
                name: &channel.name,
                encoding: log.encoding(position),
                values: &channel.values[rows.clone()],
                is_used: model.reads(&channel.name),
            });
        Self {
            times: &log.times[rows.clone()],
            period: log.period().unwrap_or(heartbeat),
            sensors: sensors.collect(),
            heartbeat,
            model: Some((model, time_zone)),
        }
    }

    /// Only the last [`MOST_ROWS`].
    pub(super) fn latest(&self) -> Self {
        let first = self.times.len().saturating_sub(MOST_ROWS);
        let sensors = self.sensors.iter().map(|sensor| Sensor {
            values: &sensor.values[first..],
            ..*sensor
        });
        Self {
            times: &self.times[first..],
            sensors: sensors.collect(),
            ..*self
        }
    }
}
