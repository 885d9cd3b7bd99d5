//! What the sink takes a node or a zone to be saying, and for how long.

use std::sync::Arc;

use tacit_protocol::Settings;
use tacit_recording::time::{Length, SECOND};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Belief {
    /// No model, a failed sensor, or no collector.
    #[default]
    Unknown,
    /// The node is overdue.
    Stale,
    Class(Arc<str>),
}

impl Belief {
    /// An empty class is no answer.
    pub fn of_class(class: &str) -> Self {
        if class.is_empty() {
            Self::Unknown
        } else {
            Self::Class(class.into())
        }
    }

    pub fn class(&self) -> Option<&str> {
        match self {
            Self::Class(class) => Some(class),
            Self::Unknown | Self::Stale => None,
        }
    }
}

/// The heartbeat of a node that has been given no other.
pub(crate) fn factory_heartbeat() -> Length {
    Length::seconds(Settings::FACTORY.heartbeat_s.into())
}

/// How long after a node's last report its label still counts as fresh. An ATmega's watchdog clock
/// may run a tenth slow, and the rest is room for retries.
pub fn heartbeat_bound(heartbeat: Length) -> Length {
    heartbeat + heartbeat / 4 + 30 * SECOND
}

/// The longest silence of a node that speaks every `period`.
pub fn streaming_bound(period: Length) -> Length {
    period.longest_step() + 10 * SECOND
}
