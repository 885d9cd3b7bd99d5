//! A zone's state, and the entities by which Home Assistant shows it.

use serde_json::{Value, json};
use tacit_lab::Scale;
use tacit_recording::{LabelNumber, count_given_empty};

use super::topics::{LabTopics, Message, topic_level};
use crate::ZoneBelief;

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

/// It has the component of [`CLASS`], so a zone that turns to numbers keeps its entity.
const NUMBER: Entity = Entity {
    component: "sensor",
    name_suffix: " number",
    device_class: None,
    value_template: "{{ value_json.value }}",
};

pub fn messages(topics: &LabTopics, zone: &ZoneBelief) -> Vec<Message> {
    let mut messages = Vec::new();
    if zone.number.as_ref().is_none_or(|scale| scale.count) {
        messages.push(discovery(topics, zone, &OCCUPANCY));
    }
    messages.push(match &zone.number {
        Some(scale) => number_discovery(topics, zone, scale),
        None => discovery(topics, zone, &CLASS),
    });
    messages.push(Message {
        topic: topics.zone(&zone.name),
        payload: state(zone),
    });
    messages
}

fn state(zone: &ZoneBelief) -> Value {
    let belief = zone.belief.as_deref();
    let mut state = json!({
        "zone": zone.name,
        "class": belief,
        "occupied": is_occupied(zone),
        "degraded": zone.is_degraded,
    });
    if zone.number.is_some() {
        // Parsed from the label's text, so that a count is 7 and not 7.0.
        let number = belief.and_then(|text| text.parse().ok());
        state["value"] = number.map_or(Value::Null, Value::Number);
    }
    state
}

fn is_occupied(zone: &ZoneBelief) -> Option<bool> {
    let belief = zone.belief.as_deref()?;
    match &zone.number {
        Some(scale) if scale.count => Some(LabelNumber::value_of(belief)? > 0.0),
        Some(_) => None,
        None => Some(count_given_empty(belief, zone.empty.as_deref())? > 0),
    }
}

/// With a state class, Home Assistant plots the number and keeps its statistics.
fn number_discovery(topics: &LabTopics, zone: &ZoneBelief, scale: &Scale) -> Message {
    let mut message = discovery(topics, zone, &NUMBER);
    message.payload["state_class"] = "measurement".into();
    if !scale.unit.is_empty() {
        message.payload["unit_of_measurement"] = scale.unit.as_str().into();
    }
    message
}

fn discovery(topics: &LabTopics, zone: &ZoneBelief, entity: &Entity) -> Message {
    let name = format!("{}{}", zone.name, entity.name_suffix);
    let mut message = topics.discovery(entity.component, &topic_level(&zone.name), &name);
    message.payload["state_topic"] = topics.zone(&zone.name).into();
    message.payload["value_template"] = entity.value_template.into();
    message.payload["json_attributes_topic"] = topics.zone(&zone.name).into();
    if let Some(device_class) = entity.device_class {
        message.payload["device_class"] = device_class.into();
    }
    message
}
