//! `nodes.toml`: the nodes that the lab knows, and what each should run.

use std::path::Path;

use color_eyre::eyre::{Result, WrapErr, ensure, eyre};
use serde::{Deserialize, Serialize};
use tacit_protocol::{Radio, Settings};
use tacit_recording::Encoding;

use super::{FULL, Lab, read_text, replace_file};
use crate::names;
use crate::time::{Length, SECOND};

const FILE: &str = "nodes.toml";

/// More than a building has. It bounds what a faulty sender can make the sink hold.
pub const MAX_NODES: usize = 5_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Roster {
    #[serde(default)]
    pub nodes: Vec<NodeEntry>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NodeEntry {
    /// How the lab's files refer to the node. It outlives names and boards.
    pub number: u32,
    pub name: String,
    pub zone: Option<String>,
    /// What it should run. Without one, it keeps whatever it came with.
    pub model: Option<String>,
    /// Whether the board has scored the model's probes as the console does.
    #[serde(default)]
    pub verified: bool,
    /// What a rollback returns to.
    pub previous: Option<String>,
    /// What `tacit upload` would send.
    pub trained: Option<String>,
    #[serde(default)]
    pub simulated: bool,
    /// Its samples stay, and nobody waits for more.
    #[serde(default)]
    pub retired: bool,
    /// The port or topic of a board without our firmware.
    pub source: Option<String>,
    /// A board with our firmware.
    pub board: Option<BoardEntry>,
    #[serde(default)]
    pub channels: Vec<ChannelEntry>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BoardEntry {
    pub id: u32,
    /// The digest of the channels that it described.
    pub layout: Option<u16>,
    pub limits: Option<BoardLimits>,
    /// Unknown until the board has said what it has.
    pub settings: Option<NodeSettings>,
}

/// What a board said that it can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BoardLimits {
    pub schemes: u8,
    pub program_bytes: u16,
    pub cluster_bytes: u16,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChannelEntry {
    pub name: String,
    #[serde(default)]
    pub unit: String,
    pub encoding: Option<Encoding>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NodeSettings {
    pub period: Length,
    pub heartbeat: Length,
    pub audit: bool,
    pub fed: bool,
    pub sleep: bool,
    pub xbee: XbeeMode,
    pub analog_pins: Vec<u8>,
    pub digital_pins: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum XbeeMode {
    /// USB only.
    Off,
    /// API mode 1.
    Ap1,
    /// API mode 2, with escapes.
    Ap2,
}

impl NodeSettings {
    pub fn new(period: Length, heartbeat: Length) -> Self {
        Self {
            period,
            heartbeat,
            ..Self::from_wire(&Settings::FACTORY)
        }
    }

    pub fn from_wire(settings: &Settings) -> Self {
        let pins = |mask: u16| (0..16).filter(|pin| mask >> pin & 1 == 1).collect();
        Self {
            period: Length(settings.period_ms.into()),
            heartbeat: Length(i64::from(settings.heartbeat_s) * SECOND),
            audit: settings.audit,
            fed: settings.fed,
            sleep: settings.sleep,
            xbee: match settings.radio {
                Radio::None => XbeeMode::Off,
                Radio::Xbee => XbeeMode::Ap1,
                Radio::XbeeEscaped => XbeeMode::Ap2,
            },
            analog_pins: pins(settings.analog_pins.into()),
            digital_pins: pins(settings.digital_pins),
        }
    }

    /// Exact once [`Self::check`] has passed.
    pub fn to_wire(&self, node: u32) -> Settings {
        let mask = |pins: &[u8]| pins.iter().fold(0, |mask, pin| mask | 1 << (pin % 16));
        Settings {
            node,
            period_ms: self.period.0 as u32,
            heartbeat_s: (self.heartbeat.0 / SECOND) as u16,
            audit: self.audit,
            fed: self.fed,
            sleep: self.sleep,
            radio: match self.xbee {
                XbeeMode::Off => Radio::None,
                XbeeMode::Ap1 => Radio::Xbee,
                XbeeMode::Ap2 => Radio::XbeeEscaped,
            },
            analog_pins: mask(&self.analog_pins) as u8,
            digital_pins: mask(&self.digital_pins),
        }
    }

    pub fn check(&self) -> Result<()> {
        let periods =
            Length(Settings::MIN_PERIOD_MS.into())..=Length(Settings::MAX_PERIOD_MS.into());
        let heartbeats = Length(SECOND)..=Length(18 * 3_600 * SECOND);
        for (what, length, range) in [
            ("period", self.period, periods),
            ("heartbeat", self.heartbeat, heartbeats),
        ] {
            ensure!(
                range.contains(&length),
                "a {what} must be from {} to {}, not {length}",
                range.start(),
                range.end()
            );
        }
        ensure!(
            self.analog_pins.iter().all(|&pin| pin < 8),
            "analog pins are numbered 0 to 7"
        );
        ensure!(
            self.digital_pins.iter().all(|&pin| pin < 16),
            "digital pins are numbered 0 to 15"
        );
        Ok(())
    }
}

impl ChannelEntry {
    /// `wish` as a column that a file with `channels` does not have yet.
    pub fn free_name(channels: &[Self], wish: &str) -> String {
        let wish = Some(names::tidy(wish))
            .filter(|wish| !wish.is_empty())
            .unwrap_or_else(|| "value".to_owned());
        names::unique(&wish, |name| {
            names::same(name, "time")
                || channels
                    .iter()
                    .any(|channel| names::same(&channel.name, name))
        })
    }
}

impl NodeEntry {
    pub fn settings(&self) -> Option<&NodeSettings> {
        self.board.as_ref()?.settings.as_ref()
    }

    pub fn limits(&self) -> Option<BoardLimits> {
        self.board.as_ref()?.limits
    }

    /// Makes `model` what the node should run.
    pub fn assign(&mut self, model: &str) {
        if self.model.as_deref() == Some(model) {
            return;
        }
        // A model that never arrived is nothing to return to.
        if self.verified || self.model.is_none() {
            self.previous = self
                .model
                .take()
                .or(Some(FULL.to_owned()))
                .filter(|previous| previous != model);
        }
        (self.model, self.verified) = (Some(model.to_owned()), false);
    }

    /// The name that a node has until someone gives it a better one.
    pub fn default_name(number: u32) -> String {
        format!("node-{number}")
    }
}

impl Roster {
    pub(super) fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        if !path.exists() {
            return Ok(Self::default());
        }
        let broken = || {
            format!(
                "{} is broken. Mend it in an editor; the logs are untouched",
                path.display()
            )
        };
        let roster: Self = toml::from_str(&read_text(&path)?).wrap_err_with(broken)?;
        let mut numbers = std::collections::HashSet::new();
        for node in &roster.nodes {
            let mut check = || {
                ensure!(
                    numbers.insert(node.number),
                    "two nodes have the number {}",
                    node.number
                );
                names::check("node", &node.name)?;
                node.settings().map_or(Ok(()), NodeSettings::check)
            };
            check().wrap_err_with(broken)?;
        }
        Ok(roster)
    }

    pub fn position(&self, name: &str) -> Result<usize> {
        self.nodes
            .iter()
            .position(|node| names::same(&node.name, name))
            .ok_or_else(|| {
                let nodes = names::listed(self.nodes.iter().map(|node| node.name.as_str()));
                eyre!("there is no node `{name}` (the lab has {nodes})")
            })
    }

    pub fn node(&self, name: &str) -> Result<&NodeEntry> {
        Ok(&self.nodes[self.position(name)?])
    }

    pub fn next_number(&self) -> u32 {
        self.nodes
            .iter()
            .map(|node| node.number + 1)
            .max()
            .unwrap_or(1)
    }

    /// `wish` as a name that no node has yet.
    pub fn free_name(&self, wish: &str) -> String {
        let wish: String = wish.chars().take(names::MAX_NAME - 6).collect();
        let is_taken = |name: &str| {
            name.is_empty() || self.nodes.iter().any(|node| names::same(&node.name, name))
        };
        names::tidy(&names::unique(&names::tidy(&wish), is_taken))
    }
}

impl Lab {
    pub fn save_roster(&self) -> Result<()> {
        let heading = "# Tacit rewrites this file. Change it with `tacit node`.\n\n";
        replace_file(
            &self.folder.join(FILE),
            (heading.to_owned() + &toml::to_string(&self.roster)?).as_bytes(),
        )
    }
}
