//! Each zone's state for other systems, retained, with Home Assistant's discovery.

use std::collections::HashMap;

use rumqttc::{LastWill, QoS};
use serde_json::{Value, json};
use tacit_lab::{Scale, names};
use tacit_net::identity::Id;
use tacit_recording::{LabelNumber, count_given_empty};

use super::connection::Outbox;
use super::health;
use crate::shared::Shared;
use crate::{NodeHealth, ZoneBelief};

/// The words that Home Assistant expects by default.
const ONLINE: &[u8] = b"online";
const OFFLINE: &[u8] = b"offline";

/// One of the things that Home Assistant shows of a zone.
struct Entity {
    component: &'static str,
    name_suffix: &'static str,
    device_class: Option<&'static str>,
    value_template: &'static str,
}

const OCCUPANCY: Entity = Entity {
    component: "binary_sensor",
    name_suffix: "",
    device_class: Some("occupancy"),
    // Home Assistant shows `None` as unknown.
    value_template: "{{ 'None' if value_json.occupied is none \
                     else 'ON' if value_json.occupied else 'OFF' }}",
};

const CLASS: Entity = Entity {
    component: "sensor",
    name_suffix: " class",
    device_class: None,
    value_template: "{{ value_json.class }}",
};

/// It takes the place of the class sensor, so that a zone which outgrows its classes keeps its entity.
const NUMBER: Entity = Entity {
    component: "sensor",
    name_suffix: " number",
    device_class: None,
    value_template: "{{ value_json.value }}",
};

pub(super) struct Message {
    pub topic: String,
    /// Null clears the topic.
    pub payload: Value,
}

/// What the broker retains, by topic. It is `None` where that is no longer certain.
type Retained = Shared<HashMap<String, Option<Value>>>;

#[derive(Clone)]
pub struct ZonePublisher {
    lab: Id,
    lab_name: String,
    pub status_topic: String,
    of_zones: Retained,
    of_health: Retained,
}

impl ZonePublisher {
    pub fn new(lab: Id, lab_name: &str) -> Self {
        Self {
            lab,
            lab_name: lab_name.to_owned(),
            status_topic: format!("tacit/{lab}/status"),
            of_zones: Shared::default(),
            of_health: Shared::default(),
        }
    }

    pub fn will(&self) -> LastWill {
        let retain = true;
        LastWill::new(&self.status_topic, OFFLINE, QoS::AtMostOnce, retain)
    }

    pub fn go_online(&self, outbox: &Outbox) {
        // A broker that has restarted may have forgotten everything.
        for retained in [&self.of_zones, &self.of_health] {
            for payload in retained.lock().values_mut() {
                *payload = None;
            }
        }
        outbox.publish_retained(&self.status_topic, ONLINE);
    }

    /// The will of an earlier connection may come after this one has gone online.
    pub fn handle_status(&self, status: &[u8], outbox: &Outbox) {
        if status == OFFLINE {
            outbox.publish_retained(&self.status_topic, ONLINE);
        }
    }

    pub fn announce(&self, zones: &[ZoneBelief], outbox: &Outbox) {
        let messages = zones.iter().flat_map(|zone| self.messages(zone));
        publish_changes(&self.of_zones, messages, outbox);
    }

    pub fn announce_health(&self, nodes: &[NodeHealth], outbox: &Outbox) {
        let entity = |id: &str, name: &str| self.entity("binary_sensor", id, name);
        let messages = health::messages(self.lab, nodes, entity);
        publish_changes(&self.of_health, messages, outbox);
    }

    fn messages(&self, zone: &ZoneBelief) -> Vec<Message> {
        let mut messages = Vec::new();
        if zone.number.as_ref().is_none_or(|scale| scale.count) {
            messages.push(self.discovery(zone, &OCCUPANCY));
        }
        messages.push(match &zone.number {
            Some(scale) => self.number_discovery(zone, scale),
            None => self.discovery(zone, &CLASS),
        });
        messages.push(self.state(zone));
        messages
    }

    fn state_topic(&self, zone: &ZoneBelief) -> String {
        format!("tacit/{}/zone/{}", self.lab, topic_level(&zone.name))
    }

    fn state(&self, zone: &ZoneBelief) -> Message {
        let belief = zone.belief.as_deref();
        let value = belief.and_then(LabelNumber::value_of);
        let is_occupied = match &zone.number {
            Some(scale) => value.filter(|_| scale.count).map(|count| count > 0.0),
            None => {
                belief.and_then(|class| Some(count_given_empty(class, zone.empty.as_deref())? > 0))
            }
        };
        let mut payload = json!({
            "zone": zone.name,
            "class": belief,
            "occupied": is_occupied,
            "degraded": zone.is_degraded,
        });
        if zone.number.is_some() {
            // As its own text, a count is 7 and not 7.0.
            let number = belief.and_then(|text| text.parse().ok());
            payload["value"] = number.map_or(Value::Null, Value::Number);
        }
        Message {
            topic: self.state_topic(zone),
            payload,
        }
    }

    /// With a state class, Home Assistant plots it and keeps its statistics.
    fn number_discovery(&self, zone: &ZoneBelief, scale: &Scale) -> Message {
        let mut message = self.discovery(zone, &NUMBER);
        message.payload["state_class"] = "measurement".into();
        if !scale.unit.is_empty() {
            message.payload["unit_of_measurement"] = scale.unit.as_str().into();
        }
        message
    }

    fn discovery(&self, zone: &ZoneBelief, entity: &Entity) -> Message {
        let name = format!("{}{}", zone.name, entity.name_suffix);
        let mut message = self.entity(entity.component, &topic_level(&zone.name), &name);
        message.payload["state_topic"] = self.state_topic(zone).into();
        message.payload["value_template"] = entity.value_template.into();
        message.payload["json_attributes_topic"] = self.state_topic(zone).into();
        if let Some(device_class) = entity.device_class {
            message.payload["device_class"] = device_class.into();
        }
        message
    }

    /// What the discovery of every entity has.
    fn entity(&self, component: &str, id: &str, name: &str) -> Message {
        let device = format!("tacit_{}", self.lab);
        Message {
            topic: format!("homeassistant/{component}/{device}/{id}/config"),
            payload: json!({
                "name": name,
                "unique_id": format!("{device}_{id}_{component}"),
                "availability_topic": self.status_topic,
                "device": { "identifiers": [device], "name": self.lab_name, "model": "Tacit lab" },
            }),
        }
    }
}

fn publish_changes(
    retained: &Retained,
    messages: impl IntoIterator<Item = Message>,
    outbox: &Outbox,
) {
    let mut retained = retained.lock();
    let mut before = std::mem::take(&mut *retained);
    for Message { topic, payload } in messages {
        if before.remove(&topic).flatten().as_ref() != Some(&payload) {
            let text = (!payload.is_null()).then(|| payload.to_string());
            outbox.publish_retained(&topic, text.unwrap_or_default().as_bytes());
        }
        retained.insert(topic, Some(payload));
    }

    // An empty message takes back what a removed zone or node left.
    for topic in before.keys() {
        outbox.publish_retained(topic, &[]);
    }
}

pub(super) fn topic_level(name: &str) -> String {
    let slug = names::slug(name);
    if slug == name {
        return slug;
    }
    // Two names may have one slug.
    format!("{slug}-{:08x}", crc32fast::hash(name.as_bytes()))
}
