//! Each zone's state for other systems, retained, with Home Assistant's discovery.

use std::collections::HashMap;

use rumqttc::{LastWill, QoS};
use serde_json::{Value, json};
use tacit_lab::{Scale, names};
use tacit_net::identity::Id;
use tacit_recording::LabelNumber;

use super::connection::Outbox;
use crate::ZoneBelief;
use crate::shared::Shared;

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

struct Message {
    topic: String,
    payload: Value,
}

#[derive(Clone)]
pub struct ZonePublisher {
    lab: Id,
    lab_name: String,
    pub status_topic: String,
    /// What the broker retains, by topic. It is `None` where that is no longer certain.
    retained: Shared<HashMap<String, Option<Value>>>,
}

impl ZonePublisher {
    pub fn new(lab: Id, lab_name: &str) -> Self {
        Self {
            lab,
            lab_name: lab_name.to_owned(),
            status_topic: format!("tacit/{lab}/status"),
            retained: Shared::default(),
        }
    }

    pub fn will(&self) -> LastWill {
        let retain = true;
        LastWill::new(&self.status_topic, OFFLINE, QoS::AtMostOnce, retain)
    }

    pub fn go_online(&self, outbox: &Outbox) {
        // A broker that has restarted may have forgotten everything.
        for payload in self.retained.lock().values_mut() {
            *payload = None;
        }
        outbox.publish_retained(&self.status_topic, ONLINE);
    }

    /// The will of an earlier connection may come after this one has gone online.
    pub fn handle_status(&self, status: &[u8], outbox: &Outbox) {
        if status == OFFLINE {
            outbox.publish_retained(&self.status_topic, ONLINE);
        }
    }

    /// Publishes what has changed.
    pub fn announce(&self, zones: &[ZoneBelief], outbox: &Outbox) {
        let mut retained = self.retained.lock();
        let mut before = std::mem::take(&mut *retained);
        for Message { topic, payload } in zones.iter().flat_map(|zone| self.messages(zone)) {
            if before.remove(&topic).flatten().as_ref() != Some(&payload) {
                outbox.publish_retained(&topic, payload.to_string().as_bytes());
            }
            retained.insert(topic, Some(payload));
        }

        // An empty message takes back what a removed zone left.
        for topic in before.keys() {
            outbox.publish_retained(topic, &[]);
        }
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
        format!("tacit/{}/zone/{}", self.lab, topic_level(zone))
    }

    fn state(&self, zone: &ZoneBelief) -> Message {
        let belief = zone.belief.as_deref();
        let value = belief.and_then(LabelNumber::value_of);
        let is_occupied = match &zone.number {
            Some(scale) => value.filter(|_| scale.count).map(|count| count > 0.0),
            None => belief.map(|class| zone.classes.first().is_none_or(|nobody| class != nobody)),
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
        let device = format!("tacit_{}", self.lab);
        let zone_id = topic_level(zone);
        let component = entity.component;
        let mut payload = json!({
            "name": format!("{}{}", zone.name, entity.name_suffix),
            "unique_id": format!("{device}_{zone_id}_{component}"),
            "state_topic": self.state_topic(zone),
            "value_template": entity.value_template,
            "json_attributes_topic": self.state_topic(zone),
            "availability_topic": self.status_topic,
            "device": { "identifiers": [device], "name": self.lab_name, "model": "Tacit lab" },
        });
        if let Some(device_class) = entity.device_class {
            payload["device_class"] = device_class.into();
        }
        Message {
            topic: format!("homeassistant/{component}/{device}/{zone_id}/config"),
            payload,
        }
    }
}

fn topic_level(zone: &ZoneBelief) -> String {
    let slug = names::slug(&zone.name);
    if slug == zone.name {
        return slug;
    }
    // Two names may have one slug.
    format!("{slug}-{:08x}", crc32fast::hash(zone.name.as_bytes()))
}
