//! All that a screen or a command can ask of a collector.

use color_eyre::eyre::{Result, bail};
use serde::{Deserialize, Serialize};
use tacit_lab::import::Staged;
use tacit_lab::links::LinkConfig;
use tacit_lab::{Action, XbeeMode, Zone};
use tacit_recording::Span;
use tacit_recording::time::{LabTime, Length};

use super::{Collector, Snapshot};

/// Nodes and zones are given by name. An empty list means all of them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    Snapshot,
    Stop,
    Label(Labelling),
    /// Labels that came from clusters, as one edit. They fill only time that has no label yet.
    AcceptSpans {
        zone: String,
        spans: Vec<Span>,
    },
    /// Takes back a person's last edit of the labels.
    Undo,
    /// Adds a zone, or changes its classes and rule.
    SetZone(Zone),
    RemoveZone(String),
    EditNodes {
        nodes: Vec<String>,
        edit: NodeEdit,
    },
    Blink(String),
    /// The board of `new` takes the place of `old`, with its name, zone, settings, samples and model.
    Replace {
        old: String,
        new: String,
    },
    Retire(String),
    /// Notes, for each node, the stored model that an upload without one will send.
    SetTrained(Vec<(String, String)>),
    /// Makes a stored model, or `full`, what these nodes should run. Without one, each gets its trained one.
    Upload {
        nodes: Vec<String>,
        model: Option<String>,
    },
    Rollback(Vec<String>),
    /// Samples for a fed node, in the order of its model's inputs.
    Feed {
        node: String,
        samples: Vec<Vec<i16>>,
    },
    AddLink(LinkConfig),
    RemoveLink(String),
    Import(Staged),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Labelling {
    pub zones: Vec<String>,
    /// `Label`, `Away`, `Unwatch` or `Exclude`.
    pub action: Action,
    /// For `Label`. `Away` gives each zone its first class.
    pub class: Option<String>,
    pub when: When,
}

/// All but `Between` hold until the next label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum When {
    Now,
    Ago(Length),
    Since(LabTime),
    Between(LabTime, LabTime),
}

/// What is not given stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
pub struct NodeEdit {
    /// A new name
    #[arg(long)]
    pub name: Option<String>,
    /// The zone that it stands in, which is added if it is new. "" for none
    #[arg(long)]
    pub zone: Option<String>,
    /// The time between samples, as in 30s
    #[arg(long)]
    pub period: Option<Length>,
    /// How often a quiet node repeats its label, as in 1h
    #[arg(long)]
    pub heartbeat: Option<Length>,
    /// Stream every sample beside the model's label
    #[arg(long, value_name = "on|off", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    pub audit: Option<bool>,
    /// NodeContext the radio off and power down between samples
    #[arg(long, value_name = "on|off", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    pub sleep: Option<bool>,
    /// Take samples from the console instead of sensors
    #[arg(long, value_name = "on|off", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    pub fed: Option<bool>,
    /// The API mode of the XBee on the board
    #[arg(long)]
    pub xbee: Option<XbeeMode>,
    /// Analog inputs to read, as in 0,1. With no value, none
    #[arg(long, value_name = "PINS", value_delimiter = ',', num_args = 0..=1)]
    pub analog: Option<Vec<u8>>,
    /// Digital pins to read, as in 2,3. With no value, none
    #[arg(long, value_name = "PINS", value_delimiter = ',', num_args = 0..=1)]
    pub digital: Option<Vec<u8>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Reply {
    Done(String),
    Snapshot(Box<Snapshot>),
}

impl Reply {
    pub(super) fn done(self) -> Result<String> {
        let Self::Done(sentence) = self else {
            bail!("the collector sent a snapshot unasked")
        };
        Ok(sentence)
    }

    pub(super) fn snapshot(self) -> Result<Snapshot> {
        let Self::Snapshot(snapshot) = self else {
            bail!("the collector sent no snapshot")
        };
        Ok(*snapshot)
    }
}

impl Collector {
    pub fn answer(&mut self, request: Request) -> Result<Reply> {
        if !matches!(request, Request::Snapshot | Request::Feed { .. }) {
            self.lab.refresh_config();
        }
        let sentence = match request {
            Request::Snapshot => return Ok(Reply::Snapshot(Box::new(self.snapshot()))),
            Request::Stop => self.prepare_to_stop(),
            Request::Label(labelling) => self.label(&labelling),
            Request::AcceptSpans { zone, spans } => self.accept_spans(&zone, &spans),
            Request::Undo => self.undo(),
            Request::SetZone(zone) => self.set_zone(&zone),
            Request::RemoveZone(zone) => self.remove_zone(&zone),
            Request::EditNodes { nodes, edit } => self.edit_nodes(&nodes, &edit),
            Request::Blink(node) => self.blink(&node),
            Request::Replace { old, new } => self.replace(&old, &new),
            Request::Retire(node) => self.retire(&node),
            Request::SetTrained(models) => self.set_trained(&models),
            Request::Upload { nodes, model } => self.upload(&nodes, model.as_deref()),
            Request::Rollback(nodes) => self.roll_back(&nodes),
            Request::Feed { node, samples } => self.feed(&node, &samples),
            Request::AddLink(config) => self.add_link(&config),
            Request::RemoveLink(name) => self.remove_link(&name),
            Request::Import(staged) => self.import(&staged),
        };
        sentence.map(Reply::Done)
    }

    fn prepare_to_stop(&mut self) -> Result<String> {
        if let Err(error) = self.flush() {
            bail!(
                "{error:#}. Stopping now would lose the samples that wait in memory, so free some space first"
            );
        }
        self.stop.store(true, std::sync::atomic::Ordering::Relaxed);
        Ok("Stopped.".to_owned())
    }
}
