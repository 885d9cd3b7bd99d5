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

/// After so many ids that are all new, they are taken for the messages' numbers.
const RUN_OF_SERIAL_NUMBERS: usize = 12;

/// A shorter text is a name or a radio's address. A UUID may be a message's.
const SHORTEST_UUID: usize = 20;

/// What the `id` means on each topic or port that has one.
#[derive(Default)]
pub(super) struct Senders(HashMap<CompactString, Ids>);

enum Ids {
    /// The messages so far wait until the meaning shows.
    Unknown(Vec<Waiting>),
    Known(IdMeaning),
}

struct Waiting {
    id: CompactString,
    arrival: Arrival,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum IdMeaning {
    Sender,
    MessageNumber,
}

/// The fields that may name a sender, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    NodeName,
    NodeId,
    Id,
    Name,
}

impl Senders {
    pub fn recall(&mut self, address: &str) {
        if let Some((shared, _)) = address.split_once('#') {
            self.0.insert(shared.into(), Ids::Known(IdMeaning::Sender));
        }
    }

    /// The arrivals that are ready, in order and each with its sender as its device. There are none
    /// while the meaning of their `id` is unknown.
    pub fn identify(&mut self, arrival: Arrival, roles: &mut Roles) -> Vec<Arrival> {
        if arrival.device.is_certain {
            return vec![arrival];
        }
        let fields = &arrival.fields;
        let has_node_id = fields.iter().any(|field| roles.of(field) == Role::NodeId);
        let doubtful_id = fields
            .iter()
            .find(|field| roles.of(field) == Role::DoubtfulNodeId && may_be_serial(field));

        let meaning = match doubtful_id.map(|field| field.cell.clone()) {
            Some(id) if has_node_id && small_number(&id).is_none() => IdMeaning::MessageNumber,
            Some(id) if self.0.len() < limits::SERIES => {
                let ids = self.0.entry(arrival.device.address.clone());
                return ids
                    .or_insert(Ids::Unknown(Vec::new()))
                    .identify(id, arrival, roles);
            }
            _ => IdMeaning::Sender,
        };
        vec![with_sender(arrival, meaning, roles)]
    }
}

impl Ids {
    fn identify(&mut self, id: CompactString, arrival: Arrival, roles: &mut Roles) -> Vec<Arrival> {
        let waiting = match self {
            Self::Known(meaning) => return vec![with_sender(arrival, *meaning, roles)],
            Self::Unknown(waiting) => waiting,
        };
        let is_senders = waiting
            .iter()
            .any(|earlier| comes_again_or_falls(&earlier.id, &id));
        waiting.push(Waiting { id, arrival });
        let meaning = if is_senders {
            IdMeaning::Sender
        } else if waiting.len() >= RUN_OF_SERIAL_NUMBERS {
            IdMeaning::MessageNumber
        } else {
            return Vec::new();
        };

        let ready = std::mem::take(waiting).into_iter();
        *self = Self::Known(meaning);
        ready
            .map(|ready| with_sender(ready.arrival, meaning, roles))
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

/// `None` if the field names no sender.
fn rank(field: &Field, id: IdMeaning, roles: &mut Roles) -> Option<Rank> {
    match roles.of(field) {
        _ if is_missing(&field.cell) => None,
        Role::NodeId if field.name.to_lowercase().ends_with("name") => Some(Rank::NodeName),
        Role::NodeId => Some(Rank::NodeId),
        Role::DoubtfulNodeId if id == IdMeaning::Sender || !may_be_serial(field) => Some(Rank::Id),
        Role::NodeName if field.name != TAG || !is_sensor_chip(&field.cell) => Some(Rank::Name),
        _ => None,
    }
}

/// All of a message's ids and names make its sender's address, and the best of them its name.
fn with_sender(mut arrival: Arrival, id: IdMeaning, roles: &mut Roles) -> Arrival {
    let fields = arrival.fields.iter();
    let mut names: Vec<_> = fields
        .filter_map(|field| Some((rank(field, id, roles)?, field.cell.as_str())))
        .collect();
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
    let name = if is_on_topic && (rank == Rank::Name || name == "0") {
        format_compact!("{shared_name}/{name}")
    } else {
        name.into()
    };
    arrival.device = Device::new(&format_compact!("{address}#{all}"), &name);
    arrival.is_wanted = false;
    arrival
}
