//! The topics under which a lab publishes, and what every Home Assistant entity of the lab has.

use serde_json::{Value, json};
use tacit_lab::names;
use tacit_net::identity::Id;

pub struct Message {
    pub topic: String,
    /// Null clears the topic.
    pub payload: Value,
}

#[derive(Clone)]
pub struct LabTopics {
    lab: Id,
    lab_name: String,
    pub status: String,
}

impl LabTopics {
    pub fn new(lab: Id, lab_name: &str) -> Self {
        Self {
            lab,
            lab_name: lab_name.to_owned(),
            status: format!("tacit/{lab}/status"),
        }
    }

    pub fn zone(&self, name: &str) -> String {
        format!("tacit/{}/zone/{}", self.lab, topic_level(name))
    }

    pub fn health(&self) -> String {
        format!("tacit/{}/health", self.lab)
    }

    /// The part of a discovery message that is the same for every kind of entity.
    pub fn discovery(&self, component: &str, id: &str, name: &str) -> Message {
        let device = format!("tacit_{}", self.lab);
        Message {
            topic: format!("homeassistant/{component}/{device}/{id}/config"),
            payload: json!({
                "name": name,
                "unique_id": format!("{device}_{id}_{component}"),
                "availability_topic": self.status,
                "device": { "identifiers": [device], "name": self.lab_name, "model": "Tacit lab" },
            }),
        }
    }
}

pub fn topic_level(name: &str) -> String {
    let slug = names::slug(name);
    if slug == name {
        return slug;
    }
    // Two names may have one slug.
    format!("{slug}-{:08x}", crc32fast::hash(name.as_bytes()))
}
