//! A gateway's record that holds several devices' readings, each filed under its address.

use serde_json::{Map, Value};

use crate::field_names::NODE_IDS;
use crate::names::{is_one_of, key};
use crate::time_name::TimeName;

/// So much of an address ends a name, as in `ATC71a2c4`.
const SHARED_ENDING: usize = 6;

/// A record for each device with the gateway's time, and one of all else. `None` without devices.
pub(super) fn split(record: &Value) -> Option<Vec<Value>> {
    let members = record.as_object()?;
    if !members.iter().any(is_device) {
        return None;
    }
    let (devices, others): (Vec<_>, Vec<_>) = members.iter().partition(|&own| is_device(own));
    let cloned = |&(name, value): &(&String, &Value)| (name.clone(), value.clone());
    let times = others
        .iter()
        .filter(|(name, _)| TimeName::of(name).is_some());
    let times = Map::from_iter(times.map(cloned));

    let mut records = Vec::new();
    for (name, device) in devices {
        let mut record = times.clone();
        record.insert("device_name".to_owned(), name.as_str().into());
        record.extend(device.as_object()?.clone());
        records.push(record.into());
    }
    records.push(others.iter().map(cloned).collect());
    Some(records)
}

fn is_device((name, value): (&String, &Value)) -> bool {
    let is_its_address = |(field, id): (&String, &Value)| {
        let Some(id) = id.as_str().filter(|_| is_one_of(&key(field), NODE_IDS)) else {
            return false;
        };
        let id = key(id);
        let ending = id.get(id.len().saturating_sub(SHARED_ENDING)..);
        ending.is_some_and(|ending| !ending.is_empty() && key(name).ends_with(ending))
    };
    value
        .as_object()
        .is_some_and(|members| members.iter().any(is_its_address))
}
