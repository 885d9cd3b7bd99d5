//! Records that hold several measurements, each with its own time.

use serde_json::{Map, Value};

use super::is_list_of_gateways;
use crate::names::{is_one_of, key};
use crate::time_name::TimeName;

/// Any other name of a list, with nothing beside it, is taken for a device's name.
const WORDS_FOR_LISTS: &str = "data readings measurements measures samples values records items \
    events results rows entries observations telemetry history log logs batch payload feeds";

/// One record for each measurement, with what stood beside its list. `None` without such a list.
pub(super) fn split(record: &Value) -> Option<Vec<Value>> {
    let members = record.as_object()?;
    if !members.iter().any(is_list_of_measurements) {
        return None;
    }
    let (lists, beside): (Vec<_>, Vec<_>) = members
        .iter()
        .partition(|&member| is_list_of_measurements(member));
    let beside: Map<_, _> = beside
        .into_iter()
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect();
    let mut records = Vec::new();
    for (name, list) in lists {
        let mut shared = beside.clone();
        if shared.is_empty() && !is_one_of(&key(name), WORDS_FOR_LISTS) {
            shared.insert("device".to_owned(), name.as_str().into());
        }
        // The batch's own time is that of its upload.
        shared.retain(|name, value| TimeName::of(name).is_none() && !value.is_array());
        for item in list.as_array()?.iter().filter_map(Value::as_object) {
            records.push(shared.clone().into_iter().chain(item.clone()).collect());
        }
    }
    Some(records)
}

fn is_list_of_measurements((name, value): (&String, &Value)) -> bool {
    let has_time = |item: &Value| {
        item.as_object()
            .is_some_and(|item| item.keys().any(|name| TimeName::of(name).is_some()))
    };
    let items = value.as_array().filter(|items| !items.is_empty());
    items.is_some_and(|items| items.iter().all(has_time)) && !is_list_of_gateways(name)
}
