//! `nodes.toml`: the nodes that the lab knows, and what each should run.

mod alert;
mod assignment;
mod board;
mod channel;
mod history;
mod joining;
mod node;
mod placement;
mod removal;
mod vitals;

use std::collections::HashSet;
use std::path::Path;

pub use alert::{Alert, AlertKind};
pub use board::{BoardEntry, BoardLimits, Via};
pub use channel::{ChannelEntry, LetterCase};
pub use history::NodeHistory;
pub use joining::JoinError;
pub use node::{NodeEntry, NodeNumber};
pub use removal::TOPIC_SOURCE;
use serde::{Deserialize, Serialize};
pub use vitals::NodeVitals;

use crate::error::{ContentError, LabError, Result};
use crate::files::{read_text, replace_file};
use crate::names;

/// More than a building has. It bounds what a faulty sender can make the sink hold.
pub const MAX_NODES: usize = 5_000;

const HEADING: &str = "# Tacit rewrites this file. Change it with `tacit node`.";

/// What a name leaves free for a suffix such as `-4999`.
const SUFFIX_LENGTH: usize = 6;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Roster {
    /// No number up to this one is given again, even if its node is gone.
    #[serde(default)]
    pub last_number: NodeNumber,
    #[serde(default)]
    pub nodes: Vec<NodeEntry>,
    /// They keep their numbers and their samples, and whatever they send is dropped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<NodeEntry>,
}

impl Roster {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let roster: Self = toml::from_str(&read_text(path)?).map_err(LabError::broken(path))?;
        roster.check().map_err(LabError::broken(path))?;
        Ok(roster)
    }

    pub(crate) fn write(&mut self, path: &Path) -> Result<()> {
        self.last_number = self.highest_number();
        let text = format!("{HEADING}\n\n{}", toml::to_string(self)?);
        replace_file(path, text.as_bytes())
    }

    fn check(&self) -> Result<(), ContentError> {
        let mut numbers = HashSet::new();
        for node in self.all_nodes() {
            if !numbers.insert(node.number) {
                return Err(ContentError::RepeatedNodeNumber(node.number.0));
            }
            names::check("node", &node.name)?;
            node.calibrations.check()?;
            if let Some(settings) = node.settings() {
                settings.check()?;
            }
        }
        Ok(())
    }

    pub fn position(&self, name: &str) -> Result<usize> {
        self.find(name).ok_or_else(|| LabError::UnknownNode {
            name: name.to_owned(),
            known: names::listed(self.nodes.iter().map(|node| node.name.as_str())),
        })
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.nodes
            .iter()
            .position(|node| names::same(&node.name, name))
    }

    pub fn node(&self, name: &str) -> Result<&NodeEntry> {
        Ok(&self.nodes[self.position(name)?])
    }

    /// The positions of the named nodes, or with no names, of all that are in use.
    pub fn positions(&self, names: &[String]) -> Result<Vec<usize>> {
        if names.is_empty() {
            let all = 0..self.nodes.len();
            return Ok(all
                .filter(|&position| self.nodes[position].is_in_use())
                .collect());
        }
        names.iter().map(|name| self.position(name)).collect()
    }

    /// The removed ones too.
    pub fn all_nodes(&self) -> impl Iterator<Item = &NodeEntry> {
        self.nodes.iter().chain(&self.removed)
    }

    fn highest_number(&self) -> NodeNumber {
        let numbers = self.all_nodes().map(|node| node.number);
        numbers.fold(self.last_number, NodeNumber::max)
    }

    pub fn next_number(&self) -> NodeNumber {
        NodeNumber(self.highest_number().0 + 1)
    }

    /// `wanted` as a name that no node has yet.
    pub fn free_name(&self, wanted: &str) -> String {
        let shortened: String = wanted
            .chars()
            .take(names::MAX_NAME - SUFFIX_LENGTH)
            .collect();
        let is_taken = |name: &str| name.is_empty() || self.find(name).is_some();
        let free = names::unique(&names::sanitise(&shortened), is_taken);
        names::sanitise(&free)
    }
}
