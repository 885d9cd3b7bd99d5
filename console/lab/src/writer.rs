//! Samples and reports on their way to the disk.
//!
//! Few files stay open, so a thousand nodes need no more descriptors than fifty. Rows that the disk
//! refuses wait in memory until it takes them.

use std::collections::HashMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;
use tacit_recording::time::LabTime;

use crate::error::{LabError, Result};
use crate::log::{self, Durability, UNTIMED_FOLDER};
use crate::reports::{self, ReportRow};
use crate::roster::{NodeEntry, NodeNumber};
use crate::samples::{self, BLOCKS_FOLDER, BLOCKS_HEADER, HISTORY_FOLDER};
use crate::unsynced::Unsynced;
use crate::{HistoryBlock, Lab, files};

/// A month of four nodes at 30 s is 17 MB.
const MAX_WAITING_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Writer {
    queues: HashMap<LogId, Queue>,
    waiting_bytes: usize,
    unsynced: Unsynced,
    /// Rows given up because too many were waiting.
    pub dropped: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum LogId {
    Node(NodeNumber, LogKind),
    Reports,
}

/// The logs in a node's folder of samples.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum LogKind {
    Samples,
    UntimedSamples,
    History,
    UntimedHistory,
    Blocks,
}

impl LogKind {
    const ALL: [Self; 5] = [
        Self::Samples,
        Self::UntimedSamples,
        Self::History,
        Self::UntimedHistory,
        Self::Blocks,
    ];

    /// Within the lab.
    fn folder(self, lab: &Lab, node: &NodeEntry) -> PathBuf {
        let folder = files::relative(&lab.folder, &lab.sample_folder(node));
        match self {
            Self::Samples => folder,
            Self::UntimedSamples => folder.join(UNTIMED_FOLDER),
            Self::History => folder.join(HISTORY_FOLDER),
            Self::UntimedHistory => folder.join(HISTORY_FOLDER).join(UNTIMED_FOLDER),
            Self::Blocks => folder.join(HISTORY_FOLDER).join(BLOCKS_FOLDER),
        }
    }
}

impl Writer {
    pub fn push_sample(&mut self, lab: &Lab, node: &NodeEntry, time: LabTime, values: &[f64]) {
        self.push_to(LogKind::Samples, lab, node, time, values);
    }

    /// Keeps a sample whose time is not known apart from the others, under the time of its arrival.
    pub fn push_untimed_sample(
        &mut self,
        lab: &Lab,
        node: &NodeEntry,
        arrived: LabTime,
        values: &[f64],
    ) {
        self.push_to(LogKind::UntimedSamples, lab, node, arrived, values);
    }

    /// `rows` have a time and a value for each channel. If those times are not known, nothing reads
    /// them.
    pub fn push_history(
        &mut self,
        lab: &Lab,
        node: &NodeEntry,
        block: &HistoryBlock,
        rows: &[(LabTime, Vec<f64>)],
        is_untimed: bool,
    ) {
        let kind = if is_untimed {
            LogKind::UntimedHistory
        } else {
            LogKind::History
        };
        for (time, values) in rows {
            self.push_to(kind, lab, node, *time, values);
        }
        if !is_untimed && let Some(queue) = self.node_queue(LogKind::Blocks, lab, node) {
            let time_zone = &lab.config.time_zone;
            let line = block.line(time_zone);
            let rows = queue.rows_for(block.end, time_zone, || BLOCKS_HEADER.to_vec());
            rows.extend(&line);
            self.waiting_bytes += line.len();
        }
    }

    fn push_to(
        &mut self,
        kind: LogKind,
        lab: &Lab,
        node: &NodeEntry,
        time: LabTime,
        values: &[f64],
    ) {
        let Some(queue) = self.node_queue(kind, lab, node) else {
            return;
        };
        let time_zone = &lab.config.time_zone;
        let rows = queue.rows_for(time, time_zone, || samples::header(node));
        let length_before = rows.len();
        samples::push_row(rows, time, time_zone, values.iter().copied());
        self.waiting_bytes += rows.len() - length_before;
    }

    pub fn push_report(&mut self, lab: &Lab, report: &ReportRow) {
        let Some(queue) = self.queue(LogId::Reports, || reports::FOLDER.into()) else {
            return;
        };
        let time_zone = &lab.config.time_zone;
        let line = report.line(time_zone);
        let rows = queue.rows_for(report.heard, time_zone, || reports::HEADER.to_vec());
        rows.extend(&line);
        self.waiting_bytes += line.len();
    }

    fn node_queue(&mut self, kind: LogKind, lab: &Lab, node: &NodeEntry) -> Option<&mut Queue> {
        self.queue(LogId::Node(node.number, kind), || kind.folder(lab, node))
    }

    /// Where the next row goes. If there is no room for it, it is counted as dropped.
    fn queue(&mut self, id: LogId, folder: impl FnOnce() -> PathBuf) -> Option<&mut Queue> {
        if self.waiting_bytes > MAX_WAITING_BYTES {
            self.dropped += 1;
            return None;
        }
        let entry = self.queues.entry(id);
        Some(entry.or_insert_with(|| Queue::new(folder())))
    }

    pub fn note_new_channels(&mut self, node: &NodeEntry) {
        for kind in LogKind::ALL {
            if let Some(queue) = self.queues.get_mut(&LogId::Node(node.number, kind)) {
                queue.columns_changed = true;
            }
        }
    }

    /// Gives the node's folder its new name. If that fails, the folder is still found by its
    /// number.
    pub fn note_new_name(&mut self, lab: &Lab, node: &NodeEntry) {
        let _ = fs::rename(lab.sample_folder(node), lab.named_sample_folder(node));
        for kind in LogKind::ALL {
            if let Some(queue) = self.queues.get_mut(&LogId::Node(node.number, kind)) {
                queue.folder = kind.folder(lab, node);
            }
        }
    }

    pub fn waiting_bytes(&self) -> usize {
        self.waiting_bytes
    }

    /// Hands all rows to the operating system, where they outlive this process. A log that fails
    /// does not hold up the others.
    pub fn flush(&mut self, lab: &Lab) -> Result<()> {
        let mut first_failure = Ok(());
        for queue in self.queues.values_mut() {
            let outcome = queue.flush(&lab.folder, &mut self.waiting_bytes, &mut self.unsynced);
            first_failure = first_failure.and(outcome);
        }
        first_failure
    }

    /// What has been flushed since this was last asked, and could still be lost in a power cut.
    pub fn take_unsynced(&mut self) -> Unsynced {
        std::mem::take(&mut self.unsynced)
    }
}

/// The rows that wait for one daily log.
struct Queue {
    /// Within the lab, which may be moved.
    folder: PathBuf,
    /// In order. The last one stays when it is written, to take the next rows.
    batches: Vec<Batch>,
    /// The last batch has other columns than the next row will.
    columns_changed: bool,
}

/// Rows of one day, with the same columns.
struct Batch {
    day: Range<LabTime>,
    stem: String,
    header: Vec<u8>,
    rows: Vec<u8>,
}

impl Queue {
    fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            batches: Vec::new(),
            columns_changed: false,
        }
    }

    /// The rows that one at `time` is to follow.
    fn rows_for(
        &mut self,
        time: LabTime,
        time_zone: &TimeZone,
        header: impl FnOnce() -> Vec<u8>,
    ) -> &mut Vec<u8> {
        let is_same_day = self
            .batches
            .last()
            .is_some_and(|batch| batch.day.contains(&time));
        if self.columns_changed || !is_same_day {
            self.columns_changed = false;
            self.batches.push(Batch::new(time, time_zone, header()));
        }
        let last = self.batches.len() - 1;
        &mut self.batches[last].rows
    }

    fn flush(
        &mut self,
        lab: &Path,
        waiting_bytes: &mut usize,
        unsynced: &mut Unsynced,
    ) -> Result<()> {
        let batches = self.batches.iter_mut();
        for batch in batches.filter(|batch| !batch.rows.is_empty()) {
            let folder = lab.join(&self.folder);
            if !folder.exists() {
                files::make_folder_in(lab, &self.folder, unsynced)
                    .map_err(LabError::writing(&folder))?;
            }
            let durability = Durability::Written(unsynced);
            log::append(&folder, &batch.stem, &batch.header, &batch.rows, durability)?;
            *waiting_bytes -= batch.rows.len();
            batch.rows = Vec::new();
        }
        let all_but_last = self.batches.len().saturating_sub(1);
        self.batches.drain(..all_but_last);
        Ok(())
    }
}

impl Batch {
    fn new(time: LabTime, time_zone: &TimeZone, header: Vec<u8>) -> Self {
        let start = time.midnight(time_zone);
        let end = time.next_midnight(time_zone).unwrap_or(time);
        Self {
            day: start..end,
            stem: time.date(time_zone).to_string(),
            header,
            rows: Vec::new(),
        }
    }
}
