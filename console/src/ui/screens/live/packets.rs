//! Counting what nodes have sent.

use tacit_sink::{NodeView, Role};

use crate::review::Tail;
use crate::ui::node_status::{is_traffic_supposed, runs_model};
use crate::ui::shared::Shared;
use crate::ui::widgets::time_axis::TimeAxis;

/// Packets since each node took on its present program.
#[derive(Default)]
pub struct Saving {
    pub sent: u64,
    /// What streaming would have sent.
    pub sampled: u64,
    /// Part of it is what boards without our firmware would have done.
    pub is_supposed: bool,
}

impl Saving {
    /// A node with a model is counted without its audit traffic.
    pub fn of<'a>(nodes: impl IntoIterator<Item = &'a NodeView>) -> Self {
        let mut saving = Self::default();
        for node in nodes {
            saving.sampled += node.traffic.sampled;
            if !runs_model(node) {
                saving.sent += node.traffic.sampled;
                continue;
            }
            saving.sent += node.traffic.scheme_packets();
            if node.role == Some(Role::Readings) {
                saving.sent += node.traffic.streamed;
            }
            if is_traffic_supposed(node) {
                saving.is_supposed = true;
            }
        }
        saving
    }

    pub fn share_saved(&self) -> f64 {
        self.sampled.saturating_sub(self.sent) as f64 / self.sampled.max(1) as f64
    }
}

/// A sample that came with a report is one packet, so a cell has as many as it has of either.
pub fn per_cell(node: &NodeView, shared: &Shared, axis: TimeAxis) -> Vec<usize> {
    let reports = shared.reports.of_node(node);
    let tail = shared.tails.of_node(node);
    let streamed = tail.into_iter().flat_map(Tail::streamed_rows);
    let sample_times = Vec::from_iter(streamed.map(|(_, time)| time));
    let samples_before = |end| sample_times.partition_point(|&time| time < end);

    let counts = axis.cell_spans().map(|cell| {
        let samples = samples_before(cell.end) - samples_before(cell.start);
        let reports = reports.map_or(0, |reports| reports.packets.range(cell).count());
        samples.max(reports)
    });
    counts.collect()
}
