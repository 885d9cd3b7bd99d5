//! Estimating a node's battery life from what it senses and sends.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize, de};
use tacit_data::energy::{PROFILES, SENSORS};

use crate::Traffic;

const HOURS_PER_YEAR: f64 = 8_766.0;

/// Ten years, which is as long as makers say that a lithium cell keeps on the shelf.
pub(crate) const SHELF_LIFE_DAYS: f64 = 10.0 * 365.25;

/// The firmware leaves a sensor on if it would be powered for more than this share of the time.
const MAX_SWITCHED_SHARE: f64 = 0.25;

#[derive(Debug, thiserror::Error)]
pub enum ProfileError {
    #[error(
        "{} is neither a built-in profile ({}) nor a file that can be read: {cause}",
        .path.display(),
        Profile::names().collect::<Vec<_>>().join(", ")
    )]
    Unreadable {
        path: PathBuf,
        cause: std::io::Error,
    },
    #[error(
        "{name} is not an energy profile; `tacit study --show-profile bare` prints one to \
         start from.\n{cause}"
    )]
    Malformed {
        name: String,
        cause: Box<toml::de::Error>,
    },
}

/// What a node draws. The files in `data/energy` explain the fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    #[serde(skip_deserializing)]
    pub name: String,
    pub description: String,
    battery: Battery,
    board: Board,
    radio: Radio,
    #[serde(default)]
    sensors: Vec<Sensor>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Battery {
    capacity_mah: Amount,
    self_discharge_percent_per_year: Amount,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Board {
    idle_ua: Amount,
    sleep_ua: Amount,
    awake_ma: Amount,
    ms_per_sample: Amount,
    /// What waiting for a sensor adds, on a board that cannot sleep fully meanwhile.
    #[serde(skip_serializing_if = "Option::is_none")]
    waiting_ua: Option<Amount>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Radio {
    awake_ma: Amount,
    sleep_ua: Amount,
    ms_per_packet: Amount,
    #[serde(skip_serializing_if = "Option::is_none")]
    ms_per_byte: Option<Amount>,
    ms_per_timeout: Amount,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Sensor {
    part: String,
    words: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    one_for_all_channels: bool,
    awake_ma: Amount,
    ms_per_sample: Amount,
    idle_ua: Amount,
    powered_ms: Option<Amount>,
    board_ms: Amount,
}

#[derive(Deserialize)]
struct SensorList {
    sensors: Vec<Sensor>,
}

/// Finite and not negative.
#[derive(Clone, Copy, Debug, Serialize)]
struct Amount(f64);

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        match f64::deserialize(input)? {
            amount if amount.is_finite() && amount >= 0.0 => Ok(Self(amount)),
            _ => Err(de::Error::custom("expected a number that is zero or more")),
        }
    }
}

impl Default for Profile {
    fn default() -> Self {
        let (name, text) = PROFILES[0];
        Self::parse(name, text).expect("the built-in profiles are tested")
    }
}

impl Profile {
    /// Those of the built-in profiles.
    pub fn names() -> impl Iterator<Item = &'static str> {
        PROFILES.into_iter().map(|(name, _)| name)
    }

    /// A built-in profile as one file to edit, its sensors included.
    pub fn built_in_text(name: &str) -> Option<String> {
        let (_, text) = find_built_in(name)?;
        Some(format!("{text}\n{SENSORS}"))
    }

    /// A built-in profile, or else a file.
    pub fn load(name: &str) -> Result<Self, ProfileError> {
        if let Some((name, text)) = find_built_in(name) {
            return Self::parse(name, text);
        }
        let bytes = std::fs::read(name).map_err(|cause| ProfileError::Unreadable {
            path: name.into(),
            cause,
        })?;
        // A byte order mark overrides UTF-8.
        let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
        Self::parse(name, &text)
    }

    /// The profile's own sensors come before the built-in ones, and so override them.
    fn parse(name: &str, text: &str) -> Result<Self, ProfileError> {
        let malformed = |cause| ProfileError::Malformed {
            name: name.to_owned(),
            cause: Box::new(cause),
        };
        let mut profile: Self = toml::from_str(text).map_err(malformed)?;
        let built_in: SensorList = toml::from_str(SENSORS).map_err(malformed)?;
        profile.sensors.extend(built_in.sensors);
        profile.name = name.to_owned();
        Ok(profile)
    }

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

impl Battery {
    fn capacity_uah(&self) -> f64 {
        self.capacity_mah.0 * 1e3
    }

    fn leak_ua(&self) -> f64 {
        let share_per_hour = self.self_discharge_percent_per_year.0 / 100.0 / HOURS_PER_YEAR;
        self.capacity_uah() * share_per_hour
    }
}

impl Sensor {
    fn measures(&self, channel: &str) -> bool {
        let channel = channel.to_lowercase();
        self.words
            .iter()
            .any(|word| channel.contains(&word.to_lowercase()))
    }

    /// From switching it on to its reading.
    fn wait_ms(&self) -> f64 {
        self.powered_ms.unwrap_or(self.ms_per_sample).0
    }

    /// The share of the time for which it is on.
    fn powered_share(&self, period_s: f64) -> f64 {
        let Some(Amount(powered_ms)) = self.powered_ms else {
            return 1.0;
        };
        let share = powered_ms / 1e3 / period_s;
        if share <= MAX_SWITCHED_SHARE {
            share
        } else {
            1.0
        }
    }
}

/// A built-in profile's name and text.
fn find_built_in(name: &str) -> Option<(&'static str, &'static str)> {
    PROFILES
        .into_iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROUND_FIGURES: &str = r#"
        description = "round figures"
        battery = { capacity_mah = 876.6, self_discharge_percent_per_year = 2 }
        board = { idle_ua = 3, sleep_ua = 4, awake_ma = 5, ms_per_sample = 2 }
        radio = { awake_ma = 25, sleep_ua = 1, ms_per_packet = 50, ms_per_timeout = 100 }

        [[sensors]]
        part = "x"
        words = ["TEMP"]
        awake_ma = 1
        ms_per_sample = 90
        idle_ua = 5
        board_ms = 2
    "#;

    #[test]
    fn the_current_is_the_sum_of_its_parts() {
        let profile = Profile::parse("round", ROUND_FIGURES).unwrap();
        let traffic = Traffic {
            samples: 100,
            seconds: 1e3,
            packets: 3,
            heartbeats: 1,
            timeouts: 1,
            ..Traffic::default()
        };
        let standing = 3.0 + 4.0 + 1.0 + 2.0;
        let waking = 1.0;
        let sensing = 15.0;
        let talking = 9.0;

        let current = |channels: &[String]| profile.current_ua(channels, &traffic);
        assert!((current(&[]) - (standing + waking + talking)).abs() < 1e-9);
        assert!((current(&["Air_temp".into()]) - current(&[]) - sensing).abs() < 1e-9);
        assert!((profile.battery_days(36.525) - 1e3).abs() < 1e-9);
    }

    #[test]
    fn bytes_and_surveys_add_to_the_current() {
        let text = ROUND_FIGURES.replace(
            "ms_per_packet = 50,",
            "ms_per_packet = 50, ms_per_byte = 0.5,",
        );
        let profile = Profile::parse("round", &text).unwrap();
        let bare = Traffic {
            samples: 100,
            seconds: 1e3,
            ..Traffic::default()
        };
        let traffic = Traffic {
            bytes_sent: 200,
            surveys_uc: 10.0 * profile.survey_uc("temp"),
            ..bare
        };

        let added_ua = profile.current_ua(&[], &traffic) - profile.current_ua(&[], &bare);
        let (sending, surveying) = (3.0, 1.0045);
        assert!(
            (added_ua - (sending + surveying)).abs() < 1e-9,
            "{added_ua}"
        );
    }

    #[test]
    fn a_sensor_idles_only_while_it_is_powered() {
        let profile =
            Profile::parse("round", &format!("{ROUND_FIGURES}powered_ms = 2000")).unwrap();
        assert_eq!(profile.sensor_ua("temp", 10.0), 1.0 + 10.0);
        assert_eq!(profile.sensor_ua("temp", 5.0), 5.0 + 20.0);
    }

    #[test]
    fn a_board_that_sleeps_lightly_pays_for_its_longest_wait() {
        let text = ROUND_FIGURES.replace("sleep_ua = 4,", "sleep_ua = 4, waiting_ua = 300,");
        let lightly = Profile::parse("lightly", &text).unwrap();
        let fully = Profile::parse("fully", ROUND_FIGURES).unwrap();
        let channels = ["humidity".to_owned(), "light".to_owned()];
        let added_ua = |period_s| {
            lightly.sensors_ua(&channels, period_s) - fully.sensors_ua(&channels, period_s)
        };

        // The DHT22's 4 s cover the light sensor's wait.
        assert!((added_ua(40.0) - 30.0).abs() < 1e-9);
        assert!((added_ua(2.0) - 300.0).abs() < 1e-9);
    }

    #[test]
    fn an_scd41_is_paid_for_once_and_a_thermometer_for_each_channel() {
        let current_ua = |channels: &[&str]| {
            let channels = Vec::from_iter(channels.iter().map(|name| name.to_string()));
            Profile::default().sensors_ua(&channels, 300.0)
        };
        let co2_ua = current_ua(&["scd_co2"]);
        // 243 mJ at 3.3 V in every 300 s, on top of 150 µA.
        assert!((co2_ua - 395.0).abs() < 2.0, "{co2_ua}");
        assert_eq!(current_ua(&["scd_humidity", "scd_co2"]), co2_ua);
        assert!(current_ua(&["sht_humidity"]) < current_ua(&["humidity"]));
        assert_eq!(
            current_ua(&["temp1", "temp2"]),
            2.0 * current_ua(&["temp1"])
        );
    }

    #[test]
    fn every_built_in_profile_loads_and_charges_for_an_unknown_sensor() {
        for name in Profile::names() {
            assert!(Profile::load(name).unwrap().sensor_ua("strain", 30.0) > 0.0);
            Profile::parse(name, &Profile::built_in_text(name).unwrap()).unwrap();
        }
    }

    #[test]
    fn a_mistyped_or_negative_field_is_named() {
        let error = |from, to| {
            Profile::parse("mine", &ROUND_FIGURES.replace(from, to))
                .unwrap_err()
                .to_string()
        };
        assert!(error("idle_ua = 3", "idle_ma = 3").contains("idle_ma"));
        assert!(error("idle_ua = 3", "idle_ua = -3").contains("zero or more"));
    }
}
