//! The console's sessions with the devices on one broker.
//!
//! A node's address on the link is its device's name, and then its address behind that device if it has one.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use color_eyre::eyre::Result;
use tacit_lab::MAX_NODES;
use tacit_net::envelope::{Body, MAX_ADDRESS, Place, Refusal, VERSION};
use tacit_net::identity::{Id, Key, Topic};
use tacit_net::session::{Arrival, ConsoleSession, Tickets};
use tacit_protocol::downlink::Query;
use tacit_protocol::packet::{self, Recipient};
use tacit_protocol::{BoardId, Packet};
use tacit_recording::time::{LabTime, Length};

use super::progress::Progress;
use super::{Outbox, secrets};
use crate::LinkEvent;

pub struct Devices {
    key: Key,
    pub up_prefix: Topic,
    tickets: Tickets,
    /// Only those that have completed a session, so that strangers cost no memory.
    known: HashMap<Id, Device>,
    /// The gateways that have sent something since their last receipt.
    owed: Vec<Id>,
    progress_folder: PathBuf,
    /// How many `Packet` and `Values` events the link has made.
    pub told: u64,
}

struct Device {
    session: ConsoleSession,
    down_topic: Topic,
    /// By each node's address behind the device.
    addresses: HashMap<Box<str>, Arc<str>>,
    /// Whether its nodes have been asked for their state since it was last gone.
    was_called: bool,
    progress: Option<Progress>,
}

impl Device {
    fn say(&mut self, body: Body, outbox: &Outbox) {
        if let Some(envelope) = self.session.close(body) {
            outbox.publish(&self.down_topic, &envelope, false);
        }
    }

    fn address(&mut self, id: Id, behind: &str) -> Arc<str> {
        if let Some(address) = self.addresses.get(behind) {
            return Arc::clone(address);
        }
        let address = Arc::from(if behind.is_empty() {
            id.to_string()
        } else {
            format!("{id}/{behind}")
        });
        if self.addresses.len() < MAX_NODES {
            self.addresses.insert(behind.into(), Arc::clone(&address));
        }
        address
    }
}

impl Devices {
    pub fn new(key: Key, progress_folder: PathBuf) -> Result<Self> {
        let (up_prefix, tickets) = (key.lab().topic("up", ""), Tickets::new(secrets::random()?));
        Ok(Self {
            key,
            up_prefix,
            tickets,
            known: HashMap::new(),
            owed: Vec::new(),
            progress_folder,
            told: 0,
        })
    }

    pub fn send(&mut self, address: &str, packet: &Packet, outbox: &Outbox) {
        let (name, behind) = address.split_once('/').unwrap_or((address, ""));
        let body = Body::Downlink {
            address: behind,
            packet,
        };
        if address.is_empty() {
            outbox.publish(&self.key.lab().call_topic(), &[], false);
            self.known
                .values_mut()
                .for_each(|device| device.say(body, outbox));
        } else if let Some(device) = Id::parse(name).and_then(|id| self.known.get_mut(&id))
            && behind.len() <= MAX_ADDRESS
        {
            device.say(body, outbox);
        }
    }

    /// `name` is the last level of the topic.
    pub fn hear(
        &mut self,
        name: &str,
        envelope: &[u8],
        outbox: &Outbox,
        events: &mut Vec<LinkEvent>,
    ) {
        let Some(id) = Id::parse(name) else {
            return events.push(LinkEvent::Refused(format!(
                "a message under `{name}`, which names no device"
            )));
        };
        match self.open(id, envelope) {
            Ok(Arrival::Taken(body)) => self.take(id, body, outbox, events),
            Ok(Arrival::Outside(welcome)) => {
                outbox.publish(&self.key.lab().topic("down", id), &welcome, false)
            }
            Err(refusal) => events.push(LinkEvent::Refused(explain(refusal, id))),
        }
    }

    fn open<'a>(&mut self, id: Id, envelope: &'a [u8]) -> Result<Arrival<'a>, Refusal> {
        if let Some(device) = self.known.get_mut(&id) {
            return device.session.open(envelope, &mut self.tickets);
        }
        let identity = self.key.identity_of(id);
        let mut session = ConsoleSession::new(&identity.key);
        let arrival = session.open(envelope, &mut self.tickets)?;
        if matches!(arrival, Arrival::Taken(_)) {
            let (down_topic, addresses) = (identity.down_topic(), HashMap::new());
            self.known.insert(
                id,
                Device {
                    session,
                    down_topic,
                    addresses,
                    was_called: false,
                    progress: None,
                },
            );
        }
        Ok(arrival)
    }

    fn take(&mut self, id: Id, body: Body, outbox: &Outbox, events: &mut Vec<LinkEvent>) {
        let Some(device) = self.known.get_mut(&id) else {
            return;
        };
        if body == Body::Will {
            device.was_called = false;
            return events.extend(
                device
                    .addresses
                    .values()
                    .cloned()
                    .map(|address| LinkEvent::LastWill { address }),
            );
        }
        if !std::mem::replace(&mut device.was_called, true) {
            let packet = &packet::encode(
                &Recipient {
                    node: BoardId::UNNAMED,
                },
                &Query { report: true },
            );
            device.say(
                Body::Downlink {
                    address: "",
                    packet,
                },
                outbox,
            );
        }
        let Body::Uplink {
            address,
            packet,
            age_ms,
            place,
        } = body
        else {
            // A gateway says hello when it misses a receipt.
            if let Some(receipt) = device.progress.as_mut().map(Progress::receipt) {
                device.say(receipt, outbox);
            }
            return;
        };
        if let Some(place @ Place { backlog, .. }) = place {
            let file = || self.progress_folder.join(id.to_string());
            device
                .progress
                .take_if(|progress| progress.backlog() != backlog);
            let is_new = device
                .progress
                .get_or_insert_with(|| Progress::load(file(), backlog))
                .admit(place, self.told + 1);
            if !self.owed.contains(&id) {
                self.owed.push(id);
            }
            if !is_new {
                return;
            }
        }
        let Ok(packet) = Packet::from_slice(packet) else {
            return events.push(LinkEvent::Refused(explain(Refusal::Malformed, id)));
        };
        let at = i64::try_from(age_ms)
            .ok()
            .filter(|&age| age > 0)
            .map(|age| (LabTime::wall_clock() - Length(age)).max(LabTime(0)));
        events.push(LinkEvent::Packet {
            address: device.address(id, address),
            packet,
            at,
        });
        self.told += 1;
    }

    pub fn send_receipts(&mut self, outbox: &Outbox) {
        for id in self.owed.drain(..) {
            if let Some(device) = self.known.get_mut(&id)
                && let Some(receipt) = device.progress.as_mut().and_then(Progress::receipt_if_due)
            {
                device.say(receipt, outbox);
            }
        }
    }

    pub fn note_saved(&mut self, count: u64, outbox: &Outbox) {
        for device in self.known.values_mut() {
            if let Some(receipt) = device
                .progress
                .as_mut()
                .and_then(|progress| progress.save(count))
            {
                device.say(receipt, outbox);
            }
        }
    }
}

fn explain(refusal: Refusal, id: Id) -> String {
    match refusal {
        Refusal::Forged => format!("a message in the name of {id} that is not signed with its key"),
        Refusal::Replayed => format!("a replay of a message from {id}"),
        Refusal::Malformed => format!("a malformed message from {id}"),
        Refusal::Version(version) => {
            format!(
                "{id} sends envelopes of version {version}, and this Tacit reads {VERSION}. Update the older one"
            )
        }
    }
}
