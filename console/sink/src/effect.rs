//! What the sink asks its owner to do. A `node` is a position in the roster.

use std::sync::Arc;

use tacit_lab::{HistoryBlock, MAX_NODES, ReportRow};
use tacit_protocol::Packet;
use tacit_protocol::packet::{DecodeError, VERSION};
use tacit_recording::time::LabTime;

/// One of a collector's links, for as long as that runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkId(pub usize);

/// Where a node was last heard.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    pub link: LinkId,
    pub address: Arc<str>,
}

impl Route {
    /// To or from everyone on `link`.
    pub fn whole_link(link: LinkId) -> Self {
        Self {
            link,
            address: "".into(),
        }
    }
}

#[derive(Debug)]
pub enum Effect {
    Send(Route, Packet),
    /// The node forgets what it sent when this arrives, so the rows before it must be safe first.
    Acknowledge(Route, Packet),
    /// The values are raw, and in the order of the node's channels.
    Sample {
        node: usize,
        time: LabTime,
        values: Vec<f64>,
    },
    /// The same for a sample that was taken at `time` or at any time before.
    UntimedSample {
        node: usize,
        time: LabTime,
        values: Vec<f64>,
    },
    /// A block's samples, each with its time. If it has waited for an unknown time, those are the
    /// latest that they can have been.
    History {
        node: usize,
        block: HistoryBlock,
        rows: Vec<(LabTime, Vec<f64>)>,
        is_untimed: bool,
    },
    Report(ReportRow),
    /// The roster needs saving.
    RosterChanged,
    NewChannels {
        node: usize,
    },
    /// The channel's earlier rows had no unit, and now count as having its new one.
    AssumedUnit {
        node: usize,
        channel: usize,
    },
    NewName {
        node: usize,
    },
    /// A stand-in's zone has this class from now on, or none.
    Truth {
        node: usize,
        class: Option<String>,
    },
    Refused {
        link: LinkId,
        why: Refusal,
    },
}

/// Why something that arrived on a link could not be used.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("a node speaks protocol {0}, and this Tacit speaks {VERSION}. Install a newer Tacit")]
    NewerProtocol(u8),
    #[error(
        "a node speaks protocol {0}, and this Tacit speaks {VERSION}. \
         Update the node with `tacit flash`"
    )]
    OlderProtocol(u8),
    #[error("a message of the unknown kind {0:#04x}")]
    UnknownKind(u8),
    #[error("a damaged packet")]
    Damaged,
    #[error("a malformed packet")]
    Malformed,
    #[error("a lab holds at most {MAX_NODES} nodes. Make room with `tacit node remove`")]
    LabFull,
    #[error(
        "`{0}` is left out, since a wildcard fills a lab only up to {MAX_NODES} nodes. Make room \
         with `tacit node remove 'NAME*'`, or name its topic with `tacit link add --topic`"
    )]
    FullOfStrays(String),
    #[error("`{0}` was removed, and still speaks. `tacit node restore` takes it back")]
    Removed(String),
    #[error("`{node}` has more than {limit} channels, and `{channel}` is left out")]
    TooManyChannels {
        node: String,
        channel: String,
        limit: usize,
    },
}

impl From<DecodeError> for Refusal {
    fn from(error: DecodeError) -> Self {
        match error {
            DecodeError::Version(version) if version > VERSION => Self::NewerProtocol(version),
            DecodeError::Version(version) => Self::OlderProtocol(version),
            DecodeError::Kind(kind) => Self::UnknownKind(kind),
            DecodeError::Checksum => Self::Damaged,
            DecodeError::Malformed => Self::Malformed,
        }
    }
}
