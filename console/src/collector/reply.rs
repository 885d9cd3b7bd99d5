//! What a collector answers. By then, what it did is on the disk.

use color_eyre::eyre::{Result, bail};
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use tacit_lab::links::LinkConfig;
use tacit_lab::{CalibrationEntry, LabelEvent, Note, Outdated, Via, Zone};
use tacit_link::survey::Findings;
use tacit_recording::time::{LabTime, Length};
use tacit_sink::Degraded;

use super::{Snapshot, UploadOrder};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Reply {
    Done(Done),
    Snapshot(Box<Snapshot>),
    /// `None` if no such link runs.
    Overheard(Option<Box<Overheard>>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Overheard {
    pub config: LinkConfig,
    /// Only a sketch's port keeps any.
    pub findings: Findings,
}

/// What a request led to. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Done {
    Stopped,
    WroteFiles,
    TrustedClock,
    Labelled(LabelEdit),
    Undid(LabelEdit),
    AddedQuestions(usize),
    AcceptedSpans {
        zone: String,
        spans: usize,
    },
    Noted(NoteEdit),
    RemovedNote(NoteEdit),
    SetZone(Zone),
    RemovedZone(String),
    EditedNodes(Vec<String>),
    Placed(Placed),
    Calibrated(Calibrated),
    Blinking(String),
    Replaced {
        old: String,
        new: String,
    },
    Joined(Joined),
    Retired(String),
    Removed(Removal),
    Restored(Vec<String>),
    AcceptedNodes {
        via: Via,
        nodes: Vec<String>,
    },
    NotedTrained,
    Uploading {
        /// The model's title, if the nodes' models share one.
        title: Option<String>,
        nodes: Vec<String>,
        is_collecting: bool,
        outdated: Vec<OutdatedModel>,
        #[serde(default)]
        shortfalls: Vec<Shortfall>,
    },
    /// Nothing was uploaded. [`Request::ForceUpload`](super::Request::ForceUpload) would.
    HeldBack {
        order: UploadOrder,
        outdated: Vec<OutdatedModel>,
    },
    Fed {
        node: String,
        samples: usize,
    },
    Listening(String),
    AlreadyListening(String),
    StoppedListening(String),
    Imported {
        samples: usize,
        spans: usize,
    },
}

/// The same change to the labels of one or more zones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LabelEdit {
    pub events: Vec<LabelEvent>,
    /// How long before it was given it starts.
    pub backdated: Length,
    #[serde(with = "jiff::fmt::serde::tz::required")]
    pub time_zone: TimeZone,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoteEdit {
    pub note: Note,
    #[serde(with = "jiff::fmt::serde::tz::required")]
    pub time_zone: TimeZone,
}

/// A channel's calibrations have changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibrated {
    pub node: String,
    pub channel: String,
    /// All that it has now, in order.
    pub entries: Vec<CalibrationEntry>,
    /// `None` unless the node's model reads the channel.
    pub model: Option<ModelFate>,
    #[serde(with = "jiff::fmt::serde::tz::required")]
    pub time_zone: TimeZone,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ModelFate {
    /// The sensor's readings mean to it what they always did.
    StaysRight,
    /// It runs in the console, which makes up for the change.
    GetsCalibratedValues,
    Outdated(Outdated),
}

/// The node `new` has become part of `old`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Joined {
    pub old: String,
    pub new: String,
    pub samples: usize,
    /// The channels of `new` that go on under other names, with those.
    pub renamed: Vec<(String, String)>,
    pub awaits_upload: bool,
}

/// Nodes that were put in one zone, or in none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placed {
    pub zone: Option<String>,
    pub moves: Vec<Move>,
    #[serde(with = "jiff::fmt::serde::tz::required")]
    pub time_zone: TimeZone,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Move {
    pub node: String,
    /// `None` if it has always stood there.
    pub since: Option<LabTime>,
    pub is_from_now: bool,
    /// Whether it is idle, or still works for the model of the zone that it left.
    pub is_silent: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Removal {
    pub nodes: Vec<String>,
    /// The topics that may bring in more nodes like these.
    pub wildcards: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutdatedModel {
    pub node: String,
    pub why: Outdated,
}

/// A zone's model that only some of its nodes have been given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shortfall {
    pub zone: String,
    pub model: String,
    pub degraded: Degraded,
}

impl Reply {
    pub fn into_done(self) -> Result<Done> {
        match self {
            Self::Done(done) => Ok(done),
            _ => bail!("the collector sent a snapshot unasked"),
        }
    }

    pub fn into_snapshot(self) -> Result<Snapshot> {
        match self {
            Self::Snapshot(snapshot) => Ok(*snapshot),
            _ => bail!("the collector sent no snapshot"),
        }
    }
}
