//! Which columns of a room's dataset belong to which node.

use std::ops::Range;

use tacit_recording::{Column, Dataset};

pub(crate) struct NodeColumns<'a> {
    pub name: &'a str,
    /// Where the columns stand in the dataset.
    pub positions: Range<usize>,
    pub columns: &'a [Column],
}

impl<'a> NodeColumns<'a> {
    /// One for each node of `dataset`.
    pub fn split(dataset: &'a Dataset) -> Vec<Self> {
        let mut nodes = Vec::new();
        let mut start = 0;
        for columns in dataset.columns.chunk_by(|a, b| a.node == b.node) {
            let end = start + columns.len();
            nodes.push(Self {
                name: &columns[0].node,
                positions: start..end,
                columns,
            });
            start = end;
        }
        nodes
    }

    pub fn channel_names(&self) -> Vec<String> {
        let names = self.columns.iter().map(|column| column.name.clone());
        names.collect()
    }

    /// Whether this node has all its readings on `row`.
    pub fn is_complete(&self, row: usize) -> bool {
        self.columns
            .iter()
            .all(|column| !column.values[row].is_nan())
    }
}
