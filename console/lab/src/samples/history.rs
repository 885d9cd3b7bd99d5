//! A quiet node's history, apart from its exact samples.
//!
//! `history/DATE.csv` has the rows, in the format of samples. `history/blocks/DATE.csv` has a row
//! for each block that they came in, with its tolerances.

use std::path::PathBuf;

use jiff::tz::TimeZone;
use tacit_learn::history::Tolerances;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{HistoryStretch, NodeLog};

use crate::error::{Result, RowError};
use crate::log::{self, LogFile, Row};
use crate::roster::NodeEntry;
use crate::{Lab, names};

/// In a node's folder of samples.
pub const HISTORY_FOLDER: &str = "history";
/// In [`HISTORY_FOLDER`].
pub const BLOCKS_FOLDER: &str = "blocks";

pub const BLOCKS_HEADER: &[u8] = b"time,start,boot,block,heartbeat,sampled,resting\n";

/// The samples after `start`, up to the one at `end`.
#[derive(Clone, Debug, PartialEq)]
pub struct HistoryBlock {
    pub start: LabTime,
    pub end: LabTime,
    /// The node's own counts, by which a later collector knows the block that follows.
    pub boot: u16,
    pub number: u8,
    pub heartbeat: Length,
    /// Names and tolerances: of the channels that were read with every sample, and of those that
    /// were read once in each heartbeat.
    pub sampled: Vec<(String, f64)>,
    pub resting: Vec<(String, f64)>,
}

impl HistoryBlock {
    pub(crate) fn line(&self, time_zone: &TimeZone) -> Vec<u8> {
        // A spreadsheet would take a name that starts with a sign for a formula.
        let listed = |channels: &[(String, f64)]| match channels {
            [] => String::new(),
            _ => format!("within {}", Tolerances::Given(channels.to_vec())),
        };
        log::line([
            self.end.rfc3339(time_zone).to_string(),
            self.start.rfc3339(time_zone).to_string(),
            self.boot.to_string(),
            self.number.to_string(),
            self.heartbeat.to_string(),
            listed(&self.sampled),
            listed(&self.resting),
        ])
    }

    fn parse(row: &Row) -> Result<Self, RowError> {
        let listed = |column| match row.text(column)?.strip_prefix("within") {
            None => Ok(Vec::new()),
            Some(text) => {
                Ok::<_, RowError>(parse_field::<Tolerances>(column, text)?.given().to_vec())
            }
        };
        Ok(Self {
            start: row.time("start")?,
            end: row.time("time")?,
            boot: row.integer("boot")?.unwrap_or(0),
            number: row.integer("block")?.unwrap_or(0),
            heartbeat: parse_field("heartbeat", row.text("heartbeat")?)?,
            sampled: listed("sampled")?,
            resting: listed("resting")?,
        })
    }

    /// Adds itself to what the channels of `log` know of their history.
    fn mark(&self, log: &mut NodeLog) {
        let sampled = self.sampled.iter().map(|named| (named, None));
        let resting = self
            .resting
            .iter()
            .map(|named| (named, Some(self.heartbeat)));
        for (&(ref name, tolerance), rest) in sampled.chain(resting) {
            let mut channels = log.channels.iter_mut();
            if let Some(channel) = channels.find(|channel| names::same(&channel.name, name)) {
                let span = self.start.just_after()..self.end.just_after();
                channel.add_history(HistoryStretch {
                    span,
                    tolerance,
                    rest,
                });
            }
        }
    }
}

fn parse_field<T: std::str::FromStr>(column: &'static str, text: &str) -> Result<T, RowError> {
    text.parse().map_err(|_| RowError::BadField {
        column,
        text: text.to_owned(),
    })
}

impl Lab {
    fn blocks_folder(&self, node: &NodeEntry) -> PathBuf {
        self.sample_folder(node)
            .join(HISTORY_FOLDER)
            .join(BLOCKS_FOLDER)
    }

    pub fn last_history_block(&self, node: &NodeEntry) -> Result<Option<HistoryBlock>> {
        let days = log::days(&self.blocks_folder(node), &LabTime::ALWAYS)?;
        // A power cut may leave the last file empty.
        for path in days.iter().flat_map(|day| &day.paths).rev() {
            let end = LogFile::read_end(path, log::LAST_ROW_BYTES)?.without_cut_row();
            if let Some(last) = end.parse_rows(HistoryBlock::parse)?.pop() {
                return Ok(Some(last));
            }
        }
        Ok(None)
    }

    /// Tells the channels of `log` which of their rows are history.
    pub fn with_history_marked(&self, node: &NodeEntry, mut log: NodeLog) -> Result<NodeLog> {
        for channel in &mut log.channels {
            channel.history.clear();
        }
        let Some((&first, &last)) = log.times.first().zip(log.times.last()) else {
            return Ok(log);
        };
        let is_in_log = |block: &&HistoryBlock| block.end >= first && block.start < last;
        let days = log::days(&self.blocks_folder(node), &(first..last))?;
        for path in days.iter().flat_map(|day| &day.paths) {
            let file = LogFile::read(path)?.without_cut_row();
            let blocks = file.parse_rows(HistoryBlock::parse)?;
            for block in blocks.iter().filter(is_in_log) {
                block.mark(&mut log);
            }
        }
        Ok(log)
    }
}
