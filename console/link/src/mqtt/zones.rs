//! Each zone's state for other systems, retained, with Home Assistant's discovery.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use rumqttc::{LastWill, QoS};
use serde_json::json;
use tacit_lab::names;
use tacit_net::identity::Id;

use super::Outbox;
use crate::{ZoneBelief, lock};

/// The words that Home Assistant expects by default.
const ONLINE: &[u8] = b"online";
const OFFLINE: &[u8] = b"offline";

#[derive(Clone)]
pub struct Zones {
    lab: Id,
    lab_name: String,
    pub status_topic: String,
    /// What the broker retains, by topic. A message is empty if it must be sent again.
    published: Arc<Mutex<HashMap<String, String>>>,
}

impl Zones {
    pub fn new(lab: Id, name: &str) -> Self {
        Self {
            lab,
            lab_name: name.to_owned(),
            status_topic: format!("tacit/{lab}/status"),
            published: Arc::default(),
        }
    }

    pub fn will(&self) -> LastWill {
        LastWill::new(&self.status_topic, OFFLINE, QoS::AtMostOnce, true)
    }

    /// A broker that has restarted may have forgotten everything.
    pub fn greet(&self, outbox: &Outbox) {
        lock(&self.published).values_mut().for_each(String::clear);
        outbox.publish(&self.status_topic, ONLINE, true);
    }

    /// The will of an earlier connection may come after this one's greeting.
    pub fn hear_status(&self, status: &[u8], outbox: &Outbox) {
        if status == OFFLINE {
            outbox.publish(&self.status_topic, ONLINE, true);
        }
    }

    pub fn announce(&self, zones: &[ZoneBelief], outbox: &Outbox) {
        let messages: Vec<_> = zones.iter().flat_map(|zone| self.messages(zone)).collect();
        let mut published = lock(&self.published);
        for (topic, payload) in &messages {
            if published.remove(topic).as_ref() != Some(payload) {
                outbox.publish(topic, payload.as_bytes(), true);
            }
        }
        // An empty message takes back what a removed zone left.
        published
            .keys()
            .for_each(|topic| outbox.publish(topic, &[], true));
        *published = messages.into_iter().collect();
    }

    fn messages(&self, zone: &ZoneBelief) -> [(String, String); 3] {
        let (lab, mut id) = (self.lab, names::slug(&zone.name));
        if id != zone.name {
            // Two names may have one slug.
            id += &format!("-{:08x}", crc32fast::hash(zone.name.as_bytes()));
        }
        let state_topic = format!("tacit/{lab}/zone/{id}");
        let discovery = |component: &str, name: &str, class: Option<&str>, template: &str| {
            let mut config = json!({
                "name": name,
                "unique_id": format!("tacit_{lab}_{id}_{component}"),
                "state_topic": state_topic,
                "value_template": template,
                "availability_topic": self.status_topic,
                "device": { "identifiers": [format!("tacit_{lab}")], "name": self.lab_name, "model": "Tacit lab" },
            });
            if let Some(class) = class {
                config["device_class"] = class.into();
            }
            (
                format!("homeassistant/{component}/tacit_{lab}/{id}/config"),
                config.to_string(),
            )
        };
        // Home Assistant shows `None` as unknown.
        let presence = "{{ 'None' if value_json.occupied is none else 'ON' if value_json.occupied else 'OFF' }}";
        let occupied = zone
            .belief
            .as_ref()
            .map(|class| zone.classes.first() != Some(class));
        let state = json!({ "zone": zone.name, "class": zone.belief, "occupied": occupied });
        [
            discovery("binary_sensor", &zone.name, Some("occupancy"), presence),
            discovery(
                "sensor",
                &format!("{} class", zone.name),
                None,
                "{{ value_json.class }}",
            ),
            (state_topic.clone(), state.to_string()),
        ]
    }
}
