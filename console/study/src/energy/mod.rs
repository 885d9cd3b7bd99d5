//! Estimating a node's battery life from what it senses and sends.

mod profile;
mod sensor;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use profile::Amount;
pub use profile::{Profile, ProfileError};
use sensor::Sensor;

use crate::Traffic;

/// Ten years, which is as long as makers say that a lithium cell keeps on the shelf.
pub(crate) const SHELF_LIFE_DAYS: f64 = 10.0 * 365.25;

impl Profile {
    /// The mean current of a node that powers only `channels`, the battery's own leak included.
    pub(crate) fn current_ua(&self, channels: &[String], traffic: &Traffic) -> f64 {
        let period_s = traffic.seconds / traffic.samples as f64;
        self.silent_ua(channels, period_s)
            + self.radio_ua(traffic)
            + traffic.surveys_uc / traffic.seconds
    }

    /// The charge, in microcoulombs, of switching a resting sensor on for one reading.
    pub(crate) fn survey_uc(&self, channel: &str) -> f64 {
        self.sensor(channel).map_or(0.0, |sensor| {
            let idle_ua = sensor.idle_ua.0 + self.board.waiting_ua.map_or(0.0, |Amount(ua)| ua);
            self.reading_uc(sensor) + idle_ua * sensor.wait_ms() / 1e3
        })
    }

    /// Milliamperes times milliseconds are microcoulombs.
    fn reading_uc(&self, sensor: &Sensor) -> f64 {
        sensor.awake_ma.0 * sensor.ms_per_sample.0 + self.board.awake_ma.0 * sensor.board_ms.0
    }

    /// At most [`SHELF_LIFE_DAYS`].
    pub(crate) fn battery_days(&self, current_ua: f64) -> f64 {
        let hours = self.battery.capacity_uah() / current_ua.max(f64::EPSILON);
        (hours / 24.0).min(SHELF_LIFE_DAYS)
    }

    /// Of a node that reads `channels` every `period_s`, and sends nothing.
    pub(crate) fn silent_battery_days<'a>(
        &self,
        channels: impl IntoIterator<Item = &'a String>,
        period_s: f64,
    ) -> f64 {
        self.battery_days(self.silent_ua(channels, period_s))
    }

    fn silent_ua<'a>(&self, channels: impl IntoIterator<Item = &'a String>, period_s: f64) -> f64 {
        let waking_ua = self.board.awake_ma.0 * self.board.ms_per_sample.0 / period_s;
        self.standing_ua() + waking_ua + self.sensors_ua(channels, period_s)
    }

    /// The mean current that reading `channels` every `period_s` adds.
    pub(crate) fn sensors_ua<'a>(
        &self,
        channels: impl IntoIterator<Item = &'a String>,
        period_s: f64,
    ) -> f64 {
        let mut total_ua = 0.0;
        let mut longest_wait_ms: f64 = 0.0;
        let mut paid_parts = HashSet::new();
        for channel in channels {
            let sensor = self.sensor(channel);
            if sensor.is_some_and(|it| it.one_for_all_channels && !paid_parts.insert(&it.part)) {
                continue;
            }
            total_ua += self.sensor_ua(channel, period_s);
            // The firmware waits for all of them at once.
            let wait_ms = sensor.map_or(0.0, Sensor::wait_ms);
            longest_wait_ms = longest_wait_ms.max(wait_ms);
        }
        let Some(Amount(waiting_ua)) = self.board.waiting_ua else {
            return total_ua;
        };
        total_ua + waiting_ua * (longest_wait_ms / 1e3 / period_s).min(1.0)
    }

    fn sensor(&self, channel: &str) -> Option<&Sensor> {
        self.sensors.iter().find(|sensor| sensor.measures(channel))
    }

    fn sensor_ua(&self, channel: &str, period_s: f64) -> f64 {
        let Some(sensor) = self.sensor(channel) else {
            return 0.0;
        };
        sensor.idle_ua.0 * sensor.powered_share(period_s) + self.reading_uc(sensor) / period_s
    }

    /// What flows even in sleep.
    fn standing_ua(&self) -> f64 {
        self.board.idle_ua.0
            + self.board.sleep_ua.0
            + self.radio.sleep_ua.0
            + self.battery.leak_ua()
    }

    /// The processor stays awake for as long as the radio.
    fn radio_ua(&self, traffic: &Traffic) -> f64 {
        let ms_per_byte = self.radio.ms_per_byte.map_or(0.0, |Amount(ms)| ms);
        let sending_ms = traffic.sent() as f64 * self.radio.ms_per_packet.0
            + traffic.bytes_sent as f64 * ms_per_byte;
        let waiting_ms = traffic.timeouts as f64 * self.radio.ms_per_timeout.0;
        let awake_ma = self.radio.awake_ma.0 + self.board.awake_ma.0;
        awake_ma * (sending_ms + waiting_ms) / traffic.seconds
    }
}
