//! Which nodes are listed, and which of them is selected. All screens share it.

use tacit_lab::NodeNumber;
use tacit_sink::NodeView;

use super::movement::stepped;

#[derive(Default)]
pub struct NodeList {
    /// Words that a node's name, zone, state or address must hold.
    search: String,
    /// Positions in the snapshot.
    listed: Vec<usize>,
    /// A position in `listed`.
    selected_row: usize,
    /// Keeps the selection on its node while the list changes.
    selected_number: Option<NodeNumber>,
}

impl NodeList {
    pub fn search(&self) -> &str {
        &self.search
    }

    /// The positions in the snapshot of the nodes that are listed.
    pub fn listed(&self) -> &[usize] {
        &self.listed
    }

    pub fn selected_row(&self) -> usize {
        self.selected_row
    }

    /// The selected node's position in the snapshot.
    pub fn selected(&self) -> Option<usize> {
        self.listed.get(self.selected_row).copied()
    }

    /// The page of `size` nodes that holds the selected one.
    pub fn page<'a>(&self, size: usize, nodes: &'a [NodeView]) -> Vec<&'a NodeView> {
        let size = size.max(1);
        let mut pages = self.listed.chunks(size);
        let page = pages.nth(self.selected_row / size).unwrap_or_default();
        page.iter().map(|&position| &nodes[position]).collect()
    }

    pub fn set_search(&mut self, search: String, nodes: &[NodeView]) {
        self.search = search;
        self.update(nodes);
    }

    /// Only a search lists retired nodes, and they come last.
    pub fn update(&mut self, nodes: &[NodeView]) {
        let search = self.search.to_lowercase();
        self.listed = (0..nodes.len())
            .filter(|&position| is_listed(&nodes[position], &search))
            .collect();
        self.listed
            .sort_by_key(|&position| nodes[position].is_retired());

        let mut numbers = self
            .listed
            .iter()
            .map(|&position| nodes[position].entry.number);
        let row = numbers.position(|number| Some(number) == self.selected_number);
        self.select(row.unwrap_or(0), nodes);
    }

    pub fn move_selection(&mut self, rows: isize, nodes: &[NodeView]) {
        self.select(stepped(self.selected_row, rows, self.listed.len()), nodes);
    }

    fn select(&mut self, row: usize, nodes: &[NodeView]) {
        self.selected_row = row;
        if let Some(position) = self.selected() {
            self.selected_number = Some(nodes[position].entry.number);
        }
    }
}

/// `search` is in lower case.
fn is_listed(node: &NodeView, search: &str) -> bool {
    if search.is_empty() {
        return !node.is_retired();
    }
    let name = &node.entry.name;
    let zone = node.entry.zone.as_deref().unwrap_or_default();
    let text = format!("{name} {zone} {} {}", node.state.name(), node.address).to_lowercase();
    search.split_whitespace().all(|word| text.contains(word))
}
