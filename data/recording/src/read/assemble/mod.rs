//! From the parts of all files to a recording.

mod agreement;
mod channel_nodes;
mod file_nodes;
mod hold;
mod merge;
mod staggered;
mod track;
mod true_time;
mod zones;

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::path::Path;

use jiff::tz::TimeZone;
pub use zones::place_in_zones;

use super::part::{Part, RawPart};
use super::{Problem, ReadOptions, Reader};
use crate::clean::clean_channel;
use crate::recording::UNNAMED_NODE;
use crate::select::{ChannelName, choose};
use crate::{NodeLog, Origin, Recording};

pub(super) fn recording(
    parts: Vec<RawPart>,
    paths: &[&Path],
    reader: &mut Reader,
) -> Result<Recording, Problem> {
    let options = reader.options;
    let (mut parts, time_zone) = true_time::arrange(parts, reader);

    file_nodes::name_nodes(&mut parts, paths, reader);
    if !options.one_node && options.name.is_none() {
        parts = channel_nodes::split_nodes(parts, reader);
    }
    let naming = Naming::of(&parts, options);
    if naming.nodes == Nodes::Joined {
        naming.prefix_channels(&mut parts);
    }

    keep_features(&mut parts, &naming, &options.features)?;
    if !options.raw {
        clean(&mut parts, &naming, &time_zone, reader);
    }
    hold::hold_changes(&mut parts, reader)?;

    let mut recording = Recording {
        zones: zones::from_labels(&parts),
        nodes: merge_nodes(parts, &naming, &time_zone, reader)?,
        time_zone,
        simulated: false,
    };
    if recording.covered().is_none() {
        return Err(Problem::NoReadings);
    }
    recording.select(&options.features)?;
    mark_simulated(&mut recording);
    Ok(recording)
}

/// Labels are simulated too where no channel is real.
fn mark_simulated(recording: &mut Recording) {
    let mut channels = recording.nodes.iter().flat_map(|node| &node.channels);
    recording.simulated = channels.clone().any(|channel| channel.simulated);
    if channels.all(|channel| channel.simulated) {
        for span in recording.zones.iter_mut().flat_map(|zone| &mut zone.spans) {
            span.origin = Origin::Simulated;
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Nodes {
    One,
    Several,
    /// Several, which the user wants as one.
    Joined,
}

/// What the nodes are to be called.
struct Naming<'a> {
    nodes: Nodes,
    default_name: &'a str,
}

impl<'a> Naming<'a> {
    fn of(parts: &[Part], options: &'a ReadOptions) -> Self {
        let names: HashSet<_> = parts
            .iter()
            .filter(|part| !part.channels.is_empty())
            .map(|part| part.node.as_deref().map(str::to_lowercase))
            .collect();
        let nodes = match names.len() {
            ..=1 => Nodes::One,
            _ if options.one_node => Nodes::Joined,
            _ => Nodes::Several,
        };
        let default_name = options.name.as_deref().unwrap_or(UNNAMED_NODE);
        Self {
            nodes,
            default_name,
        }
    }

    fn node_in_file<'p>(&'p self, part: &'p Part) -> &'p str {
        part.node.as_deref().unwrap_or(self.default_name)
    }

    fn node_in_recording<'p>(&'p self, part: &'p Part) -> &'p str {
        match self.nodes {
            Nodes::Joined => self.default_name,
            Nodes::One | Nodes::Several => self.node_in_file(part),
        }
    }

    fn prefix_channels(&self, parts: &mut [Part]) {
        for part in parts {
            let node = self.node_in_file(part).to_owned();
            for channel in &mut part.channels {
                channel.name = format!("{node}_{}", channel.name);
            }
        }
    }
}

/// Drops the other channels early, so that they cost no memory and cause no errors.
fn keep_features(parts: &mut [Part], naming: &Naming, features: &[String]) -> Result<(), Problem> {
    let mut names = Vec::new();
    for part in &*parts {
        let node = naming.node_in_file(part);
        names.extend(
            part.channels
                .iter()
                .map(|channel| ChannelName::of(node, channel)),
        );
    }
    if names.is_empty() {
        return Err(Problem::NoChannels);
    }

    let chosen: HashSet<_> = choose(&names, features)?.into_iter().collect();
    let mut are_chosen = (0..).map(|position| chosen.contains(&position));
    for part in parts {
        part.channels.retain(|_| are_chosen.next() == Some(true));
    }
    Ok(())
}

fn clean(parts: &mut [Part], naming: &Naming, time_zone: &TimeZone, reader: &mut Reader) {
    for part in parts {
        let node = part
            .node
            .as_deref()
            .filter(|_| naming.nodes == Nodes::Several);
        for channel in &mut part.channels {
            clean_channel(channel, node, &part.times, time_zone, &mut reader.findings);
        }
    }
}

fn merge_nodes(
    mut parts: Vec<Part>,
    naming: &Naming,
    time_zone: &TimeZone,
    reader: &mut Reader,
) -> Result<Vec<NodeLog>, Problem> {
    parts.retain(|part| !part.channels.is_empty());
    let mut nodes = Vec::new();
    for parts in grouped(parts, |part| naming.node_in_recording(part).to_lowercase()) {
        let name = naming.node_in_recording(&parts[0]).to_owned();
        nodes.push(merge::node(name, parts, time_zone, &mut reader.findings)?);
    }
    Ok(nodes)
}

/// The items that have each key, in the order in which the keys first come.
fn grouped<T, Key: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    key_of: impl Fn(&T) -> Key,
) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    let mut positions = HashMap::new();
    for item in items {
        let position = *positions.entry(key_of(&item)).or_insert(groups.len());
        match groups.get_mut(position) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}
