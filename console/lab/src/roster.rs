//! `nodes.toml`: the nodes that the lab knows, and what each should run.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;

use color_eyre::eyre::{Result, WrapErr, ensure, eyre};
use serde::{Deserialize, Serialize};
use tacit_protocol::{BoardId, BoardSpec, Radio, Settings};
use tacit_recording::Encoding;
use tacit_recording::time::{Length, SECOND};

use super::{FORMAT, FULL, Lab, StoredModel, read_text, replace_file};
use crate::names;

const FILE: &str = "nodes.toml";

/// More than a building has. It bounds what a faulty sender can make the sink hold.
pub const MAX_NODES: usize = 5_000;

/// How a lab's files refer to a node. It outlives names and boards.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct NodeNumber(pub u32);

impl fmt::Display for NodeNumber {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Roster {
    #[serde(default)]
    pub nodes: Vec<NodeEntry>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NodeEntry {
    pub number: NodeNumber,
    pub name: String,
    pub zone: Option<String>,
    /// What it should run. Without one, it keeps whatever it came with.
    pub model: Option<String>,
    /// Whether the board has scored the model's probes as the console does.
    #[serde(default)]
    pub verified: bool,
    /// What a rollback returns to.
    pub previous: Option<String>,
    /// The period that goes with `previous`, if the upload changed it.
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        with = "crate::time::in_words::optional"
    )]
    pub previous_period: Option<Length>,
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
    pub id: BoardId,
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
    #[serde(with = "crate::time::in_words")]
    pub period: Length,
    #[serde(with = "crate::time::in_words")]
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
    pub const PERIODS: RangeInclusive<Length> =
        Length(Settings::MIN_PERIOD_MS as i64)..=Length(Settings::MAX_PERIOD_MS as i64);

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
            heartbeat: Length::seconds(settings.heartbeat_s.into()),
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
    pub fn to_wire(&self, node: BoardId) -> Settings {
        let mask = |pins: &[u8]| pins.iter().fold(0, |mask, pin| mask | 1 << (pin % 16));
        Settings {
            node,
            period_ms: self.period.as_node_ms(),
            heartbeat_s: (self.heartbeat / SECOND) as u16,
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
        let heartbeats = SECOND..=Length::hours(18);
        for (what, length, range) in [
            ("period", self.period, Self::PERIODS),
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

    /// Makes `stored` what the node should run, at the period that it was made for.
    pub fn assign_model(&mut self, stored: &StoredModel) {
        let period_before = self.settings().map(|settings| settings.period);
        let is_return = self.previous.as_deref() == Some(&stored.id);
        match self.previous_period.filter(|_| is_return) {
            Some(period) => self.set_period(period),
            None => self.suit_period(stored.model.period),
        }
        if self.model.as_deref() == Some(&stored.id) {
            return;
        }

        // A model that never arrived is nothing to return to.
        if self.verified || self.model.is_none() {
            self.previous = self
                .model
                .take()
                .or(Some(FULL.to_owned()))
                .filter(|previous| *previous != stored.id);
            self.previous_period = None;
        }
        if self.settings().map(|settings| settings.period) != period_before {
            self.previous_period = self.previous_period.or(period_before);
        }
        self.model = Some(stored.id.clone());
        self.verified = false;
    }

    /// After a failed upload: goes back to the model before, or to streaming, and to its period.
    pub fn restore_model(&mut self) {
        let failed = self.model.take();
        let fallback = self.previous.take().or(Some(FULL.to_owned()));
        self.model = fallback.filter(|fallback| Some(fallback) != failed.as_ref());
        self.verified = false;
        if let Some(period) = self.previous_period.take() {
            self.set_period(period);
        }
    }

    /// Memory and settling count in samples, so they only mean the same at the period that they were made for.
    /// A recording's period is an estimate, so one within a fifth of the node's is taken for the same.
    fn suit_period(&mut self, period: Length) {
        let differs =
            |settings: &NodeSettings| (period - settings.period).abs() > settings.period / 5;
        if NodeSettings::PERIODS.contains(&period) && self.settings().is_some_and(differs) {
            self.set_period(period);
        }
    }

    fn set_period(&mut self, period: Length) {
        if let Some(settings) = self
            .board
            .as_mut()
            .and_then(|board| board.settings.as_mut())
        {
            settings.period = period;
        }
    }

    /// Whether something speaks for it: a board with our firmware, or another device.
    pub fn is_connected(&self) -> bool {
        self.board.is_some() || self.source.is_some()
    }

    pub fn is_in_use(&self) -> bool {
        self.is_connected() && !self.retired
    }

    /// What its clustering must fit. A board that has announced no memory for one is an ATmega that lacks the
    /// cluster image yet, or has not been heard, and is taken for the smallest.
    pub fn clustering_board(&self) -> BoardSpec {
        if self.source.is_some() {
            return BoardSpec::CONSOLE;
        }
        let announced = self
            .limits()
            .map_or(0, |limits| usize::from(limits.cluster_bytes));
        let chip = BoardSpec::CHIPS
            .into_iter()
            .find(|chip| announced <= chip.cluster_bytes)
            .unwrap_or(BoardSpec::CONSOLE);
        if announced == 0 {
            chip
        } else {
            BoardSpec {
                cluster_bytes: announced,
                ..chip
            }
        }
    }

    /// The name that a node has until someone gives it a better one.
    pub fn default_name(number: NodeNumber) -> String {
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

    pub fn next_number(&self) -> NodeNumber {
        let highest = self.nodes.iter().map(|node| node.number.0).max();
        NodeNumber(highest.unwrap_or(0) + 1)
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
    pub fn save_roster(&mut self) -> Result<()> {
        // So that an older Tacit asks for a newer one, and does not call the file broken.
        if self.config.format < FORMAT {
            self.edit_config(|config| config.format = FORMAT)?;
        }
        let heading = "# Tacit rewrites this file. Change it with `tacit node`.\n\n";
        replace_file(
            &self.folder.join(FILE),
            (heading.to_owned() + &toml::to_string(&self.roster)?).as_bytes(),
        )
    }
}
