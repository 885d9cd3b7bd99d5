//! What a logger, a broker's client or a serial protocol puts around a payload.

use std::borrow::Cow;

use crate::names::{is_one_of, starts_with_letter};

/// What sketches put around each line, so that its ends can be found.
const FRAMES: [(&str, &str); 12] = [
    ("b'", "\\r\\n'"),
    ("b'", "\\n'"),
    ("b'", "'"),
    ("/*", "*/"),
    ("\u{2}", "\u{3}"),
    ("<", ">"),
    ("(", ")"),
    ("[", "]"),
    ("{", "}"),
    ("#", "#"),
    ("$", "#"),
    ("$", ""),
];

/// Whether Mosquitto, Node-RED or another logger adds this field to each message on a topic.
pub(crate) fn is_bookkeeping(path: &str) -> bool {
    let top = path.split('.').next().unwrap_or_default();
    is_one_of(
        &top.to_lowercase(),
        "topic payload qos retain retained payloadlen mid _msgid properties",
    )
}

pub(crate) fn without_colours(line: &str) -> Cow<'_, str> {
    if line.contains('\u{1b}') {
        anstream::adapter::strip_str(line).to_string().into()
    } else {
        line.into()
    }
}

/// The inside of `(1, 2)`, `/*1,2*/` or `$1,2*5C`.
pub(crate) fn unframed(payload: &str) -> &str {
    let inside = FRAMES.iter().find_map(|(start, end)| {
        let inside = payload.strip_prefix(start)?.strip_suffix(end)?;
        // In `[wifi] found [3]` the brackets are not a pair.
        let closes_early = inside
            .find(end)
            .is_some_and(|close| !inside[..close].contains(start));
        (end.is_empty() || !closes_early).then_some(inside)
    });
    let Some(inside) = inside else {
        return payload;
    };
    let is_checksum = |text: &str| text.len() == 2 && u8::from_str_radix(text, 16).is_ok();
    match inside.rsplit_once('*') {
        Some((checked, checksum)) if is_checksum(checksum) => checked,
        _ => inside.trim(),
    }
}

/// The topic and the payload in a line of `mosquitto_sub -v`, or of Zigbee2MQTT's or Tasmota's log.
pub(crate) fn split_topic(line: &str) -> Option<(&str, &str)> {
    if let Some((before, payload)) = line.split_once("', payload '")
        && let Some((_, topic)) = before.split_once("topic '")
    {
        return Some((topic, payload.strip_suffix('\'')?));
    }
    if let Some((before, json)) = split_object(line) {
        return Some((topic_before_object(before)?, json));
    }
    let (topic, payload) = line.split_once(' ')?;
    let is_topic = starts_with_letter(topic)
        && topic.contains('/')
        && !topic.contains(['=', ',', ';', '\t', '('])
        && !topic.ends_with(':')
        && !payload.starts_with([':', '=']);
    is_topic.then(|| (topic, payload.trim_start()))
}

/// What stands before the JSON that ends a line, and that JSON.
pub(crate) fn split_object(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_end().trim_end_matches(',');
    let brace = line.find('{')?;
    let start = match line[..brace].trim_end().strip_suffix('[') {
        Some(before) if line.ends_with(']') => before.len(),
        _ if line.ends_with('}') => brace,
        _ => return None,
    };
    let (before, json) = line.split_at(start);
    // In a table's quoted cell, its own quotes are doubled.
    (!before.ends_with('"') && json.contains(':')).then_some((before, json))
}

/// `mosquitto_sub -v` prints the topic alone, which may have spaces. Tasmota prints `MQT: topic =`.
fn topic_before_object(before: &str) -> Option<&str> {
    let before = before.trim().trim_end_matches([' ', '=', ',', ';', '\t']);
    if !before.contains(' ') {
        return (starts_with_letter(before) && !before.ends_with(':')).then_some(before);
    }
    let slash = before.find('/')?;
    let start = before[..slash].rfind(' ').map_or(0, |space| space + 1);
    let topic = &before[start..];
    starts_with_letter(topic).then_some(topic)
}
