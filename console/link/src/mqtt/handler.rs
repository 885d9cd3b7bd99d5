//! The link's part on the connection's thread, which sorts messages by their topics.

use rumqttc::{LastWill, Publish};
use tacit_lab::links::MqttConfig;
use tacit_recording::Listener;

use super::connection::{ConnectionEvent, ConnectionHandler, MAX_MESSAGE, Outbox};
use super::devices::Devices;
use super::foreign;
use super::zones::ZonePublisher;
use crate::shared::Shared;
use crate::{Events, LinkEvent};

pub struct MessageHandler {
    config: MqttConfig,
    devices: Shared<Devices>,
    zones: Option<ZonePublisher>,
    listener: Listener,
    events: Events,
    /// Emitting may block, so these wait until the lock that the collector needs is free.
    pending: Vec<LinkEvent>,
}

impl MessageHandler {
    pub fn new(
        config: &MqttConfig,
        devices: Shared<Devices>,
        zones: Option<ZonePublisher>,
        listener: Listener,
        events: Events,
    ) -> Self {
        Self {
            config: config.clone(),
            devices,
            zones,
            listener,
            events,
            pending: Vec::new(),
        }
    }

    /// What to subscribe to.
    pub fn filters(&self) -> Vec<String> {
        let mut filters = vec![format!("{}+", self.devices.lock().up_prefix)];
        if let Some(zones) = &self.zones {
            filters.push(zones.status_topic.clone());
        }
        if let Some(label_topic) = &self.config.label_topic {
            filters.push(format!("{label_topic}/#"));
        }
        filters.extend_from_slice(&self.config.topics);
        filters
    }

    fn handle_message(&mut self, message: &Publish, outbox: &Outbox) {
        let Publish { topic, payload, .. } = message;
        let mut devices = self.devices.lock();

        if let Some(device) = topic.strip_prefix(devices.up_prefix.as_str()) {
            devices.receive(device, payload, outbox, &mut self.pending);
        } else if let Some(zones) = &self.zones
            && zones.status_topic == *topic
        {
            zones.handle_status(payload, outbox);
        } else if let Some(label_topic) = &self.config.label_topic
            && let Some(zone) = foreign::subtopic(label_topic, topic)
        {
            self.pending.push(foreign::label_event(zone, payload));
        } else {
            let mut events = Vec::new();
            let is_wanted = self.config.topics.contains(topic);
            foreign::push_events(&mut self.listener, topic, payload, is_wanted, &mut events);
            let decoder = self.listener.decoder();
            events.retain_mut(|event| foreign::keeps(&self.config, decoder, topic, event));
            let from_nodes = events.iter().filter(|event| event.is_from_node());
            devices.events_made += from_nodes.count() as u64;
            self.pending.append(&mut events);
        }
    }
}

impl ConnectionHandler for MessageHandler {
    fn will(&mut self) -> Option<LastWill> {
        self.zones.as_ref().map(ZonePublisher::will)
    }

    fn handle(&mut self, event: ConnectionEvent, outbox: &Outbox) {
        match event {
            ConnectionEvent::Message(message) => {
                // A retained one is from some time in the past.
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
                if let Some(zones) = &self.zones {
                    zones.go_online(outbox);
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
