//! One device that has a session with the console.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use tacit_lab::MAX_NODES;
use tacit_net::envelope::{BacklogPosition, Body};
use tacit_net::identity::{Id, Topic};
use tacit_net::session::ConsoleSession;
use tacit_protocol::Packet;

use super::connection::Outbox;
use super::progress::Progress;
use crate::{LinkEvent, roll_call};

pub struct Device {
    id: Id,
    pub session: ConsoleSession,
    down_topic: Topic,
    /// Each node's address on the link, by its address behind the device.
    link_addresses: HashMap<Box<str>, Arc<str>>,
    /// Whether its nodes have been asked for their state since it was last gone.
    had_roll_call: bool,
    /// Only a gateway has any.
    progress: Option<Progress>,
}

impl Device {
    pub fn new(id: Id, session: ConsoleSession, down_topic: Topic) -> Self {
        Self {
            id,
            session,
            down_topic,
            link_addresses: HashMap::new(),
            had_roll_call: false,
            progress: None,
        }
    }

    fn send(&mut self, body: Body, outbox: &Outbox) {
        if let Some(envelope) = self.session.seal(body) {
            outbox.publish(&self.down_topic, &envelope);
        }
    }

    pub fn send_packet(&mut self, address: &str, packet: &Packet, outbox: &Outbox) {
        self.send(Body::Downlink { address, packet }, outbox);
    }

    pub fn send_receipt(
        &mut self,
        outbox: &Outbox,
        make_receipt: impl FnOnce(&mut Progress) -> Option<Body<'static>>,
    ) {
        if let Some(receipt) = self.progress.as_mut().and_then(make_receipt) {
            self.send(receipt, outbox);
        }
    }

    pub fn note_present(&mut self, outbox: &Outbox) {
        if !self.had_roll_call {
            self.had_roll_call = true;
            self.send_packet("", &roll_call(), outbox);
        }
    }

    pub fn note_gone(&mut self, events: &mut Vec<LinkEvent>) {
        self.had_roll_call = false;
        for address in self.link_addresses.values().cloned() {
            events.push(LinkEvent::LastWill { address });
        }
    }

    /// The progress through the backlog that `position` is in.
    pub fn progress_at(&mut self, position: BacklogPosition, folder: &Path) -> &mut Progress {
        self.progress
            .take_if(|progress| progress.backlog() != position.backlog);
        self.progress.get_or_insert_with(|| {
            Progress::load(folder.join(self.id.to_string()), position.backlog)
        })
    }

    pub fn link_address(&mut self, behind: &str) -> Arc<str> {
        if let Some(address) = self.link_addresses.get(behind) {
            return Arc::clone(address);
        }
        let address: Arc<str> = match behind {
            "" => self.id.to_string().into(),
            _ => format!("{}/{behind}", self.id).into(),
        };
        if self.link_addresses.len() < MAX_NODES {
            self.link_addresses
                .insert(behind.into(), Arc::clone(&address));
        }
        address
    }
}
