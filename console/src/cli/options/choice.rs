//! The options that choose among the nodes and channels on a sketch's port or on topics.

use color_eyre::eyre::{Result, ensure};
use tacit_lab::links::{Choice, EVERY_NODE, Speaker};
use tacit_lab::{Lab, names};

#[derive(clap::Args)]
pub struct ChoiceArgs {
    /// Take only this node from --text or --topic, and any others that are named so
    #[arg(long, value_name = "NAME")]
    node: Vec<String>,

    /// Leave this node out
    #[arg(long, value_name = "NAME")]
    skip_node: Vec<String>,

    /// Leave this channel out, of every node or of one
    #[arg(long, value_name = "[NODE:]CHANNEL")]
    skip_channel: Vec<String>,

    /// Forget which nodes and channels were chosen on the link
    #[arg(long)]
    take_all: bool,
}

impl ChoiceArgs {
    pub fn is_given(&self) -> bool {
        let lists = [&self.node, &self.skip_node, &self.skip_channel];
        self.take_all || lists.iter().any(|list| !list.is_empty())
    }

    /// Adds to what was chosen before. `places` are the port or the topics that `--node` is for.
    pub fn apply(&self, choice: &mut Choice, places: &[String], lab: &Lab) -> Result<()> {
        ensure!(
            !places.is_empty() || !self.is_given(),
            "there is nothing to choose from. Give --text PORT or --topic TOPIC too"
        );
        if self.take_all {
            *choice = Choice::default();
        }
        for name in &self.node {
            let node = source_or_name(lab, name)?;
            for place in places {
                choice.name_for(place, &Speaker::new(node, name));
            }
        }
        for name in &self.skip_node {
            let node = source_or_name(lab, name)?;
            choice.forget(&Speaker::new(node, name));
            choice.skip_nodes.push(node.to_owned());
        }
        for given in &self.skip_channel {
            let (node, channel) = match given.rsplit_once(':') {
                Some((name, channel)) => (source_or_name(lab, name)?, channel),
                None => (EVERY_NODE, given.as_str()),
            };
            names::check("channel", channel)?;
            choice.skip_channel(node, name_on_device(lab, node, channel));
        }
        Ok(())
    }
}

/// One of the lab's nodes is kept by its source, which outlasts a new name.
fn source_or_name<'a>(lab: &'a Lab, name: &'a str) -> Result<&'a str> {
    ensure!(!name.is_empty(), "a node's name cannot be empty");
    let known = lab.roster.node(name).ok();
    Ok(known
        .and_then(|node| node.source.as_deref())
        .unwrap_or(name))
}

/// A channel that has joined an imported one goes by that one's name in the lab.
fn name_on_device<'a>(lab: &'a Lab, source: &str, channel: &'a str) -> &'a str {
    let mut nodes = lab.roster.nodes.iter();
    let node = nodes.find(|node| node.source.as_deref() == Some(source));
    let known = node.and_then(|node| Some(&node.channels[node.channel_position(channel)?]));
    known.map_or(channel, |known| known.sent_name())
}
