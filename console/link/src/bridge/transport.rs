//! Stand-ins on a broker. They all share one connection, as a bridge's nodes do.

use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use tacit_lab::{Lab, machine_clock};
use tacit_protocol::{BoardId, Packet};
use tempfile::TempDir;

use super::backlog::{Backlog, Heard, Lifetime};
use super::error::BridgeError;
use super::gateway::{Gateway, GatewayEvent};
use crate::mqtt::{Broker, secrets};
use crate::{IfDown, Transport, TransportError};

const SAVE_TIMEOUT: Duration = Duration::from_secs(10);
const POLL_EVERY: Duration = Duration::from_millis(20);

pub struct MqttTransport {
    gateway: Gateway,
    events: Receiver<GatewayEvent>,
    is_live: bool,
    _backlog_folder: TempDir,
}

impl MqttTransport {
    /// It seals with the key of `lab`, and so reaches that lab alone.
    pub fn connect(broker: Broker, lab: &Lab) -> Result<Self, BridgeError> {
        let folder = tempfile::tempdir()?;
        let backlog = Backlog::open(folder.path(), Lifetime::Temporary)?;
        let identity = secrets::new_stand_ins(lab)?;
        let (sender, events) = mpsc::channel();
        let gateway = Gateway::open(broker, identity, backlog, IfDown::Fail, move |event| {
            // The stand-ins may have finished.
            let _ = sender.send(event);
        })?;
        Ok(Self {
            gateway,
            events,
            is_live: true,
            _backlog_folder: folder,
        })
    }
}

impl Transport for MqttTransport {
    fn send(&mut self, node: BoardId, packet: &Packet) -> Result<(), TransportError> {
        let is_virtual_clock = node == BoardId::UNNAMED;
        if is_virtual_clock {
            self.is_live = false;
            // The clock repeats itself until it is answered.
            if !self.gateway.reaches_console() {
                return Ok(());
            }
        }
        let heard = if self.is_live {
            Heard::AtUptime(machine_clock::uptime())
        } else {
            Heard::Timeless
        };
        self.gateway
            .forward(heard, "", packet)
            .map_err(TransportError::Backlog)
    }

    fn receive(&mut self, wait: Duration) -> Result<Option<Packet>, TransportError> {
        match self.events.recv_timeout(wait) {
            Ok(GatewayEvent::Command { packet, .. }) => Ok(Some(packet)),
            Ok(GatewayEvent::Trouble(_)) | Err(_) => Ok(None),
        }
    }
}

impl Drop for MqttTransport {
    /// The backlog goes with it, so a console that is listening gets time to save the last of it.
    fn drop(&mut self) {
        let start = Instant::now();
        while self.gateway.reaches_console()
            && self.gateway.unsaved() > 0
            && start.elapsed() < SAVE_TIMEOUT
        {
            thread::sleep(POLL_EVERY);
        }
    }
}
