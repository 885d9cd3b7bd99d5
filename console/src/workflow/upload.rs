//! Following an upload. What each node is given is the collector's rule: see [`UploadOrder`].

use std::time::{Duration, Instant};

use color_eyre::eyre::Result;
use tacit_lab::names;
use tacit_recording::time::{LabTime, Length};
use tacit_sink::{NodeView, Upload};

use crate::collector::{Session, Snapshot, UploadOrder};

/// How the nodes of an order stand.
pub struct UploadStatus {
    pub nodes: Vec<NodeView>,
    pub now: LabTime,
    pub is_collecting: bool,
}

impl UploadStatus {
    pub fn of(order: &UploadOrder, snapshot: Snapshot) -> Self {
        let named = order.nodes();
        let is_meant = |node: &NodeView| {
            if named.is_empty() {
                let has_news = node.entry.model.is_some() || node.upload != Upload::Done;
                has_news && !node.entry.retired
            } else {
                named.iter().any(|name| names::same(name, &node.entry.name))
            }
        };
        Self {
            nodes: snapshot.nodes.into_iter().filter(is_meant).collect(),
            now: snapshot.now,
            is_collecting: snapshot.process.is_some(),
        }
    }

    pub fn failed(&self) -> usize {
        self.nodes
            .iter()
            .filter(|node| matches!(node.upload, Upload::Failed { .. }))
            .count()
    }

    /// A node that sleeps until a known time is not waited for.
    pub fn unfinished(&self) -> usize {
        let is_over = |node: &NodeView| {
            matches!(
                node.upload,
                Upload::Done | Upload::Failed { .. } | Upload::Waiting { expected: Some(_) }
            )
        };
        self.nodes.iter().filter(|node| !is_over(node)).count()
    }
}

/// Waits until no node is unfinished, for at most `patience`.
pub fn wait(session: &mut Session, order: &UploadOrder, patience: Length) -> Result<UploadStatus> {
    let start = Instant::now();
    loop {
        let status = UploadStatus::of(order, session.snapshot()?);
        let is_out_of_time = start.elapsed() >= patience.as_duration();
        if !status.is_collecting || status.unfinished() == 0 || is_out_of_time {
            return Ok(status);
        }
        // A snapshot of many nodes takes the collector from its uploads.
        std::thread::sleep(Duration::from_millis(20 + status.nodes.len() as u64 / 4));
    }
}
