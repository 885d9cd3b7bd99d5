//! What the lab knows of a board with our firmware.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tacit_net::identity::Id;
use tacit_protocol::BoardId;

use super::NodeEntry;
use crate::settings::NodeSettings;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BoardEntry {
    pub id: BoardId,
    /// Unknown until it is first heard.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub via: Option<Via>,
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

/// Who may speak for a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Via {
    /// The lab's own ports, and its stand-ins.
    Local,
    /// An ESP32 or a bridge.
    Device(Id),
}

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is neither a device's id nor `local`. `tacit device` lists the ids")]
pub struct NotADevice(String);

impl Via {
    pub fn device(self) -> Option<Id> {
        match self {
            Self::Local => None,
            Self::Device(device) => Some(device),
        }
    }
}

impl NodeEntry {
    pub fn via(&self) -> Option<Via> {
        self.board.as_ref()?.via
    }
}

impl fmt::Display for Via {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Local => formatter.write_str("local"),
            Self::Device(device) => device.fmt(formatter),
        }
    }
}

impl FromStr for Via {
    type Err = NotADevice;

    fn from_str(text: &str) -> Result<Self, NotADevice> {
        match Id::parse(text) {
            Some(device) => Ok(Self::Device(device)),
            None if text == "local" => Ok(Self::Local),
            None => Err(NotADevice(text.to_owned())),
        }
    }
}

impl TryFrom<String> for Via {
    type Error = NotADevice;

    fn try_from(text: String) -> Result<Self, NotADevice> {
        text.parse()
    }
}

impl From<Via> for String {
    fn from(via: Via) -> Self {
        via.to_string()
    }
}
