//! Which nodes are listed, and which of them is selected. All screens share it.

use std::cell::Cell;

use tacit_lab::NodeNumber;
use tacit_sink::{NodeState, NodeView};

#[derive(Default)]
pub struct NodeList {
    /// Words that a node's name, zone, state or address must hold.
    pub search: String,
    /// Positions in the snapshot.
    pub listed: Vec<usize>,
    /// A position in `listed`.
    pub selected: usize,
    /// The selected node's number, which holds while the list changes.
    number: Option<NodeNumber>,
    /// How many nodes the screen last drew charts of.
    page_size: Cell<usize>,
}

impl NodeList {
    /// Retired nodes come last.
    pub fn update(&mut self, nodes: &[NodeView]) {
        let search = self.search.to_lowercase();
        let matches = |node: &NodeView| {
            let zone = node.entry.zone.as_deref().unwrap_or_default();
            let text = format!(
                "{} {zone} {} {}",
                node.entry.name,
                node.state.name(),
                node.address
            );
            let text = text.to_lowercase();
            search.split_whitespace().all(|word| text.contains(word))
        };
        self.listed = (0..nodes.len())
            .filter(|&node| search.is_empty() || matches(&nodes[node]))
            .collect();
        self.listed
            .sort_by_key(|&node| nodes[node].state == NodeState::Retired);
        let kept = self
            .listed
            .iter()
            .position(|&node| Some(nodes[node].entry.number) == self.number);
        self.selected = kept.unwrap_or(0);
        self.step(0, nodes);
    }

    pub fn step(&mut self, steps: isize, nodes: &[NodeView]) {
        self.selected = stepped(self.selected, steps, self.listed.len());
        self.number = self
            .position()
            .map(|node| nodes[node].entry.number)
            .or(self.number);
    }

    /// The selected node's position in the snapshot.
    pub fn position(&self) -> Option<usize> {
        self.listed.get(self.selected).copied()
    }

    /// The page of `size` nodes that holds the selected one. Their samples are read for the next drawing.
    pub fn page(&self, size: usize) -> &[usize] {
        self.page_size.set(size);
        self.last_page()
    }

    pub fn last_page(&self) -> &[usize] {
        let size = self.page_size.get().max(1);
        self.listed
            .chunks(size)
            .nth(self.selected / size)
            .unwrap_or_default()
    }
}

/// A position in a list of `length`, moved and stopped at the ends.
pub fn stepped(position: usize, steps: isize, length: usize) -> usize {
    position
        .saturating_add_signed(steps)
        .min(length.saturating_sub(1))
}
