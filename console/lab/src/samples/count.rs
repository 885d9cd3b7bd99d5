//! How many samples the lab holds of a node.

use std::ops::Range;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tacit_recording::time::LabTime;

use super::is_imported;
use crate::Lab;
use crate::error::Result;
use crate::log::{self, Day, LogFile};
use crate::roster::NodeEntry;

impl Lab {
    /// Counts all the node's samples. A day of several files is read in full, since they may share
    /// their times.
    pub fn sample_count(&self, node: &NodeEntry) -> Result<usize> {
        let count_on = |day: Day| match &day.paths[..] {
            [only] => Ok(LogFile::read(only)?.row_count()),
            _ => Ok(self.samples_of_day(node, day.date)?.times.len()),
        };
        let days = self.all_sample_days(node)?;
        days.into_par_iter().map(count_on).sum()
    }

    /// The times of the node's samples in `span` that came in a packet each, in no order. One whose
    /// time is not known counts at its arrival.
    pub fn collected_times(&self, node: &NodeEntry, span: &Range<LabTime>) -> Result<Vec<LabTime>> {
        let folder = self.sample_folder(node);
        let mut times = times_in(&folder, span)?;
        times.extend(times_in(&folder.join(log::UNTIMED_FOLDER), span)?);
        Ok(times)
    }

    /// How many of the node's samples are left out of everything, since their time is not known.
    pub fn untimed_count(&self, node: &NodeEntry) -> Result<usize> {
        let count_in = |folder: PathBuf| {
            Ok(times_in(&folder.join(log::UNTIMED_FOLDER), &LabTime::ALWAYS)?.len())
        };
        self.row_folders(node).into_iter().map(count_in).sum()
    }
}

fn times_in(folder: &Path, span: &Range<LabTime>) -> Result<Vec<LabTime>> {
    let days = log::days(folder, span)?;
    let paths = days.par_iter().flat_map(|day| &day.paths);
    let files = paths.filter(|path| !is_imported(path)).map(|path| {
        let file = LogFile::read(path)?.without_cut_row();
        file.parse_rows(|row| row.time("time"))
    });
    let mut times = files.collect::<Result<Vec<_>>>()?.concat();
    times.retain(|time| span.contains(time));
    Ok(times)
}
