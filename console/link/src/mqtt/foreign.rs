//! What other people's devices publish: readings, and labels from a button.

use serde::Deserialize;
use tacit_recording::{NamedValue, value_with_unit};

use super::own_label;
use crate::{LinkEvent, text};

/// What a family of devices puts before each one's name.
const FAMILY_PREFIXES: [&str; 3] = ["tele/", "zigbee2mqtt/", "tacit-sketch/"];

pub struct Readings<'a> {
    /// The part of the topic that all of one device's readings share.
    pub device: &'a str,
    pub values: Vec<NamedValue>,
}

impl<'a> Readings<'a> {
    /// `None` for a topic that never has any. A payload without a number has no values.
    pub fn parse(topic: &'a str, payload: &[u8]) -> Option<Self> {
        let levels: Vec<_> = topic.split('/').collect();
        if is_housekeeping(&levels) {
            return None;
        }
        let payload = str::from_utf8(payload).unwrap_or_default().trim();
        let mut values = values_in(payload);
        let has_names = payload.contains([':', '=']);

        let levels_below_device = match &mut values[..] {
            [only] if !has_names => {
                let (channel, levels_used) = channel_in(&levels);
                only.name = channel.to_owned();
                levels_used
            }
            [first, second] if !has_names => {
                first.name = "x".to_owned();
                second.name = "y".to_owned();
                0
            }
            _ if matches!(levels[..], ["tele", _, .., "SENSOR" | "STATE"]) => 1,
            _ => 0,
        };
        let device = without_last_levels(topic, levels_below_device);
        Some(Self { device, values })
    }

    /// What the device is called until someone gives it a better name.
    pub fn node_name(&self) -> &'a str {
        FAMILY_PREFIXES
            .iter()
            .find_map(|prefix| self.device.strip_prefix(prefix))
            .unwrap_or(self.device)
    }
}

/// Whether the topic is for commands or discovery, which a wildcard takes in beside the readings.
fn is_housekeeping(levels: &[&str]) -> bool {
    matches!(
        levels,
        ["tacit", _, "up" | "down" | "zone", _]
            | ["tacit", _, "status"]
            | ["homeassistant", .., "config"]
            // Zigbee2MQTT
            | ["zigbee2mqtt", "bridge", ..]
            | ["zigbee2mqtt", .., "set" | "get" | "availability"]
            | ["zigbee2mqtt", .., "set", _]
            // Tasmota
            | ["cmnd", ..]
            | ["tasmota", "discovery", ..]
            | ["tele", .., "LWT" | "INFO1" | "INFO2" | "INFO3"]
            // ESPHome
            | ["esphome", "discover", ..]
            | [_, .., _, _, "command"]
            | [_, "debug"]
    )
}

fn values_in(payload: &str) -> Vec<NamedValue> {
    if let Some(only) = value_with_unit(payload) {
        return vec![only];
    }
    text::values(match payload {
        "ON" | "on" | "true" => "1",
        "OFF" | "off" | "false" => "0",
        _ => payload,
    })
}

/// ESPHome, and most others, give each channel a topic of its own. Gives the channel's name, and
/// how many of the last levels are the channel's.
fn channel_in<'a>(levels: &[&'a str]) -> (&'a str, usize) {
    const ESPHOME_COMPONENTS: [&str; 4] = ["sensor", "binary_sensor", "switch", "number"];
    match *levels {
        [_, .., component, channel, "state"] if ESPHOME_COMPONENTS.contains(&component) => {
            (channel, 3)
        }
        [.., channel] => (channel, 1),
        [] => ("", 0),
    }
}

/// The first level always stays.
fn without_last_levels(topic: &str, count: usize) -> &str {
    topic.rsplitn(count + 1, '/').last().unwrap_or(topic)
}

pub fn sample_event(topic: &str, payload: &[u8]) -> Option<LinkEvent> {
    let readings = Readings::parse(topic, payload)?;
    let address = format!("mqtt:{}", readings.device).into();
    let name = readings.node_name().to_owned();
    if let Some(parsed) = own_label::parse(payload) {
        return Some(match parsed {
            Ok(label) => LinkEvent::OwnLabel {
                address,
                name,
                label,
            },
            Err(error) => LinkEvent::Refused(format!("a label on {topic}, in which {error}")),
        });
    }
    if readings.values.is_empty() {
        let reason = format!("a message with no number in it, on {topic}");
        return Some(LinkEvent::Refused(reason));
    }
    Some(LinkEvent::Values {
        address,
        name,
        values: readings.values,
    })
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

#[cfg(test)]
mod tests {
    use super::*;

    /// As in `desk light=3`.
    fn described(topic: &str, payload: &str) -> String {
        let readings = Readings::parse(topic, payload.as_bytes()).unwrap();
        let mut text = readings.node_name().to_owned();
        for NamedValue { name, value, .. } in readings.values {
            text += &format!(" {name}={value}");
        }
        text
    }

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
            ("meter/power", "1,200 W", "meter power=1200"),
            ("meter/power", "21,5 W", "meter power=21.5"),
            (
                "date/celsius",
                "0.0,10000000",
                "date/celsius x=0 y=10000000",
            ),
            ("notes", "hello", "notes"),
        ] {
            assert_eq!(described(topic, payload), expected);
        }
    }

    #[test]
    fn nan_and_null_are_missed_readings() {
        assert_eq!(
            described("office/sensor/light/state", "nan"),
            "office light=NaN"
        );
        assert_eq!(
            described("zigbee2mqtt/hall", r#"{"lux":null}"#),
            "hall lux=NaN"
        );
    }

    #[test]
    fn zigbee2mqtts_commands_are_no_readings() {
        let command = br#"{"brightness":9}"#;
        assert_eq!(sample_event("zigbee2mqtt/lamp/set", command), None);
    }

    #[test]
    fn esphomes_commands_and_log_are_no_readings() {
        assert_eq!(sample_event("office/switch/fan/command", b"ON"), None);
        assert_eq!(
            sample_event("floor2/office/number/level/command", b"7"),
            None
        );
        assert_eq!(sample_event("office/debug", b"uptime: 12"), None);
        assert_eq!(described("office/switch/fan/state", "ON"), "office fan=1");
    }
}
