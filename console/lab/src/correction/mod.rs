//! Putting right the times that a wrong clock gave to a lab's rows, moves and calibrations.

mod labels;
mod notes;
mod questions;
mod rewrite;

use std::ops::Range;
use std::path::Path;

use jiff::tz::TimeZone;
use tacit_recording::time::{LabTime, Length, SECOND};

use self::rewrite::Rewrite;
pub use self::rewrite::{finish_correction, has_unfinished_correction};
use crate::error::{Result, RowError};
use crate::log::{self, LogFile, Row, UNTIMED_FOLDER};
use crate::{Lab, ROSTER_FILE, files, reports, samples};

/// A smaller overrun comes from reading two clocks one after the other.
const SMALLEST_OVERRUN: Length = SECOND;

/// The latest part of a lab was stamped by a clock that was off by a known length.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Correction {
    /// The times that the wrong clock gave. They begin just after the last row that another clock
    /// stamped.
    pub stamped: Range<LabTime>,
    /// The first time that the wrong clock showed. Only a packet that had waited lies before it.
    pub first_shown: LabTime,
    /// What is added to a stamped time to make it true.
    pub by: Length,
}

impl Correction {
    /// Earlier rows that claim a time at which the later ones were really taken. They are wrong
    /// too, by a length that nobody knows.
    pub fn overrun(&self) -> Range<LabTime> {
        let end = self.stamped.start;
        let start = self.first_shown + self.by;
        if start < end - SMALLEST_OVERRUN {
            start..end
        } else {
            end..end
        }
    }

    /// When a row with the stamp `time` was really taken. `None` if that cannot be known.
    pub fn true_time(&self, time: LabTime) -> Option<LabTime> {
        let earliest = self.overrun().start;
        if (self.first_shown..self.stamped.end).contains(&time) {
            Some((time + self.by).max(earliest))
        } else if self.stamped.contains(&time) {
            Some(time + self.by).filter(|&moved| moved >= earliest)
        } else {
            Some(time).filter(|time| !self.overrun().contains(time))
        }
    }

    /// [`Self::true_time`], or else the last time before all doubt.
    fn nearest_time(&self, time: LabTime) -> LabTime {
        let undoubted = self.overrun().start - Length::MILLISECOND;
        self.true_time(time).unwrap_or(undoubted)
    }
}

/// The columns of a daily log that hold times. The first says which day's file a row is in.
const SAMPLE_TIMES: &[&str] = &["time"];
const BLOCK_TIMES: &[&str] = &["time", "start"];
const REPORT_TIMES: &[&str] = &["heard", "time"];

impl Lab {
    /// Rewrites the lab's files, all of them or none. The file `private_name` in the private folder
    /// gets `private_bytes` in the same step. Gives how many samples and labels became untimed.
    pub fn correct_times(
        &mut self,
        correction: &Correction,
        private_name: &str,
        private_bytes: &[u8],
    ) -> Result<usize> {
        let mut rewrite = Rewrite::begin(&self.folder)?;
        let mut set_aside = 0;
        let paths = files::entries(&self.folder.join(samples::FOLDER)).map(|entry| entry.path());
        for exact in paths.filter(|path| path.is_dir()) {
            let history = exact.join(samples::HISTORY_FOLDER);
            let blocks = history.join(samples::BLOCKS_FOLDER);
            set_aside += self.correct_daily_log(&exact, SAMPLE_TIMES, correction, &mut rewrite)?;
            set_aside +=
                self.correct_daily_log(&history, SAMPLE_TIMES, correction, &mut rewrite)?;
            self.correct_daily_log(&blocks, BLOCK_TIMES, correction, &mut rewrite)?;
        }
        let reports = self.folder.join(reports::FOLDER);
        self.correct_daily_log(&reports, REPORT_TIMES, correction, &mut rewrite)?;
        set_aside += labels::correct(self, correction, &mut rewrite)?;
        notes::correct(self, correction, &mut rewrite)?;
        questions::correct(self, correction, &mut rewrite)?;

        let mut roster = self.roster.clone();
        if roster.shift_times(correction.stamped.clone(), correction.by) {
            roster.write(&rewrite.draft_of(&self.folder.join(ROSTER_FILE))?)?;
        }
        let draft = rewrite.draft_of(&self.private_folder()?.join(private_name))?;
        files::replace_file(&draft, private_bytes)?;

        rewrite.commit()?;
        self.roster = roster;
        Ok(set_aside)
    }

    fn correct_daily_log(
        &self,
        folder: &Path,
        time_columns: &'static [&'static str],
        correction: &Correction,
        rewrite: &mut Rewrite,
    ) -> Result<usize> {
        let affected = correction.overrun().start..correction.stamped.end;
        let days = log::days(folder, &affected)?.into_iter();
        let mut paths: Vec<_> = days.flat_map(|day| day.paths).collect();
        paths.retain(|path| !samples::is_imported(path));
        rewrite.replace(&paths);

        let time_zone = &self.config.time_zone;
        let untimed_folder = folder.join(UNTIMED_FOLDER);
        let mut set_aside = 0;
        for path in &paths {
            let file = LogFile::read(path)?.without_cut_row();
            let header = log::line(&file.header);
            file.for_each_row(|row| {
                let stamped = row.time(time_columns[0])?;
                let day_of = |time: LabTime| time.date(time_zone).to_string();
                if let Some(time) = correction.true_time(stamped) {
                    let line = corrected_line(row, time_columns, correction, time_zone)?;
                    rewrite.push_row(folder, day_of(time), &header, &line);
                } else {
                    let line = log::line(row.fields);
                    rewrite.push_row(&untimed_folder, day_of(stamped), &header, &line);
                    set_aside += 1;
                }
                Ok(())
            })?;
            rewrite.write_rows()?;
        }
        Ok(set_aside)
    }
}

fn corrected_line(
    row: &Row,
    time_columns: &'static [&'static str],
    correction: &Correction,
    time_zone: &TimeZone,
) -> Result<Vec<u8>, RowError> {
    let mut fields: Vec<_> = row.fields.iter().map(str::to_owned).collect();
    for column in time_columns {
        let time = correction.nearest_time(row.time(column)?);
        fields[row.position(column)?] = time.rfc3339(time_zone).to_string();
    }
    Ok(log::line(fields))
}
