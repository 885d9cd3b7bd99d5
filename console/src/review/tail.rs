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
    /// This tail with what has been logged since.
    pub fn renewed(&self, lab: &Lab, node: &NodeEntry, length: Length) -> Result<Self> {
        let old = &self.samples;
        let known = old.times.last().copied().filter(|_| length <= self.length);
        let read = read_back(lab, node, |last| {
            known.unwrap_or(LabTime::MIN).max(last - length)
        })?;
        let names = |log: &NodeLog| {
            log.channels
                .iter()
                .map(|it| it.name.clone())
                .collect::<Vec<_>>()
        };
        let mut samples = match known {
            None => read,
            Some(_) if names(old) != names(&read) => {
                return Self::default().renewed(lab, node, length);
            }
            Some(known) => {
                let (mut samples, first) = (
                    old.clone(),
                    read.times.partition_point(|&time| time <= known),
                );
                samples.times.extend(&read.times[first..]);
                for (channel, read) in samples.channels.iter_mut().zip(&read.channels) {
                    channel.values.extend(&read.values[first..]);
                }
                samples
            }
        };
        let start = samples
            .times
            .last()
            .map_or(LabTime::MIN, |last| last - length);
        let expired = samples.times.partition_point(|&time| time < start);
        samples.times.drain(..expired);
        samples
            .channels
            .iter_mut()
            .for_each(|channel| drop(channel.values.drain(..expired)));
        Ok(Self {
            period: samples.period().unwrap_or(Length::ZERO),
            samples,
            length,
        })
    }
}

/// The samples back to the time that `start` gives for the last of them. A day may have several files, each
/// read from its end, so only a larger read that finds no more proves that none is missing.
fn read_back(lab: &Lab, node: &NodeEntry, start: impl Fn(LabTime) -> LabTime) -> Result<NodeLog> {
    let (mut bytes, mut found) = (FIRST_READ_BYTES, None);
    loop {
        let samples = lab.latest_samples(node, bytes)?;
        let start = samples
            .times
            .last()
            .map_or(LabTime::MIN, |&last| start(last));
        let wanted = samples.times.len() - samples.times.partition_point(|&time| time < start);
        if found.replace(wanted) == Some(wanted) || bytes >= LAST_READ_BYTES {
            return Ok(samples);
        }
        bytes *= 4;
    }
}
