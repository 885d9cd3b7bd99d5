//! What the sink takes a node or a zone to be saying.

use std::sync::Arc;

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
