//! What the lab knows of one node.

use std::fmt;

use serde::{Deserialize, Serialize};
use tacit_protocol::BoardSpec;
use tacit_recording::time::Length;
use tacit_recording::{Channel, EarlierZone, NodeLog};

use super::{Alert, BoardEntry, BoardLimits, ChannelEntry, NodeHistory, NodeVitals};
use crate::battery::Battery;
use crate::calibration::Calibrations;
use crate::names;
use crate::settings::NodeSettings;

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
pub struct NodeEntry {
    pub number: NodeNumber,
    pub name: String,
    /// Where it stands now. [`Self::place`] changes it.
    pub zone: Option<String>,
    /// It was the lab's only zone when the node was new, and nobody has chosen it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub zone_is_default: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_zones: Vec<EarlierZone>,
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
    /// [`Self::set_battery`] changes it.
    #[serde(default, skip_serializing_if = "Battery::is_auto")]
    pub battery: Battery,
    pub vitals: Option<NodeVitals>,
    /// The open ones, the gravest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alerts: Vec<Alert>,
    #[serde(default, skip_serializing_if = "NodeHistory::is_default")]
    pub history: NodeHistory,
    /// The port or topic of a board without our firmware.
    pub source: Option<String>,
    /// The header that such a board prints only when it starts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    /// A board with our firmware.
    pub board: Option<BoardEntry>,
    #[serde(default)]
    pub channels: Vec<ChannelEntry>,
    /// By the channels' names, so that they outlast a sensor that is unplugged for a while.
    #[serde(default, skip_serializing_if = "Calibrations::is_empty")]
    pub calibrations: Calibrations,
}

impl NodeEntry {
    /// The name that a node has until someone gives it a better one.
    pub fn default_name(number: NodeNumber) -> String {
        format!("node-{number}")
    }

    pub fn settings(&self) -> Option<&NodeSettings> {
        self.board.as_ref()?.settings.as_ref()
    }

    pub fn limits(&self) -> Option<BoardLimits> {
        self.board.as_ref()?.limits
    }

    pub fn channel_position(&self, name: &str) -> Option<usize> {
        let mut channels = self.channels.iter();
        channels.position(|channel| names::same(&channel.name, name))
    }

    /// With its present channels, in their order.
    pub fn empty_log(&self) -> NodeLog {
        let channels = self.channels.iter().map(|channel| Channel {
            name: channel.name.clone(),
            unit: channel.unit.clone(),
            encoding: channel.encoding,
            simulated: self.simulated,
            ..Channel::default()
        });
        NodeLog {
            name: self.name.clone(),
            zone: self.zone.clone(),
            earlier_zones: self.earlier_zones.clone(),
            times: Vec::new(),
            channels: channels.collect(),
        }
    }

    /// Whether something speaks for it: a board with our firmware, or another device.
    pub fn is_connected(&self) -> bool {
        self.board.is_some() || self.source.is_some()
    }

    pub fn is_in_use(&self) -> bool {
        self.is_connected() && !self.retired
    }

    /// What its clustering must fit. A board that has announced no memory for one is an ATmega that
    /// lacks the cluster image yet, or has not been heard, and is taken for the smallest.
    pub fn clustering_board(&self) -> BoardSpec {
        if self.source.is_some() {
            return BoardSpec::CONSOLE;
        }
        let announced = self
            .limits()
            .map_or(0, |limits| usize::from(limits.cluster_bytes));
        let mut board = BoardSpec::CHIPS
            .into_iter()
            .find(|chip| announced <= chip.cluster_bytes)
            .unwrap_or(BoardSpec::CONSOLE);
        if announced > 0 {
            board.cluster_bytes = announced;
        }
        board
    }
}
