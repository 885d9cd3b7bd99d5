//! Scanning a node's log again whenever it may have changed, one scan at a time.

use color_eyre::eyre::Result;
use tacit_lab::NodeEntry;
use tacit_recording::time::{LabTime, Length};

use crate::review::{Overview, Scan};
use crate::ui::command::Command;
use crate::ui::jobs::{Job, RefreshThrottle, ScannedLog, Task, Urgency};
use crate::ui::shared::Shared;

/// How often the log's end is read again.
const RESCAN: Length = Length::seconds(5);

#[derive(Default)]
pub struct Scanner {
    /// The job has it while `task` runs.
    scan: Option<Box<Scan>>,
    task: Option<Task>,
    throttle: RefreshThrottle,
    last: Option<LastScan>,
}

/// When any of these changes, the log is scanned again.
struct LastScan {
    node: NodeEntry,
    /// Rounded down to [`RESCAN`].
    time: LabTime,
    was_selected: bool,
}

impl Scanner {
    /// Whether the last scan was under other calibrations than `node` has now.
    pub fn is_recalibrated(&self, node: &NodeEntry) -> bool {
        let last = self.last.as_ref();
        last.is_some_and(|last| last.node.calibrations != node.calibrations)
    }

    pub fn start_if_needed(&mut self, node: &NodeEntry, shared: &Shared) -> Option<Command> {
        let now = shared.snapshot.now;
        let time = now.rounded_down(RESCAN);
        let is_selected = shared.is_selected(node.number);
        let is_fresh = self.last.as_ref().is_some_and(|last| {
            last.time == time && last.node == *node && last.was_selected == is_selected
        });
        if is_fresh || !self.throttle.try_begin(Urgency::Routine) {
            return None;
        }
        self.last = Some(LastScan {
            node: node.clone(),
            time,
            was_selected: is_selected,
        });

        let mut scan = self.scan.take().unwrap_or_default();
        scan.skips_zone_model = !is_selected;
        let node = Box::new(node.clone());
        let job = Job::ScanLog { node, scan, now };
        Some(Command::start_task(job, &mut self.task))
    }

    /// Keeps the scan for the next to go on from, and gives its overview.
    pub fn finish(&mut self, scanned: Result<ScannedLog>) -> Result<Option<Overview>> {
        self.throttle.end();
        self.task = None;
        let ScannedLog { overview, scan } = scanned?;
        self.scan = Some(scan);
        Ok(overview)
    }
}
