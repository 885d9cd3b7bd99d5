//! Samples and reports on their way to the disk.
//!
//! No file stays open, so a thousand nodes need no more descriptors than one. Rows that the disk
//! refuses wait in memory until it takes them.

use std::collections::HashMap;
use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use jiff::tz::TimeZone;
use tacit_recording::time::LabTime;

use crate::error::Result;
use crate::log::{self, Durability};
use crate::reports::{self, ReportRow};
use crate::roster::{NodeEntry, NodeNumber};
use crate::{Lab, samples};

/// A month of four nodes at 30 s is 17 MB.
const MAX_WAITING_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Writer {
    queues: HashMap<LogId, Queue>,
    waiting_bytes: usize,
    /// Rows given up because too many were waiting.
    pub dropped: u64,
}

#[derive(PartialEq, Eq, Hash)]
enum LogId {
    Samples(NodeNumber),
    Reports,
}

impl Writer {
    pub fn push_sample(&mut self, lab: &Lab, node: &NodeEntry, time: LabTime, values: &[f64]) {
        let Some(queue) = self.queue(LogId::Samples(node.number), || lab.sample_folder(node))
        else {
            return;
        };
        let time_zone = &lab.config.time_zone;
        let rows = queue.rows_for(time, time_zone, || samples::header(node));
        let length_before = rows.len();
        samples::push_row(rows, time, time_zone, values.iter().copied());
        self.waiting_bytes += rows.len() - length_before;
    }

    pub fn push_report(&mut self, lab: &Lab, report: &ReportRow) {
        let Some(queue) = self.queue(LogId::Reports, || lab.folder.join(reports::FOLDER)) else {
            return;
        };
        let time_zone = &lab.config.time_zone;
        let line = report.line(time_zone);
        let rows = queue.rows_for(report.heard, time_zone, || reports::HEADER.to_vec());
        rows.extend(&line);
        self.waiting_bytes += line.len();
    }

    /// Where the next row goes. If there is no room for it, it is counted as dropped.
    fn queue(&mut self, id: LogId, folder: impl FnOnce() -> PathBuf) -> Option<&mut Queue> {
        if self.waiting_bytes > MAX_WAITING_BYTES {
            self.dropped += 1;
            return None;
        }
        Some(
            self.queues
                .entry(id)
                .or_insert_with(|| Queue::new(folder())),
        )
    }

    pub fn note_new_channels(&mut self, node: &NodeEntry) {
        if let Some(queue) = self.queues.get_mut(&LogId::Samples(node.number)) {
            queue.columns_changed = true;
        }
    }

    /// Gives the node's folder its new name. If that fails, the folder is still found by its
    /// number.
    pub fn note_new_name(&mut self, lab: &Lab, node: &NodeEntry) {
        let old = lab.sample_folder(node);
        let new = lab.named_sample_folder(node);
        let has_new_name = old == new || fs::rename(&old, &new).is_ok();
        if let Some(queue) = self.queues.get_mut(&LogId::Samples(node.number)) {
            queue.folder = if has_new_name { new } else { old };
        }
    }

    pub fn waiting_bytes(&self) -> usize {
        self.waiting_bytes
    }

    /// Hands all rows to the operating system, where they outlive this process. A log that fails
    /// does not hold up the others.
    pub fn flush(&mut self) -> Result<()> {
        let mut first_failure = Ok(());
        for queue in self.queues.values_mut() {
            let outcome = queue.flush(&mut self.waiting_bytes);
            first_failure = first_failure.and(outcome);
        }
        first_failure
    }
}

/// The rows that wait for one daily log.
struct Queue {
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

    fn flush(&mut self, waiting_bytes: &mut usize) -> Result<()> {
        for Batch {
            stem, header, rows, ..
        } in &mut self.batches
        {
            if !rows.is_empty() {
                log::append(&self.folder, stem, header, rows, Durability::Written)?;
                *waiting_bytes -= rows.len();
                *rows = Vec::new();
            }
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
