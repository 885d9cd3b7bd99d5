//! What the screens hold of the lab's files, and keeping it fresh.

use std::borrow::Cow;
use std::collections::HashMap;

use color_eyre::eyre::Result;
use tacit_lab::{Labels, NodeEntry, NodeNumber, Note};
use tacit_recording::time::{DAY, LabTime, Length};
use tacit_recording::{Mark, Timeline};
use tacit_sink::NodeView;
use tacit_study::deployment::ZoneOutcome;

use super::jobs::{FollowedTail, Job, RefreshThrottle, Upkeep, Urgency};
use crate::collector::Snapshot;
use crate::review::{NodeReports, RecentReports, Tail};

/// The labels of all zones.
#[derive(Default)]
pub struct LabelReader {
    labels: Labels,
    /// Counts the readings, for what is worked out from the labels.
    version: u64,
    /// The collector's version that they were read for.
    read_for: Option<u32>,
    urgency: Urgency,
    throttle: RefreshThrottle,
}

impl LabelReader {
    pub fn of_zone(&self, zone: &str) -> &Timeline<Mark> {
        self.labels.timeline(zone)
    }

    pub fn of_node(&self, node: &NodeView) -> Cow<'_, Timeline<Mark>> {
        self.labels.of_node(&node.entry)
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    /// Lets the next reading skip its rest, so that it shows at once what a key did.
    pub fn hurry(&mut self) {
        self.urgency = Urgency::Urgent;
    }

    pub fn next_job(&mut self, snapshot: &Snapshot) -> Option<Job> {
        let wanted = Some(snapshot.labels_version);
        if self.read_for == wanted || !self.throttle.try_begin(self.urgency) {
            return None;
        }
        self.read_for = wanted;
        self.urgency = Urgency::Routine;
        Some(Job::ReadLabels)
    }

    pub fn finish_job(&mut self, labels: Result<Labels>) -> Result<()> {
        self.throttle.end();
        self.labels = labels?;
        self.version += 1;
        Ok(())
    }
}

#[derive(Default)]
pub struct NoteReader {
    notes: Vec<Note>,
    /// The collector's version that they were read for.
    read_for: Option<u32>,
    throttle: RefreshThrottle,
}

impl NoteReader {
    /// In the order of their times.
    pub fn concerning(&self, node: &NodeEntry) -> Vec<&Note> {
        self.notes
            .iter()
            .filter(|note| note.concerns(node))
            .collect()
    }

    pub fn next_job(&mut self, snapshot: &Snapshot) -> Option<Job> {
        let wanted = Some(snapshot.notes_version);
        if self.read_for == wanted || !self.throttle.try_begin(Urgency::Urgent) {
            return None;
        }
        self.read_for = wanted;
        Some(Job::ReadNotes)
    }

    pub fn finish_job(&mut self, notes: Result<Vec<Note>>) -> Result<()> {
        self.throttle.end();
        self.notes = notes?;
        Ok(())
    }
}

/// The last day's reports. They are read once, and then follow the snapshots.
#[derive(Default)]
pub struct ReportReader {
    reports: RecentReports,
    is_complete: bool,
    throttle: RefreshThrottle,
}

impl ReportReader {
    pub fn of_node(&self, node: &NodeView) -> Option<&NodeReports> {
        self.reports.node(node.entry.number)
    }

    pub fn follow(&mut self, snapshot: &Snapshot) {
        let has_missed_rows = !self.reports.follow(&snapshot.recent);
        if has_missed_rows {
            self.is_complete = false;
        }
    }

    pub fn next_job(&mut self, snapshot: &Snapshot) -> Option<Job> {
        if self.is_complete || !self.throttle.try_begin(Urgency::Routine) {
            return None;
        }
        let since = snapshot.now - DAY;
        Some(Job::ReadReports { since })
    }

    /// The node's own answers, or those of its zone's model if the node has a role in one.
    pub fn classes(&self, node: &NodeView) -> &Timeline<Mark> {
        let classes = match (node.role, &node.entry.zone) {
            (Some(_), Some(zone)) => self.reports.zone(zone),
            _ => self.of_node(node).map(|answers| &answers.classes),
        };
        classes.unwrap_or(Timeline::EMPTY)
    }

    pub fn finish_job(
        &mut self,
        reports: Result<RecentReports>,
        snapshot: &Snapshot,
    ) -> Result<()> {
        self.throttle.end();
        // After a failure too, or it would be reported over and over.
        self.is_complete = true;
        self.reports = reports?;
        self.reports.follow(&snapshot.recent);
        Ok(())
    }
}

/// Each zone's score by day, and whether questions wait.
#[derive(Default)]
pub struct UpkeepReader {
    upkeep: Upkeep,
    read_for: Option<UpkeepVersion>,
    throttle: RefreshThrottle,
}

#[derive(PartialEq)]
struct UpkeepVersion {
    labels: u32,
    /// Rounded down to [`UpkeepReader::LIFETIME`].
    time: LabTime,
}

impl UpkeepReader {
    /// Without a new label, a day's score is read again this often.
    const LIFETIME: Length = Length::minutes(10);

    pub fn zones(&self) -> &[ZoneOutcome] {
        &self.upkeep.zones
    }

    pub fn has_questions(&self) -> bool {
        self.upkeep.has_questions
    }

    pub fn next_job(&mut self, snapshot: &Snapshot) -> Option<Job> {
        let now = snapshot.now;
        let wanted = Some(UpkeepVersion {
            labels: snapshot.labels_version,
            time: now.rounded_down(Self::LIFETIME),
        });
        if self.read_for == wanted || !self.throttle.try_begin(Urgency::Routine) {
            return None;
        }
        self.read_for = wanted;
        Some(Job::ReadUpkeep { now })
    }

    pub fn finish_job(&mut self, upkeep: Result<Upkeep>) -> Result<()> {
        self.throttle.end();
        self.upkeep = upkeep?;
        Ok(())
    }
}

/// The latest samples of the nodes in view.
#[derive(Default)]
pub struct TailReader {
    tails: HashMap<NodeNumber, FollowedTail>,
    throttle: RefreshThrottle,
}

impl TailReader {
    pub fn of_node(&self, node: &NodeView) -> Option<&Tail> {
        Some(&self.tails.get(&node.entry.number)?.tail)
    }

    /// Why the node's latest samples cannot be read.
    pub fn failure(&self, node: &NodeView) -> Option<&str> {
        self.tails.get(&node.entry.number)?.failure.as_deref()
    }

    pub fn earliest_sample(&self) -> Option<LabTime> {
        let tails = self.tails.values().map(|followed| &followed.tail);
        let firsts = tails.filter_map(|tail| tail.samples.times.first());
        firsts.min().copied()
    }

    /// Forgets the tails of all other nodes.
    pub fn next_job(&mut self, in_view: &[&NodeView], window: Length) -> Option<Job> {
        self.tails
            .retain(|&number, _| in_view.iter().any(|node| node.entry.number == number));

        let mut tails = Vec::new();
        let mut urgency = Urgency::Routine;
        for node in in_view {
            let known = self.tails.get(&node.entry.number);
            let known = known.filter(|tail| tail.calibrations == node.entry.calibrations);
            let mut followed = known.cloned().unwrap_or_default();
            followed.note_heard(node.last_heard);
            let is_too_short = followed.tail.length < window;
            if is_too_short {
                urgency = Urgency::Urgent;
            }
            if is_too_short || followed.may_lack_samples() {
                tails.push((node.entry.clone(), followed));
            }
        }
        if tails.is_empty() || !self.throttle.try_begin(urgency) {
            return None;
        }
        Some(Job::RenewTails { tails, window })
    }

    pub fn finish_job(&mut self, tails: Vec<(NodeNumber, FollowedTail)>) {
        self.throttle.end();
        self.tails.extend(tails);
    }
}
