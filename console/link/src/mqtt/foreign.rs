//! What other people's devices publish: readings, and labels from a button.

use serde::Deserialize;

use crate::{LinkEvent, text};

pub struct Reading<'a> {
    /// The part of the topic that all of one device's readings share.
    pub device: &'a str,
    pub name: &'a str,
    pub values: Vec<(String, f64)>,
}

/// Whether the topic is for commands or housekeeping, which a wildcard takes in beside the readings.
fn is_upkeep(levels: &[&str]) -> bool {
    matches!(
        levels,
        ["tacit", _, "up" | "down" | "zone", _]
            | ["tacit", _, "status"]
            | ["homeassistant", .., "config"]
            | ["zigbee2mqtt", "bridge", ..]
            | ["zigbee2mqtt", .., "set" | "get" | "availability"]
            | ["zigbee2mqtt", .., "set", _]
            | ["cmnd", ..]
            | ["tasmota", "discovery", ..]
            | ["esphome", "discover", ..]
            | [_, .., _, _, "command"]
            | [_, "debug"]
            | ["tele", .., "LWT" | "INFO1" | "INFO2" | "INFO3"]
    )
}

/// `None` for upkeep. A payload without a number has no values.
pub fn read<'a>(topic: &'a str, payload: &[u8]) -> Option<Reading<'a>> {
    let levels: Vec<_> = topic.split('/').collect();
    if is_upkeep(&levels) {
        return None;
    }
    let payload = str::from_utf8(payload).unwrap_or_default().trim();
    let (mut values, is_bare) = match payload {
        "ON" | "on" | "true" => (vec![(String::new(), 1.0)], true),
        "OFF" | "off" | "false" => (vec![(String::new(), 0.0)], true),
        _ => (text::values(payload), !payload.contains([':', '='])),
    };
    let without = |count: usize| topic.rsplitn(count + 1, '/').last().unwrap_or(topic);
    let device = match (&levels[..], &mut values[..]) {
        // ESPHome, and most others, give each channel a topic of its own.
        (
            [
                _,
                ..,
                "sensor" | "binary_sensor" | "switch" | "number",
                channel,
                "state",
            ],
            [(name, _)],
        ) if is_bare => {
            *name = (*channel).to_owned();
            without(3)
        }
        ([.., channel], [(name, _)]) if is_bare => {
            *name = (*channel).to_owned();
            without(1)
        }
        (_, [(x, _), (y, _)]) if is_bare => {
            (*x, *y) = ("x".to_owned(), "y".to_owned());
            topic
        }
        (["tele", _, .., "SENSOR" | "STATE"], _) => without(1),
        _ => topic,
    };
    let name = ["tele/", "zigbee2mqtt/"]
        .iter()
        .find_map(|prefix| device.strip_prefix(prefix))
        .unwrap_or(device);
    Some(Reading {
        device,
        name,
        values,
    })
}

pub fn sample(topic: &str, payload: &[u8]) -> Option<LinkEvent> {
    let Reading {
        device,
        name,
        values,
    } = read(topic, payload)?;
    Some(if values.is_empty() {
        LinkEvent::Refused(format!("a message with no number in it, on {topic}"))
    } else {
        LinkEvent::Values {
            address: format!("mqtt:{device}").into(),
            name: name.to_owned(),
            values,
            at: None,
        }
    })
}

/// What follows `root` in `topic`, which is nothing for `root` itself.
pub fn below<'a>(root: &str, topic: &'a str) -> Option<&'a str> {
    topic.strip_prefix(root).and_then(|rest| {
        if rest.is_empty() {
            Some(rest)
        } else {
            rest.strip_prefix('/')
        }
    })
}

/// The payload is a class, or an object with a `class` and perhaps a `zone`.
pub fn label(zone: &str, payload: &[u8]) -> LinkEvent {
    #[derive(Deserialize)]
    struct Label {
        #[serde(alias = "label")]
        class: serde_json::Value,
        zone: Option<String>,
    }
    let text = String::from_utf8_lossy(payload);
    let (class, named) = match serde_json::from_str(&text) {
        Ok(Label { class, zone }) => (class.to_string(), zone),
        Err(_) => (text.into_owned(), None),
    };
    let zone = named.or_else(|| (!zone.is_empty()).then(|| zone.to_owned()));
    LinkEvent::Label {
        zone,
        class: class.trim().trim_matches('"').to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_familys_topics_give_a_device_and_its_channels() {
        for (topic, payload, expected) in [
            (
                "tele/desk/SENSOR",
                r#"{"Time":"2026-01-01T00:00:00","AM2301":{"Humidity":40}}"#,
                "desk AM2301.Humidity=40",
            ),
            (
                "zigbee2mqtt/hall/pir",
                r#"{"occupancy":true}"#,
                "hall/pir occupancy=1",
            ),
            ("office/sensor/light/state", "312.5", "office light=312.5"),
            ("office/binary_sensor/door/state", "OFF", "office door=0"),
            (
                "home/Küche/temperature",
                "21\n",
                "home/Küche temperature=21",
            ),
            ("level", "3", "level level=3"),
            (
                "date/celsius",
                "0.0,10000000",
                "date/celsius x=0 y=10000000",
            ),
            ("notes", "hello", "notes"),
        ] {
            let Reading { name, values, .. } = read(topic, payload.as_bytes()).unwrap();
            let found = values.iter().fold(name.to_owned(), |text, (name, value)| {
                format!("{text} {name}={value}")
            });
            assert_eq!(found, expected);
        }
        assert!(read("zigbee2mqtt/lamp/set", br#"{"brightness":9}"#).is_none());
    }
}
