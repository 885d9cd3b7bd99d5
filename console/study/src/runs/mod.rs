//! What is kept of a training or a study, and comparing two of those.

mod comparison;
mod figures;
mod subject;

pub use comparison::{Comparison, Difference, Pair, RowMatch, SubjectPair};
pub use figures::Figures;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
pub use subject::Subject;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    /// It counts a lab's runs from 1, and is never used again.
    pub number: u32,
    pub command: Command,
    pub created: Timestamp,
    pub simulated: bool,
    /// Everything that the figures depend on but the rows, under the names of the options. An empty
    /// one was left to its default.
    pub settings: Map<String, Value>,
    /// The names of the settings that were not as the lab has them.
    pub changed: Vec<String>,
    pub subjects: Vec<Subject>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    Train,
    Study,
}

impl Command {
    pub fn name(self) -> &'static str {
        match self {
            Self::Train => "train",
            Self::Study => "study",
        }
    }
}

impl Run {
    /// `null` for one that the run's version of Tacit did not have.
    pub fn setting(&self, name: &str) -> &Value {
        self.settings.get(name).unwrap_or(&Value::Null)
    }
}
