//! Choosing channels by the names that people type.

use std::collections::HashMap;
use std::mem;

use itertools::Itertools;

use crate::names::{key, listed, shown, words};
use crate::{Channel, NodeLog, Recording};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no channel called \"{}\". Choose from: {}", shown(.feature), listed(.channels))]
pub struct UnknownFeature {
    pub feature: String,
    pub channels: Vec<String>,
}

/// The ways in which a feature may name a channel, the closest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    /// But for letter case.
    Exact,
    /// With other punctuation, or with its node or unit.
    Respelled,
    /// The same after a domain, as in Home Assistant's `sensor.desk_temperature`.
    Entity,
    LastWords,
    /// It names the node, and so all of its channels.
    WholeNode,
}

#[derive(Clone, Copy)]
pub(crate) struct ChannelName<'a> {
    pub node: &'a str,
    pub name: &'a str,
    pub unit: &'a str,
}

impl<'a> ChannelName<'a> {
    pub fn of(node: &'a str, channel: &'a Channel) -> Self {
        Self {
            node,
            name: &channel.name,
            unit: &channel.unit,
        }
    }

    pub fn fit(self, feature: &str) -> Option<Fit> {
        let wanted = key(feature);
        if feature.trim().to_lowercase() == self.name.to_lowercase() {
            Some(Fit::Exact)
        } else if self.has_key(&wanted) {
            Some(Fit::Respelled)
        } else if let Some((_, entity)) = feature.split_once('.')
            && self.has_key(&key(entity))
        {
            Some(Fit::Entity)
        } else if !wanted.is_empty() && words(self.name).ends_with(&words(feature)) {
            Some(Fit::LastWords)
        } else if wanted == key(self.node) {
            Some(Fit::WholeNode)
        } else {
            None
        }
    }

    fn has_key(self, wanted: &str) -> bool {
        let node = key(self.node);
        let name = key(self.name);
        let without_unit = wanted.strip_suffix(&key(self.unit)).unwrap_or(wanted);
        [format!("{node}{name}"), format!("{name}{node}"), name]
            .iter()
            .any(|spelling| spelling == wanted || spelling == without_unit)
    }
}

/// The positions in `names` that `features` choose, in their order. No features choose all.
pub(crate) fn choose(
    names: &[ChannelName],
    features: &[String],
) -> Result<Vec<usize>, UnknownFeature> {
    if features.is_empty() {
        return Ok((0..names.len()).collect());
    }
    let mut chosen = Vec::new();
    for feature in features {
        let fits: Vec<_> = names.iter().map(|name| name.fit(feature)).collect();
        let Some(&closest) = fits.iter().flatten().min() else {
            return Err(unknown(feature, names));
        };
        chosen.extend((0..names.len()).filter(|&position| fits[position] == Some(closest)));
    }

    Ok(chosen.into_iter().unique().collect())
}

fn unknown(feature: &str, names: &[ChannelName]) -> UnknownFeature {
    let has_several_nodes = names.iter().any(|name| name.node != names[0].node);
    let mut channels = Vec::new();
    for ChannelName { node, name, .. } in names {
        if has_several_nodes {
            channels.push(format!("{node}.{name}"));
        } else {
            channels.push(name.to_string());
        }
    }
    channels.dedup();
    UnknownFeature {
        feature: feature.to_owned(),
        channels,
    }
}

impl NodeLog {
    /// The position of the one channel that `name` means, as a feature would.
    pub fn channel_called(&self, name: &str) -> Option<usize> {
        let channels = self.channels.iter();
        let names: Vec<_> = channels
            .map(|channel| ChannelName::of(&self.name, channel))
            .collect();
        match choose(&names, &[name.to_owned()]).ok()?[..] {
            [only] => Some(only),
            _ => None,
        }
    }
}

impl Recording {
    /// Keeps what `features` name, with nodes and their channels in that order.
    ///
    /// `Temp` names that channel of every node, `S1_Temp` or `S1.Temp` of one, and `S1` all of a
    /// node's channels, in any letter case. No features name every channel.
    pub fn select(&mut self, features: &[String]) -> Result<(), UnknownFeature> {
        if features.is_empty() {
            return Ok(());
        }
        let mut kept: Vec<NodeLog> = Vec::new();
        let mut new_positions = HashMap::new();
        for (node, channel) in find_channels(&self.nodes, features)? {
            let position = *new_positions.entry(node).or_insert(kept.len());
            let node = &mut self.nodes[node];
            if position == kept.len() {
                kept.push(NodeLog {
                    name: mem::take(&mut node.name),
                    zone: node.zone.take(),
                    earlier_zones: mem::take(&mut node.earlier_zones),
                    times: mem::take(&mut node.times),
                    channels: Vec::new(),
                });
            }
            kept[position]
                .channels
                .push(mem::take(&mut node.channels[channel]));
        }
        self.nodes = kept;
        Ok(())
    }
}

/// The positions of the node and of its channel, for each that [`Recording::select`] would keep.
pub fn find_channels(
    nodes: &[NodeLog],
    features: &[String],
) -> Result<Vec<(usize, usize)>, UnknownFeature> {
    let mut places = Vec::new();
    let mut names = Vec::new();
    for (node_position, node) in nodes.iter().enumerate() {
        for (position, channel) in node.channels.iter().enumerate() {
            places.push((node_position, position));
            names.push(ChannelName::of(&node.name, channel));
        }
    }
    let chosen = choose(&names, features)?.into_iter();
    Ok(chosen.map(|position| places[position]).collect())
}
