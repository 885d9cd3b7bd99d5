//! What is remembered of one device, and the readings in its next message.

use std::collections::HashMap;

use compact_str::CompactString;

use super::Arrival;
use super::own_time::OwnClock;
use super::role::{Role, Roles};
use crate::message::{Field, NamedValue};
use crate::states::{States, is_word, paired_reading};
use crate::time::{LabTime, Length};

/// A reading that comes again this soon by another way is the same one.
const REPEAT_WITHIN: Length = Length::seconds(2);

/// Well above the channels that a node may have.
const MOST_FIELDS: usize = 256;

#[derive(Default)]
pub(super) struct Source {
    /// The device has measured something. A phone that passes a gateway has not.
    pub is_node: bool,
    fields: HashMap<CompactString, FieldHistory>,
    clock: OwnClock,
}

#[derive(Default)]
struct FieldHistory {
    states: States,
    has_had_number: bool,
    last: Option<LastCell>,
}

struct LastCell {
    cell: CompactString,
    topic: CompactString,
    time: LabTime,
}

impl Source {
    pub fn with_channels(channels: &[&str]) -> Self {
        let mut source = Self {
            is_node: true,
            ..Self::default()
        };
        for (field, word) in channels.iter().filter_map(|name| name.rsplit_once('=')) {
            let history = source.fields.entry(field.into()).or_default();
            history.states.recall(word);
        }
        source
    }

    /// The message's values, and when they were taken. `None` for a repeat, or if the device is not
    /// yet a node.
    pub fn read(
        &mut self,
        arrival: &Arrival,
        roles: &mut Roles,
    ) -> Option<(Vec<NamedValue>, LabTime)> {
        let mut values = Vec::new();
        let mut link_details = Vec::new();
        let mut times = Vec::new();
        let mut has_repeat = false;
        for field in &arrival.fields {
            match roles.of(field) {
                Role::Reading
                    if self.fields.len() >= MOST_FIELDS
                        && !self.fields.contains_key(&field.name) =>
                {
                    values.extend(NamedValue::of_number(field));
                }
                Role::Reading => {
                    let history = self.fields.entry(field.name.clone()).or_default();
                    if history.is_repeated_by(field, arrival) {
                        has_repeat = true;
                    } else {
                        history.read(field, &mut values);
                    }
                }
                Role::LinkDetail => link_details.extend(NamedValue::of_number(field)),
                Role::Time(name) => times.push((name, field)),
                Role::NodeId | Role::DoubtfulNodeId | Role::NodeName | Role::Note => {}
            }
        }
        if values.is_empty() && has_repeat {
            return None;
        }
        self.is_node |= arrival.is_wanted || values.iter().any(|reading| !reading.value.is_nan());
        values.append(&mut link_details);
        let taken = self.clock.time_of(times, arrival.time);
        (self.is_node && !values.is_empty()).then_some((values, taken))
    }
}

impl FieldHistory {
    /// Two gateways may hear one sender, and some devices say everything on two topics.
    fn is_repeated_by(&mut self, field: &Field, arrival: &Arrival) -> bool {
        let is_repeat = self.last.as_ref().is_some_and(|last| {
            last.topic != arrival.topic
                && arrival.time - last.time <= REPEAT_WITHIN
                && is_same(&last.cell, &field.cell)
        });
        if !is_repeat {
            self.last = Some(LastCell {
                cell: field.cell.clone(),
                topic: arrival.topic.clone(),
                time: arrival.time,
            });
        }
        is_repeat
    }

    fn read(&mut self, field: &Field, values: &mut Vec<NamedValue>) {
        let number = NamedValue::of_number(field);
        self.has_had_number |= number.as_ref().is_some_and(|number| !number.value.is_nan());
        let is_state =
            is_word(&field.cell) && (!self.has_had_number || paired_reading(&field.cell).is_some());
        if is_state {
            self.states.note(&field.cell);
        }

        let names = self.states.channel_names(&field.name);
        if is_state || (!self.has_had_number && !names.is_empty()) {
            let readings = names.iter().zip(self.states.readings(&field.cell));
            values.extend(readings.map(|(name, reading)| NamedValue::new(name, reading)));
        } else if self.has_had_number {
            // A word in the place of a number is a failed reading.
            values.push(number.unwrap_or_else(|| NamedValue::new(&field.name, f64::NAN)));
        } else {
            values.extend(number);
        }
    }
}

/// `21.0` on one topic may be `21` on another.
fn is_same(one: &str, other: &str) -> bool {
    one == other
        || one
            .parse::<f64>()
            .is_ok_and(|number| Ok(number) == other.parse())
}
