//! Ways to reach nodes. Each link has its own thread, and tells the collector what happens through
//! [`Events`].
//!
//! A new kind of link is a variant of [`LinkConfig`], a module here that implements [`Link`], and
//! an arm in [`start`]. One on a serial port needs only a [`serial::Codec`].

pub mod bridge;
pub mod choice;
mod event;
mod foreign;
pub mod memory;
pub mod mqtt;
pub mod pauses;
pub mod ports;
pub mod serial;
mod shared;
pub mod survey;
pub mod text;
mod transport;
mod xbee;

use std::thread;
use std::time::Duration;

pub use event::{Events, LinkEvent, Waited};
use tacit_lab::Lab;
use tacit_lab::links::LinkConfig;
use tacit_protocol::downlink::Query;
use tacit_protocol::packet::{self, Recipient};
use tacit_protocol::{BoardId, Packet};
use tacit_recording::FamilyError;
pub use transport::{Transport, TransportError};

/// A link that another replaces takes a moment to let go of its port.
const PORT_FREE_AFTER: Duration = Duration::from_millis(600);

/// What to do when a link cannot connect at its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfDown {
    /// Someone has just added the link, and wants to hear of a mistake.
    Fail,
    /// The lab has used the link before.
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

    /// What the link has heard, if a survey cannot listen because the link holds the port.
    fn findings(&self) -> Option<survey::Findings> {
        None
    }

    /// The link's first `count` events [from nodes](LinkEvent::is_from_node) are on the lab's disk.
    fn saved(&mut self, _count: u64) {}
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
    /// The class which says that nobody is there, if that is known.
    pub empty: Option<String>,
    /// In place of classes.
    pub number: Option<tacit_lab::Scale>,
    pub belief: Option<String>,
    /// Its model lacks some of its nodes.
    pub is_degraded: bool,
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
