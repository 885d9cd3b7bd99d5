//! `reports/DATE.csv`: what nodes reported, and what happened to them and to the collector.

use std::fs;
use std::ops::Range;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tacit_recording::time::{LabTime, Length};

use crate::error::{Result, RowError};
use crate::log::{self, LogFile, Row};
use crate::roster::NodeNumber;
use crate::{Lab, names};

pub const FOLDER: &str = "reports";
pub const HEADER: &[u8] =
    b"time,heard,node,name,class,model,streamed,lost,supply_mv,signal_dbm,detail,event\n";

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
    /// A block of history, for which no change or heartbeat had room.
    History,
    /// The class of the zone `name`, by a model that spans it.
    Zone,
    /// The same while that model lacks some of its nodes.
    Degraded,
    /// The zone `name` has no such model any more, so its class follows from its nodes' rows again.
    Vote,
    /// The node is overdue, and its class is unknown until its next report.
    Stale,
    /// The node is heard again or has lost history, or with no node, the clock has jumped. `time`
    /// is the gap's start.
    Gap,
    Reset,
    /// An alert is raised. `time` is when its cause began.
    Alert,
    /// An alert ends. `time` is when it was raised.
    Clear,
    /// An upload was verified or has failed.
    Upload,
    /// The collector started or stopped. After a stop, every node's class is unknown.
    Start,
    Stop,
    /// A link came up or went down.
    Link,
    /// Only `streamed` and `lost`, which no other row would have held.
    Count,
}

impl Event {
    /// Whether the row's class is the node's answer from its time on.
    pub fn is_answer(self) -> bool {
        matches!(self, Self::First | Self::Change | Self::Heartbeat)
    }

    /// Whether the row is about the zone `name`, and not about a node or the collector.
    pub fn is_of_zone(self) -> bool {
        matches!(self, Self::Zone | Self::Degraded | Self::Vote)
    }

    pub fn is_packet(self) -> bool {
        self.is_answer() || matches!(self, Self::Moved | Self::Centre | Self::History)
    }

    pub fn name(self) -> String {
        names::of_variant(self)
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
    /// Streamed samples received since the node's last row.
    pub streamed: u64,
    /// Packets of any kind found missing since then. One that turns up late counts as -1.
    pub lost: i64,
    /// What came with an answer, if the board and its link measure them.
    pub supply_mv: Option<u16>,
    pub signal_dbm: Option<i8>,
    pub detail: String,
    pub event: Event,
}

impl ReportRow {
    pub fn new(event: Event, time: LabTime) -> Self {
        Self {
            time,
            heard: time,
            node: None,
            name: String::new(),
            class: String::new(),
            model: String::new(),
            streamed: 0,
            lost: 0,
            supply_mv: None,
            signal_dbm: None,
            detail: String::new(),
            event,
        }
    }

    pub(crate) fn line(&self, time_zone: &TimeZone) -> Vec<u8> {
        log::line([
            self.time.rfc3339(time_zone).to_string(),
            self.heard.rfc3339(time_zone).to_string(),
            or_empty(self.node),
            self.name.clone(),
            self.class.clone(),
            self.model.clone(),
            self.streamed.to_string(),
            self.lost.to_string(),
            or_empty(self.supply_mv),
            or_empty(self.signal_dbm),
            names::printable(&self.detail).replace('\n', " "),
            self.event.name(),
        ])
    }

    fn parse(row: &Row) -> Result<Self, RowError> {
        Ok(Self {
            time: row.time("time")?,
            heard: row.time("heard")?,
            node: row.integer("node")?.map(NodeNumber),
            name: names::sanitise(row.text("name")?),
            class: names::sanitise(row.text("class")?),
            model: names::sanitise(row.text("model")?),
            streamed: row.integer("streamed")?.unwrap_or(0),
            lost: row.integer("lost")?.unwrap_or(0),
            supply_mv: row.integer_if_column("supply_mv")?,
            signal_dbm: row.integer_if_column("signal_dbm")?,
            detail: names::printable(row.text("detail")?),
            event: row.variant("event")?,
        })
    }
}

fn or_empty(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

impl Lab {
    /// The rows that were heard in `span`, in the order of hearing.
    pub fn reports(&self, span: Range<LabTime>) -> Result<Vec<ReportRow>> {
        let days = log::days(&self.folder.join(FOLDER), &span)?;
        let paths = days.par_iter().flat_map(|day| &day.paths);
        let files = paths.map(|path| LogFile::read(path)?.parse_rows(ReportRow::parse));
        let mut rows = Vec::from_iter(files.collect::<Result<Vec<_>>>()?.into_iter().flatten());
        rows.retain(|row| span.contains(&row.heard));
        rows.sort_by_key(|row| row.heard);
        Ok(rows)
    }

    pub fn last_report(&self) -> Result<Option<ReportRow>> {
        let days = log::days(&self.folder.join(FOLDER), &LabTime::ALWAYS)?;
        let mut rows = Vec::new();
        // A full disk or a power cut leaves the last day's file empty.
        for day in days.iter().rev() {
            for path in &day.paths {
                let end = LogFile::read_end(path, log::LAST_ROW_BYTES)?;
                rows.extend(end.parse_rows(ReportRow::parse)?);
            }
            if !rows.is_empty() {
                break;
            }
        }
        Ok(rows.into_iter().max_by_key(|row| row.heard))
    }

    /// How much later the last row says that it was heard than its file was changed.
    pub fn lead_of_last_report(&self) -> Result<Option<Length>> {
        let Some(last) = self.last_report()? else {
            return Ok(None);
        };
        let mut changed = LabTime::MIN;
        for day in log::days(&self.folder.join(FOLDER), &(last.heard..last.heard))? {
            for path in day.paths {
                let time = Timestamp::try_from(path.metadata()?.modified()?);
                changed = changed.max(time.map_or(LabTime::MAX, LabTime::from));
            }
        }
        Ok(Some(last.heard - changed))
    }

    pub fn remove_reports(&self) -> Result<()> {
        for part in log::parts(&self.folder.join(FOLDER))? {
            fs::remove_file(part.path)?;
        }
        Ok(())
    }
}
