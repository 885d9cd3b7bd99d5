//! Taking nodes out of the lab, and back in.

use std::collections::HashSet;

use color_eyre::eyre::{Result, WrapErr, ensure};
use tacit_lab::{MAX_NODES, NodeEntry, NodeNumber};

use super::roster_editor::RosterEditor;
use super::{Collector, Done, Removal, Samples, uploading};

impl Collector {
    pub(super) fn remove_nodes(&mut self, nodes: &[NodeNumber], samples: Samples) -> Result<Done> {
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
        self.adopt_roster(RosterEditor::new(&roster))?;

        if samples == Samples::Delete {
            self.delete_samples(&numbers)
                .wrap_err("the nodes are removed, but some of their samples are left")?;
        }
        Ok(Done::Removed(Removal {
            nodes: names,
            samples,
            wildcards,
        }))
    }

    fn delete_samples(&mut self, numbers: &HashSet<NodeNumber>) -> Result<()> {
        // Rows that still waited would make their folders again.
        self.save()?;
        for node in &self.lab.roster.removed {
            if numbers.contains(&node.number) {
                self.lab.delete_samples(node)?;
            }
        }
        Ok(())
    }

    pub(super) fn restore_nodes(&mut self, nodes: &[NodeNumber]) -> Result<Done> {
        let mut roster = self.lab.roster.clone();
        let names = roster.restore(&HashSet::from_iter(nodes.iter().copied()));
        ensure!(!names.is_empty(), "there is no node to restore");
        ensure!(
            roster.chosen_count(&self.lab.config) <= MAX_NODES,
            "a lab holds at most {MAX_NODES} nodes. Restore fewer, or remove others first"
        );
        self.adopt_roster(RosterEditor::new(&roster))?;
        uploading::register_assigned_models(&self.lab, &mut self.sink, &mut self.warnings);
        Ok(Done::Restored(names))
    }
}
