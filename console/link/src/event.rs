//! What a link tells the collector.

use std::sync::Arc;

use tacit_protocol::Packet;
use tacit_recording::time::Length;
use tacit_recording::{OwnLabel, Sample};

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
    /// From a board without our firmware that runs a model by itself.
    OwnLabel {
        address: Arc<str>,
        /// What to call the board if the lab does not know it yet.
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
    pub(crate) fn fresh_packet(address: &str, packet: Packet) -> Self {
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
