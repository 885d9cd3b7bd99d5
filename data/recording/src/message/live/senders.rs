//! Telling apart the senders that share a topic or a port.

use std::collections::HashMap;

use compact_str::{CompactString, CompactStringExt, format_compact};

use super::Arrival;
use super::role::{Role, Roles};
use crate::limits;
use crate::message::sketch::TAG;
use crate::message::{Device, Field};
use crate::names::is_sensor_chip;
use crate::number::is_missing;

/// So many ids that are all new number the messages.
const RUN_OF_SERIAL_NUMBERS: usize = 12;

/// A shorter text is a name or a radio's address. A UUID may be a message's.
const SHORTEST_UUID: usize = 20;

/// What the `id` is on each topic or port that has one.
#[derive(Default)]
pub(super) struct Senders(HashMap<CompactString, Ids>);

enum Ids {
    /// The messages that wait until it shows, each with its id.
    Unknown(Vec<(CompactString, Arrival)>),
    OfSenders,
    OfMessages,
}

/// The fields that may name a sender, the most telling first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Telling {
    NodeName,
    NodeId,
    Id,
    Name,
}

impl Senders {
    pub fn recall(&mut self, address: &str) {
        if let Some((shared, _)) = address.split_once('#') {
            self.0.insert(shared.into(), Ids::OfSenders);
        }
    }

    /// Gives it back with its own device, after any that waited for it. It may have to wait itself.
    pub fn sort(&mut self, arrival: Arrival, roles: &mut Roles) -> Vec<Arrival> {
        if arrival.device.is_certain {
            return vec![arrival];
        }
        let has_node_id = arrival
            .fields
            .iter()
            .any(|field| roles.of(field) == Role::NodeId);
        let doubtful = arrival
            .fields
            .iter()
            .find(|field| roles.of(field) == Role::DoubtfulNodeId && may_be_serial(field));
        if has_node_id && doubtful.is_some_and(|field| small_number(&field.cell).is_none()) {
            return vec![with_sender(arrival, false, roles)];
        }
        let Some(id) = doubtful
            .map(|field| field.cell.clone())
            .filter(|_| self.0.len() < limits::SERIES)
        else {
            return vec![with_sender(arrival, true, roles)];
        };

        let ids = self
            .0
            .entry(arrival.device.address.clone())
            .or_insert(Ids::Unknown(Vec::new()));
        let Ids::Unknown(waiting) = ids else {
            return vec![with_sender(arrival, matches!(ids, Ids::OfSenders), roles)];
        };
        let are_senders = waiting
            .iter()
            .any(|(earlier, _)| comes_again_or_falls(earlier, &id));
        waiting.push((id, arrival));
        if !are_senders && waiting.len() < RUN_OF_SERIAL_NUMBERS {
            return Vec::new();
        }
        let waiting = std::mem::take(waiting).into_iter();
        *ids = if are_senders {
            Ids::OfSenders
        } else {
            Ids::OfMessages
        };
        waiting
            .map(|(_, arrival)| with_sender(arrival, are_senders, roles))
            .collect()
    }
}

fn may_be_serial(field: &Field) -> bool {
    field.cell.len() >= SHORTEST_UUID || field.cell.parse::<u64>().is_ok()
}

fn small_number(id: &str) -> Option<u8> {
    id.parse().ok()
}

/// Senders' small numbers come in any order. Random ids of messages do too, but they are long.
fn comes_again_or_falls(earlier: &str, id: &str) -> bool {
    earlier == id
        || small_number(earlier)
            .zip(small_number(id))
            .is_some_and(|(earlier, id)| id < earlier)
}

/// All the ids and names in it make its address, and the most telling one its name.
fn with_sender(mut arrival: Arrival, are_ids_senders: bool, roles: &mut Roles) -> Arrival {
    let mut names = Vec::new();
    for field in &arrival.fields {
        let rank = match roles.of(field) {
            _ if is_missing(&field.cell) => continue,
            Role::NodeId if field.name.to_lowercase().ends_with("name") => Telling::NodeName,
            Role::NodeId => Telling::NodeId,
            Role::DoubtfulNodeId if are_ids_senders || !may_be_serial(field) => Telling::Id,
            Role::NodeName if field.name != TAG || !is_sensor_chip(&field.cell) => Telling::Name,
            _ => continue,
        };
        names.push((rank, field.cell.as_str()));
    }
    names.sort();
    let Some(&(rank, name)) = names.first() else {
        return arrival;
    };

    let Device {
        address,
        name: shared_name,
        ..
    } = &arrival.device;
    let is_on_topic = !arrival.topic.is_empty();
    if is_on_topic && names.len() == 1 && address.split('/').any(|level| level == name) {
        return arrival;
    }
    let all = names
        .iter()
        .map(|(_, name)| name.to_lowercase())
        .join_compact("-");
    // `dht22` or `0` says less than a topic does.
    let name = match is_on_topic && (rank == Telling::Name || name == "0") {
        true => format_compact!("{shared_name}/{name}"),
        false => name.into(),
    };
    arrival.device = Device::new(&format_compact!("{address}#{all}"), &name);
    arrival.is_wanted = false;
    arrival
}
