//! How many samples each imported node has. Only an import changes that, so they are counted once.

use std::collections::HashMap;

use rayon::prelude::*;
use tacit_lab::{Lab, NodeNumber};

/// A log that cannot be read has no count. Whatever shows its samples says why.
#[derive(Default)]
pub struct ImportedCounts(HashMap<NodeNumber, Option<u64>>);

impl ImportedCounts {
    pub fn count_new_nodes(&mut self, lab: &Lab) {
        let nodes = lab.roster.nodes.iter();
        let imported = nodes.filter(|node| !node.is_connected() && !node.retired);
        let new = Vec::from_iter(imported.filter(|node| !self.0.contains_key(&node.number)));
        self.0.par_extend(new.into_par_iter().map(|node| {
            let count = lab.sample_count(node).ok();
            (node.number, count.map(|count| count as u64))
        }));
    }

    pub fn of(&self, node: NodeNumber) -> Option<u64> {
        *self.0.get(&node)?
    }

    pub fn forget(&mut self) {
        self.0.clear();
    }
}
