//! A program for a node, with all that the console must know to use it. A lab stores these.

use serde::{Deserialize, Serialize};
use tacit_protocol::program;
use tacit_recording::{Encoding, Millis};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeModel {
    /// `full`, `shewhart`, `on-change`, `settled` or `clusters`.
    pub scheme: String,
    /// The name of a [`Kind`](crate::Kind) or of a clustering method. Empty without a model.
    pub model: String,
    /// What each label means.
    pub classes: Vec<String>,
    /// The sampling period that it was made for.
    pub period_ms: Millis,
    /// The bytes that the node gets, header included.
    #[serde(with = "hex")]
    pub program: Vec<u8>,
    /// The channels that it reads, in its own order.
    pub inputs: Vec<Input>,
    /// Real readings of every class, which a node must score exactly as the console does.
    pub probes: Vec<Vec<i16>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    pub unit: String,
    pub encoding: Encoding,
}

impl NodeModel {
    pub fn id(&self) -> u32 {
        program::id(&self.program)
    }
}
