//! Ground truth that a button or another system publishes under the link's label topic.

use serde::Deserialize;
use tacit_lab::links::MqttConfig;

use super::filter::subtopic;
use crate::LinkEvent;

#[derive(Deserialize)]
struct JsonLabel {
    #[serde(alias = "label")]
    class: serde_json::Value,
    zone: Option<String>,
}

/// `None` unless `topic` is for labels. The zone is empty on the label topic itself.
pub fn zone_in<'a>(config: &MqttConfig, topic: &'a str) -> Option<&'a str> {
    subtopic(config.label_topic.as_ref()?, topic)
}

/// The payload is a class, or an object with a `class` and perhaps a `zone`.
pub fn event(zone_in_topic: &str, payload: &[u8]) -> LinkEvent {
    let mut zone = (!zone_in_topic.is_empty()).then(|| zone_in_topic.to_owned());
    let mut class = String::from_utf8_lossy(payload).into_owned();
    if let Ok(label) = serde_json::from_str::<JsonLabel>(&class) {
        zone = label.zone.or(zone);
        class = label.class.to_string();
    }
    let class = class.trim().trim_matches('"').to_owned();
    LinkEvent::Label { zone, class }
}
