//! A node's latest samples, kept up to date by reading only the end of its log.

use color_eyre::eyre::Result;
use tacit_lab::{Lab, NodeEntry};
use tacit_recording::NodeLog;
use tacit_recording::time::{LabTime, Length};

/// Reads grow from the first size to the last until they reach back far enough.
const FIRST_READ_BYTES: u64 = 2 << 10;
const LAST_READ_BYTES: u64 = 8 << 20;

#[derive(Clone, Debug, Default)]
pub struct Tail {
    pub samples: NodeLog,
    pub period: Length,
    /// How far back from the last sample it reaches, if the log does.
    pub length: Length,
}

impl Tail {
    /// The rows that came in packets of their own, oldest first.
    pub fn streamed_rows(&self) -> impl DoubleEndedIterator<Item = (usize, LabTime)> {
        let rows = self.samples.times.iter().copied().enumerate();
        rows.filter(|&(_, time)| self.samples.is_exact_at(time))
    }

    /// This tail with what has been logged since.
    pub fn renewed(&self, lab: &Lab, node: &NodeEntry, length: Length) -> Result<Self> {
        let newest_known = self
            .samples
            .times
            .last()
            .copied()
            .filter(|_| length <= self.length);
        let read = read_back(lab, node, |last| {
            newest_known.unwrap_or(LabTime::MIN).max(last - length)
        })?;
        let mut samples = match newest_known {
            None => read,
            Some(known) if have_same_channels(&self.samples, &read) => {
                joined(&self.samples, &read, known)
            }
            Some(_) => return Self::default().renewed(lab, node, length),
        };
        keep_last(&mut samples, length);
        let samples = lab.with_history_marked(node, samples)?;
        Ok(Self {
            period: samples.period().unwrap_or(Length::ZERO),
            samples,
            length,
        })
    }
}

fn have_same_channels(one: &NodeLog, other: &NodeLog) -> bool {
    let names = one.channels.iter().map(|channel| &channel.name);
    names.eq(other.channels.iter().map(|channel| &channel.name))
}

/// `old`, and then the rows of `new` after the time `known`.
fn joined(old: &NodeLog, new: &NodeLog, known: LabTime) -> NodeLog {
    let first_new = new.times.partition_point(|&time| time <= known);
    let mut samples = old.clone();
    samples.times.extend(&new.times[first_new..]);
    for (channel, new) in samples.channels.iter_mut().zip(&new.channels) {
        channel.values.extend(&new.values[first_new..]);
    }
    samples
}

fn keep_last(samples: &mut NodeLog, length: Length) {
    let Some(&last) = samples.times.last() else {
        return;
    };
    let expired = samples.times.partition_point(|&time| time < last - length);
    samples.times.drain(..expired);
    for channel in &mut samples.channels {
        channel.values.drain(..expired);
    }
}

/// The samples back to the time that `start` gives for the last of them. A day may have several
/// files, each read from its end, so only a larger read that finds no more proves that none is
/// missing.
fn read_back(lab: &Lab, node: &NodeEntry, start: impl Fn(LabTime) -> LabTime) -> Result<NodeLog> {
    let mut bytes = FIRST_READ_BYTES;
    let mut rows_before = None;
    loop {
        let samples = lab.latest_samples(node, bytes)?;
        let times = &samples.times;
        let start = times.last().map_or(LabTime::MIN, |&last| start(last));
        let rows = times.len() - times.partition_point(|&time| time < start);
        if rows_before == Some(rows) || bytes >= LAST_READ_BYTES {
            return Ok(samples);
        }
        rows_before = Some(rows);
        bytes *= 4;
    }
}
