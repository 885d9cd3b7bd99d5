//! Finding the rows of a recording that a lab lacks, and writing them as day files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;

use rayon::prelude::*;
use tacit_recording::{Channel, NodeLog};

use super::ImportError;
use crate::roster::{ChannelEntry, NodeEntry};
use crate::unsynced::Unsynced;
use crate::{Lab, log, names, samples};

/// One node's rows on their way into a lab.
pub struct Rows<'a> {
    pub lab: &'a Lab,
    /// It has the lab's channel for each of `log`'s.
    pub node: &'a NodeEntry,
    pub log: &'a NodeLog,
}

#[derive(Default)]
pub struct NewRows {
    pub count: usize,
    /// Rows that share a time are told apart by their order, so they are written all or none.
    pub to_write: Vec<usize>,
}

impl Rows<'_> {
    /// The rows with a time or a reading that the lab's node lacks.
    pub fn find_new(&self, known: Option<&NodeEntry>) -> Result<NewRows, ImportError> {
        let times = &self.log.times;
        let known = match (known, times.first(), times.last()) {
            (Some(entry), Some(&first), Some(last)) => {
                self.lab.raw_samples(entry, first..last.just_after())?
            }
            _ => NodeLog::default(),
        };
        let in_lab = |entry: &ChannelEntry| {
            let mut channels = known.channels.iter();
            channels.find(|channel| names::same(&channel.name, &entry.name))
        };
        let known_channels: Vec<_> = self.node.channels.iter().map(in_lab).collect();

        let mut new = NewRows::default();
        let mut start = 0;
        for same_time in times.chunk_by(|time, next| time == next) {
            let rows = start..start + same_time.len();
            start = rows.end;
            let count_before = new.count;
            let first_known = known.times.partition_point(|&time| time < same_time[0]);
            for (row, known_row) in rows.clone().zip(first_known..) {
                let is_known = known.times.get(known_row) == Some(&times[row]);
                if !is_known || self.fills_a_gap(row, &known_channels, known_row)? {
                    new.count += 1;
                }
            }
            if new.count > count_before {
                new.to_write.extend(rows);
            }
        }
        Ok(new)
    }

    fn fills_a_gap(
        &self,
        row: usize,
        known_channels: &[Option<&Channel>],
        known_row: usize,
    ) -> Result<bool, ImportError> {
        let mut fills_a_gap = false;
        for (position, in_file) in self.values(row).enumerate() {
            let in_lab = known_channels[position].map_or(f64::NAN, |known| known.values[known_row]);
            if !in_file.is_finite() || in_file == in_lab {
                continue;
            }
            if !in_lab.is_nan() {
                return Err(ImportError::Conflict {
                    node: self.node.name.clone(),
                    channel: self.node.channels[position].name.clone(),
                    time: self.log.times[row].readable(&self.lab.config.time_zone),
                    in_lab,
                    in_file,
                });
            }
            fills_a_gap = true;
        }
        Ok(fills_a_gap)
    }

    /// In the lab's units.
    fn values(&self, row: usize) -> impl Iterator<Item = f64> {
        let channels = self.log.channels.iter().zip(&self.node.channels);
        channels.map(move |(channel, entry)| entry.in_own_unit(channel.values[row], &channel.unit))
    }

    pub fn write_days(
        &self,
        folder: &Path,
        rows: &[usize],
        unsynced: &Mutex<Unsynced>,
    ) -> io::Result<()> {
        if !rows.is_empty() {
            fs::create_dir(folder)?;
        }
        let time_zone = &self.lab.config.time_zone;
        let date_of = |row: usize| self.log.times[row].date(time_zone);
        let days = rows.par_chunk_by(|&row, &next| date_of(row) == date_of(next));
        days.try_for_each(|day| {
            let mut text = samples::header(self.node);
            for &row in day {
                samples::push_row(&mut text, self.log.times[row], time_zone, self.values(row));
            }

            let date = date_of(day[0]);
            let checksum = crc32fast::hash(&text);
            let name = format!("{date}.{}-{checksum:08x}.csv", log::IMPORTED);
            let mut file = File::create(folder.join(name))?;
            file.write_all(&text)?;
            unsynced.lock().expect("no thread has panicked").add(&file)
        })
    }
}
