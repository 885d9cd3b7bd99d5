//! When a node transmits.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tacit_protocol::program::ProgramKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scheme {
    /// Every sample.
    Full,
    /// A sample, when a channel has moved past its threshold.
    Shewhart,
    /// The label, whenever the model changes it.
    OnChange,
    /// The label, when the model has disagreed with it for a fixed time.
    Debounced,
    /// The label, when a model that may remember earlier readings has given enough evidence.
    Settled,
    /// The nearest cluster when it changes, and centres that have moved.
    Clusters,
    /// Its part of the scores of a model that spans its zone, when that has moved past a dead band.
    Fused,
    /// Nothing but heartbeats, since its zone's model has no use for it.
    Idle,
    /// A number, when that has moved past a dead band.
    DeadBand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the schemes are {}, and for numbers {}",
    Scheme::WITH_LABELS.map(Scheme::name).join(", "),
    Scheme::DeadBand
)]
pub struct UnknownScheme;

impl Scheme {
    /// Those that learn from labels, and so can be compared.
    pub const WITH_LABELS: [Self; 6] = [
        Self::Full,
        Self::Shewhart,
        Self::OnChange,
        Self::Debounced,
        Self::Settled,
        Self::Fused,
    ];

    /// Those whose classifier runs on the node, and not at the sink.
    pub const ON_NODE: [Self; 3] = [Self::OnChange, Self::Debounced, Self::Settled];

    pub fn name(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Shewhart => "shewhart",
            Self::OnChange => "on-change",
            Self::Debounced => "debounced",
            Self::Settled => "settled",
            Self::Clusters => "clusters",
            Self::Fused => "fused",
            Self::Idle => "idle",
            Self::DeadBand => "dead-band",
        }
    }

    pub fn is_on_node(self) -> bool {
        Self::ON_NODE.contains(&self)
    }

    /// Whether the sink decides, with a model that spans the zone.
    pub fn spans_zone(self) -> bool {
        matches!(self, Self::Full | Self::Shewhart | Self::Fused)
    }

    pub fn program_kind(self) -> ProgramKind {
        match self {
            Self::Full => ProgramKind::Full,
            Self::Shewhart => ProgramKind::Shewhart,
            Self::OnChange | Self::Debounced | Self::Settled => ProgramKind::Classifier,
            Self::Clusters => ProgramKind::Clusters,
            Self::Fused | Self::DeadBand => ProgramKind::Part,
            Self::Idle => ProgramKind::Idle,
        }
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// One of [`Scheme::WITH_LABELS`] or `dead-band`, in any letter case.
impl FromStr for Scheme {
    type Err = UnknownScheme;

    fn from_str(name: &str) -> Result<Self, UnknownScheme> {
        let is_named = |scheme: &Self| scheme.name().eq_ignore_ascii_case(name.trim());
        Self::WITH_LABELS
            .into_iter()
            .chain([Self::DeadBand])
            .find(is_named)
            .ok_or(UnknownScheme)
    }
}
