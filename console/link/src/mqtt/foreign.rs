//! What other people's devices publish: readings, and labels from a button.

use serde::Deserialize;
use tacit_lab::links::{MqttConfig, Speaker};
use tacit_lab::{Lab, TOPIC_SOURCE};
use tacit_recording::time::LabTime;
use tacit_recording::{Decoder, FamilyError, Heard, Listener};

use super::filter::covers;
use super::own_label;
use crate::{LinkEvent, choice, foreign};

const NO_NUMBER: &str = "a message with no number in it";

pub fn listener(config: &MqttConfig, lab: Option<&Lab>) -> Result<Listener, FamilyError> {
    foreign::listener(lab, config.family.as_deref(), |source| {
        source.strip_prefix(TOPIC_SOURCE)
    })
}

/// `is_wanted` if the user has named the topic without a wildcard.
pub fn push_events(
    listener: &mut Listener,
    topic: &str,
    payload: &[u8],
    is_wanted: bool,
    events: &mut Vec<LinkEvent>,
) {
    if let Some(parsed) = own_label::parse(payload) {
        let event = listener
            .decoder()
            .device_on(topic)
            .map(|device| match parsed {
                Ok(label) => LinkEvent::OwnLabel {
                    address: format!("{TOPIC_SOURCE}{}", device.address).into(),
                    name: device.name.into(),
                    label,
                },
                Err(error) => LinkEvent::Refused(format!("a label on {topic}, in which {error}")),
            });
        return events.extend(event);
    }
    let payload = str::from_utf8(payload).unwrap_or_default();
    match listener.hear_payload(topic, payload, is_wanted, LabTime::wall_clock()) {
        Heard::Chatter => events.push(LinkEvent::Refused(format!("{NO_NUMBER}, on {topic}"))),
        heard => foreign::push_events(heard, TOPIC_SOURCE, topic, events),
    }
}

/// Whether it is the refusal of a message that was never meant as a reading.
pub fn is_chatter(event: &LinkEvent) -> bool {
    matches!(event, LinkEvent::Refused(why) if why.starts_with(NO_NUMBER))
}

/// Whether the link's choice keeps an `event` of a message on `topic`.
pub fn keeps(config: &MqttConfig, decoder: &Decoder, topic: &str, event: &mut LinkEvent) -> bool {
    let filters = config.topics.iter().map(String::as_str);
    let places = filters.filter(|filter| covers(filter, topic));
    if !config.choice.is_everything()
        && matches!(event, LinkEvent::Refused(_))
        && let Some(device) = decoder.device_on(topic)
    {
        // The topic may tell whose it is.
        let source = format!("{TOPIC_SOURCE}{}", device.address);
        let speaker = Speaker::new(&source, &device.name);
        if !is_chatter(event) || config.choice.skips_node(&speaker) {
            return config.choice.takes(&speaker, places);
        }
    }
    choice::keeps(&config.choice, places, event)
}

/// What follows `root` in `topic`, which is nothing for `root` itself.
pub fn subtopic<'a>(root: &str, topic: &'a str) -> Option<&'a str> {
    match topic.strip_prefix(root)? {
        "" => Some(""),
        rest => rest.strip_prefix('/'),
    }
}

#[derive(Deserialize)]
struct JsonLabel {
    #[serde(alias = "label")]
    class: serde_json::Value,
    zone: Option<String>,
}

/// The payload is a class, or an object with a `class` and perhaps a `zone`.
pub fn label_event(zone_in_topic: &str, payload: &[u8]) -> LinkEvent {
    let mut zone = (!zone_in_topic.is_empty()).then(|| zone_in_topic.to_owned());
    let mut class = String::from_utf8_lossy(payload).into_owned();
    if let Ok(label) = serde_json::from_str::<JsonLabel>(&class) {
        zone = label.zone.or(zone);
        class = label.class.to_string();
    }
    let class = class.trim().trim_matches('"').to_owned();
    LinkEvent::Label { zone, class }
}
