//! Ways to reach nodes. Each link has its own thread, and tells the collector what happens through [`Events`].

pub mod bridge;
pub mod memory;
pub mod mqtt;
pub mod ports;
pub mod serial;
pub mod text;
pub mod xbee;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use color_eyre::eyre::{OptionExt, Result};
use tacit_lab::Lab;
use tacit_lab::links::LinkConfig;
use tacit_protocol::{BoardId, Packet};
use tacit_recording::time::LabTime;
use text::{FramesOrHint, Lines};

/// What to do when a link cannot connect at its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfDown {
    /// Someone has just typed it, and wants to hear of a mistake.
    Fail,
    /// The lab has used it before.
    KeepTrying,
}

pub fn start(
    config: &LinkConfig,
    lab: &Lab,
    events: Events,
    if_down: IfDown,
) -> Result<Box<dyn Link>> {
    let start = || start_in(config, Some(lab), events.clone(), if_down);
    start().or_else(|error| {
        if matches!(config, LinkConfig::Mqtt(_)) {
            return Err(error);
        }
        // A link that this one replaces takes a moment to let go of its port.
        std::thread::sleep(std::time::Duration::from_millis(600));
        start()
    })
}

/// A bridge has no lab.
fn start_in(
    config: &LinkConfig,
    lab: Option<&Lab>,
    events: Events,
    if_down: IfDown,
) -> Result<Box<dyn Link>> {
    match config {
        LinkConfig::Serial(config) => serial::start(config, FramesOrHint::default, events, if_down),
        LinkConfig::Xbee(config) => xbee::start(config, events, if_down),
        LinkConfig::Text(config) => {
            let port = config.port.clone();
            serial::start(config, move || Lines::new(&port), events, if_down)
        }
        LinkConfig::Mqtt(config) => mqtt::start(
            config,
            lab.ok_or_eyre("only a lab can listen to a broker")?,
            events,
            if_down,
        ),
    }
}

/// The collector's end of a running link. Dropping it ends the link. No method may block.
pub trait Link: Send {
    /// An empty address means every node on the link. A packet that cannot go now is dropped.
    fn send(&mut self, address: &str, packet: &Packet);

    /// Called when the link comes up, and whenever a zone's belief changes.
    fn announce(&mut self, _zones: &[ZoneBelief]) {}

    /// The first `count` of its `Packet` and `Values` events are in the lab's files.
    fn saved(&mut self, _count: u64) {}
}

/// The stand-ins' end of a link.
pub trait Transport {
    /// `node` is the sender's id, and 0 for the virtual clock. Packets must arrive in order.
    fn send(&mut self, node: BoardId, packet: &Packet) -> Result<()>;

    /// The next packet from the console, if one comes within `wait`.
    fn receive(&mut self, wait: Duration) -> Result<Option<Packet>>;
}

/// What a link may tell other systems of a zone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ZoneBelief {
    pub name: String,
    /// The first means that nobody is there.
    pub classes: Vec<String>,
    pub belief: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LinkEvent {
    Up,
    /// With the cause and the next step. The link keeps trying.
    Down(String),
    /// One of our packets, unchecked. `at` is given by a gateway that held it back.
    Packet {
        address: Arc<str>,
        packet: Packet,
        at: Option<LabTime>,
    },
    /// A sample from a board without our firmware. `address` identifies it, and `name` is for a new one.
    Values {
        address: Arc<str>,
        name: String,
        values: Vec<(String, f64)>,
        at: Option<LabTime>,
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

/// Where a link reports. It blocks while the receiver is far behind.
#[derive(Clone)]
pub struct Events(Arc<dyn Fn(LinkEvent) + Send + Sync>);

impl Events {
    pub fn new(take: impl Fn(LinkEvent) + Send + Sync + 'static) -> Self {
        Self(Arc::new(take))
    }

    pub fn emit(&self, event: LinkEvent) {
        (self.0)(event);
    }
}

/// A panic on another thread leaves nothing half done that a link could not go on with.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
