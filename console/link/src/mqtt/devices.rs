//! The console's sessions with the devices on one broker.
//!
//! A node's address on the link is its device's name, and then its address behind that device if it
//! has one.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use tacit_net::envelope::{Body, Contents, MAX_ADDRESS, Refusal};
use tacit_net::identity::{Id, Key, Topic};
use tacit_net::session::{Arrival, ConsoleSession, Tickets};
use tacit_protocol::Packet;
use tacit_recording::time::Length;

use super::connection::Outbox;
use super::device::Device;
use super::progress::Progress;
use super::refused::Refused;
use super::register::Register;
use super::secrets::{self, SecretError};
use crate::{LinkEvent, Waited, split_address};

const READ_REVOKED_EVERY: Duration = Duration::from_millis(200);

pub struct Devices {
    key: Key,
    /// A device publishes under this and its name.
    pub up_prefix: Topic,
    tickets: Tickets,
    register: Register,
    revoked: BTreeSet<Id>,
    revoked_read_at: Instant,
    /// Only those that have completed a session, so that strangers cost no memory.
    known: HashMap<Id, Device>,
    /// Those that have their key, but another version of Tacit.
    other_versions: BTreeMap<Id, Refused>,
    /// The gateways that have sent something since their last receipt.
    awaiting_receipt: Vec<Id>,
    progress_folder: PathBuf,
    /// How many events [from nodes](LinkEvent::is_from_node) the link has made.
    pub events_made: u64,
}

impl Devices {
    pub fn new(
        key: Key,
        register: Register,
        progress_folder: PathBuf,
    ) -> Result<Self, SecretError> {
        Ok(Self {
            up_prefix: key.lab().topic("up", ""),
            key,
            tickets: Tickets::new(secrets::random()?),
            revoked: register.revoked()?,
            revoked_read_at: Instant::now(),
            register,
            known: HashMap::new(),
            other_versions: BTreeMap::new(),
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
        if self.revoked.contains(&id) {
            events.push(Refused::Revoked(id).into());
            return;
        }
        let mut contents = Contents::EMPTY;
        match self.open_envelope(id, envelope, &mut contents) {
            Ok(Arrival::Taken(body)) => self.handle(id, body, outbox, events),
            Ok(Arrival::Outside(welcome)) => {
                outbox.publish(&self.key.lab().topic("down", id), &welcome);
            }
            Err(refusal) => {
                // If the device has a session it has been updated, and this is a replay.
                if matches!(refusal, Refusal::Version(_)) && !self.known.contains_key(&id) {
                    self.register.note_heard(id);
                    self.other_versions.insert(id, Refused::new(refusal, id));
                }
                events.push(Refused::new(refusal, id).into());
            }
        }
    }

    /// Ends the sessions of the devices that a command has revoked meanwhile.
    pub fn drop_revoked(&mut self, events: &mut Vec<LinkEvent>) {
        if self.revoked_read_at.elapsed() < READ_REVOKED_EVERY {
            return;
        }
        self.revoked_read_at = Instant::now();
        // A list that cannot be read, or has gone, lets nobody back in.
        for id in self.register.revoked().unwrap_or_default() {
            self.revoked.insert(id);
            self.other_versions.remove(&id);
            if let Some(mut device) = self.known.remove(&id) {
                device.note_gone(events);
            }
        }
    }

    pub fn alerts(&self) -> Vec<String> {
        self.other_versions
            .values()
            .map(Refused::to_string)
            .collect()
    }

    fn open_envelope<'a>(
        &mut self,
        id: Id,
        envelope: &[u8],
        contents: &'a mut Contents,
    ) -> Result<Arrival<'a>, Refusal> {
        if let Some(device) = self.known.get_mut(&id) {
            return device
                .session
                .receive(envelope, contents, &mut self.tickets);
        }
        let identity = self.key.identity_of(id);
        let mut session = ConsoleSession::new(&identity.key);
        let arrival = session.receive(envelope, contents, &mut self.tickets)?;
        if matches!(arrival, Arrival::Taken(_)) {
            let device = Device::new(id, session, identity.down_topic());
            self.known.insert(id, device);
            self.register.note_heard(id);
            self.other_versions.remove(&id);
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
            events.push(Refused::Malformed(id).into());
            return;
        };
        events.push(LinkEvent::Packet {
            address: device.link_address(address),
            packet,
            waited: age_ms
                .and_then(|ms| i64::try_from(ms).ok())
                .map_or(Waited::Unknown, |ms| Waited::For(Length(ms))),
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
