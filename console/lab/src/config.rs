//! `lab.toml`: the settings that people edit.

use std::path::Path;

use color_eyre::eyre::{Result, WrapErr, ensure, eyre};
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use tacit_learn::fusion::Rule;
use tacit_protocol::MAX_CLASSES;
use tacit_recording::class_count;
use tacit_recording::time::{HOUR, Length, SECOND};
use toml_edit::DocumentMut;

use super::toml_patch::patch;
use super::{NodeSettings, read_text, replace_file};
use crate::links::LinkConfig;
use crate::names;

/// The version of every file in a lab. Each format only adds to the one before, so older labs open as they are.
pub const FORMAT: u32 = 2;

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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub zones: Vec<Zone>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<LinkConfig>,
}

const COMMENTS: [(&str, &str); 5] = [
    (
        "format",
        "A Tacit lab. Links that are added here by hand start with the next collector.",
    ),
    ("time_zone", "Where days begin."),
    (
        "clock",
        "`wall`, or `replay` in a lab that follows a recording's clock.",
    ),
    (
        "period",
        "What a new board starts with. `tacit node set` changes one that the lab knows.",
    ),
    (
        "long_label",
        "A label that nobody confirms for this long is queried.",
    ),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Clock {
    Wall,
    Replay,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Zone {
    pub name: String,
    /// The first means that nobody is there.
    #[serde(default = "Zone::presence")]
    pub classes: Vec<String>,
    #[serde(default)]
    pub rule: Rule,
}

impl Default for Config {
    fn default() -> Self {
        let system = TimeZone::system();
        Self {
            format: FORMAT,
            name: "lab".to_owned(),
            time_zone: if system.iana_name().is_some() {
                system
            } else {
                TimeZone::fixed(system.to_offset(jiff::Timestamp::now()))
            },
            clock: Clock::Wall,
            period: 30 * SECOND,
            heartbeat: HOUR,
            long_label: 4 * HOUR,
            zones: Vec::new(),
            links: Vec::new(),
        }
    }
}

impl Config {
    /// The defaults, named after the folder.
    pub fn for_folder(folder: &Path) -> Self {
        let folder = std::path::absolute(folder).unwrap_or_default();
        let name = folder
            .file_name()
            .map(|name| names::tidy(&name.to_string_lossy()));
        Self {
            name: name.unwrap_or_else(|| "lab".to_owned()),
            ..Self::default()
        }
    }

    pub(super) fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &read_text(path)?)
    }

    fn parse(path: &Path, text: &str) -> Result<Self> {
        let broken = || {
            format!(
                "{} is broken. Mend it in an editor; the logs are untouched",
                path.display()
            )
        };
        let table: toml::Table = text.parse().wrap_err_with(broken)?;
        let format = table.get("format").and_then(toml::Value::as_integer);
        let format = format
            .ok_or_else(|| eyre!("it needs the line `format = {FORMAT}`"))
            .wrap_err_with(broken)?;
        ensure!(
            format <= FORMAT.into(),
            "{} has format {format}, and this Tacit reads up to {FORMAT}. Install a newer Tacit",
            path.display()
        );
        let config: Self = toml::from_str(text).wrap_err_with(broken)?;
        config.check().wrap_err_with(broken)?;
        Ok(config)
    }

    fn check(&self) -> Result<()> {
        NodeSettings::new(self.period, self.heartbeat).check()?;
        for (position, zone) in self.zones.iter().enumerate() {
            zone.check()?;
            let is_repeat = self.zones[..position]
                .iter()
                .any(|other| names::same(&other.name, &zone.name));
            ensure!(!is_repeat, "two zones are named `{}`", zone.name);
        }
        Ok(())
    }

    pub(super) fn to_new_file(&self) -> Result<String> {
        self.check()?;
        let mut document: DocumentMut = toml::to_string(self)?.parse()?;
        for (position, (key, comment)) in COMMENTS.into_iter().enumerate() {
            if let Some(mut key) = document.key_mut(key) {
                key.leaf_decor_mut().set_prefix(format!(
                    "{}# {comment}\n",
                    if position > 0 { "\n" } else { "" }
                ));
            }
        }
        Ok(document.to_string())
    }

    /// Edits the file as it is now, and gives what it then holds.
    pub(super) fn edit_file(path: &Path, edit: impl FnOnce(&mut Self)) -> Result<Self> {
        let text = read_text(path)?;
        let mut config = Self::parse(path, &text)?;
        let before = toml::Table::try_from(&config)?;
        edit(&mut config);
        config.check()?;
        let after = toml::Table::try_from(&config)?;
        if after != before {
            let mut document: DocumentMut = text.parse()?;
            patch(
                &mut document,
                &before,
                &after,
                toml::to_string(&config)?.parse::<DocumentMut>()?.as_table(),
            );
            replace_file(path, document.to_string().as_bytes())?;
        }
        Ok(config)
    }

    pub fn zone(&self, name: &str) -> Result<&Zone> {
        self.zones
            .iter()
            .find(|zone| names::same(&zone.name, name))
            .ok_or_else(|| {
                let zones = names::listed(self.zones.iter().map(|zone| zone.name.as_str()));
                eyre!(
                    "there is no zone `{name}` (the lab has {zones}). Add it with `tacit zone set`"
                )
            })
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
        if self.zone(name).is_err() {
            self.zones.push(Zone::new(name));
        }
    }

    /// Adds `zone`, or replaces the one with its name.
    pub fn set_zone(&mut self, zone: Zone) {
        match self
            .zones
            .iter_mut()
            .find(|known| names::same(&known.name, &zone.name))
        {
            Some(known) => {
                *known = Zone {
                    name: known.name.clone(),
                    ..zone
                }
            }
            None => self.zones.push(zone),
        }
    }
}

impl Zone {
    pub const DEFAULT_NAME: &str = "room";

    /// A zone that is empty or occupied.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            classes: Self::presence(),
            rule: Rule::default(),
        }
    }

    fn presence() -> Vec<String> {
        vec!["empty".to_owned(), "occupied".to_owned()]
    }

    pub fn check(&self) -> Result<()> {
        names::check("zone", &self.name)?;
        let count = self.classes.len();
        ensure!(
            count <= MAX_CLASSES,
            "zone `{}` has {count} classes, and the most is {MAX_CLASSES}",
            self.name
        );
        for (position, class) in self.classes.iter().enumerate() {
            names::check("class", class)?;
            ensure!(
                self.position(class) == Some(position),
                "zone `{}` has the class `{class}` twice",
                self.name
            );
        }
        Ok(())
    }

    pub fn position(&self, class: &str) -> Option<usize> {
        self.classes
            .iter()
            .position(|known| names::same(known, class))
    }

    /// The zone's own spelling of `class`.
    pub fn class(&self, class: &str) -> Result<&str> {
        self.position(class).map(|position| self.classes[position].as_str()).ok_or_else(|| {
            let (name, classes) = (&self.name, self.classes.join(", "));
            eyre!("zone `{name}` has no class `{class}` (it has {classes}). Add it with `tacit zone set`")
        })
    }

    /// Takes in a class that a recording has. Counts stay in order, and "nobody" stays first.
    pub fn learn_class(&mut self, class: &str) {
        if self.position(class).is_none() {
            let counts_more = |known: &String| match (class_count(class), class_count(known)) {
                (Some(new), Some(known)) => known > new,
                (new, known) => new == Some(0) && known.is_none(),
            };
            let place = self
                .classes
                .iter()
                .position(counts_more)
                .unwrap_or(self.classes.len());
            self.classes.insert(place, class.to_owned());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_class_for_nobody_comes_first_whatever_the_order_of_arrival() {
        for (arrivals, expected) in [
            (
                &["cleaning", "empty", "busy"][..],
                &["empty", "cleaning", "busy"][..],
            ),
            (&["occupied", "vacant"], &["vacant", "occupied"]),
            (&["7", "1", "3"], &["1", "3", "7"]),
            (&["still", "moving"], &["still", "moving"]),
        ] {
            let mut zone = Zone {
                classes: Vec::new(),
                ..Zone::new("hall")
            };
            arrivals.iter().for_each(|class| zone.learn_class(class));
            assert_eq!(zone.classes, expected);
        }
    }
}
