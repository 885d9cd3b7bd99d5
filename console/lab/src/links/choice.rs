//! Which nodes and channels a link takes, of all that other people's devices say on it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::names;

/// Stands for all nodes in [`Choice::skip_channels`].
pub const EVERY_NODE: &str = "*";

/// A node is given by its `source`, or by the name that it would get. By default all is taken.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Choice {
    /// The ports and topics that take no nodes but these.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub only: BTreeMap<String, Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skip_nodes: Vec<String>,
    /// By node, or for [`EVERY_NODE`].
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub skip_channels: BTreeMap<String, Vec<String>>,
}

/// A device, by both the things that a choice may call it.
pub struct Speaker<'a> {
    source: &'a str,
    name: String,
}

impl<'a> Speaker<'a> {
    pub fn new(source: &'a str, name: &str) -> Self {
        let name = names::sanitise(name);
        Self { source, name }
    }

    fn is(&self, node: &str) -> bool {
        node == self.source || names::same(&self.name, node)
    }
}

impl Choice {
    pub fn is_everything(&self) -> bool {
        *self == Self::default()
    }

    /// Whether a port or topic takes whoever speaks on it.
    pub fn is_open(&self, place: &str) -> bool {
        !self.only.contains_key(place)
    }

    /// `places` are the link's port, or those of its topics on which it speaks.
    pub fn takes<'a>(&self, speaker: &Speaker, mut places: impl Iterator<Item = &'a str>) -> bool {
        let takes_it = |place| {
            let only = self.only.get(place);
            only.is_none_or(|nodes| nodes.iter().any(|node| speaker.is(node)))
        };
        !self.skips_node(speaker) && places.any(takes_it)
    }

    pub fn skips_node(&self, speaker: &Speaker) -> bool {
        self.skip_nodes.iter().any(|node| speaker.is(node))
    }

    /// `channel` is as the device calls it.
    pub fn skips_channel(&self, speaker: &Speaker, channel: &str) -> bool {
        let mut lists = self.skip_channels.iter();
        lists.any(|(node, skipped)| {
            (node == EVERY_NODE || speaker.is(node))
                && skipped.iter().any(|own| is_channel(channel, own))
        })
    }

    /// From now on `place` takes only the nodes that are named for it, and this is one.
    pub fn name_for(&mut self, place: &str, speaker: &Speaker) {
        self.skip_nodes.retain(|node| !speaker.is(node));
        let nodes = self.only.entry(place.to_owned()).or_default();
        if !nodes.iter().any(|node| speaker.is(node)) {
            nodes.push(speaker.source.to_owned());
        }
    }

    /// Takes it off every list of nodes.
    pub fn forget(&mut self, speaker: &Speaker) {
        for nodes in self.only.values_mut().chain([&mut self.skip_nodes]) {
            nodes.retain(|node| !speaker.is(node));
        }
    }

    pub fn skip_channel(&mut self, node: &str, channel: &str) {
        let skipped = self.skip_channels.entry(node.to_owned()).or_default();
        if !skipped.iter().any(|own| is_channel(channel, own)) {
            skipped.push(field_of(channel).to_owned());
        }
    }

    /// If it was skipped for every node, it stays so for the `others`.
    pub fn take_channel<'a>(
        &mut self,
        speaker: &Speaker,
        channel: &str,
        others: impl Iterator<Item = &'a str>,
    ) {
        let mut was_skipped_for_all = false;
        self.skip_channels.retain(|node, skipped| {
            let before = skipped.len();
            if node == EVERY_NODE || speaker.is(node) {
                skipped.retain(|own| !is_channel(channel, own));
            }
            was_skipped_for_all |= node == EVERY_NODE && skipped.len() < before;
            !skipped.is_empty()
        });
        if was_skipped_for_all {
            others.for_each(|node| self.skip_channel(node, channel));
        }
    }
}

/// The states of one field, such as `mode=heat` and `mode=cool`, are taken or skipped together.
fn field_of(channel: &str) -> &str {
    channel.rsplit_once('=').map_or(channel, |(field, _)| field)
}

fn is_channel(on_device: &str, given: &str) -> bool {
    let (on_device, given) = (field_of(on_device), field_of(given));
    names::same(on_device, given) || names::same(&names::sanitise(on_device), given)
}
