//! The list of receivers that a network adds to a message.

use super::Field;
use crate::field_names::last_key;
use crate::names::is_one_of;
use crate::number::is_missing;

const LISTS: [&str; 7] = [
    "rxInfo",
    "rx_metadata",
    "gateways",
    "gws",
    "hotspots",
    "Lrrs",
    "txInfo",
];

/// What is kept of the receivers, with the keys that networks have for it.
const KEPT: [(&str, &str); 2] = [("rssi", "rssi lrrrssi"), ("snr", "snr lorasnr lsnr lrrsnr")];

pub(crate) fn is_list_of_gateways(name: &str) -> bool {
    LISTS.contains(&name)
}

/// Takes the receivers' ids, positions and clocks out of `fields`. Returns the best signal that any
/// had, and the first one's time if the message has no other.
pub(super) fn take_details(fields: &mut Vec<Field>) -> Vec<Field> {
    let is_of_receiver = |field: &mut Field| {
        let parents = field.name.rsplit_once('.').map(|(parents, _)| parents);
        parents.is_some_and(|parents| parents.split('.').any(is_list_of_gateways))
    };
    let details = Vec::from_iter(fields.extract_if(.., is_of_receiver));
    let best = |&(name, keys): &(&str, &str)| {
        let own = details
            .iter()
            .filter(|field| is_one_of(&last_key(&field.name), keys));
        let best = own
            .filter_map(|field| field.cell.parse().ok())
            .max_by(f64::total_cmp)?;
        Some(Field::new(name, best.to_string()))
    };

    let time = details
        .iter()
        .find(|field| last_key(&field.name) == "time" && !is_missing(&field.cell))
        .filter(|_| !fields.iter().any(Field::is_time))
        .map(|field| Field::new("gateway_time", field.cell.clone()));
    KEPT.iter().filter_map(best).chain(time).collect()
}
