//! The lab's and each node's alerts, and a problem sensor in Home Assistant for each.

use serde_json::{Value, json};

use super::topics::{LabTopics, Message, topic_level};
use crate::NodeHealth;

/// Home Assistant stores the lab's message whole at each change, so it names only this many nodes.
const MOST_NAMES: usize = 100;

struct ProblemSensor<'a> {
    id: &'a str,
    name: &'a str,
    attributes_topic: &'a str,
    /// In Home Assistant's template language, on the lab's message.
    condition: &'a str,
}

impl ProblemSensor<'_> {
    fn discovery(&self, topics: &LabTopics) -> Message {
        let template = format!("{{{{ 'ON' if {} else 'OFF' }}}}", self.condition);
        let mut message = topics.discovery("binary_sensor", self.id, self.name);
        message.payload["device_class"] = "problem".into();
        message.payload["state_topic"] = topics.health().into();
        message.payload["value_template"] = template.into();
        message.payload["json_attributes_topic"] = self.attributes_topic.into();
        message
    }
}

pub fn messages(topics: &LabTopics, nodes: &[NodeHealth]) -> Vec<Message> {
    let of_nodes = nodes.iter().flat_map(|node| node_messages(topics, node));
    lab_messages(topics, nodes)
        .into_iter()
        .chain(of_nodes)
        .collect()
}

fn lab_messages(topics: &LabTopics, nodes: &[NodeHealth]) -> [Message; 2] {
    let topic = topics.health();
    let sensor = ProblemSensor {
        id: "_health",
        name: "health",
        attributes_topic: &topic,
        condition: "not value_json.ok",
    };
    let with_alerts = || nodes.iter().filter(|node| !node.alerts.is_empty());
    let payload = json!({
        "ok": with_alerts().next().is_none(),
        "nodes": Vec::from_iter(with_alerts().take(MOST_NAMES).map(|node| &node.name)),
        "numbers": Vec::from_iter(with_alerts().map(|node| node.number)),
    });
    [sensor.discovery(topics), Message { topic, payload }]
}

fn node_messages(topics: &LabTopics, node: &NodeHealth) -> [Message; 2] {
    let topic = format!("{}/{}", topics.health(), topic_level(&node.name));
    let sensor = ProblemSensor {
        id: &format!("_health_{}", node.number),
        name: &format!("{} health", node.name),
        attributes_topic: &topic,
        // A healthy node's own topic is cleared, which would leave the sensor unknown.
        condition: &format!("{} in value_json.numbers", node.number),
    };
    let payload = if node.alerts.is_empty() {
        Value::Null
    } else {
        json!({ "node": node.name, "alerts": node.alerts })
    };
    [sensor.discovery(topics), Message { topic, payload }]
}
