//! The sink's state as screens and commands show it.

use serde::{Deserialize, Serialize};
use tacit_lab::{EmptyClass, NodeEntry, Scale};
use tacit_learn::fusion::Rule;
use tacit_learn::score::NumberScore;
use tacit_recording::time::{LabTime, Length};

use crate::degraded::Degraded;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeView {
    #[serde(flatten)]
    pub entry: NodeEntry,
    pub state: NodeState,
    /// A failed sensor, an anomaly, drift, or a model that the lab does not have.
    pub trouble: Option<String>,
    /// It runs a model, but the sink lacks its readings or those that the model learned from.
    #[serde(default)]
    pub is_blind_to_drift: bool,
    pub hardware: Option<String>,
    pub last_reset: Option<String>,
    /// Its link's position in the snapshot, and its address there.
    pub link: Option<usize>,
    pub address: String,
    pub last_heard: Option<LabTime>,
    /// The last value of each channel.
    pub values: Vec<Option<f64>>,
    /// The id and title of the model that it runs.
    pub running: Option<String>,
    pub running_title: Option<String>,
    /// It lacks our firmware, and sends the labels of a model that the lab does not know.
    #[serde(default)]
    pub runs_own_model: bool,
    /// What it does for its zone's model.
    #[serde(default)]
    pub role: Option<Role>,
    pub upload: Upload,
    /// Never a stale one.
    pub belief: Option<String>,
    pub belief_since: Option<LabTime>,
    pub centres: Vec<Vec<f64>>,
    /// Samples that a fed node has yet to take.
    pub feed_backlog: usize,
    pub traffic: Traffic,
    /// The samples that the lab holds of a node that was only imported.
    pub imported_samples: Option<u64>,
    pub score: Option<Score>,
    /// In a zone of numbers, in the place of `score`.
    pub number_score: Option<NumberScore>,
}

impl NodeView {
    pub fn is_retired(&self) -> bool {
        self.state == NodeState::Retired
    }

    /// Somebody's own device, which sends every sample whatever model the console runs for it.
    pub fn cannot_be_quiet(&self) -> bool {
        self.entry.source.is_some() && !self.runs_own_model
    }

    /// How many samples were imported, or else are in its [`Traffic`]. `None` if it is unheard.
    pub fn samples(&self) -> Option<u64> {
        match self.state {
            NodeState::Imported => self.imported_samples,
            _ => self.last_heard.and(Some(self.traffic.sampled)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// It sends its part of the scores.
    Part,
    /// It sends readings, and the whole model runs at the sink.
    Readings,
    Idle,
}

impl Role {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Part => "a part of its zone's model",
            Self::Readings => "feeds its zone's model",
            Self::Idle => "adds nothing, can be moved",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NodeState {
    /// It has samples, and no board.
    Imported,
    Retired,
    /// Not heard since the collector started.
    Unheard,
    /// Saying what it is and what it measures.
    Joining,
    Streaming,
    /// Running a model, and streaming too.
    Auditing,
    /// Sending only changes and heartbeats.
    Quiet,
    /// Its zone has no use for it, so it senses nothing and sends only heartbeats.
    Idle,
    /// A sensor that it needs gives no reading.
    Fault,
    /// Overdue, so its label is unknown.
    Stale,
    /// The broker has published its last will.
    Offline,
}

impl NodeState {
    pub fn name(self) -> String {
        tacit_lab::names::of_variant(self)
    }
}

/// How far a node is from the model and settings that it should have.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", tag = "state")]
pub enum Upload {
    /// Nothing to do. A model has been verified.
    Done,
    /// The node does not answer. If it sleeps, `expected` is when it will speak at the latest.
    Waiting {
        expected: Option<LabTime>,
    },
    Configuring,
    Sending {
        sent: usize,
        total: usize,
    },
    Verifying,
    /// The node is back on the model before.
    Failed {
        why: String,
    },
}

impl Upload {
    pub fn describe(&self, now: LabTime) -> String {
        match self {
            Self::Done => "verified".to_owned(),
            Self::Waiting { expected: None } => "waits until the node is heard".to_owned(),
            Self::Waiting {
                expected: Some(time),
            } => {
                format!(
                    "waits until the node wakes, within {}",
                    (time - now).roughly()
                )
            }
            Self::Configuring => "sending settings".to_owned(),
            Self::Sending { sent, total } => format!("sending, {sent} of {total} bytes"),
            Self::Verifying => "verifying".to_owned(),
            Self::Failed { why } => format!("failed: {why}"),
        }
    }
}

/// Since the node began to run its present program, or since the collector started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Traffic {
    pub since: LabTime,
    /// Samples taken, which is what streaming would have sent. Estimated since a quiet
    /// node's last packet.
    pub sampled: u64,
    /// The first packet and every change. On a board without our firmware, those that
    /// it would have sent.
    pub changes: u64,
    pub heartbeats: u64,
    pub centres: u64,
    /// Packets that were sent only because the history was full.
    pub history: u64,
    /// Samples received under `full` or in audit mode.
    pub streamed: u64,
    /// Packets that came again because an acknowledgement was lost.
    pub repeats: u64,
    pub lost: u64,
    /// Audited samples whose label the console could check, and those where it got another.
    pub audited: u64,
    pub disagreements: u64,
    /// A sample was lost, so labels cannot be checked until the node's model restarts.
    pub is_audit_suspended: bool,
}

impl Traffic {
    pub(crate) fn starting_at(since: LabTime) -> Self {
        Self {
            since,
            ..Self::default()
        }
    }

    /// What the scheme sent, without audit traffic.
    pub fn scheme_packets(&self) -> u64 {
        self.changes + self.heartbeats + self.centres + self.history + self.repeats
    }
}

/// Belief against ground truth, weighted by time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub accuracy: f64,
    /// `None` while only one class has been true.
    pub macro_f1: Option<f64>,
    /// What always answering the commonest class would have scored.
    pub constant_accuracy: f64,
    pub constant_f1: Option<f64>,
    /// For how long both were known.
    pub judged: Length,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ZoneView {
    pub name: String,
    pub classes: Vec<String>,
    /// The label which says that nobody is there.
    #[serde(default)]
    pub empty: Option<String>,
    #[serde(default)]
    pub empty_is: EmptyClass,
    /// In place of classes.
    pub number: Option<Scale>,
    pub rule: Rule,
    /// The id and title of the model that spans it, and decides in the place of the rule.
    #[serde(default)]
    pub model: Option<String>,
    #[serde(default)]
    pub model_title: Option<String>,
    #[serde(default)]
    pub degraded: Option<Degraded>,
    pub nodes: usize,
    pub truth: Option<String>,
    pub truth_since: Option<LabTime>,
    /// The label holds until someone returns.
    pub is_away: bool,
    /// The label has gone unconfirmed for implausibly long. Giving it again confirms it.
    pub is_doubtful: bool,
    pub belief: Option<String>,
    pub score: Option<Score>,
    /// In a zone of numbers, in the place of `score`.
    pub number_score: Option<NumberScore>,
}

impl ZoneView {
    pub fn is_empty_in_doubt(&self) -> bool {
        self.empty_is.is_in_doubt_among(&self.classes)
    }

    /// Its classes, or what kind of number it holds.
    pub fn describe_labels(&self, separator: &str) -> String {
        match &self.number {
            Some(scale) => scale.to_string(),
            None => self.classes.join(separator),
        }
    }
}

/// Head counts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RoomView {
    pub truth: Option<u32>,
    pub belief: Option<u32>,
    pub score: Option<Score>,
    /// If one of its zones is a count.
    pub number_score: Option<NumberScore>,
}
