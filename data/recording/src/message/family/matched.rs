//! What a rule makes of a message that it fits.

use compact_str::{CompactString, format_compact};

use super::packed::unpack;
use super::rule::Rule;
use super::template::{Captures, Template, captured};
use crate::field_names::{NODE_IDS, last_key};
use crate::message::{Device, Field, Form, Message};
use crate::names::is_one_of;
use crate::time_name::TimeName;
use crate::unit::is_unit;

/// Holes that say something of the message, and so are no fields.
const SPECIAL_HOLES: &str = "_ node channel payload unit tag";

/// A rule, with what it found in a topic or a line.
pub(in crate::message) struct Matched<'a> {
    pub rule: &'a Rule,
    pub(super) captures: Captures<'a>,
    pub(super) topic: Option<&'a str>,
    /// The path of the object that has the rule's fields, if something has wrapped it.
    pub(super) base: CompactString,
}

impl<'a> Matched<'a> {
    pub fn hole(&self, name: &str) -> Option<&'a str> {
        captured(&self.captures, name).map(str::trim)
    }

    pub fn names_channel(&self) -> bool {
        self.rule.channel.is_some() || self.hole("channel").is_some()
    }

    /// What is left to decode of a line, with its unit if that is one.
    pub fn payload(&self) -> Option<CompactString> {
        let payload = self.hole("payload")?;
        Some(match self.hole("unit").filter(|unit| is_unit(unit)) {
            Some(unit) => format_compact!("{payload} {unit}"),
            None => payload.into(),
        })
    }

    /// The holes of a line that the rule has no other use for.
    pub fn fields(&self) -> impl Iterator<Item = Field> {
        let rule = self.rule;
        let is_used = move |name: &str| {
            let mut templates = [&rule.node, &rule.address, &rule.channel]
                .into_iter()
                .flatten();
            is_one_of(name, SPECIAL_HOLES) || templates.any(|template| template.has_hole(name))
        };
        let unused = self.captures.iter().filter(move |(name, _)| !is_used(name));
        unused.map(|&(name, text)| Field::new(name, text.trim()))
    }

    /// Takes each hole from the topic or the line, or else from the field of that name.
    fn fill(&self, template: &Template, message: &Message) -> Option<CompactString> {
        template.fill(|name| {
            self.hole(name)
                .or_else(|| message.cell(&format_compact!("{}{name}", self.base)))
        })
    }

    fn fill_or_hole(
        &self,
        template: &Option<Template>,
        hole: &str,
        message: &Message,
    ) -> Option<CompactString> {
        match template {
            Some(template) => self.fill(template, message),
            None => self.hole(hole).map(CompactString::new),
        }
    }

    pub fn device(&self, message: &Message) -> Option<Device> {
        let name = self.fill_or_hole(&self.rule.node, "node", message);
        let name = name.filter(|name| !name.is_empty())?;
        let template = self.rule.address.as_ref();
        let address = template.and_then(|template| self.fill(template, message));
        Some(Device {
            address: address.unwrap_or_else(|| self.default_address(&name)),
            name,
            is_certain: true,
        })
    }

    /// The topic up to the end of the node's name, or else the topic and that name.
    fn default_address(&self, name: &str) -> CompactString {
        match (self.topic, self.hole("node")) {
            (Some(topic), Some(node)) if name == node => {
                // The hole is a part of the topic's own text.
                let end = node.as_ptr().addr() - topic.as_ptr().addr() + node.len();
                topic[..end].into()
            }
            (Some(topic), _) => format_compact!("{topic}#{name}"),
            (None, _) => name.into(),
        }
    }

    /// Names the message's device and its fields.
    pub fn apply(&self, message: &mut Message) {
        let device = self.device(message);
        let channel = self.fill_or_hole(&self.rule.channel, "channel", message);
        let channel = channel.map(|channel| channel.replace('/', "."));
        message.log_tag = self.hole("tag").map(CompactString::new);

        unpack(&self.rule.packed, &mut message.fields);
        message.fields.retain_mut(|field| {
            let Some(name) = self.name_among_readings(&field.name) else {
                return false;
            };
            if device.is_some() && is_one_of(&last_key(name), NODE_IDS) {
                return false;
            }
            let name = match &channel {
                Some(channel) if message.form == Form::Single || name == "value" => channel.into(),
                Some(_) if is_beside_readings(name) => name.into(),
                Some(channel) => format_compact!("{channel}.{name}"),
                None => name.into(),
            };
            field.name = self.renamed(name);
            let mut skipped = self.rule.skip.iter();
            !skipped.any(|skip| skip.match_text(&field.name).is_some())
        });
        message.device = device.or(message.device.take());
    }

    fn name_among_readings<'n>(&self, path: &'n str) -> Option<&'n str> {
        let inside = path.strip_prefix(self.base.as_str());
        let mut parents = self.rule.readings.iter();
        let name = match inside {
            Some(inside) if self.rule.readings.is_empty() => Some(inside),
            _ => parents.find_map(|parent| inside?.strip_prefix(parent)?.strip_prefix('.')),
        };
        name.or_else(|| Some(inside.unwrap_or(path)).filter(|name| is_beside_readings(name)))
    }

    fn renamed(&self, name: CompactString) -> CompactString {
        let renamed = self.rule.rename.iter().find_map(|(old, new)| {
            let captures = old.match_text(&name)?;
            new.fill(|hole| captured(&captures, hole))
        });
        renamed.unwrap_or(name)
    }
}

/// A message's time and signal stay as they are, also where a logger has put them around the whole.
fn is_beside_readings(name: &str) -> bool {
    is_one_of(name, "rssi snr") || (!name.contains('.') && TimeName::of(name).is_some())
}
