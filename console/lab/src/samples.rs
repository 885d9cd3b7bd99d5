//! `samples/NUMBER-NAME/DATE.csv`: each node's samples, a file a day.

use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;

use color_eyre::eyre::{Result, ensure, eyre};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use rayon::prelude::*;
use tacit_recording::time::{DAY, LabTime};
use tacit_recording::{Channel, NodeLog};

use super::log::{self, LogFile};
use super::{Lab, NodeEntry};
use crate::names;

/// In the name of a file that came from an import.
pub(super) const IMPORTED: &str = "import";

pub(super) fn header<'a>(channels: impl IntoIterator<Item = &'a str>) -> Vec<u8> {
    log::line(["time"].into_iter().chain(channels))
}

pub(super) fn push_row(
    rows: &mut Vec<u8>,
    time: LabTime,
    zone: &TimeZone,
    values: impl IntoIterator<Item = f64>,
) {
    write!(rows, "{}", time.rfc3339(zone)).expect("memory takes any write");
    for value in values {
        rows.push(b',');
        if value.is_finite() {
            let mut digits = zmij::Buffer::new();
            let digits = digits.format_finite(value);
            rows.extend(digits.strip_suffix(".0").unwrap_or(digits).bytes());
        }
    }
    rows.push(b'\n');
}

/// The files of the days that may touch `span`. A lab's time zone can change, so a day either side counts.
pub(super) fn daily_files(
    folder: &std::path::Path,
    span: &Range<LabTime>,
) -> Result<Vec<(Date, PathBuf)>> {
    let day = |time: LabTime| time.date(&TimeZone::UTC);
    let days = day(span.start - DAY)..=day(span.end + DAY);
    let dated = log::files(folder)?
        .into_iter()
        .filter_map(|(stem, path)| Some((stem.parse().ok()?, path)));
    Ok(dated.filter(|(date, _)| days.contains(date)).collect())
}

impl Lab {
    /// The folder as it is named after the node's present name.
    pub(super) fn named_sample_folder(&self, node: &NodeEntry) -> PathBuf {
        self.folder
            .join("samples")
            .join(format!("{}-{}", node.number, names::slug(&node.name)))
    }

    /// The folder that has the node's number, whatever name follows it.
    pub(super) fn sample_folder(&self, node: &NodeEntry) -> PathBuf {
        let named = self.named_sample_folder(node);
        if named.exists() {
            return named;
        }
        let prefix = format!("{}-", node.number);
        let mut folders = self
            .folder
            .join("samples")
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        folders
            .find(|folder| folder.file_name().to_string_lossy().starts_with(&prefix))
            .map_or(named, |old| old.path())
    }

    /// The days on which the node has samples, in order.
    pub fn sample_days(&self, node: &NodeEntry) -> Result<Vec<Date>> {
        let mut days: Vec<_> = daily_files(&self.sample_folder(node), &LabTime::ALWAYS)?
            .into_iter()
            .map(|file| file.0)
            .collect();
        days.dedup();
        Ok(days)
    }

    pub fn samples(&self, node: &NodeEntry, span: Range<LabTime>) -> Result<NodeLog> {
        let files = daily_files(&self.sample_folder(node), &span)?;
        let mut samples = Samples::new(node);
        // A few files at a time, so that their parsed copies stay small beside the result.
        for files in files.chunks(16) {
            let parts = files
                .par_iter()
                .map(|(_, path)| parse(LogFile::read(path)?, &span));
            parts
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .for_each(|part| samples.add(part));
        }
        Ok(samples.finish())
    }

    /// The samples of one of [`Self::sample_days`].
    pub fn samples_of_day(&self, node: &NodeEntry, day: Date) -> Result<NodeLog> {
        let mut samples = Samples::new(node);
        let stem = day.to_string();
        for (_, path) in log::files(&self.sample_folder(node))?
            .iter()
            .filter(|file| file.0 == stem)
        {
            samples.add(parse(LogFile::read(path)?, &LabTime::ALWAYS)?);
        }
        Ok(samples.finish())
    }

    /// The latest samples, from about the last `bytes` of the node's last two days. Quick in a lab of any size.
    pub fn latest_samples(&self, node: &NodeEntry, bytes: u64) -> Result<NodeLog> {
        self.ends_of(
            node,
            daily_files(&self.sample_folder(node), &LabTime::ALWAYS)?,
            bytes,
        )
    }

    /// The time of the node's last sample that was collected and not imported.
    pub fn last_collected(&self, node: &NodeEntry) -> Result<Option<LabTime>> {
        let mut files = daily_files(&self.sample_folder(node), &LabTime::ALWAYS)?;
        files.retain(|(_, path)| {
            !path
                .file_name()
                .is_some_and(|name| name.to_string_lossy().contains(IMPORTED))
        });
        Ok(self.ends_of(node, files, 4_096)?.times.last().copied())
    }

    fn ends_of(
        &self,
        node: &NodeEntry,
        files: Vec<(Date, PathBuf)>,
        bytes: u64,
    ) -> Result<NodeLog> {
        let (mut samples, mut read) = (Samples::new(node), 0);
        // Files of one day may overlap. Before the first row of one that was cut, samples would be missing.
        let mut whole_from = LabTime::MIN;
        for day in files.chunk_by(|a, b| a.0 == b.0).rev().take(2) {
            let Some(wanted) = bytes.checked_sub(read).filter(|&wanted| wanted > 0) else {
                break;
            };
            for (_, path) in day {
                let (length, part) = (
                    path.metadata()?.len(),
                    parse(LogFile::read_end(path, wanted)?, &LabTime::ALWAYS)?,
                );
                whole_from = part
                    .times
                    .first()
                    .filter(|_| length > wanted)
                    .map_or(whole_from, |&first| first.max(whole_from));
                read += length;
                samples.add(part);
            }
        }
        let mut log = samples.finish();
        let partial = log.times.partition_point(|&time| time < whole_from);
        log.times.drain(..partial);
        log.channels
            .iter_mut()
            .for_each(|channel| drop(channel.values.drain(..partial)));
        Ok(log)
    }
}

fn parse(file: LogFile, span: &Range<LabTime>) -> Result<NodeLog> {
    let file = file.without_cut_row();
    let columns = file.header.iter().skip(1).map(|name| Channel {
        name: names::tidy(name),
        ..Channel::default()
    });
    let mut part = NodeLog {
        channels: columns.collect(),
        ..NodeLog::default()
    };
    file.for_each_row(|row| {
        ensure!(
            file.header[0].eq_ignore_ascii_case("time"),
            "the first column is not `time`"
        );
        let time = log::parse_time(row.fields[0].trim())?;
        if span.contains(&time) {
            part.times.push(time);
            for (channel, text) in part.channels.iter_mut().zip(row.fields.iter().skip(1)) {
                channel.values.push(parse_value(text.trim())?);
            }
        }
        Ok(())
    })?;
    Ok(part)
}

fn parse_value(text: &str) -> Result<f64> {
    if text.is_empty() {
        return Ok(f64::NAN);
    }
    // A spreadsheet in much of Europe saves a decimal comma.
    text.parse()
        .or_else(|_| text.replace(',', ".").parse())
        .map_err(|_| eyre!("`{text}` is not a number"))
}

/// Joins files whose columns may differ and whose times may overlap.
struct Samples(NodeLog);

impl Samples {
    fn new(node: &NodeEntry) -> Self {
        let channels = node.channels.iter().map(|channel| Channel {
            name: channel.name.clone(),
            unit: channel.unit.clone(),
            values: Vec::new(),
            encoding: channel.encoding,
        });
        Self(NodeLog {
            name: node.name.clone(),
            zone: node.zone.clone(),
            times: Vec::new(),
            channels: channels.collect(),
        })
    }

    fn add(&mut self, part: NodeLog) {
        let NodeLog {
            times, channels, ..
        } = &mut self.0;
        for column in part
            .channels
            .into_iter()
            .filter(|column| !column.name.is_empty())
        {
            match channels
                .iter_mut()
                .find(|channel| names::same(&channel.name, &column.name))
            {
                Some(channel) => channel.values.extend(column.values),
                None => channels.push(Channel {
                    values: [vec![f64::NAN; times.len()], column.values].concat(),
                    ..column
                }),
            }
        }
        times.extend(part.times);
        channels
            .iter_mut()
            .for_each(|channel| channel.values.resize(times.len(), f64::NAN));
    }

    /// Rows with the same time become one, which has the first reading of each channel.
    fn finish(self) -> NodeLog {
        let mut log = self.0;
        if !log.times.is_sorted_by(|a, b| a < b) {
            let mut order: Vec<_> = (0..log.times.len()).collect();
            order.sort_by_key(|&row| log.times[row]);
            let groups: Vec<_> = order
                .chunk_by(|&a, &b| log.times[a] == log.times[b])
                .collect();
            for channel in &mut log.channels {
                let first = |rows: &&[usize]| {
                    rows.iter()
                        .map(|&row| channel.values[row])
                        .find(|value| !value.is_nan())
                };
                channel.values = groups
                    .iter()
                    .map(|rows| first(rows).unwrap_or(f64::NAN))
                    .collect();
            }
            log.times = groups.iter().map(|rows| log.times[rows[0]]).collect();
        }
        log
    }
}
