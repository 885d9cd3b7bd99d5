//! A link to stand-ins in the same process.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use tacit_protocol::{BoardId, Packet};

use crate::{Events, Link, LinkEvent, Transport, TransportError};

/// The collector's end.
pub struct MemoryLink {
    commands: Sender<Packet>,
}

/// The nodes' end.
pub struct MemoryTransport {
    commands: Receiver<Packet>,
    events: Events,
}

pub fn pair(events: Events) -> (MemoryLink, MemoryTransport) {
    events.emit(LinkEvent::Up);
    let (sender, receiver) = mpsc::channel();
    let link = MemoryLink { commands: sender };
    let transport = MemoryTransport {
        commands: receiver,
        events,
    };
    (link, transport)
}

impl Link for MemoryLink {
    fn send(&mut self, _address: &str, packet: &Packet) {
        // The stand-ins may have finished.
        let _ = self.commands.send(packet.clone());
    }
}

impl Transport for MemoryTransport {
    fn send(&mut self, _node: BoardId, packet: &Packet) -> Result<(), TransportError> {
        self.events
            .emit(LinkEvent::fresh_packet("", packet.clone()));
        Ok(())
    }

    fn receive(&mut self, wait: Duration) -> Result<Option<Packet>, TransportError> {
        match self.commands.recv_timeout(wait) {
            Ok(packet) => Ok(Some(packet)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(TransportError::CollectorStopped),
        }
    }
}
