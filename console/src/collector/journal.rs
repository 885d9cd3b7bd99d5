//! Samples and reports on their way to the disk, and whether it takes them.

use std::collections::VecDeque;

use color_eyre::eyre::Result;
use tacit_lab::{Event, Lab, ReportRow, Writer, names};

const RECENT_ROWS: usize = 200;

#[derive(Default)]
pub struct Journal {
    pub writer: Writer,
    /// Newest first.
    recent: VecDeque<ReportRow>,
    write_error: Option<String>,
}

impl Journal {
    pub fn log(&mut self, lab: &Lab, row: ReportRow) {
        match row.event {
            Event::Link => tracing::info!("{}", names::printable(&row.detail)),
            Event::Alert | Event::Clear => {
                let detail = names::printable(&row.detail);
                tracing::info!("{} on {}: {detail}", row.event.name(), row.name)
            }
            Event::Upload => {
                tracing::info!("upload to {}: {}", row.name, names::printable(&row.detail))
            }
            _ => {}
        }
        self.writer.push_report(lab, &row);
        if row.event != Event::Count {
            self.recent.truncate(RECENT_ROWS - 1);
            self.recent.push_front(row);
        }
    }

    pub fn forget_recent(&mut self) {
        self.recent.clear();
    }

    pub fn recent(&self) -> Vec<ReportRow> {
        self.recent.iter().cloned().collect()
    }

    /// Raises an alert for a write that nobody waited for, or clears it.
    pub fn note_write(&mut self, outcome: Result<()>) {
        self.write_error = outcome.err().map(|error| format!("{error:#}"));
    }

    pub fn alerts(&self) -> Vec<String> {
        let mut alerts = Vec::new();
        if let Some(error) = &self.write_error {
            let waiting_kb = self.writer.waiting_bytes().div_ceil(1_024);
            alerts.push(format!(
                "NOT SAVING: free some space or mend the permissions. \
                 {waiting_kb} KB wait in memory ({error})"
            ));
        }
        let dropped = self.writer.dropped;
        if dropped > 0 {
            alerts.push(format!(
                "{dropped} rows were lost while the disk refused writes"
            ));
        }
        alerts
    }
}
