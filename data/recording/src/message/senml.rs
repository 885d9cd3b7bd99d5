//! Sensor Measurement Lists in JSON, as in RFC 8428.

use serde::Deserialize;
use serde_json::Value;

use super::{Device, Field, Message};

/// The field of a record's time: seconds since 1970, or else from when the pack was sent.
pub(super) const TIME: &str = "measurement time (s)";

/// These stand between a device's name and its channel's.
const JOINERS: [char; 3] = [':', '/', '.'];

/// Base fields hold until a later record has another.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Record {
    #[serde(rename = "bn")]
    base_name: Option<String>,
    #[serde(rename = "bt")]
    base_time: Option<f64>,
    #[serde(rename = "bu")]
    base_unit: Option<String>,
    #[serde(rename = "bv")]
    base_value: Option<f64>,
    #[serde(rename = "n")]
    name: String,
    #[serde(rename = "t")]
    time: f64,
    #[serde(rename = "u")]
    unit: Option<String>,
    #[serde(rename = "v")]
    value: Option<f64>,
    #[serde(rename = "vb")]
    boolean: Option<bool>,
    #[serde(rename = "vs")]
    text: Option<String>,
    #[serde(rename = "s")]
    sum: Option<f64>,
}

/// Consecutive records with one device and time make one message. `None` if `items` are no pack.
pub(super) fn messages(items: &[Value]) -> Option<Vec<Message>> {
    const LABELS: [&str; 16] = [
        "bn", "bt", "bu", "bv", "bs", "bver", "n", "u", "v", "vs", "vb", "vd", "s", "t", "ut", "ct",
    ];
    let has_only_labels = |item: &Value| {
        let members = item.as_object();
        members.is_some_and(|members| members.keys().all(|key| LABELS.contains(&key.as_str())))
    };
    let first = items.first()?;
    if first.get("bn").or(first.get("n")).is_none() || !items.iter().all(has_only_labels) {
        return None;
    }

    let has_times = items
        .iter()
        .any(|item| item.get("bt").or(item.get("t")).is_some());
    let mut messages: Vec<Message> = Vec::new();
    let mut last = Record::default();
    for item in items {
        let record = Record::deserialize(item).ok()?.after(last);
        if let Some(cell) = record.cell() {
            let (device, channel) = record.device_and_channel();
            let time =
                has_times.then(|| (record.base_time.unwrap_or(0.0) + record.time).to_string());
            let is_same = |message: &Message| {
                message.device == device
                    && message.cell(TIME) == time.as_deref()
                    && message.cell(&channel).is_none()
            };
            if !messages.last().is_some_and(is_same) {
                messages.push(Message {
                    device,
                    ..Message::record(time.map(|time| Field::new(TIME, time)))
                });
            }
            messages.last_mut()?.fields.push(Field::new(channel, cell));
        }
        last = record;
    }
    Some(messages)
}

impl Record {
    fn after(self, last: Self) -> Self {
        Self {
            base_name: self.base_name.or(last.base_name),
            base_time: self.base_time.or(last.base_time),
            base_unit: self.base_unit.or(last.base_unit),
            base_value: self.base_value.or(last.base_value),
            ..self
        }
    }

    fn unit(&self) -> &str {
        self.unit
            .as_ref()
            .or(self.base_unit.as_ref())
            .map_or("", String::as_str)
    }

    fn cell(&self) -> Option<String> {
        let number = self
            .value
            .map(|value| value + self.base_value.unwrap_or(0.0));
        let Some(number) = number.or(self.sum) else {
            return self
                .boolean
                .map(|boolean| boolean.to_string())
                .or(self.text.clone());
        };
        Some(match self.unit() {
            "Cel" => format!("{number} °C"),
            unit if crate::unit::is_unit(unit) => format!("{number} {unit}"),
            _ => number.to_string(),
        })
    }

    /// The base name is the device's. A record with no name of its own is known by its unit.
    fn device_and_channel(&self) -> (Option<Device>, String) {
        let base_name = self.base_name.as_deref().unwrap_or_default();
        let (address, channel) = match (base_name, self.name.as_str()) {
            ("", name) if name.starts_with("urn:") && name.split(':').count() <= 4 => (name, ""),
            ("", name) => name.rsplit_once(JOINERS).unwrap_or(("", name)),
            (base_name, name) => (
                base_name.trim_end_matches(JOINERS),
                name.trim_start_matches(JOINERS),
            ),
        };
        let device = address
            .rsplit([':', '/'])
            .next()
            .filter(|name| !name.is_empty());
        let device = device.map(|name| Device {
            is_certain: true,
            ..Device::new(address, name)
        });
        let channel = [channel, self.unit(), "value"]
            .into_iter()
            .find(|name| !name.is_empty());
        (device, channel.unwrap_or_default().to_owned())
    }
}
