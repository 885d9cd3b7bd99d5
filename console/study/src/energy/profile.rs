//! An energy profile's file: its fields, and loading it.

use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize, de};
use tacit_data::energy::{PROFILES, SENSORS};

use super::sensor::Sensor;

const HOURS_PER_YEAR: f64 = 8_766.0;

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
    pub(super) battery: Battery,
    pub(super) board: Board,
    pub(super) radio: Radio,
    #[serde(default)]
    pub(super) sensors: Vec<Sensor>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Battery {
    capacity_mah: Amount,
    self_discharge_percent_per_year: Amount,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Board {
    pub idle_ua: Amount,
    pub sleep_ua: Amount,
    pub awake_ma: Amount,
    pub ms_per_sample: Amount,
    /// What waiting for a sensor adds, on a board that cannot sleep fully meanwhile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiting_ua: Option<Amount>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Radio {
    pub awake_ma: Amount,
    pub sleep_ua: Amount,
    pub ms_per_packet: Amount,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ms_per_byte: Option<Amount>,
    pub ms_per_timeout: Amount,
}

#[derive(Deserialize)]
struct SensorList {
    sensors: Vec<Sensor>,
}

/// Finite and not negative.
#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Amount(pub f64);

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
    pub(super) fn parse(name: &str, text: &str) -> Result<Self, ProfileError> {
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
}

impl Battery {
    pub fn capacity_uah(&self) -> f64 {
        self.capacity_mah.0 * 1e3
    }

    pub fn leak_ua(&self) -> f64 {
        let share_per_hour = self.self_discharge_percent_per_year.0 / 100.0 / HOURS_PER_YEAR;
        self.capacity_uah() * share_per_hour
    }
}

/// A built-in profile's name and text.
fn find_built_in(name: &str) -> Option<(&'static str, &'static str)> {
    PROFILES
        .into_iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name))
}
