//! Samples and reports on their way to the disk.
//!
//! No file stays open, so a thousand nodes need no more descriptors than one. Rows that the disk refuses
//! wait in memory until it takes them.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use color_eyre::eyre::Result;
use jiff::tz::TimeZone;
use tacit_recording::time::LabTime;

use super::{Lab, NodeEntry, ReportRow, log, reports, samples};
use crate::NodeNumber;

/// A month of four nodes at 30 s is 17 MB.
const MAX_WAITING_BYTES: usize = 64 << 20;

/// Rows for one day of one log.
struct Batch {
    day: Range<LabTime>,
    stem: String,
    header: Vec<u8>,
    rows: Vec<u8>,
}

impl Batch {
    fn new(time: LabTime, zone: &TimeZone, header: Vec<u8>) -> Self {
        let date = time.date(zone);
        let end = time.next_midnight(zone);
        let day = time.midnight(zone)..end.unwrap_or(time);
        Self {
            day,
            stem: date.to_string(),
            header,
            rows: Vec::new(),
        }
    }
}

struct Log {
    folder: PathBuf,
    /// In order. The last one stays when it is written, to take the next rows.
    batches: Vec<Batch>,
    /// The last batch has other columns than the next row will.
    columns_changed: bool,
}

#[derive(Default)]
pub struct Writer {
    /// By node number. Reports have none.
    logs: HashMap<Option<NodeNumber>, Log>,
    waiting_bytes: usize,
    /// Rows given up because too many were waiting.
    pub dropped: u64,
}

impl Writer {
    pub fn push_sample(&mut self, lab: &Lab, node: &NodeEntry, time: LabTime, values: &[f64]) {
        let zone = &lab.config.time_zone;
        let header = || samples::header(node.channels.iter().map(|channel| channel.name.as_str()));
        self.push(
            Some(node.number),
            || lab.sample_folder(node),
            time,
            zone,
            header,
            |rows| {
                samples::push_row(rows, time, zone, values.iter().copied());
            },
        );
    }

    pub fn push_report(&mut self, lab: &Lab, row: &ReportRow) {
        let zone = &lab.config.time_zone;
        let (folder, header) = (
            || lab.folder.join(reports::FOLDER),
            || reports::HEADER.to_vec(),
        );
        self.push(None, folder, row.heard, zone, header, |rows| {
            rows.extend(row.line(zone))
        });
    }

    fn push(
        &mut self,
        key: Option<NodeNumber>,
        folder: impl FnOnce() -> PathBuf,
        time: LabTime,
        zone: &TimeZone,
        header: impl FnOnce() -> Vec<u8>,
        write: impl FnOnce(&mut Vec<u8>),
    ) {
        if self.waiting_bytes > MAX_WAITING_BYTES {
            self.dropped += 1;
            return;
        }
        let log = self.logs.entry(key).or_insert_with(|| Log {
            folder: folder(),
            batches: Vec::new(),
            columns_changed: false,
        });
        if std::mem::take(&mut log.columns_changed)
            || !log
                .batches
                .last()
                .is_some_and(|batch| batch.day.contains(&time))
        {
            log.batches.push(Batch::new(time, zone, header()));
        }
        if let Some(batch) = log.batches.last_mut() {
            let before = batch.rows.len();
            write(&mut batch.rows);
            self.waiting_bytes += batch.rows.len() - before;
        }
    }

    pub fn note_new_channels(&mut self, node: &NodeEntry) {
        if let Some(log) = self.logs.get_mut(&Some(node.number)) {
            log.columns_changed = true;
        }
    }

    /// Gives the node's folder its new name. If that fails, the folder is still found by its number.
    pub fn note_new_name(&mut self, lab: &Lab, node: &NodeEntry) {
        let (old, new) = (lab.sample_folder(node), lab.named_sample_folder(node));
        let folder = if old == new || std::fs::rename(&old, &new).is_ok() {
            new
        } else {
            old
        };
        if let Some(log) = self.logs.get_mut(&Some(node.number)) {
            log.folder = folder;
        }
    }

    pub fn waiting_bytes(&self) -> usize {
        self.waiting_bytes
    }

    /// Hands all rows to the operating system, where they outlive this process.
    pub fn flush(&mut self) -> Result<()> {
        let mut outcome = Ok(());
        for log in self.logs.values_mut() {
            let written = log
                .batches
                .iter_mut()
                .filter(|batch| !batch.rows.is_empty())
                .try_for_each(|batch| {
                    log::append(&log.folder, &batch.stem, &batch.header, &batch.rows, false)?;
                    self.waiting_bytes -= std::mem::take(&mut batch.rows).len();
                    Ok(())
                });
            if written.is_ok() {
                log.batches.drain(..log.batches.len().saturating_sub(1));
            }
            outcome = outcome.and(written);
        }
        outcome
    }
}
