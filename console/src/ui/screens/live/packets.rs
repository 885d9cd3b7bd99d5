//! Counting what nodes have sent.

use ratatui::text::{Line, Span};
use tacit_sink::{NodeState, NodeView, Role};

use crate::review::Tail;
use crate::ui::node_status::runs_model;
use crate::ui::shared::Shared;
use crate::ui::widgets::text::{self, faint};
use crate::ui::widgets::time_axis::TimeAxis;
use crate::ui::{format, theme};

/// Packets since each node took on its present program.
#[derive(Default)]
pub struct Saving {
    pub sent: u64,
    /// What streaming would have sent.
    pub sampled: u64,
    has_audits: bool,
    /// Any node could send less, with the right model.
    can_be_quiet: bool,
}

impl Saving {
    /// A node with a model is counted without its audit traffic.
    pub fn of<'a>(nodes: impl IntoIterator<Item = &'a NodeView>) -> Self {
        let mut saving = Self::default();
        for node in nodes {
            let traffic = &node.traffic;
            saving.sampled += traffic.sampled;
            saving.sent += if node.cannot_be_quiet() || !runs_model(node) {
                traffic.sampled
            } else if node.role == Some(Role::Readings) {
                traffic.scheme_packets() + traffic.streamed
            } else {
                traffic.scheme_packets()
            };
            saving.has_audits |= node.state == NodeState::Auditing;
            saving.can_be_quiet |= traffic.sampled > 0 && !node.cannot_be_quiet();
        }
        saving
    }

    /// The saving looks good only while the beliefs do.
    pub fn line(&self, are_beliefs_good: bool, width: u16) -> Line<'static> {
        let sent = format::count(self.sent);
        let sampled = format::count(self.sampled);
        if self.sampled == 0 {
            return faint("no packets yet").into();
        } else if !self.can_be_quiet {
            return faint(format!(
                "{sent} packets: your own devices send every sample"
            ))
            .into();
        }

        let saved = self.sampled.saturating_sub(self.sent) as f64 / self.sampled as f64;
        let style = if are_beliefs_good && saved > 0.0 {
            theme::GOOD
        } else {
            theme::FAINT
        };
        let mut parts = vec![
            Span::styled(
                format!("{} of packets saved", format::percent(saved)),
                style,
            ),
            faint(format!("  {sent} sent where streaming sends {sampled}")),
        ];
        if self.has_audits {
            parts.push(faint(" + audits"));
        }
        text::fitting(parts.into_iter().map(Line::from), width)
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
