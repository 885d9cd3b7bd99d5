//! What a topic says of the message on it.

use super::{Device, Field, Form, Message};
use crate::field_names::UNITS;
use crate::names::{is_one_of, key};
use crate::quantity::Quantity;

/// A topic names a device. Where it carries one reading, its last level names the channel instead.
pub(super) fn name_by_topic(topic: &str, message: &mut Message, has_rule: bool) {
    let (parent, last_level) = topic.rsplit_once('/').unwrap_or((topic, topic));
    let is_named_by_topic = |field: &Field| {
        let name = key(&field.name);
        let has_no_name = is_one_of(&name, "value val v") && Quantity::named(last_level).is_some();
        !has_rule && (has_no_name || name == key(last_level))
    };
    let form = message.form;
    let mut readings = message
        .fields
        .iter_mut()
        .filter(|field| form != Form::Record || !is_unit_or_time(field));

    let mut device = topic;
    match (readings.next(), readings.next(), readings.next()) {
        (Some(only), None, _) if form == Form::Single || is_named_by_topic(only) => {
            only.name = last_level.into();
            device = parent;
        }
        (Some(first), Some(second), None) if form == Form::Bare => {
            first.name = "x".into();
            second.name = "y".into();
        }
        _ => {}
    }
    message.device = Some(Device::new(device, device));
}

fn is_unit_or_time(field: &Field) -> bool {
    is_one_of(&key(&field.name), UNITS) || field.is_time()
}
