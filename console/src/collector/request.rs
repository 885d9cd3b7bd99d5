//! All that a screen or a command can ask of a collector.

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use serde::{Deserialize, Serialize};
use tacit_lab::import::Staged;
use tacit_lab::links::LinkConfig;
use tacit_lab::{Action, Battery, CalibrationEntry, NodeNumber, Question, Via, XbeeMode, Zone};
use tacit_learn::history::Tolerances;
use tacit_recording::Span;
use tacit_recording::time::{LabTime, Length};

/// Nodes and zones are given by name. An empty list means all of them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    Snapshot,
    Stop,
    /// Puts all that has been heard into the lab's files, for someone who is about to read them.
    WriteFiles,
    /// The system's clock is right, whatever the lab's files say.
    TrustClock,
    Label(Labelling),
    /// Labels that came from clusters, as one edit. They fill only time that has no label yet.
    AcceptSpans {
        zone: String,
        spans: Vec<Span>,
        by: String,
    },
    /// Keeps questions that were just drawn, unless others were drawn meanwhile.
    AddQuestions(Vec<Question>),
    /// To the question of this number: a class, a number, `yes` or `no`. `None` skips it.
    Answer {
        question: u32,
        answer: Option<String>,
        by: String,
    },
    /// Takes back a person's last edit of the labels.
    Undo,
    /// `Undo`, only if that edit was an answer or a skip.
    UndoAnswer,
    AddNote(NoteOrder),
    RemoveNote(u32),
    /// Adds a zone, or changes its classes or numbers, and its rule.
    SetZone(Zone),
    RemoveZone(String),
    EditNodes {
        nodes: Vec<String>,
        edit: NodeEdit,
    },
    SetCalibration {
        node: String,
        entry: CalibrationEntry,
    },
    /// The one that holds `since`, or else all of the channel's.
    RemoveCalibration {
        node: String,
        channel: String,
        since: Option<Since>,
    },
    Blink(String),
    /// The board or device of `new` takes the place of `old`, with its name, zone, settings,
    /// samples and model.
    Replace {
        old: String,
        new: String,
        /// Names of a channel of `old` and of one of `new` that are the same.
        #[serde(default)]
        channels: Vec<(String, String)>,
    },
    Retire(String),
    /// By number, since there may be thousands. Here an empty list means none.
    RemoveNodes(Vec<NodeNumber>),
    RestoreNodes(Vec<NodeNumber>),
    /// The nodes are heard through `via` alone from now on. No names mean those it has claimed.
    AcceptNodes {
        via: Via,
        nodes: Vec<String>,
    },
    /// Notes what [`UploadOrder::Trained`] will send.
    SetTrained(Vec<ModelChoice>),
    /// Unless it is a rollback, it does nothing if one of the models is outdated.
    Upload(UploadOrder),
    ForceUpload(UploadOrder),
    /// Samples for a fed node, in the order of its model's inputs.
    Feed {
        node: String,
        samples: Vec<Vec<i16>>,
    },
    AddLink(LinkConfig),
    RemoveLink(String),
    /// How the link of this name is set, and what it has heard.
    Overhear(String),
    Import(Staged),
}

/// A node, and the id of a stored model for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelChoice {
    pub node: String,
    pub model: String,
}

/// What nodes should run from now on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum UploadOrder {
    /// What was last trained for each.
    Trained { nodes: Vec<String> },
    /// One stored model, or `full`. Of a zone's model, each node gets its own program.
    Model { nodes: Vec<String>, model: String },
    /// What each ran before.
    Previous { nodes: Vec<String> },
    /// Models that were just trained. A node without a board keeps its own for later.
    Chosen(Vec<ModelChoice>),
}

impl UploadOrder {
    /// An empty list means all that are in use.
    pub fn nodes(&self) -> Vec<String> {
        match self {
            Self::Trained { nodes } | Self::Model { nodes, .. } | Self::Previous { nodes } => {
                nodes.clone()
            }
            Self::Chosen(choices) => choices.iter().map(|choice| choice.node.clone()).collect(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Labelling {
    pub zones: Vec<String>,
    /// `Label`, `Away`, `Unwatch` or `Exclude`.
    pub action: Action,
    /// For `Label`: a class, a number, or the sign of a step. `Away` says that nobody is there.
    pub class: Option<String>,
    pub when: When,
    pub by: String,
}

/// A note about a node, or else a zone, or else the whole lab.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NoteOrder {
    pub text: String,
    /// `None` means now.
    pub time: Option<LabTime>,
    pub node: Option<String>,
    pub zone: Option<String>,
    pub by: String,
}

/// All but `Between` hold until the next label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum When {
    Now,
    Ago(Length),
    Since(LabTime),
    Between(LabTime, LabTime),
}

/// How long a node has stood in its zone, or a calibration has held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Since {
    Always,
    Time(LabTime),
}

/// What is not given stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct NodeEdit {
    /// A new name
    #[arg(long)]
    pub name: Option<String>,
    /// The zone that it stands in from now on, which is added if it is new. "" for none
    #[arg(long)]
    pub zone: Option<String>,
    /// Without it, a first placement covers the node's past and a move applies from now.
    #[arg(skip)]
    pub since: Option<Since>,
    /// The time between samples, as in 30s
    #[arg(long)]
    pub period: Option<Length>,
    /// How often a quiet node repeats its label, as in 1h
    #[arg(long)]
    pub heartbeat: Option<Length>,
    /// Stream every sample beside the model's label
    #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub audit: Option<bool>,
    /// Turn the radio off and power down between samples
    #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub sleep: Option<bool>,
    /// Take samples from the console instead of sensors
    #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub fed: Option<bool>,
    /// The API mode of the XBee on the board
    #[arg(long, value_parser = xbee_mode_parser())]
    pub xbee: Option<XbeeMode>,
    /// Analog inputs to read, as in 0,1. With no value, none
    #[arg(long, value_name = "PINS", value_delimiter = ',', num_args = 0..=1)]
    pub analog: Option<Vec<u8>>,
    /// Digital pins to read, as in 2,3. With no value, none
    #[arg(long, value_name = "PINS", value_delimiter = ',', num_args = 0..=1)]
    pub digital: Option<Vec<u8>>,
    /// Pulse inputs to count between samples, as in 0,1. With no value, none
    #[arg(long, value_name = "INPUTS", value_delimiter = ',', num_args = 0..=1)]
    pub pulses: Option<Vec<u8>>,
    /// When to warn of its supply: auto, usb, li-ion, regulated, 2xaa, off, or below a voltage, as
    /// in 3.5V. An ESP32's is shown only once this is given
    #[arg(long, value_name = "KIND|VOLTS")]
    pub battery: Option<Battery>,
    /// How closely a quiet node keeps its samples: auto, off, or as in Light=10,Temp=0.1. A channel
    /// that is named is read with every sample, even if the model does not use it
    #[arg(long, value_name = "auto|off|TOLERANCES")]
    pub history: Option<Tolerances>,
}

fn xbee_mode_parser() -> impl TypedValueParser<Value = XbeeMode> {
    PossibleValuesParser::new(XbeeMode::ALL.map(XbeeMode::name))
        .try_map(|name| name.parse::<XbeeMode>())
}

impl NodeEdit {
    /// Whether it changes a board's settings, and not only the node's name, zone, battery or
    /// history.
    pub fn changes_settings(&self) -> bool {
        let only_settings = Self {
            name: None,
            zone: None,
            since: None,
            battery: None,
            history: None,
            ..self.clone()
        };
        only_settings != Self::default()
    }
}
