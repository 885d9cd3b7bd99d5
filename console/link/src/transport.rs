//! How stand-in nodes reach a console.

use std::io;
use std::time::Duration;

use tacit_protocol::{BoardId, Packet};

use crate::bridge::BacklogError;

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
    Backlog(BacklogError),
    #[error(transparent)]
    Port(#[from] serialport::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}
