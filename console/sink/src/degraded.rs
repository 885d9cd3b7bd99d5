//! What a zone's model lacks, and what to expect of the zone meanwhile.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_recording::text;

/// It prints as in `without door (stale): expect F1 0.81 at best`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Degraded {
    pub missing: Vec<MissingNode>,
    pub fallback: Fallback,
    /// What the fallback scored when it was tested.
    pub expected_f1: Option<f64>,
    /// The same for a number: its mean absolute error.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected_mae: Option<f64>,
}

impl Degraded {
    /// As in `F1 0.81` or `error 1.25`.
    pub fn expected(&self) -> Option<String> {
        match self.expected_f1 {
            Some(f1) => Some(format!("F1 {f1:.2}")),
            None => Some(format!("error {}", text::error(self.expected_mae?))),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MissingNode {
    pub node: String,
    pub why: Absence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Absence {
    /// It has sent no part or readings since the collector or its program started.
    Unheard,
    Stale,
    Fault,
    Uploading,
    OtherModel,
    Moved,
    Retired,
    Removed,
}

/// Who decides in the place of the whole model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fallback {
    /// The members that are left.
    Others,
    /// The nodes that give labels of their own.
    Vote,
    /// Nobody decides, so the zone is unknown.
    None,
}

impl fmt::Display for Absence {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Unheard => "not heard yet",
            Self::Stale => "stale",
            Self::Fault => "faulty",
            Self::Uploading => "upload unfinished",
            Self::OtherModel => "on another model",
            Self::Moved => "in another zone",
            Self::Retired => "retired",
            Self::Removed => "removed",
        })
    }
}

impl fmt::Display for Degraded {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let by_cause = self.missing.chunk_by(|one, other| one.why == other.why);
        let groups = by_cause.map(|group| {
            let names = group.iter().map(|missing| &missing.node).join(", ");
            format!("{names} ({})", group[0].why)
        });
        write!(formatter, "without {}", groups.format(", "))?;
        match (self.fallback, self.expected()) {
            (Fallback::None, _) => write!(formatter, ": its label is unknown"),
            (Fallback::Others, None) => write!(formatter, ": the others decide, untested"),
            (Fallback::Others, Some(score)) => write!(formatter, ": expect {score} at best"),
            (Fallback::Vote, None) => write!(formatter, ": nodes with a label vote"),
            (Fallback::Vote, Some(score)) => {
                write!(
                    formatter,
                    ": nodes with a label vote, expect {score} at best"
                )
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_error_is_not_rounded_to_none() {
        let degraded = Degraded {
            missing: Vec::new(),
            fallback: Fallback::Others,
            expected_f1: None,
            expected_mae: Some(0.004),
        };
        assert_eq!(degraded.expected().as_deref(), Some("error 0.004"));
    }
}
