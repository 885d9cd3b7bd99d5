//! Stand-ins on a broker. They all share one connection, as a bridge's nodes do.

use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use color_eyre::eyre::{Result, WrapErr};
use tacit_lab::Lab;
use tacit_protocol::{BoardId, Packet};
use tacit_recording::time::LabTime;
use tempfile::TempDir;

use super::backlog::Backlog;
use super::gateway::{Gateway, News};
use crate::mqtt::{Broker, secrets};
use crate::{IfDown, Transport};

pub struct MqttTransport {
    gateway: Gateway,
    news: Receiver<News>,
    /// On a virtual clock, a packet that is held back is none the older for it.
    is_live: bool,
    _folder: TempDir,
}

impl MqttTransport {
    /// It signs with the key of `lab`, and so reaches that lab alone.
    pub fn connect(broker: Broker, lab: &Lab) -> Result<Self> {
        let (folder, (sender, news)) = (tempfile::tempdir()?, mpsc::channel());
        let backlog = Backlog::open(folder.path(), false)?;
        let gateway = Gateway::open(
            broker,
            secrets::new_device(lab)?,
            backlog,
            IfDown::Fail,
            sender,
        )?;
        Ok(Self {
            gateway,
            news,
            is_live: true,
            _folder: folder,
        })
    }
}

impl Transport for MqttTransport {
    fn send(&mut self, node: BoardId, packet: &Packet) -> Result<()> {
        self.is_live &= node != BoardId::UNNAMED;
        // The clock repeats itself until it is answered.
        if node == BoardId::UNNAMED && !self.gateway.is_through() {
            return Ok(());
        }
        self.gateway
            .forward(self.is_live.then(LabTime::wall_clock), "", packet)
            .wrap_err("cannot add to the backlog")
    }

    fn receive(&mut self, wait: Duration) -> Result<Option<Packet>> {
        Ok(
            if let Ok(News::Command(_, packet)) = self.news.recv_timeout(wait) {
                Some(packet)
            } else {
                None
            },
        )
    }
}

impl Drop for MqttTransport {
    /// The backlog goes with it, so a console that is listening gets time to save the last of it.
    fn drop(&mut self) {
        let start = Instant::now();
        while self.gateway.is_through()
            && self.gateway.unsaved() > 0
            && start.elapsed() < Duration::from_secs(10)
        {
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}
