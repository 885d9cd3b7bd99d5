//! Nodes, bridges and other people's sensors on an MQTT broker.

mod broker;

mod connection;
mod devices;
pub mod filter;
mod foreign;
mod progress;
pub mod provision;
pub mod secrets;
mod survey;

mod zones;

use std::sync::{Arc, Mutex};

pub use broker::{Broker, LoginRefused};
use color_eyre::eyre::Result;
pub use connection::{Connection, Heard, Listener, MAX_MESSAGE, Outbox};
use devices::Devices;
use rumqttc::{LastWill, Publish};
pub use survey::{HeardTopic, Survey};
use tacit_lab::Lab;
use tacit_lab::links::MqttConfig;
use tacit_protocol::Packet;
use zones::Zones;

use super::{Events, IfDown, Link, LinkEvent, lock};
use crate::ZoneBelief;

pub fn start(
    config: &MqttConfig,
    lab: &Lab,
    events: Events,
    if_down: IfDown,
) -> Result<Box<dyn Link>> {
    let open = || -> Result<Box<dyn Link>> {
        let key = secrets::lab_key(lab)?;
        let zones = config
            .publish_zones
            .then(|| Zones::new(key.lab(), &lab.config.name));
        let devices = Devices::new(key, lab.private_folder()?.join("gateways"))?;
        let mut filters = vec![format!("{}+", devices.up_prefix)];
        filters.extend(zones.iter().map(|zones| zones.status_topic.to_string()));
        filters.extend(config.label_topic.iter().map(|topic| format!("{topic}/#")));
        filters.extend(config.topics.iter().cloned());
        let devices = Arc::new(Mutex::new(devices));
        let ear = Ear {
            config: config.clone(),
            devices: Arc::clone(&devices),
            zones: zones.clone(),
            events: events.clone(),
            untold: Vec::new(),
        };
        let connection = Connection::open(Broker::of(config, Some(lab))?, &filters, if_down, ear)?;
        Ok(Box::new(MqttLink {
            connection,
            devices,
            zones,
        }))
    };
    open().or_else(|error| {
        if if_down == IfDown::Fail {
            return Err(error);
        }
        // A missing certificate must not keep the lab's other links from collecting.
        events.emit(LinkEvent::Down(format!(
            "{error:#}. Then add {} again",
            config.url
        )));
        Ok(Box::new(Unusable))
    })
}

struct Unusable;

impl Link for Unusable {
    fn send(&mut self, _address: &str, _packet: &Packet) {}
}

struct MqttLink {
    connection: Connection,
    devices: Arc<Mutex<Devices>>,
    zones: Option<Zones>,
}

impl Link for MqttLink {
    fn send(&mut self, address: &str, packet: &Packet) {
        lock(&self.devices).send(address, packet, self.connection.outbox());
    }

    fn announce(&mut self, views: &[ZoneBelief]) {
        if let Some(zones) = &mut self.zones {
            zones.announce(views, self.connection.outbox());
        }
    }

    fn saved(&mut self, count: u64) {
        lock(&self.devices).note_saved(count, self.connection.outbox());
    }
}

/// The link's part on the connection's thread.
struct Ear {
    config: MqttConfig,
    devices: Arc<Mutex<Devices>>,
    zones: Option<Zones>,
    events: Events,
    /// Telling may block, so it waits until the lock that the collector needs is free.
    untold: Vec<LinkEvent>,
}

impl Ear {
    fn take(&mut self, message: &Publish, outbox: &Outbox) {
        let (topic, mut devices) = (&*message.topic, lock(&self.devices));
        if let Some(device) = topic.strip_prefix(&*devices.up_prefix) {
            devices.hear(device, &message.payload, outbox, &mut self.untold);
        } else if let Some(zones) = self
            .zones
            .as_ref()
            .filter(|zones| zones.status_topic == topic)
        {
            zones.hear_status(&message.payload, outbox);
        } else if let Some(zone) = self
            .config
            .label_topic
            .as_ref()
            .and_then(|root| foreign::below(root, topic))
        {
            self.untold.push(foreign::label(zone, &message.payload));
        } else if let Some(event) = foreign::sample(topic, &message.payload) {
            devices.told += u64::from(matches!(event, LinkEvent::Values { .. }));
            self.untold.push(event);
        }
    }
}

impl Listener for Ear {
    fn will(&mut self) -> Option<LastWill> {
        self.zones.as_ref().map(Zones::will)
    }

    fn hear(&mut self, heard: Heard, outbox: &Outbox) {
        match heard {
            // It is from some time in the past.
            Heard::Message(message) if message.retain => {}
            Heard::Message(message) => return self.take(&message, outbox),
            Heard::Oversized(bytes) => self.untold.push(LinkEvent::Refused(format!(
                "a message of {bytes} bytes, over the limit of {MAX_MESSAGE}"
            ))),
            Heard::Lull => lock(&self.devices).send_receipts(outbox),
            Heard::Up => {
                self.zones.iter().for_each(|zones| zones.greet(outbox));
                self.untold.push(LinkEvent::Up);
            }
            Heard::Down(why) => self.untold.push(LinkEvent::Down(why)),
        }
        self.untold
            .drain(..)
            .for_each(|event| self.events.emit(event));
    }
}
