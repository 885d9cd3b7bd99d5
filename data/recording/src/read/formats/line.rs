//! What one line holds, in a file whose lines name their own values.

use super::line_time::split_time;
use crate::names::{is_one_of, starts_with_letter};
use crate::payload::sketch::{self, Pair};
use crate::read::sheet::Kind;

/// The heading under which an MQTT topic goes.
pub const TOPIC_HEADING: &str = "topic";

pub struct Line<'a> {
    pub time: Option<&'a str>,
    pub content: Content<'a>,
}

pub enum Content<'a> {
    Object(Object<'a>),
    /// What a sketch printed.
    Pairs(Vec<Pair<'a>>),
    Blank,
    Chatter,
}

/// A JSON object that ends a line, and the MQTT topic before it.
pub struct Object<'a> {
    pub topic: Option<&'a str>,
    pub json: &'a str,
}

impl<'a> Line<'a> {
    pub fn parse(line: &'a str) -> Self {
        let (time, body) = split_time(line);
        let content = if let Some(object) = find_object(body) {
            Content::Object(object)
        } else if let Some(pairs) = bare_message(body) {
            Content::Pairs(pairs)
        } else {
            return Self::printed(time, body);
        };
        Self { time, content }
    }

    fn printed(time: Option<&'a str>, body: &'a str) -> Self {
        let (tag, body) = split_tag(body);
        let pairs = if body.starts_with('{') {
            Vec::new()
        } else {
            sketch::pairs(body)
        };
        if pairs.iter().any(|pair| sketch::is_reading(pair.cell)) {
            return Self {
                time: time.or_else(|| trailing_time(body)),
                content: Content::Pairs(tag.into_iter().chain(pairs).collect()),
            };
        }

        let content = match body.trim() {
            "" => Content::Blank,
            _ => Content::Chatter,
        };
        Self { time, content }
    }
}

pub fn find_object(line: &str) -> Option<Object<'_>> {
    let (before, json) = line
        .trim_end()
        .trim_end_matches(',')
        .split_at_checked(line.find('{')?)?;

    // As Zigbee2MQTT logs it.
    if let Some(before) = before.strip_suffix("', payload '")
        && let Some((_, topic)) = before.split_once("topic '")
    {
        return Some(Object {
            topic: Some(topic),
            json: json.strip_suffix('\'')?,
        });
    }
    if !json.ends_with('}') || before.ends_with('"') {
        return None;
    }
    Some(Object {
        topic: topic_in(before),
        json,
    })
}

/// `mosquitto_sub -v` prints the topic alone, which may have spaces. Tasmota prints `MQT: topic =`.
fn topic_in(before: &str) -> Option<&str> {
    let before = before.trim().trim_end_matches([' ', '=']);
    if !before.contains(' ') {
        return (!before.is_empty()).then_some(before);
    }
    let slash = before.find('/')?;
    let start = before[..slash].rfind(' ').map_or(0, |space| space + 1);
    let topic = &before[start..];
    starts_with_letter(topic).then_some(topic)
}

/// The node and the reading in `home/desk/temperature 21.5`.
fn bare_message(line: &str) -> Option<Vec<Pair<'_>>> {
    let (topic, cell) = line.trim().split_once(' ')?;
    let (node, name) = topic.rsplit_once('/')?;
    let is_topic = starts_with_letter(topic) && !topic.contains([':', '=']);
    (is_topic && Kind::of(cell) == Kind::Number)
        .then(|| vec![Pair::new(TOPIC_HEADING, node), Pair::new(name, cell)])
}

/// InfluxDB's line protocol ends with the time.
fn trailing_time(line: &str) -> Option<&str> {
    const EPOCH_DIGITS: usize = 10;
    let last = line.rsplit(' ').next()?;
    (last.len() >= EPOCH_DIGITS && last.parse::<u64>().is_ok()).then_some(last)
}

/// The `Node 1` or `[kitchen]` in front of a line's pairs, and the rest of the line.
fn split_tag(line: &str) -> (Option<Pair<'_>>, &str) {
    if let Some(bracketed) = line.strip_prefix('[')
        && let Some((tag, rest)) = bracketed.split_once(']')
    {
        return (starts_with_letter(tag).then(|| Pair::new("tag", tag)), rest);
    }

    let word_end = line.find(|letter: char| !letter.is_alphabetic());
    let (word, rest) = line.split_at(word_end.unwrap_or(0));
    let from_number = rest.trim_start_matches([' ', '#', '_']);
    let after_number = from_number.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let pairs = after_number.trim_start_matches([' ', ':', ',', '-', '>', '|']);

    let is_numbered_node = is_one_of(&word.to_lowercase(), "node device board mote")
        && after_number.len() < from_number.len();
    // In `Node 1: 21.5` and in `node1_temp=21 node2_temp=22` it is part of a name.
    let stands_alone = starts_with_letter(pairs) && !pairs.contains(word);
    if is_numbered_node && stands_alone {
        let node = &line[..line.len() - after_number.len()];
        (Some(Pair::new("node", node)), pairs)
    } else {
        (None, line)
    }
}
