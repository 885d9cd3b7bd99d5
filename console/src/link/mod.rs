//! Ways to reach nodes. Each link has its own thread, and tells the collector what happens through [`Events`].

pub mod bridge;
pub mod memory;
pub mod mqtt;
pub mod ports;
pub mod serial;
pub mod text;
pub mod xbee;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use color_eyre::eyre::{OptionExt, Result};
use serde::{Deserialize, Serialize};
use tacit_protocol::Packet;

use crate::lab::Lab;
use crate::sink::ZoneView;
use crate::time::Millis;
use mqtt::MqttConfig;
use serial::SerialConfig;
use text::{FramesOrHint, Lines};
use xbee::XbeeConfig;

/// A link as `lab.toml` holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum LinkConfig {
    /// Our firmware on a serial port.
    Serial(SerialConfig),
    /// Our firmware behind an XBee coordinator.
    Xbee(XbeeConfig),
    /// A sketch that prints numbers on a serial port.
    Text(SerialConfig),
    Mqtt(MqttConfig),
}

/// What to do when a link cannot connect at its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfDown {
    /// Someone has just typed it, and wants to hear of a mistake.
    Fail,
    /// The lab has used it before.
    KeepTrying,
}

impl LinkConfig {
    /// What people call it. A lab has one link of each name.
    pub fn name(&self) -> String {
        match self {
            Self::Serial(serial) | Self::Text(serial) | Self::Xbee(XbeeConfig { serial, .. }) => {
                serial.port.clone()
            }
            Self::Mqtt(mqtt) => mqtt.url.to_string(),
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Serial(_) => "serial",
            Self::Xbee(_) => "xbee",
            Self::Text(_) => "text",
            Self::Mqtt(_) => "mqtt",
        }
    }

    /// Whether it will still mean the same thing when the collector next starts.
    pub fn is_lasting(&self) -> bool {
        match self {
            Self::Serial(serial) | Self::Text(serial) | Self::Xbee(XbeeConfig { serial, .. }) => {
                ports::is_lasting(&serial.port)
            }
            Self::Mqtt(_) => true,
        }
    }

    pub fn start(&self, lab: &Lab, events: Events, if_down: IfDown) -> Result<Box<dyn Link>> {
        let start = || self.start_in(Some(lab), events.clone(), if_down);
        start().or_else(|error| {
            if matches!(self, Self::Mqtt(_)) {
                return Err(error);
            }
            // A link that this one replaces takes a moment to let go of its port.
            std::thread::sleep(std::time::Duration::from_millis(600));
            start()
        })
    }

    /// A bridge has no lab.
    fn start_in(
        &self,
        lab: Option<&Lab>,
        events: Events,
        if_down: IfDown,
    ) -> Result<Box<dyn Link>> {
        match self {
            Self::Serial(config) => serial::start(config, FramesOrHint::default, events, if_down),
            Self::Xbee(config) => xbee::start(config, events, if_down),
            Self::Text(config) => {
                let port = config.port.clone();
                serial::start(config, move || Lines::new(&port), events, if_down)
            }
            Self::Mqtt(config) => mqtt::start(
                config,
                lab.ok_or_eyre("only a lab can listen to a broker")?,
                events,
                if_down,
            ),
        }
    }
}

/// The collector's end of a running link. Dropping it ends the link. No method may block.
pub trait Link: Send {
    /// An empty address means every node on the link. A packet that cannot go now is dropped.
    fn send(&mut self, address: &str, packet: &Packet);

    /// Called when the link comes up, and whenever a zone's belief changes.
    fn announce(&mut self, _zones: &[ZoneView]) {}

    /// The first `count` of its `Packet` and `Values` events are in the lab's files.
    fn saved(&mut self, _count: u64) {}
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
        at: Option<Millis>,
    },
    /// A sample from a board without our firmware. `address` identifies it, and `name` is for a new one.
    Values {
        address: Arc<str>,
        name: String,
        values: Vec<(String, f64)>,
        at: Option<Millis>,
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
