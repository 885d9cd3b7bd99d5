//! The console's sessions with the devices on one broker.
//!
//! A node's address on the link is its device's name, and then its address behind that device if it
//! has one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tacit_lab::MAX_NODES;
use tacit_net::envelope::{BacklogPosition, Body, MAX_ADDRESS, Refusal, VERSION};
use tacit_net::identity::{Id, Key, Topic};
use tacit_net::session::{Arrival, ConsoleSession, Tickets};
use tacit_protocol::Packet;
use tacit_recording::time::Length;

use super::connection::Outbox;
use super::progress::Progress;
use super::secrets::{self, SecretError};
use crate::{LinkEvent, Waited, roll_call, split_address};

pub struct Devices {
    key: Key,
    /// A device publishes under this and its name.
    pub up_prefix: Topic,
    tickets: Tickets,
    /// Only those that have completed a session, so that strangers cost no memory.
    known: HashMap<Id, Device>,
    /// The gateways that have sent something since their last receipt.
    awaiting_receipt: Vec<Id>,
    progress_folder: PathBuf,
    /// How many `Packet` and `Values` events the link has made.
    pub events_made: u64,
}

impl Devices {
    pub fn new(key: Key, progress_folder: PathBuf) -> Result<Self, SecretError> {
        Ok(Self {
            up_prefix: key.lab().topic("up", ""),
            key,
            tickets: Tickets::new(secrets::random()?),
            known: HashMap::new(),
            awaiting_receipt: Vec::new(),
            progress_folder,
            events_made: 0,
        })
    }

    pub fn send(&mut self, address: &str, packet: &Packet, outbox: &Outbox) {
        let (name, behind) = split_address(address);
        if address.is_empty() {
            outbox.publish(&self.key.lab().call_topic(), &[]);
            for device in self.known.values_mut() {
                device.send_packet("", packet, outbox);
            }
        } else if let Some(id) = Id::parse(name)
            && let Some(device) = self.known.get_mut(&id)
            && behind.len() <= MAX_ADDRESS
        {
            device.send_packet(behind, packet, outbox);
        }
    }

    /// `name` is the last level of the topic.
    pub fn receive(
        &mut self,
        name: &str,
        envelope: &[u8],
        outbox: &Outbox,
        events: &mut Vec<LinkEvent>,
    ) {
        let Some(id) = Id::parse(name) else {
            let reason = format!("a message under `{name}`, which names no device");
            events.push(LinkEvent::Refused(reason));
            return;
        };
        match self.open_envelope(id, envelope) {
            Ok(Arrival::Taken(body)) => self.handle(id, body, outbox, events),
            Ok(Arrival::Outside(welcome)) => {
                outbox.publish(&self.key.lab().topic("down", id), &welcome);
            }
            Err(refusal) => events.push(refusal_event(refusal, id)),
        }
    }

    fn open_envelope<'a>(&mut self, id: Id, envelope: &'a [u8]) -> Result<Arrival<'a>, Refusal> {
        if let Some(device) = self.known.get_mut(&id) {
            return device.session.receive(envelope, &mut self.tickets);
        }
        let identity = self.key.identity_of(id);
        let mut session = ConsoleSession::new(&identity.key);
        let arrival = session.receive(envelope, &mut self.tickets)?;
        if matches!(arrival, Arrival::Taken(_)) {
            let device = Device::new(id, session, identity.down_topic());
            self.known.insert(id, device);
        }
        Ok(arrival)
    }

    fn handle(&mut self, id: Id, body: Body, outbox: &Outbox, events: &mut Vec<LinkEvent>) {
        let Some(device) = self.known.get_mut(&id) else {
            return;
        };
        if body == Body::Will {
            device.note_gone(events);
            return;
        }
        device.note_present(outbox);

        let Body::Uplink {
            address,
            packet,
            age_ms,
            position,
        } = body
        else {
            // A gateway says hello when it misses a receipt.
            device.send_receipt(outbox, |progress| Some(progress.receipt()));
            return;
        };
        if let Some(position) = position {
            if !self.awaiting_receipt.contains(&id) {
                self.awaiting_receipt.push(id);
            }
            let progress = device.progress_at(position, &self.progress_folder);
            let is_new = progress.admit(position, self.events_made + 1);
            if !is_new {
                return;
            }
        }

        let Ok(packet) = Packet::from_slice(packet) else {
            events.push(refusal_event(Refusal::Malformed, id));
            return;
        };
        events.push(LinkEvent::Packet {
            address: device.link_address(address),
            packet,
            waited: i64::try_from(age_ms).map_or(Waited::Unknown, |ms| Waited::For(Length(ms))),
        });
        self.events_made += 1;
    }

    pub fn send_receipts(&mut self, outbox: &Outbox) {
        for id in self.awaiting_receipt.drain(..) {
            if let Some(device) = self.known.get_mut(&id) {
                device.send_receipt(outbox, Progress::receipt_if_due);
            }
        }
    }

    /// The link's first `count` events are in the lab's files.
    pub fn note_saved(&mut self, count: u64, outbox: &Outbox) {
        for device in self.known.values_mut() {
            device.send_receipt(outbox, |progress| progress.note_saved(count));
        }
    }
}

fn refusal_event(refusal: Refusal, id: Id) -> LinkEvent {
    LinkEvent::Refused(match refusal {
        Refusal::Forged => format!("a message in the name of {id} that is not signed with its key"),
        Refusal::Replayed => format!("a replay of a message from {id}"),
        Refusal::Malformed => format!("a malformed message from {id}"),
        Refusal::Version(version) => format!(
            "{id} sends envelopes of version {version}, and this Tacit reads {VERSION}. Update the \
             older one"
        ),
    })
}

struct Device {
    id: Id,
    session: ConsoleSession,
    down_topic: Topic,
    /// Each node's address on the link, by its address behind the device.
    link_addresses: HashMap<Box<str>, Arc<str>>,
    /// Whether its nodes have been asked for their state since it was last gone.
    had_roll_call: bool,
    /// Only a gateway has any.
    progress: Option<Progress>,
}

impl Device {
    fn new(id: Id, session: ConsoleSession, down_topic: Topic) -> Self {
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
        if let Some(envelope) = self.session.sign(body) {
            outbox.publish(&self.down_topic, &envelope);
        }
    }

    fn send_packet(&mut self, address: &str, packet: &Packet, outbox: &Outbox) {
        self.send(Body::Downlink { address, packet }, outbox);
    }

    fn send_receipt(
        &mut self,
        outbox: &Outbox,
        make_receipt: impl FnOnce(&mut Progress) -> Option<Body<'static>>,
    ) {
        if let Some(receipt) = self.progress.as_mut().and_then(make_receipt) {
            self.send(receipt, outbox);
        }
    }

    fn note_present(&mut self, outbox: &Outbox) {
        if !self.had_roll_call {
            self.had_roll_call = true;
            self.send_packet("", &roll_call(), outbox);
        }
    }

    fn note_gone(&mut self, events: &mut Vec<LinkEvent>) {
        self.had_roll_call = false;
        for address in self.link_addresses.values().cloned() {
            events.push(LinkEvent::LastWill { address });
        }
    }

    /// The progress through the backlog that `position` is in.
    fn progress_at(&mut self, position: BacklogPosition, folder: &Path) -> &mut Progress {
        self.progress
            .take_if(|progress| progress.backlog() != position.backlog);
        self.progress.get_or_insert_with(|| {
            Progress::load(folder.join(self.id.to_string()), position.backlog)
        })
    }

    fn link_address(&mut self, behind: &str) -> Arc<str> {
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
