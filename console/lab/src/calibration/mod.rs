//! The calibrations of a node's channels. The log stays raw, and they are applied when it is read.

mod models;

use std::borrow::Cow;
use std::ops::Range;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_recording::time::{LabTime, Length, SECOND};
use tacit_recording::{Calibration, NodeLog, Recording};

use crate::{Lab, NodeEntry, names};

/// Far beyond any change of unit, and far within what a float holds.
const GAINS: Range<f64> = 1e-12..1e12;
const OFFSETS: Range<f64> = -1e15..1e15;

/// A calibration of one channel, which holds until that channel's next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CalibrationEntry {
    pub channel: String,
    /// Without one, it reaches back for ever.
    pub since: Option<Timestamp>,
    pub gain: f64,
    pub offset: f64,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CalibrationError {
    #[error("the gain must be a number above 0, as in 1.05, and not {0}")]
    Gain(f64),
    #[error("the offset must be a number in the channel's unit, as in -0.4, and not {0}")]
    Offset(f64),
}

impl CalibrationEntry {
    pub fn calibration(&self) -> Calibration {
        Calibration {
            gain: self.gain,
            offset: self.offset,
        }
    }

    pub fn start(&self) -> LabTime {
        self.since.map_or(LabTime::MIN, LabTime::from)
    }

    fn check(&self) -> Result<(), CalibrationError> {
        if !GAINS.contains(&self.gain) {
            return Err(CalibrationError::Gain(self.gain));
        }
        if !OFFSETS.contains(&self.offset) {
            return Err(CalibrationError::Offset(self.offset));
        }
        Ok(())
    }
}

/// All calibrations of one node.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Calibrations(Vec<CalibrationEntry>);

impl Calibrations {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn entries(&self) -> &[CalibrationEntry] {
        &self.0
    }

    pub fn of_channel(&self, channel: &str) -> impl Iterator<Item = &CalibrationEntry> {
        let entries = self.0.iter();
        entries.filter(move |entry| names::same(&entry.channel, channel))
    }

    pub fn at(&self, channel: &str, time: LabTime) -> Calibration {
        let begun = self.of_channel(channel).filter(|own| own.start() <= time);
        let latest = begun.max_by_key(|entry| entry.since);
        latest.map_or(Calibration::NONE, CalibrationEntry::calibration)
    }

    /// The channel's last calibration, since none begins in the future.
    pub fn present(&self, channel: &str) -> Calibration {
        self.at(channel, LabTime::MAX)
    }

    /// When the next of its channel begins.
    pub fn end_of(&self, entry: &CalibrationEntry) -> Option<LabTime> {
        let starts = self.of_channel(&entry.channel).map(CalibrationEntry::start);
        starts.filter(|&start| start > entry.start()).min()
    }

    /// Adds `entry`, in the place of any that its channel had from the same time.
    pub fn set(&mut self, entry: CalibrationEntry) -> Result<(), CalibrationError> {
        entry.check()?;
        self.remove(&entry.channel, |own| own.since == entry.since);
        self.0.push(entry);
        self.0.sort_by_key(|own| (own.channel.clone(), own.since));
        Ok(())
    }

    /// Gives the entries that were removed.
    pub fn remove(
        &mut self,
        channel: &str,
        is_meant: impl Fn(&CalibrationEntry) -> bool,
    ) -> Vec<CalibrationEntry> {
        let goes = |own: &mut CalibrationEntry| names::same(&own.channel, channel) && is_meant(own);
        self.0.extract_if(.., goes).collect()
    }

    /// Moves the starts within `span`, for a clock that was wrong. Gives whether there was any.
    pub(crate) fn shift_times(&mut self, span: &Range<LabTime>, shift: Length) -> bool {
        let mut has_shifted = false;
        for since in self.0.iter_mut().filter_map(|entry| entry.since.as_mut()) {
            let time = LabTime::from(*since);
            if span.contains(&time) {
                // Whole seconds, so that it can be typed as it is listed.
                *since = (time + shift).rounded_down(SECOND).timestamp();
                has_shifted = true;
            }
        }
        has_shifted
    }

    pub(crate) fn check(&self) -> Result<(), CalibrationError> {
        self.0.iter().try_for_each(CalibrationEntry::check)
    }

    /// Calibrates a log that is raw.
    pub(crate) fn apply(&self, log: &mut NodeLog) {
        let row_at = |time| log.times.partition_point(|&own| own < time);
        for channel in &mut log.channels {
            for entry in self.of_channel(&channel.name) {
                let end = self.end_of(entry).map_or(log.times.len(), row_at);
                let calibration = entry.calibration();
                for value in &mut channel.values[row_at(entry.start())..end] {
                    *value = calibration.apply(*value);
                }
            }
            for stretch in &mut channel.history {
                let under = |time| self.at(&channel.name, time).without_offset();
                let [first, last] = [stretch.span.start, stretch.span.end]
                    .map(|time| under(time).apply(stretch.tolerance));
                stretch.tolerance = first.max(last);
            }
            channel.calibration = self.present(&channel.name);
        }
    }
}

impl NodeEntry {
    /// The calibrated values of a sample that has a `raw` value for each channel.
    pub fn calibrated<'a>(&self, time: LabTime, raw: &'a [f64]) -> Cow<'a, [f64]> {
        if self.calibrations.is_empty() {
            return raw.into();
        }
        let values = self.channels.iter().zip(raw);
        values
            .map(|(channel, &raw)| self.calibrations.at(&channel.name, time).apply(raw))
            .collect()
    }
}

impl Lab {
    /// Calibrates what [`Self::recording_of`] gave. Cleaning comes first, since error codes are raw
    /// numbers.
    pub fn calibrate(&self, recording: &mut Recording) {
        let nodes = self.roster.nodes.iter();
        for node in nodes.filter(|node| !node.calibrations.is_empty()) {
            let mut logs = recording.nodes.iter_mut();
            if let Some(log) = logs.find(|log| log.name == node.name) {
                node.calibrations.apply(log);
            }
        }
    }
}
