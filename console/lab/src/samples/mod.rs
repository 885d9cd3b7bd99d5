//! `samples/NUMBER-NAME/DATE.csv`: each node's samples, a file a day.
//!
//! The files are raw. What is read from them is calibrated, unless it is called raw.

mod count;
mod format;
mod history;
mod merge;
mod pushed;

use std::collections::HashMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub use format::{header, push_row};
pub use history::{BLOCKS_FOLDER, BLOCKS_HEADER, HISTORY_FOLDER, HistoryBlock};
use jiff::civil::Date;
use merge::Merger;
use rayon::prelude::*;
use tacit_recording::NodeLog;
use tacit_recording::time::LabTime;

use crate::error::{LabError, Result};
use crate::log::{self, Day, LogFile};
use crate::roster::NodeEntry;
use crate::{Lab, files, names};

pub const FOLDER: &str = "samples";

/// Few, so that their parsed copies stay small beside the result.
const FILES_AT_ONCE: usize = 16;

impl Lab {
    /// The folder as it is named after the node's present name.
    pub(crate) fn named_sample_folder(&self, node: &NodeEntry) -> PathBuf {
        let name = format!("{}-{}", node.number, names::slug(&node.name));
        self.folder.join(FOLDER).join(name)
    }

    /// The folder that has the node's number, whatever name follows it.
    pub(crate) fn sample_folder(&self, node: &NodeEntry) -> PathBuf {
        let named = self.named_sample_folder(node);
        if named.exists() {
            return named;
        }
        let prefix = format!("{}-", node.number);
        files::entries(&self.folder.join(FOLDER))
            .find(|entry| files::name_starts_with(entry, &prefix))
            .map_or(named, |entry| entry.path())
    }

    /// [`Self::sample_folder`] of every node, from one listing.
    pub(crate) fn sample_folders(&self) -> Vec<PathBuf> {
        let mut by_number = HashMap::new();
        for entry in files::entries(&self.folder.join(FOLDER)) {
            if let Some((number, _)) = entry.file_name().to_string_lossy().split_once('-') {
                by_number.entry(number.to_owned()).or_insert(entry.path());
            }
        }
        let folder_of = |node: &NodeEntry| {
            let named = self.named_sample_folder(node);
            let other = by_number.remove(&node.number.to_string());
            other.filter(|_| !named.exists()).unwrap_or(named)
        };
        self.roster.nodes.iter().map(folder_of).collect()
    }

    /// The folders of its exact samples, and of its history.
    fn row_folders(&self, node: &NodeEntry) -> [PathBuf; 2] {
        let folder = self.sample_folder(node);
        [folder.clone(), folder.join(HISTORY_FOLDER)]
    }

    fn all_sample_days(&self, node: &NodeEntry) -> Result<Vec<Day>> {
        log::days_of_all(&self.row_folders(node), &LabTime::ALWAYS)
    }

    /// The days on which the node has samples, in order.
    pub fn sample_days(&self, node: &NodeEntry) -> Result<Vec<Date>> {
        let days = self.all_sample_days(node)?;
        Ok(days.iter().map(|day| day.date).collect())
    }

    /// From the first sample of any node to just after the last. It reads the files of two days.
    pub fn sample_extent(&self) -> Result<Option<Range<LabTime>>> {
        let mut days_of_nodes = Vec::new();
        for node in &self.roster.nodes {
            days_of_nodes.push((node, self.sample_days(node)?));
        }
        let all_days = || days_of_nodes.iter().flat_map(|(_, days)| days);
        let outer_days = [all_days().min(), all_days().max()];

        let mut times: Vec<LabTime> = Vec::new();
        for (node, days) in &days_of_nodes {
            for &day in days.iter().filter(|&day| outer_days.contains(&Some(day))) {
                let own = self.samples_of_day(node, day)?.times;
                times.extend(own.first());
                times.extend(own.last());
            }
        }
        let extent = times.iter().min().zip(times.iter().max());
        Ok(extent.map(|(&first, last)| first..last.just_after()))
    }

    pub fn samples(&self, node: &NodeEntry, span: Range<LabTime>) -> Result<NodeLog> {
        let mut log = self.raw_samples(node, span)?;
        node.calibrations.apply(&mut log);
        Ok(log)
    }

    pub fn raw_samples(&self, node: &NodeEntry, span: Range<LabTime>) -> Result<NodeLog> {
        let days = log::days_of_all(&self.row_folders(node), &span)?;
        let paths: Vec<_> = days.into_iter().flat_map(|day| day.paths).collect();

        let mut merger = Merger::new(node);
        for paths in paths.chunks(FILES_AT_ONCE) {
            let parts = paths
                .par_iter()
                .map(|path| format::parse(LogFile::read(path)?, &span))
                .collect::<Result<Vec<_>>>()?;
            for (path, part) in paths.iter().zip(parts) {
                merger.add(path, part);
            }
        }
        self.with_history_marked(node, merger.finish())
    }

    /// The samples of one of [`Self::sample_days`].
    pub fn samples_of_day(&self, node: &NodeEntry, day: Date) -> Result<NodeLog> {
        let mut merger = Merger::new(node);
        for folder in self.row_folders(node) {
            for path in log::paths_of(&folder, &day.to_string())? {
                let part = format::parse(LogFile::read(&path)?, &LabTime::ALWAYS)?;
                merger.add(&path, part);
            }
        }
        let mut log = self.with_history_marked(node, merger.finish())?;
        node.calibrations.apply(&mut log);
        Ok(log)
    }

    /// The latest samples, from about the last `bytes` of the node's last two days. Quick in a lab
    /// of any size.
    pub fn latest_samples(&self, node: &NodeEntry, bytes: u64) -> Result<NodeLog> {
        read_latest(node, last_two(&self.all_sample_days(node)?), bytes)
    }

    /// About the last `bytes` of its samples without its history, however old they are.
    pub fn last_exact_samples(&self, node: &NodeEntry, bytes: u64) -> Result<NodeLog> {
        let days = log::days(&self.sample_folder(node), &LabTime::ALWAYS)?;
        read_latest(node, &days, bytes)
    }

    /// The latest of every node's [`Self::last_collected`].
    pub fn last_collected_of_any(&self) -> Result<Option<LabTime>> {
        let nodes = self.roster.nodes.par_iter();
        nodes
            .map(|node| self.last_collected(node))
            .try_reduce(|| None, |one, other| Ok(one.max(other)))
    }

    /// The time of the node's last sample that was collected and not imported.
    pub fn last_collected(&self, node: &NodeEntry) -> Result<Option<LabTime>> {
        let mut days = self.all_sample_days(node)?;
        for day in &mut days {
            day.paths.retain(|path| !is_imported(path));
        }
        days.retain(|day| !day.paths.is_empty());

        let latest = read_latest(node, last_two(&days), log::LAST_ROW_BYTES)?;
        Ok(latest.times.last().copied())
    }

    /// Files that Tacit did not name stay, and their folder with them.
    pub fn delete_samples(&self, node: &NodeEntry) -> Result<()> {
        for folder in log_folders(&self.sample_folder(node)) {
            for part in log::parts(&folder)? {
                fs::remove_file(&part.path).map_err(LabError::writing(&part.path))?;
            }
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }
}

pub fn is_imported(path: &Path) -> bool {
    log::Part::at(path.to_owned()).is_some_and(|part| part.is_imported())
}

fn last_two(days: &[Day]) -> &[Day] {
    &days[days.len().saturating_sub(2)..]
}

/// A node's folder of samples, and every folder within it that may hold a daily log, the innermost
/// first.
pub fn log_folders(folder: &Path) -> [PathBuf; 6] {
    let history = folder.join(HISTORY_FOLDER);
    let blocks = history.join(BLOCKS_FOLDER);
    let untimed = |folder: &Path| folder.join(log::UNTIMED_FOLDER);
    [
        untimed(&blocks),
        blocks,
        untimed(&history),
        history,
        untimed(folder),
        folder.to_owned(),
    ]
}

fn read_latest(node: &NodeEntry, days: &[Day], bytes: u64) -> Result<NodeLog> {
    let mut merger = Merger::new(node);
    let mut bytes_read = 0;
    // Files of one day may overlap. Before the first row of one that was cut, samples are missing.
    let mut complete_from = LabTime::MIN;

    for day in days.iter().rev() {
        if bytes_read >= bytes {
            break;
        }
        let bytes_wanted = bytes - bytes_read;
        for path in &day.paths {
            let length = path.metadata()?.len();
            let part = format::parse(LogFile::read_end(path, bytes_wanted)?, &LabTime::ALWAYS)?;
            if length > bytes_wanted
                && let Some(&first) = part.times.first()
            {
                complete_from = complete_from.max(first);
            }
            bytes_read += length;
            merger.add(path, part);
        }
    }

    let mut log = merger.finish();
    let incomplete = log.times.partition_point(|&time| time < complete_from);
    log.times.drain(..incomplete);
    for channel in &mut log.channels {
        channel.values.drain(..incomplete);
    }
    node.calibrations.apply(&mut log);
    Ok(log)
}
