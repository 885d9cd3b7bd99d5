//! The link's part on the connection's thread, which sorts messages by their topics.

use rumqttc::{LastWill, Publish};

use super::connection::{ConnectionEvent, ConnectionHandler, MAX_MESSAGE, Outbox};
use super::devices::Devices;
use super::foreign::ForeignReader;
use super::label;
use super::publish::Publisher;
use crate::shared::Shared;
use crate::{Events, LinkEvent};

pub struct MessageHandler {
    devices: Shared<Devices>,
    publisher: Option<Publisher>,
    foreign: ForeignReader,
    events: Events,
    /// Emitting may block, so these wait until the lock that the collector needs is free.
    pending: Vec<LinkEvent>,
}

impl MessageHandler {
    pub fn new(
        devices: Shared<Devices>,
        publisher: Option<Publisher>,
        foreign: ForeignReader,
        events: Events,
    ) -> Self {
        Self {
            devices,
            publisher,
            foreign,
            events,
            pending: Vec::new(),
        }
    }

    /// What to subscribe to.
    pub fn filters(&self) -> Vec<String> {
        let config = &self.foreign.config;
        let mut filters = vec![format!("{}+", self.devices.lock().up_prefix)];
        if let Some(publisher) = &self.publisher {
            filters.push(publisher.status_topic().to_owned());
        }
        if let Some(label_topic) = &config.label_topic {
            filters.push(format!("{label_topic}/#"));
        }
        filters.extend_from_slice(&config.topics);
        filters
    }

    fn handle_message(&mut self, message: &Publish, outbox: &Outbox) {
        let Publish { topic, payload, .. } = message;
        let mut devices = self.devices.lock();

        if let Some(device) = topic.strip_prefix(devices.up_prefix.as_str()) {
            devices.receive(device, payload, outbox, &mut self.pending);
        } else if let Some(publisher) = &self.publisher
            && publisher.status_topic() == topic
        {
            publisher.handle_status(payload, outbox);
        } else if let Some(zone) = label::zone_in(&self.foreign.config, topic) {
            self.pending.push(label::event(zone, payload));
        } else {
            let mut events = self.foreign.read_chosen(topic, payload);
            let from_nodes = events.iter().filter(|event| event.is_from_node());
            devices.events_made += from_nodes.count() as u64;
            self.pending.append(&mut events);
        }
    }
}

impl ConnectionHandler for MessageHandler {
    fn will(&mut self) -> Option<LastWill> {
        self.publisher.as_ref().map(Publisher::will)
    }

    fn handle(&mut self, event: ConnectionEvent, outbox: &Outbox) {
        match event {
            ConnectionEvent::Message(message) => {
                // A retained message is from some time in the past.
                if !message.retain {
                    self.handle_message(&message, outbox);
                }
                // Its events go out with those of the other messages that came in the same read.
                return;
            }
            ConnectionEvent::Oversized(bytes) => {
                let reason = format!("a message of {bytes} bytes, over the limit of {MAX_MESSAGE}");
                self.pending.push(LinkEvent::Refused(reason));
            }
            ConnectionEvent::Idle => {
                let mut devices = self.devices.lock();
                devices.drop_revoked(&mut self.pending);
                devices.send_receipts(outbox);
            }
            ConnectionEvent::Up => {
                if let Some(publisher) = &self.publisher {
                    publisher.go_online(outbox);
                }
                self.pending.push(LinkEvent::Up);
            }
            ConnectionEvent::Down(reason) => self.pending.push(LinkEvent::Down(reason)),
        }
        for event in self.pending.drain(..) {
            self.events.emit(event);
        }
    }
}
