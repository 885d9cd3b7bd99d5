//! Taking nodes out of the lab, and back in.

use std::collections::HashSet;

use color_eyre::eyre::{Result, ensure};
use tacit_lab::{MAX_NODES, NodeEntry, NodeNumber};

use crate::collector::{Collector, Done, Removal, programs};

impl Collector {
    pub(super) fn remove_nodes(&mut self, nodes: &[NodeNumber]) -> Result<Done> {
        let numbers = HashSet::from_iter(nodes.iter().copied());
        let is_meant = |node: &&NodeEntry| numbers.contains(&node.number);
        let mut roster = self.lab.roster.clone();
        let config = &self.lab.config;
        let mut meant = roster.nodes.iter().filter(is_meant);
        let had_strays = meant.any(|node| node.is_from_wildcard(config));
        let wildcards = config
            .wildcards()
            .filter(|_| had_strays)
            .map(str::to_owned)
            .collect();

        let names = roster.remove(&numbers);
        ensure!(!names.is_empty(), "there is no node to remove");
        self.adopt_roster(roster)?;

        self.links.forget_refusals();
        // Whoever goes on to delete their samples must find them all.
        self.write_files()?;
        Ok(Done::Removed(Removal {
            nodes: names,
            wildcards,
        }))
    }

    pub(super) fn restore_nodes(&mut self, nodes: &[NodeNumber]) -> Result<Done> {
        let mut roster = self.lab.roster.clone();
        let names = roster.restore(&HashSet::from_iter(nodes.iter().copied()));
        ensure!(!names.is_empty(), "there is no node to restore");
        ensure!(
            roster.chosen_count(&self.lab.config) <= MAX_NODES,
            "a lab holds at most {MAX_NODES} nodes. Restore fewer, or remove others first"
        );
        self.adopt_roster(roster)?;
        programs::register_assigned_models(&self.lab, &mut self.sink, &mut self.warnings);
        self.links.forget_refusals();
        Ok(Done::Restored(names))
    }
}
