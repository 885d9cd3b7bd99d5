//! The logs of the other nodes in the selected node's zone.

use tacit_lab::NodeNumber;
use tacit_sink::NodeView;

use super::log::Log;
use crate::ui::shared::Shared;

/// Each has its whole log read, so a larger zone is gone through in pages.
const PAGE_SIZE: usize = 6;

/// The listed nodes of the selected node's zone. None if it stands alone.
pub fn of_zone(shared: &Shared) -> Vec<&NodeView> {
    let Some(zone) = shared.selected_zone() else {
        return Vec::new();
    };
    let listed = shared.listed_nodes();
    let nodes = Vec::from_iter(listed.filter(|node| node.entry.is_in(&zone.name)));
    if nodes.len() > 1 { nodes } else { Vec::new() }
}

/// Those of them whose logs are read.
pub fn page<'a, 'b>(nodes: &'b [&'a NodeView], shared: &Shared) -> &'b [&'a NodeView] {
    around_selected(nodes, PAGE_SIZE, shared)
}

/// The page of `size` nodes that holds the selected one. The last page is full too.
pub fn around_selected<'a, 'b>(
    nodes: &'b [&'a NodeView],
    size: usize,
    shared: &Shared,
) -> &'b [&'a NodeView] {
    let mut numbers = nodes.iter().map(|node| node.entry.number);
    let selected = numbers.position(|number| shared.is_selected(number));
    let end = nodes.len().min((selected.unwrap_or(0) / size + 1) * size);
    &nodes[end.saturating_sub(size)..end]
}

#[derive(Default)]
pub struct Neighbours(Vec<Log>);

impl Neighbours {
    /// Keeps a log for each of `nodes`. That of the selected one goes to `own`, so that a step to a
    /// neighbour has nothing to wait for.
    pub fn follow(&mut self, nodes: &[&NodeView], own: &mut Log, shared: &Shared) {
        let mut known = std::mem::take(&mut self.0);
        known.push(std::mem::take(own));
        let mut take = |node: &NodeView| {
            let number = node.entry.number;
            let found = known.extract_if(.., |log| log.node == Some(number)).next();
            let current = found.filter(|log| !log.is_recalibrated(&node.entry));
            current.unwrap_or_else(|| Log::of(number))
        };
        *own = shared.selected_node().map(&mut take).unwrap_or_default();
        let others = nodes
            .iter()
            .filter(|node| !shared.is_selected(node.entry.number));
        self.0 = others.map(|node| take(node)).collect();
    }

    pub fn get(&self, node: NodeNumber) -> Option<&Log> {
        self.0.iter().find(|log| log.node == Some(node))
    }

    pub fn get_mut(&mut self, node: NodeNumber) -> Option<&mut Log> {
        self.0.iter_mut().find(|log| log.node == Some(node))
    }
}
