//! What a time line of classes holds at one time.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::time::LabTime;
use crate::{Origin, Span, Timeline};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    /// Nobody was watching, or the model had no answer.
    #[default]
    Unknown,
    /// Set aside on purpose.
    Excluded,
    Class(Arc<str>, Origin),
}

impl Mark {
    /// What a model said. An empty class is no answer.
    pub fn answer(class: &str) -> Self {
        if class.is_empty() {
            Self::Unknown
        } else {
            Self::Class(class.into(), Origin::Recording)
        }
    }

    pub fn class(&self) -> Option<&Arc<str>> {
        match self {
            Self::Class(class, _) => Some(class),
            _ => None,
        }
    }

    /// The class that a model may be scored against. See [`Origin::is_test`].
    pub fn truth(&self) -> Option<&str> {
        match self {
            Self::Class(class, origin) if origin.is_test() => Some(class),
            _ => None,
        }
    }
}

impl Timeline<Mark> {
    pub const EMPTY: &Self = &Self::new(Mark::Unknown);

    /// The stretches that have a class, cut to `span`.
    pub fn spans(&self, span: Range<LabTime>) -> Vec<Span> {
        let mut spans = Vec::new();
        for (stretch, mark) in self.stretches(span) {
            if let Mark::Class(class, origin) = mark {
                spans.push(Span {
                    start: stretch.start,
                    end: stretch.end,
                    class: Arc::clone(class),
                    origin: *origin,
                });
            }
        }
        spans
    }
}
