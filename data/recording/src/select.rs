//! Choosing channels by the names that people type.

use crate::names::{key, listed, shown, words};
use crate::{Dataset, NodeLog, Recording};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no channel called \"{}\". Choose from: {}", shown(.feature), listed(.channels))]
pub struct UnknownFeature {
    pub feature: String,
    pub channels: Vec<String>,
}

#[derive(Clone, Copy)]
pub(crate) struct ChannelName<'a> {
    pub node: &'a str,
    pub name: &'a str,
    pub unit: &'a str,
}

impl ChannelName<'_> {
    /// How loosely `feature` names this channel, from 0 for exactly.
    pub(crate) fn looseness(&self, feature: &str) -> Option<u8> {
        let (wanted, node, name) = (key(feature), key(self.node), key(self.name));
        let whole = |wanted: &str| {
            let bare = wanted.strip_suffix(&key(self.unit)).unwrap_or(wanted);
            [wanted, bare].iter().any(|&wanted| {
                wanted == name
                    || wanted == format!("{node}{name}")
                    || wanted == format!("{name}{node}")
            })
        };
        let ways: [&dyn Fn() -> bool; 5] = [
            &|| feature.trim().to_lowercase() == self.name.to_lowercase(),
            &|| whole(&wanted),
            // Home Assistant's `sensor.desk_temperature`.
            &|| {
                feature
                    .split_once('.')
                    .is_some_and(|(_, entity)| whole(&key(entity)))
            },
            &|| !wanted.is_empty() && words(self.name).ends_with(&words(feature)),
            &|| wanted == node,
        ];
        (0..)
            .zip(ways)
            .find_map(|(looseness, fits)| fits().then_some(looseness))
    }
}

/// The positions in `names` that `features` choose, in the order of `features`. No features choose all.
pub(crate) fn choose(
    names: &[ChannelName],
    features: &[String],
) -> Result<Vec<usize>, UnknownFeature> {
    if features.is_empty() {
        return Ok((0..names.len()).collect());
    }
    let (mut chosen, mut taken) = (Vec::new(), vec![false; names.len()]);
    for feature in features {
        let looseness: Vec<_> = names.iter().map(|name| name.looseness(feature)).collect();
        let Some(&closest) = looseness.iter().flatten().min() else {
            let several = names.iter().any(|name| name.node != names[0].node);
            let full = |name: &ChannelName| match several {
                true => format!("{}.{}", name.node, name.name),
                false => name.name.to_owned(),
            };
            let mut channels: Vec<_> = names.iter().map(full).collect();
            channels.dedup();
            return Err(UnknownFeature {
                feature: feature.clone(),
                channels,
            });
        };
        let fitting = (0..names.len()).filter(|&at| looseness[at] == Some(closest));
        chosen.extend(fitting.filter(|&at| !std::mem::replace(&mut taken[at], true)));
    }
    Ok(chosen)
}

impl Recording {
    /// The node of that name, in any letter case.
    pub fn node(&self, name: &str) -> Option<&NodeLog> {
        let exact = self.nodes.iter().find(|node| node.name == name);
        exact.or_else(|| self.nodes.iter().find(|node| key(&node.name) == key(name)))
    }

    /// The zone whose label `node` should learn.
    pub fn zone_of(&self, node: &NodeLog) -> Option<&crate::ZoneLog> {
        self.zones
            .iter()
            .find(|zone| Some(&zone.name) == node.zone.as_ref())
    }

    /// The positions of the node and of its channel for everything that `features` name, in their order.
    ///
    /// `Temp` names that channel of every node, `S1_Temp` or `S1.Temp` of one, and `S1` all of a node's
    /// channels, in any letter case. No features name every channel.
    pub fn find(&self, features: &[String]) -> Result<Vec<(usize, usize)>, UnknownFeature> {
        let (mut places, mut names) = (Vec::new(), Vec::new());
        for (at, node) in self.nodes.iter().enumerate() {
            for (position, channel) in node.channels.iter().enumerate() {
                places.push((at, position));
                names.push(ChannelName {
                    node: &node.name,
                    name: &channel.name,
                    unit: &channel.unit,
                });
            }
        }
        Ok(choose(&names, features)?
            .into_iter()
            .map(|at| places[at])
            .collect())
    }

    /// Keeps what [`find`](Self::find) finds, with nodes and their channels in the order of `features`.
    pub fn select(&mut self, features: &[String]) -> Result<(), UnknownFeature> {
        if features.is_empty() {
            return Ok(());
        }
        let mut kept: Vec<NodeLog> = Vec::new();
        let mut places = vec![None; self.nodes.len()];
        for (at, position) in self.find(features)? {
            let node = &mut self.nodes[at];
            let place = *places[at].get_or_insert_with(|| {
                let (name, zone, times) = (
                    node.name.clone(),
                    node.zone.take(),
                    std::mem::take(&mut node.times),
                );
                kept.push(NodeLog {
                    name,
                    zone,
                    times,
                    channels: Vec::new(),
                });
                kept.len() - 1
            });
            kept[place]
                .channels
                .push(std::mem::take(&mut node.channels[position]));
        }
        self.nodes = kept;
        Ok(())
    }
}

impl Dataset {
    /// Keeps the columns that `features` name, in that order even across nodes.
    pub fn select(&mut self, features: &[String]) -> Result<(), UnknownFeature> {
        let names = self.columns.iter().map(|it| ChannelName {
            node: &it.node,
            name: &it.name,
            unit: &it.unit,
        });
        let chosen = choose(&names.collect::<Vec<_>>(), features)?;
        let mut columns: Vec<_> = self.columns.drain(..).map(Some).collect();
        self.columns = chosen
            .into_iter()
            .filter_map(|at| columns[at].take())
            .collect();
        Ok(())
    }
}
