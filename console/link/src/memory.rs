//! A link to stand-ins in the same process.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use color_eyre::eyre::{Result, bail};
use tacit_protocol::{BoardId, Packet};

use super::{Events, Link, LinkEvent};
use crate::Transport;

pub struct MemoryLink(Sender<Packet>);

/// The nodes' end.
pub struct MemoryTransport {
    commands: Receiver<Packet>,
    events: Events,
}

pub fn pair(events: Events) -> (MemoryLink, MemoryTransport) {
    let (sender, commands) = mpsc::channel();
    events.emit(LinkEvent::Up);
    (MemoryLink(sender), MemoryTransport { commands, events })
}

impl Link for MemoryLink {
    fn send(&mut self, _address: &str, packet: &Packet) {
        // The stand-ins may have finished.
        let _ = self.0.send(packet.clone());
    }
}

impl Transport for MemoryTransport {
    fn send(&mut self, _node: BoardId, packet: &Packet) -> Result<()> {
        self.events.emit(LinkEvent::Packet {
            address: "".into(),
            packet: packet.clone(),
            at: None,
        });
        Ok(())
    }

    fn receive(&mut self, wait: Duration) -> Result<Option<Packet>> {
        match self.commands.recv_timeout(wait) {
            Err(RecvTimeoutError::Disconnected) => bail!("the collector has stopped"),
            packet => Ok(packet.ok()),
        }
    }
}
