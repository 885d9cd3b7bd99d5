//! Which of a source's nodes each model runs on.

use std::str::FromStr;

use itertools::Itertools;
use tacit_recording::text::same_name;
use tacit_recording::{NodeLog, Recording};

use super::{PredictError, Source};
use crate::model_file::{ModelFile, NodeModel};
use crate::text;

/// `theirs=ours`: what the source calls a node or a channel, and what the models do.
#[derive(Clone, Debug)]
pub struct Rename {
    theirs: String,
    ours: String,
}

impl FromStr for Rename {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text
            .split_once('=')
            .map(|(theirs, ours)| (theirs.trim(), ours.trim()))
        {
            Some((theirs, ours)) if !theirs.is_empty() && !ours.is_empty() => Ok(Self {
                theirs: theirs.to_owned(),
                ours: ours.to_owned(),
            }),
            _ => Err("give the source's name and then the model's, as in lux=Light"),
        }
    }
}

impl Source {
    /// All at once, so that two names can be swapped. What already had a new name gets the old one.
    pub fn rename(&mut self, renames: &[Rename]) -> Result<(), PredictError> {
        let names = self.recording.nodes.iter().flat_map(|node| {
            let channels = node.channels.iter().map(|channel| &channel.name);
            [&node.name].into_iter().chain(channels)
        });
        let found = names.unique().cloned().collect_vec();
        let is_known = |rename: &&Rename| found.iter().any(|name| same_name(name, &rename.theirs));
        if let Some(unknown) = renames.iter().find(|rename| !is_known(rename)) {
            let name = unknown.theirs.clone();
            return Err(PredictError::NothingToRename { name, found });
        }

        let renamed = |name: &str| {
            let forth = renames
                .iter()
                .find(|rename| same_name(&rename.theirs, name));
            let back = || renames.iter().find(|rename| same_name(&rename.ours, name));
            let new = forth
                .map(|rename| &*rename.ours)
                .or_else(|| Some(&back()?.theirs));
            new.unwrap_or(name).to_owned()
        };
        for node in &mut self.recording.nodes {
            node.name = renamed(&node.name);
            for channel in &mut node.channels {
                channel.name = renamed(&channel.name);
            }
        }
        let empty_rows = std::mem::take(&mut self.empty_rows).into_iter();
        self.empty_rows = empty_rows
            .map(|(node, times)| (renamed(&node), times))
            .collect();
        Ok(())
    }
}

/// Nodes go by their names, but a lone model also takes the one node that it could be meant for.
/// The members of zones' models are found later, and only count against an error here.
pub(super) fn pair<'a>(
    file: &'a ModelFile,
    recording: &'a Recording,
    notes: &mut Vec<String>,
) -> Result<Vec<(&'a NodeModel, &'a NodeLog)>, PredictError> {
    let mut pairs = Vec::new();
    let mut absent = Vec::new();
    for model in &file.nodes {
        match recording.node(&model.name) {
            Some(log) => pairs.push((model, log)),
            None => absent.push(model.name.clone()),
        }
    }
    let mut has_a_member = false;
    for (_, saved) in file.zone_models() {
        let members = saved.model.members.iter().map(|member| &member.node);
        if members.clone().any(|node| recording.node(node).is_some()) {
            has_a_member = true;
        } else {
            absent.extend(members.cloned());
        }
    }
    if has_a_member || !pairs.is_empty() {
        if !absent.is_empty() {
            notes.push(format!(
                "Left out, since the source has no such node: {}.",
                text::list(&absent)
            ));
        }
        return Ok(pairs);
    }

    if let [model] = &file.nodes[..]
        && file.zone_models().next().is_none()
        && let Some(log) = only_node_for(model, recording)
    {
        notes.push(format!(
            "The model of `{}` runs on `{}`.",
            model.name, log.name
        ));
        return Ok(vec![(model, log)]);
    }
    Err(PredictError::NoNodeMatches {
        wanted: absent,
        found: recording.nodes.iter().map(|log| log.name.clone()).collect(),
    })
}

fn only_node_for<'a>(node: &NodeModel, recording: &'a Recording) -> Option<&'a NodeLog> {
    if let [only] = &recording.nodes[..] {
        return Some(only);
    }
    let inputs = &node.model.inputs;
    let has_inputs = |log: &&NodeLog| {
        inputs
            .iter()
            .all(|input| log.channel_called(&input.name).is_some())
    };
    let able = recording.nodes.iter().filter(has_inputs);
    able.exactly_one().ok()
}
