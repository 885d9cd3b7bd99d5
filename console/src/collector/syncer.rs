//! Waiting for the disk on another thread, so that collection does not.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::{io, thread};

use tacit_lab::Unsynced;
use tacit_protocol::Packet;
use tacit_sink::{LinkId, Route};

use super::Input;

/// What lets a sender forget its rows, and so must wait until they are on the disk.
#[derive(Default)]
pub struct Confirmations {
    pub acks: Vec<(Route, Packet)>,
    /// How many events each link had delivered.
    pub received: Vec<(LinkId, u64)>,
}

/// Runs one sync at a time. Rows that are written meanwhile share the next.
pub struct Syncer {
    running: Option<Receiver<io::Result<Confirmations>>>,
    inputs: SyncSender<Input>,
}

impl Syncer {
    pub fn new(inputs: SyncSender<Input>) -> Self {
        Self {
            running: None,
            inputs,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some()
    }

    pub fn start(&mut self, unsynced: Unsynced, confirmations: Confirmations) -> io::Result<()> {
        let (sender, outcome) = mpsc::channel();
        let inputs = self.inputs.clone();
        thread::Builder::new().name("sync".into()).spawn(move || {
            // The collector may have ended. If its queue is full, it needs no waking.
            let _ = sender.send(unsynced.sync().map(|()| confirmations));
            let _ = inputs.try_send(Input::Synced);
        })?;
        self.running = Some(outcome);
        Ok(())
    }

    /// The outcome of a sync that has ended.
    pub fn poll(&mut self) -> Option<io::Result<Confirmations>> {
        let outcome = self.running.as_ref()?.try_recv().ok()?;
        self.running = None;
        Some(outcome)
    }

    /// The outcome of the sync that runs, once it has ended.
    pub fn wait(&mut self) -> Option<io::Result<Confirmations>> {
        self.running.take()?.recv().ok()
    }
}
