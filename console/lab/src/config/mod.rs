//! `lab.toml`: the settings that people edit.

mod patch;

use std::collections::HashSet;
use std::path::Path;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use tacit_recording::time::{HOUR, Length, SECOND};
use toml_edit::DocumentMut;

use crate::error::{ContentError, LabError, Result};
use crate::files::{read_text, replace_file};
use crate::links::LinkConfig;
use crate::settings::NodeSettings;
use crate::zone::{Zone, ZoneError};
use crate::{FORMAT, names};

const DEFAULT_NAME: &str = "lab";

/// What a new file has above each of these keys.
const COMMENTS: [(&str, &str); 6] = [
    (
        "format",
        "# A Tacit lab. Links that are added here by hand start with the next collector.\n",
    ),
    ("time_zone", "\n# Where days begin.\n"),
    (
        "clock",
        "\n# `wall`, or `replay` in a lab that follows a recording's clock.\n",
    ),
    (
        "period",
        "\n# What a new board starts with. `tacit node set` changes one that the lab knows.\n",
    ),
    (
        "long_label",
        "\n# A label that nobody confirms for this long is queried.\n",
    ),
    (
        "questions",
        "\n# How many to ask a day once nodes run models, or 0 for none, and about which hours.\n",
    ),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Config {
    pub format: u32,
    pub name: String,
    #[serde(with = "jiff::fmt::serde::tz::required")]
    pub time_zone: TimeZone,
    pub clock: Clock,
    #[serde(with = "crate::time::in_words")]
    pub period: Length,
    #[serde(with = "crate::time::in_words")]
    pub heartbeat: Length,
    #[serde(with = "crate::time::in_words")]
    pub long_label: Length,
    /// How many to ask in a day, over all zones.
    pub questions: u8,
    /// From the first up to the second, which may be on the next day.
    pub question_hours: [u8; 2],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub zones: Vec<Zone>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<LinkConfig>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Clock {
    Wall,
    Replay,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            format: FORMAT,
            name: DEFAULT_NAME.to_owned(),
            time_zone: system_time_zone(),
            clock: Clock::Wall,
            period: 30 * SECOND,
            heartbeat: HOUR,
            long_label: 4 * HOUR,
            questions: 4,
            question_hours: [7, 22],
            zones: Vec::new(),
            links: Vec::new(),
        }
    }
}

/// A zone without a name cannot be written down, so its present offset stands in for it.
fn system_time_zone() -> TimeZone {
    let zone = TimeZone::system();
    match zone.iana_name() {
        Some(_) => zone,
        None => TimeZone::fixed(zone.to_offset(Timestamp::now())),
    }
}

impl Config {
    /// The defaults, named after the folder.
    pub fn for_folder(folder: &Path) -> Self {
        let mut config = Self::default();
        if let Some(name) = std::path::absolute(folder).unwrap_or_default().file_name() {
            config.name = names::sanitise(&name.to_string_lossy());
        }
        config
    }

    pub fn zone(&self, name: &str) -> Result<&Zone, ZoneError> {
        match self.zone_position(name) {
            Some(position) => Ok(&self.zones[position]),
            None => Err(ZoneError::Unknown {
                name: name.to_owned(),
                known: names::listed(self.zones.iter().map(|zone| zone.name.as_str())),
            }),
        }
    }

    /// `name` as the lab spells it, or unchanged if the lab has no such zone.
    pub fn zone_spelling<'a>(&'a self, name: &'a str) -> &'a str {
        self.zone_position(name)
            .map_or(name, |position| &self.zones[position].name)
    }

    fn zone_position(&self, name: &str) -> Option<usize> {
        self.zones
            .iter()
            .position(|zone| names::same(&zone.name, name))
    }

    /// Where a new node goes, if there is no choice.
    pub fn only_zone(&self) -> Option<&str> {
        match &self.zones[..] {
            [] => Some(Zone::DEFAULT_NAME),
            [zone] => Some(&zone.name),
            _ => None,
        }
    }

    pub fn add_zone_if_new(&mut self, name: &str) {
        if self.zone_position(name).is_none() {
            self.zones.push(Zone::new(name));
        }
    }

    /// Adds `zone`, or replaces the one with its name, whose spelling stays.
    pub fn set_zone(&mut self, zone: Zone) {
        match self.zone_position(&zone.name) {
            Some(position) => {
                let name = self.zones[position].name.clone();
                self.zones[position] = Zone { name, ..zone };
            }
            None => self.zones.push(zone),
        }
    }

    fn check(&self) -> Result<(), ContentError> {
        NodeSettings::new(self.period, self.heartbeat).check()?;
        let [first_hour, end_hour] = self.question_hours;
        if first_hour >= 24 || end_hour > 24 || first_hour == end_hour {
            return Err(ContentError::QuestionHours);
        }
        let mut seen = HashSet::new();
        for zone in &self.zones {
            zone.check()?;
            if !seen.insert(zone.name.to_lowercase()) {
                return Err(ContentError::RepeatedZone(zone.name.clone()));
            }
        }
        Ok(())
    }

    pub(crate) fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &read_text(path)?)
    }

    fn parse(path: &Path, text: &str) -> Result<Self> {
        // The format comes first, since a newer one may have keys that would be called mistakes.
        let format = format_of(text).map_err(LabError::broken(path))?;
        if format > FORMAT.into() {
            let path = path.to_owned();
            return Err(LabError::NewerFormat { path, format });
        }

        let config: Self = toml::from_str(text).map_err(LabError::broken(path))?;
        config.check().map_err(LabError::broken(path))?;
        Ok(config)
    }

    pub(crate) fn write_new(&self, path: &Path) -> Result<()> {
        self.check()?;
        let mut document = self.to_document()?;
        for (key, comment) in COMMENTS {
            if let Some(mut key) = document.key_mut(key) {
                key.leaf_decor_mut().set_prefix(comment);
            }
        }
        replace_file(path, document.to_string().as_bytes())
    }

    /// Edits the file as it is now, and gives what it then holds.
    pub(crate) fn edit_file(path: &Path, edit: impl FnOnce(&mut Self)) -> Result<Self> {
        let text = read_text(path)?;
        let mut config = Self::parse(path, &text)?;
        let before = toml::Table::try_from(&config)?;

        edit(&mut config);
        config.check()?;
        let after = toml::Table::try_from(&config)?;

        if after != before {
            let mut document: DocumentMut = text.parse()?;
            let fresh = config.to_document()?;
            patch::patch_table(&mut document, &before, &after, &fresh);
            replace_file(path, document.to_string().as_bytes())?;
        }
        Ok(config)
    }

    fn to_document(&self) -> Result<DocumentMut> {
        Ok(toml::to_string(self)?.parse()?)
    }
}

fn format_of(text: &str) -> Result<i64, ContentError> {
    let table: toml::Table = text.parse()?;
    let format = table.get("format").and_then(toml::Value::as_integer);
    format.ok_or(ContentError::NoFormat)
}
