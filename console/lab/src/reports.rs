//! `reports/DATE.csv`: what nodes reported, and what happened to them and to the collector.

use std::ops::Range;

use color_eyre::eyre::Result;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use tacit_recording::time::LabTime;

use super::Lab;
use super::log::{self, LogFile, Row};
use super::samples::daily_files;
use crate::{NodeNumber, names};

pub(super) const FOLDER: &str = "reports";
pub(super) const HEADER: &[u8] = b"time,heard,node,name,class,model,streamed,lost,detail,event\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    /// A node's first answer after a reset, a new model or new settings.
    First,
    Change,
    Heartbeat,
    /// A sample that Shewhart sent.
    Moved,
    /// A cluster's centre.
    Centre,
    /// The node is overdue, and its class is unknown until its next report.
    Stale,
    /// The node is heard again, or with no node, the clock has jumped. `time` is when the gap began.
    Gap,
    Reset,
    /// An upload was verified or has failed.
    Upload,
    /// The collector started or stopped. After a stop, every node's class is unknown.
    Start,
    Stop,
    /// A link came up or went down.
    Link,
}

impl Event {
    /// Whether the row's class is the node's answer from its time on.
    pub fn is_answer(self) -> bool {
        matches!(self, Self::First | Self::Change | Self::Heartbeat)
    }

    pub fn is_packet(self) -> bool {
        self.is_answer() || matches!(self, Self::Moved | Self::Centre)
    }

    pub fn name(self) -> String {
        log::word(self)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReportRow {
    /// When it happened.
    pub time: LabTime,
    /// When the collector learned of it.
    pub heard: LabTime,
    /// The node's number, and its name at the time.
    pub node: Option<NodeNumber>,
    pub name: String,
    /// Empty without a model, or with a failed sensor.
    pub class: String,
    pub model: String,
    /// Streamed samples received, and packets of any kind found missing, since the node's last row. A packet
    /// that turns up late counts as -1.
    pub streamed: u64,
    pub lost: i64,
    pub detail: String,
    pub event: Event,
}

impl ReportRow {
    pub fn new(event: Event, time: LabTime) -> Self {
        let [name, class, model, detail] = [const { String::new() }; 4];
        Self {
            time,
            heard: time,
            node: None,
            name,
            class,
            model,
            streamed: 0,
            lost: 0,
            detail,
            event,
        }
    }

    pub(super) fn line(&self, zone: &TimeZone) -> Vec<u8> {
        log::line([
            self.time.rfc3339(zone).to_string(),
            self.heard.rfc3339(zone).to_string(),
            self.node
                .map(|number| number.to_string())
                .unwrap_or_default(),
            self.name.clone(),
            self.class.clone(),
            self.model.clone(),
            self.streamed.to_string(),
            self.lost.to_string(),
            names::printable(&self.detail).replace('\n', " "),
            self.event.name(),
        ])
    }

    fn parse(row: &Row) -> Result<Self> {
        Ok(Self {
            time: row.time("time")?,
            heard: row.time("heard")?,
            node: row.parse("node")?.map(NodeNumber),
            name: names::tidy(row.get("name")?),
            class: names::tidy(row.get("class")?),
            model: names::tidy(row.get("model")?),
            streamed: row.parse("streamed")?.unwrap_or(0),
            lost: row.parse("lost")?.unwrap_or(0),
            detail: names::printable(row.get("detail")?),
            event: row.word("event")?,
        })
    }
}

impl Lab {
    /// The rows that were heard in `span`, in the order of hearing.
    pub fn reports(&self, span: Range<LabTime>) -> Result<Vec<ReportRow>> {
        let mut rows = Vec::new();
        for (_, path) in daily_files(&self.folder.join(FOLDER), &span)? {
            LogFile::read(&path)?
                .for_each_row(|row| ReportRow::parse(row).map(|row| rows.push(row)))?;
        }
        rows.retain(|row| span.contains(&row.heard));
        rows.sort_by_key(|row| row.heard);
        Ok(rows)
    }

    pub fn remove_reports(&self) -> Result<()> {
        log::files(&self.folder.join(FOLDER))?
            .into_iter()
            .try_for_each(|(_, path)| Ok(std::fs::remove_file(path)?))
    }

    pub fn last_report(&self) -> Result<Option<ReportRow>> {
        let files = daily_files(&self.folder.join(FOLDER), &LabTime::ALWAYS)?;
        let mut rows = Vec::new();
        // A full disk or a power cut leaves the last day's file empty.
        for day in files.chunk_by(|a, b| a.0 == b.0).rev() {
            for (_, path) in day {
                LogFile::read_end(path, 4_096)?
                    .for_each_row(|row| ReportRow::parse(row).map(|row| rows.push(row)))?;
            }
            if !rows.is_empty() {
                break;
            }
        }
        Ok(rows.into_iter().max_by_key(|row| row.heard))
    }
}
