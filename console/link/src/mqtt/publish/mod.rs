//! The lab's zones and health for other systems, retained, with Home Assistant's discovery.

mod health;
mod topics;
mod zones;

use std::collections::HashMap;

use rumqttc::{LastWill, QoS};
use serde_json::Value;
use tacit_net::identity::Id;
use topics::{LabTopics, Message};

use super::connection::Outbox;
use crate::shared::Shared;
use crate::{NodeHealth, ZoneBelief};

/// The words that Home Assistant expects by default.
const ONLINE: &[u8] = b"online";
const OFFLINE: &[u8] = b"offline";

/// What the broker retains, by topic. A payload is `None` where that is no longer certain.
type Retained = Shared<HashMap<String, Option<Value>>>;

#[derive(Clone)]
pub struct Publisher {
    topics: LabTopics,
    of_zones: Retained,
    of_health: Retained,
}

impl Publisher {
    pub fn new(lab: Id, lab_name: &str) -> Self {
        Self {
            topics: LabTopics::new(lab, lab_name),
            of_zones: Shared::default(),
            of_health: Shared::default(),
        }
    }

    pub fn status_topic(&self) -> &str {
        &self.topics.status
    }

    pub fn will(&self) -> LastWill {
        let retain = true;
        LastWill::new(self.status_topic(), OFFLINE, QoS::AtMostOnce, retain)
    }

    pub fn go_online(&self, outbox: &Outbox) {
        // A broker that has restarted may have forgotten everything.
        for retained in [&self.of_zones, &self.of_health] {
            for payload in retained.lock().values_mut() {
                *payload = None;
            }
        }
        outbox.publish_retained(self.status_topic(), ONLINE);
    }

    /// The will of an earlier connection may come after this one has gone online.
    pub fn handle_status(&self, status: &[u8], outbox: &Outbox) {
        if status == OFFLINE {
            outbox.publish_retained(self.status_topic(), ONLINE);
        }
    }

    pub fn announce(&self, zones: &[ZoneBelief], outbox: &Outbox) {
        let messages = zones
            .iter()
            .flat_map(|zone| zones::messages(&self.topics, zone));
        publish_changes(&self.of_zones, messages, outbox);
    }

    pub fn announce_health(&self, nodes: &[NodeHealth], outbox: &Outbox) {
        let messages = health::messages(&self.topics, nodes);
        publish_changes(&self.of_health, messages, outbox);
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
