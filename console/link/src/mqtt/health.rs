//! Each node's alerts for other systems, retained, with Home Assistant's discovery.

use serde_json::{Value, json};
use tacit_net::identity::Id;

use super::zones::{Message, topic_level};
use crate::NodeHealth;

/// The lab's topic names no more nodes than this, since Home Assistant stores it whole at each change.
const MOST_NAMES: usize = 100;

/// `entity` gives what every entity of the lab has, for an id and a name.
pub(super) fn messages(
    lab: Id,
    nodes: &[NodeHealth],
    entity: impl Fn(&str, &str) -> Message,
) -> Vec<Message> {
    let lab_topic = format!("tacit/{lab}/health");
    let problem_sensor = |id: &str, name: &str, topic: &str, is_on: &str| {
        let mut message = entity(id, name);
        message.payload["device_class"] = "problem".into();
        message.payload["state_topic"] = lab_topic.as_str().into();
        message.payload["value_template"] = format!("{{{{ 'ON' if {is_on} else 'OFF' }}}}").into();
        message.payload["json_attributes_topic"] = topic.into();
        message
    };

    let ill = || nodes.iter().filter(|node| !node.alerts.is_empty());
    let mut messages = vec![
        problem_sensor("_health", "health", &lab_topic, "not value_json.ok"),
        Message {
            topic: lab_topic.clone(),
            payload: json!({
                "ok": ill().next().is_none(),
                "nodes": Vec::from_iter(ill().take(MOST_NAMES).map(|node| &node.name)),
                "numbers": Vec::from_iter(ill().map(|node| node.number)),
            }),
        },
    ];
    for node in nodes {
        let topic = format!("{lab_topic}/{}", topic_level(&node.name));
        // A cleared topic would leave the sensor unknown, so it follows the lab's.
        let is_on = format!("{} in value_json.numbers", node.number);
        let (id, name) = (format!("_health_{}", node.number), &node.name);
        messages.push(problem_sensor(
            &id,
            &format!("{name} health"),
            &topic,
            &is_on,
        ));
        let payload = match node.alerts.is_empty() {
            true => Value::Null,
            false => json!({ "node": name, "alerts": node.alerts }),
        };
        messages.push(Message { topic, payload });
    }
    messages
}
