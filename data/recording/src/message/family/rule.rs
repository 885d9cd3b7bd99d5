//! One rule of a family, and which messages it fits.

use compact_str::CompactString;
use serde::Deserialize;

use super::matched::Matched;
use super::packed::Packed;
use super::template::Template;
use crate::message::{Field, Form, Message};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(in crate::message) struct Rule {
    topics: Vec<Template>,
    lines: Vec<Template>,
    /// Fields that a record must have, as `name` or `name=value`.
    has: Vec<String>,
    /// Fits only a payload that is one value.
    one_value: bool,
    /// The `lines` count only once such a line has come, since they could be any device's.
    after: Option<Template>,

    pub ignore: bool,
    /// The line gives the node and the fields of the lines below.
    pub heading: bool,
    pub(super) node: Option<Template>,
    /// What tells devices apart on the whole link, where several topics carry one.
    pub(super) address: Option<Template>,
    pub(super) channel: Option<Template>,
    /// The paths under which a record has its readings. All else is left out.
    pub(super) readings: Vec<String>,

    pub(super) packed: Vec<Packed>,
    pub(super) skip: Vec<Template>,
    pub(super) rename: Vec<(Template, Template)>,
}

impl Rule {
    pub(super) fn fits_everything(&self) -> bool {
        self.topics.is_empty() && self.lines.is_empty() && self.has.is_empty()
    }

    pub fn needs_trigger(&self) -> bool {
        self.after.is_some()
    }

    pub fn is_triggered_by(&self, line: &str) -> bool {
        self.after
            .as_ref()
            .is_some_and(|after| after.match_text(line).is_some())
    }

    pub fn match_line<'a>(&'a self, line: &'a str) -> Option<Matched<'a>> {
        let captures = self.lines.iter().find_map(|own| own.match_text(line))?;
        Some(Matched {
            rule: self,
            captures,
            topic: None,
            base: CompactString::default(),
        })
    }

    pub fn match_message<'a>(
        &'a self,
        topic: Option<&'a str>,
        message: &Message,
    ) -> Option<Matched<'a>> {
        if self.one_value && message.form != Form::Single {
            return None;
        }
        let captures = match topic {
            _ if self.topics.is_empty() && !self.has.is_empty() => Vec::new(),
            Some(topic) => self.topics.iter().find_map(|own| own.match_topic(topic))?,
            None => return None,
        };
        Some(Matched {
            rule: self,
            captures,
            topic,
            base: self.base_in(&message.fields)?.into(),
        })
    }

    /// The path under which `fields` have all that the rule `has`. It is empty at the top level.
    fn base_in<'a>(&self, fields: &'a [Field]) -> Option<&'a str> {
        let Some(first) = self.has.first().and_then(|first| first.split('=').next()) else {
            return Some("");
        };
        fields
            .iter()
            .filter_map(|field| field.name.strip_suffix(first))
            .filter(|base| base.is_empty() || base.ends_with('.'))
            .find(|base| {
                self.has
                    .iter()
                    .all(|wanted| has_field(fields, base, wanted))
            })
    }
}

/// `wanted` is `name` or `name=value`.
fn has_field(fields: &[Field], base: &str, wanted: &str) -> bool {
    let (name, value) = match wanted.split_once('=') {
        Some((name, value)) => (name, Some(value)),
        None => (wanted, None),
    };
    fields.iter().any(|field| {
        field.name.strip_prefix(base) == Some(name) && value.is_none_or(|value| field.cell == value)
    })
}
