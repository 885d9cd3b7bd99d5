//! From a line, or a topic and its payload, to messages.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value;

use super::envelope::{is_bookkeeping, split_object, split_topic, unframed, without_colours};
use super::family::{self, FamilyError, Matched, Rule};
use super::json::{self, JsonError};
use super::line_time::split_time;
use super::topic::name_by_topic;
use super::{
    Device, Field, Form, Message, RECEIVED, batches, gateways, inner_devices, senml, sketch,
};

/// Empty if a family's rule passes the input over. Chatter is a message with no fields.
pub(super) type Decoded = Result<Vec<Message>, JsonError>;

#[derive(Clone, Debug)]
pub struct Decoder {
    rules: Arc<[Rule]>,
    /// The positions of the rules whose `after` line has come.
    triggered: Vec<usize>,
}

impl Default for Decoder {
    fn default() -> Self {
        Self::with_rules(family::built_in())
    }
}

impl Decoder {
    /// The rules in the user's `family` file come before the built-in ones.
    pub fn new(family: Option<&Path>) -> Result<Self, FamilyError> {
        let Some(path) = family else {
            return Ok(Self::default());
        };
        let mut rules = family::read(path)?;
        rules.extend_from_slice(&family::built_in());
        Ok(Self::with_rules(rules.into()))
    }

    pub(super) fn without_families() -> Self {
        Self::with_rules(Arc::new([]))
    }

    fn with_rules(rules: Arc<[Rule]>) -> Self {
        Self {
            rules,
            triggered: Vec::new(),
        }
    }

    /// Triggers the rules that wait for such a line.
    pub(crate) fn notice(&mut self, line: &str) {
        let (_, line) = split_time(line);
        for (position, rule) in self.rules.iter().enumerate() {
            if rule.is_triggered_by(line) && !self.triggered.contains(&position) {
                self.triggered.push(position);
            }
        }
    }

    pub(crate) fn has_rule_for(&self, line: &str) -> bool {
        let line = without_colours(line);
        self.match_line(line.trim())
            .or_else(|| self.match_line(split_time(&line).1.trim()))
            .is_some()
    }

    fn match_line<'a>(&'a self, line: &'a str) -> Option<Matched<'a>> {
        let rules = self.rules.iter().enumerate();
        let mut active = rules
            .filter(|(position, rule)| !rule.needs_trigger() || self.triggered.contains(position));
        active.find_map(|(_, rule)| rule.match_line(line))
    }

    fn match_message<'a>(
        &'a self,
        topic: Option<&'a str>,
        message: &Message,
    ) -> Option<Matched<'a>> {
        self.rules
            .iter()
            .find_map(|rule| rule.match_message(topic, message))
    }

    pub(crate) fn line(&self, line: &str) -> Decoded {
        let line = without_colours(line);
        let line = line.trim();
        if line.starts_with('{') {
            return self.payload(None, line);
        }
        // A first number that looks like a time is still the first of a sketch's values.
        let (time, body) = match sketch::bare_cells(line) {
            Some(_) => (None, line),
            None => split_time(line),
        };
        let body = body.trim();
        let mut messages = match (self.match_line(body), split_topic(body)) {
            (Some(matched), _) => self.by_line_rule(&matched)?,
            (None, Some((topic, payload))) => self.payload(Some(topic), payload)?,
            (None, None) => {
                self.payload(None, split_object(body).map_or(body, |(_, json)| json))?
            }
        };
        if let Some(time) = time {
            add_to_each(&mut messages, &[Field::new(RECEIVED, time)]);
        }
        Ok(messages)
    }

    fn by_line_rule(&self, matched: &Matched) -> Decoded {
        if matched.rule.ignore {
            return Ok(Vec::new());
        }
        if matched.rule.heading {
            let device = matched.device(&Message::default());
            let node = device.map(|device| Field::new("node", device.name));
            return Ok(vec![Message::heading(matched.fields().chain(node))]);
        }
        let Some(payload) = matched.payload() else {
            let mut message = Message::record(matched.fields());
            matched.apply(&mut message);
            return Ok(vec![message]);
        };
        let mut messages = if matched.names_channel() {
            vec![single(&payload)]
        } else {
            self.payload(None, &payload)?
        };
        for message in &mut messages {
            matched.apply(message);
        }
        add_to_each(&mut messages, &Vec::from_iter(matched.fields()));
        Ok(messages)
    }

    pub(crate) fn payload(&self, topic: Option<&str>, payload: &str) -> Decoded {
        let payload = payload.trim();
        let text = unframed(payload);
        if let Some(json) = [payload, text]
            .into_iter()
            .find(|text| json::is_record(text))
        {
            return self.record(topic, &json::parse(json.trim_end_matches(','))?);
        }
        let message = match topic {
            Some(_) if sketch::is_one_value(text) => single(text),
            _ => sketch::message(text),
        };
        Ok(Vec::from_iter(self.apply_rules(topic, message)))
    }

    pub(crate) fn record(&self, topic: Option<&str>, record: &Value) -> Decoded {
        if let Some(items) = record.as_array() {
            if let Some(pack) = senml::messages(items) {
                return Ok(pack
                    .into_iter()
                    .filter_map(|message| self.apply_rules(topic, message))
                    .collect());
            }
            if items.iter().any(|item| item.is_object() || item.is_array()) {
                return self.records(topic, items);
            }
        }
        if let (Value::String(topic), Some(payload)) = (&record["topic"], record.get("payload")) {
            return self.logged_payload(topic, payload, record);
        }
        if let Some(batch) = batches::split(record).or_else(|| inner_devices::split(record)) {
            return self.records(topic, &batch);
        }
        let message = Message::record(json::fields(record)?);
        Ok(Vec::from_iter(self.apply_rules(topic, message)))
    }

    fn records(&self, topic: Option<&str>, records: &[Value]) -> Decoded {
        records
            .iter()
            .map(|record| self.record(topic, record))
            .flatten_ok()
            .collect()
    }

    /// A logger's `record` of a topic and its payload.
    fn logged_payload(&self, topic: &str, payload: &Value, record: &Value) -> Decoded {
        let mut messages = match payload {
            Value::String(text) => self.payload(Some(topic), text)?,
            Value::Object(_) => self.record(Some(topic), payload)?,
            other => self.payload(Some(topic), &other.to_string())?,
        };
        let mut beside = json::fields(record)?;
        beside.retain(|field| !is_bookkeeping(&field.name));
        add_to_each(&mut messages, &beside);
        Ok(messages)
    }

    /// Names the device and the fields. `None` if a rule passes the message over.
    fn apply_rules(&self, topic: Option<&str>, mut message: Message) -> Option<Message> {
        let signal = gateways::take_details(&mut message.fields);
        let matched = self.match_message(topic, &message);
        if let Some(topic) = topic.filter(|_| message.device.is_none()) {
            name_by_topic(topic, &mut message, matched.is_some());
        }
        if let Some(matched) = matched {
            if matched.rule.ignore {
                return None;
            }
            matched.apply(&mut message);
        }
        message.fields.extend(signal);
        Some(message)
    }

    /// The device that speaks on `topic`, whatever it says. `None` if a rule passes the topic over.
    pub fn device_on(&self, topic: &str) -> Option<Device> {
        self.apply_rules(Some(topic), Message::default())?.device
    }

    /// The names of the node and the channel, on a topic that carries one value.
    pub(crate) fn series_on(&self, topic: &str) -> Option<(Device, Field)> {
        let mut message = self.apply_rules(Some(topic), single(""))?;
        Some((message.device?, message.fields.pop()?))
    }
}

fn single(cell: &str) -> Message {
    Message {
        fields: vec![Field::new("value", cell.trim_matches(['"', '\'']))],
        form: Form::Single,
        ..Message::default()
    }
}

/// Chatter stays without fields.
fn add_to_each(messages: &mut [Message], fields: &[Field]) {
    for message in messages
        .iter_mut()
        .filter(|message| !message.fields.is_empty())
    {
        message.fields.extend_from_slice(fields);
    }
}
