//! What a clustering node sends and saves.

use serde::Serialize;
use tacit_node::Step;
use tacit_protocol::uplink::Answer;
use tacit_recording::time::LabTime;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct NodeActivity {
    /// The first answer, and each change of cluster, anomaly or drift.
    pub reports: usize,
    /// Centres sent because they had moved.
    pub centres: usize,
    /// Writes of the centres to lasting memory.
    pub saves: usize,
    /// When each anomaly began.
    pub anomalies: Vec<LabTime>,
    /// When each drift was declared.
    pub drifts: Vec<LabTime>,
}

impl NodeActivity {
    pub(super) fn record(&mut self, time: LabTime, previous: Option<Answer>, step: Step) {
        if previous != Some(step.answer) {
            self.reports += 1;
        }
        self.centres += step.moved_centres.count_ones() as usize;
        if step.save_notes {
            self.saves += 1;
        }
        if step.answer.anomaly && !previous.is_some_and(|answer| answer.anomaly) {
            self.anomalies.push(time);
        }
        if step.answer.drift && !previous.is_some_and(|answer| answer.drift) {
            self.drifts.push(time);
        }
    }
}
