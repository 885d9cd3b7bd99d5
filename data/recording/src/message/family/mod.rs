//! What is known of each family of devices, as rules in small files. See `docs/families.md`.

mod matched;
mod packed;
mod rule;
mod template;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::{fs, io};

pub(super) use matched::Matched;
pub(super) use rule::Rule;
use serde::Deserialize;

use crate::decode;

macro_rules! family {
    ($name:literal) => {
        (
            $name,
            include_str!(concat!("../../../../families/", $name, ".toml")),
        )
    };
}

/// Each family's name and file. The first rule that fits a message reads it.
pub const BUILT_IN_FAMILIES: [(&str, &str); 23] = [
    family!("tacit"),
    family!("zigbee2mqtt"),
    family!("tasmota"),
    family!("shelly"),
    family!("things-stack"),
    family!("chirpstack"),
    family!("helium"),
    family!("thingpark"),
    family!("openmqttgateway"),
    family!("rtl_433"),
    family!("ruuvi"),
    family!("meshtastic"),
    family!("domoticz"),
    family!("zwave-js"),
    family!("victron"),
    family!("rflink"),
    family!("jeelink"),
    family!("lora"),
    family!("mysensors"),
    family!("homie"),
    family!("esphome"),
    family!("esp-idf"),
    family!("zephyr"),
];

/// Each rule is tried on each message.
const MOST_RULES: usize = 500;

#[derive(Debug, thiserror::Error)]
pub enum FamilyError {
    #[error("cannot read {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
    #[error("{} is not a family's rules. `tacit family` prints some to start from. {}", .0.display(), .1)]
    Malformed(PathBuf, String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FamilyFile {
    rule: Vec<Rule>,
}

pub(super) fn built_in() -> Arc<[Rule]> {
    static RULES: LazyLock<Arc<[Rule]>> = LazyLock::new(|| {
        let rules = |(name, text)| parse(text).unwrap_or_else(|error| panic!("{name}: {error}"));
        BUILT_IN_FAMILIES.into_iter().flat_map(rules).collect()
    });
    Arc::clone(&RULES)
}

pub(super) fn read(path: &Path) -> Result<Vec<Rule>, FamilyError> {
    let bytes = fs::read(path).map_err(|error| FamilyError::Unreadable(path.into(), error))?;
    parse(&decode::file_text(bytes)).map_err(|cause| FamilyError::Malformed(path.into(), cause))
}

fn parse(text: &str) -> Result<Vec<Rule>, String> {
    let file: FamilyFile = toml::from_str(text).map_err(|error| error.to_string())?;
    match file.rule.iter().position(Rule::fits_everything) {
        Some(rule) => Err(format!(
            "Rule {} needs `topics`, `lines` or `has`",
            rule + 1
        )),
        None if file.rule.len() > MOST_RULES => Err(format!("It has over {MOST_RULES}")),
        None => Ok(file.rule),
    }
}
