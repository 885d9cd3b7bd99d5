//! What the lab knows of a board with our firmware.

use serde::{Deserialize, Serialize};
use tacit_protocol::BoardId;

use crate::settings::NodeSettings;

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
