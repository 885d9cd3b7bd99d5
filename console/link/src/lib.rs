//! Ways to reach nodes. Each link has its own thread, and tells the collector what happens through
//! [`Events`].
//!
//! A new kind of link is a variant of [`LinkConfig`], a module here that implements [`Link`], and
//! an arm in [`start`]. One on a serial port needs only a [`serial::Codec`].

pub mod bridge;
pub mod choice;
mod foreign;
pub mod memory;
pub mod mqtt;
pub mod pauses;
pub mod ports;
pub mod serial;
mod shared;
pub mod survey;
pub mod text;
pub mod xbee;

use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use tacit_lab::Lab;
use tacit_lab::links::LinkConfig;
use tacit_protocol::downlink::Query;
use tacit_protocol::packet::{self, Recipient};
use tacit_protocol::{BoardId, Packet};
use tacit_recording::time::Length;
use tacit_recording::{FamilyError, OwnLabel, Sample};

/// A link that another replaces takes a moment to let go of its port.
const PORT_FREE_AFTER: Duration = Duration::from_millis(600);

/// What to do when a link cannot connect at its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfDown {
    /// Someone has just typed it, and wants to hear of a mistake.
    Fail,
    /// The lab has used it before.
    KeepTrying,
}

#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error("only a lab can listen to a broker")]
    NeedsLab,
    #[error(transparent)]
    Port(#[from] ports::PortError),
    #[error(transparent)]
    Broker(#[from] mqtt::BrokerError),
    #[error(transparent)]
    Family(#[from] FamilyError),
}

pub fn start(
    config: &LinkConfig,
    lab: &Lab,
    events: Events,
    if_down: IfDown,
) -> Result<Box<dyn Link>, LinkError> {
    match start_once(config, Some(lab), events.clone(), if_down) {
        Err(LinkError::Port(_)) => {
            thread::sleep(PORT_FREE_AFTER);
            start_once(config, Some(lab), events, if_down)
        }
        started => started,
    }
}

/// A bridge has no lab.
fn start_once(
    config: &LinkConfig,
    lab: Option<&Lab>,
    events: Events,
    if_down: IfDown,
) -> Result<Box<dyn Link>, LinkError> {
    let link = match config {
        LinkConfig::Serial(config) => {
            serial::start(config, serial::FramesWithHint::default, events, if_down)?
        }
        LinkConfig::Xbee(config) => xbee::start(config, events, if_down)?,
        LinkConfig::Text(config) => text::start(config, lab, events, if_down)?,
        LinkConfig::Mqtt(config) => {
            let lab = lab.ok_or(LinkError::NeedsLab)?;
            mqtt::start(config, lab, events, if_down)?
        }
    };
    Ok(link)
}

/// The collector's end of a running link. Dropping it ends the link. No method may block.
pub trait Link: Send {
    /// An empty address means every node on the link. A packet that cannot go now is dropped.
    fn send(&mut self, address: &str, packet: &Packet);

    /// Called when the link comes up, and whenever a zone's belief changes.
    fn announce(&mut self, _zones: &[ZoneBelief]) {}

    /// The same for the nodes' alerts.
    fn announce_health(&mut self, _nodes: &[NodeHealth]) {}

    /// What needs a person, for as long as it does.
    fn alerts(&self) -> Vec<String> {
        Vec::new()
    }

    /// What it has heard, if it holds a port that a survey therefore cannot open.
    fn findings(&self) -> Option<survey::Findings> {
        None
    }

    /// The first `count` of its events that are [from a node](LinkEvent::is_from_node) are in the lab's files.
    fn saved(&mut self, _count: u64) {}
}

/// The stand-ins' end of a link.
pub trait Transport {
    /// `node` is the sender's id, and [`BoardId::UNNAMED`] for the virtual clock. Packets must
    /// arrive in order.
    fn send(&mut self, node: BoardId, packet: &Packet) -> Result<(), TransportError>;

    /// The next packet from the console, if one comes within `wait`.
    fn receive(&mut self, wait: Duration) -> Result<Option<Packet>, TransportError>;
}

#[derive(Debug, thiserror::Error)]
pub enum TransportError {
    #[error("the collector has stopped")]
    CollectorStopped,
    #[error("cannot add to the backlog: {0}")]
    Backlog(bridge::BacklogError),
    #[error(transparent)]
    Port(#[from] serialport::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// What a link may tell other systems of a node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeHealth {
    pub number: tacit_lab::NodeNumber,
    pub name: String,
    /// As `tacit status --json` has them.
    pub alerts: Vec<serde_json::Value>,
}

/// What a link may tell other systems of a zone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ZoneBelief {
    pub name: String,
    pub classes: Vec<String>,
    /// The one which says that nobody is there, if that is known.
    pub empty: Option<String>,
    /// In place of classes.
    pub number: Option<tacit_lab::Scale>,
    pub belief: Option<String>,
    /// Its model lacks some of its nodes.
    pub is_degraded: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LinkEvent {
    Up,
    /// With the cause and the next step. The link keeps trying.
    Down(String),
    /// One of our packets, unchecked.
    Packet {
        address: Arc<str>,
        packet: Packet,
        waited: Waited,
    },
    /// A sample from a board without our firmware.
    Values {
        /// What identifies the board.
        address: Arc<str>,
        sample: Sample,
    },
    /// From a board without our firmware that runs a model by itself. `name` is for if it is new.
    OwnLabel {
        address: Arc<str>,
        name: String,
        label: OwnLabel,
    },
    LastWill {
        address: Arc<str>,
    },
    /// A class for a zone, or for the only zone, from now on.
    Label {
        zone: Option<String>,
        class: String,
    },
    /// Something that could not be used, and why.
    Refused(String),
}

/// How long a gateway held a packet back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Waited {
    For(Length),
    /// The gateway's clock cannot tell.
    Unknown,
}

impl LinkEvent {
    /// The link and the collector both count these, to agree on what is saved.
    pub fn is_from_node(&self) -> bool {
        matches!(
            self,
            Self::Packet { .. } | Self::Values { .. } | Self::OwnLabel { .. }
        )
    }

    /// A packet that has only just been sent.
    fn fresh_packet(address: &str, packet: Packet) -> Self {
        Self::Packet {
            address: address.into(),
            packet,
            waited: Waited::For(Length::ZERO),
        }
    }
}

/// Where a link reports. It blocks while the receiver is far behind.
#[derive(Clone)]
pub struct Events(Arc<dyn Fn(LinkEvent) + Send + Sync>);

impl Events {
    pub fn new(receive: impl Fn(LinkEvent) + Send + Sync + 'static) -> Self {
        Self(Arc::new(receive))
    }

    pub fn emit(&self, event: LinkEvent) {
        (self.0)(event);
    }
}

/// Asks every node that hears it for its state.
fn roll_call() -> Packet {
    let everyone = Recipient {
        node: BoardId::UNNAMED,
    };
    packet::encode(&everyone, &Query { report: true })
}

/// An address has a part for each hop, joined by `/`. Gives the first hop, and the rest.
fn split_address(address: &str) -> (&str, &str) {
    address.split_once('/').unwrap_or((address, ""))
}
