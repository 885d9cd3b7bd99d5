//! A node's samples: their times and their values.

use tacit_lab::Event;
use tacit_protocol::uplink::{Reason, Sample, Stamp};
use tacit_recording::time::{LabTime, Length};

use super::NodeContext;
use super::health::Readings;
use crate::context::Arrived;
use crate::effect::Effect;
use crate::order::Arrival;
use crate::peer::{HeardSample, LastSample, LastStamp};

/// A minute and more at the highest rate, or days at the usual one.
const MAX_HELD_SAMPLES: usize = 8_192;

/// A time that steps back by less than this does so from uneven delays, and not from a change of
/// the clock.
const LONGEST_JITTER: Length = Length(250);

/// The time of a sample that is known to follow the one at `last`. They may share it.
pub(super) fn in_order(time: LabTime, last: Option<LabTime>) -> LabTime {
    last.filter(|&last| last - time < LONGEST_JITTER)
        .map_or(time, |last| time.max(last))
}

impl NodeContext<'_> {
    /// Counts the samples that the node has taken up to `stamp`, and gives the time of that one.
    pub(super) fn note_stamp(&mut self, stamp: &Stamp, arrived: LabTime) -> LabTime {
        let mut time = arrived - Length(stamp.age_ms.into());
        let index = stamp.index;
        let taken = match self.peer.last_stamp.and_then(|last| last.index) {
            Some(last) => index.wrapping_sub(last).cast_signed(),
            None => 1,
        };
        if taken > 0 {
            time = in_order(time, self.peer.last_stamp.map(|last| last.time));
            self.peer.traffic.sampled += u64::from(taken.unsigned_abs());
            self.peer.last_stamp = Some(LastStamp {
                index: Some(index),
                time,
            });
        }
        time
    }

    pub(super) fn hear_sample(&mut self, boot: u16, sample: Sample, minute: i16, arrived: LabTime) {
        let is_of_this_boot = self.peer.is_in_boot(boot);
        let Some(seen) = self.peer.samples_of_boot(boot) else {
            return;
        };
        let arrival = seen.note(sample.stamp.index, u32::BITS);
        let is_newest = is_of_this_boot && seen.is_highest(sample.stamp.index);
        // Under Shewhart, a node that is asked repeats a sample that some collector has logged.
        if arrival == Arrival::Repeat || sample.stamp.reason == Reason::Heartbeat {
            if is_newest && self.peer.contribution.is_none() && self.knows_channels_of(&sample) {
                let time = self.peer.returned_at.unwrap_or(arrived);
                let raw = self.raw_values(&sample);
                self.contribute_readings(time, self.entry.calibrated(time, &raw).into_owned());
            }
            return;
        }
        let time = self.note_stamp(&sample.stamp, arrived);
        if sample.stamp.reason == Reason::Stream {
            self.peer.traffic.streamed += 1;
            self.peer.unlogged.streamed += 1;
        } else {
            self.peer.traffic.changes += 1;
            self.log(Event::Moved, time, String::new());
        }

        self.peer
            .status
            .take_if(|status| status.layout != sample.layout);
        let taken = Arrived {
            time,
            is_untimed: self.is_untimed,
        };
        let heard = HeardSample {
            taken,
            sample,
            minute,
            is_newest,
        };
        if self.knows_channels_of(&heard.sample) {
            self.take_sample(&heard);
        } else {
            self.peer.held_samples.truncate(MAX_HELD_SAMPLES - 1);
            self.peer.held_samples.push_back(heard);
            self.peer.last_held_at = self.now.real;
        }
    }

    /// What is still not understood belongs to channels that the node no longer has,
    /// and is dropped.
    pub(super) fn take_held_samples(&mut self) {
        for heard in std::mem::take(&mut self.peer.held_samples) {
            if self.knows_channels_of(&heard.sample) {
                self.take_sample(&heard);
            }
        }
    }

    fn knows_channels_of(&self, sample: &Sample) -> bool {
        let layout = self.entry.board.as_ref().and_then(|board| board.layout);
        layout == Some(sample.layout) && self.entry.channels.len() == sample.readings.len()
    }

    fn raw_values(&self, sample: &Sample) -> Vec<f64> {
        let encodings = self.entry.channels.iter().map(|channel| channel.encoding);
        let values = encodings
            .zip(&sample.readings)
            .map(|(encoding, &reading)| encoding.map_or(f64::NAN, |known| known.value(reading)));
        values.collect()
    }

    fn take_sample(&mut self, heard: &HeardSample) {
        let raw = self.raw_values(&heard.sample);
        let values = self.entry.calibrated(heard.taken.time, &raw);
        if heard.is_newest {
            self.contribute_readings(heard.taken.time, values.to_vec());
        }
        if !heard.taken.is_untimed {
            self.watch_sample(heard.taken.time, &values, Readings::Streamed);
        }
        self.log_sample(heard.taken, raw);
        self.audit(heard);
    }

    /// Every sample comes through here, whether exact or from the history.
    pub(super) fn note_sample(&mut self, time: LabTime, raw: &[f64]) {
        self.peer.logged_until = self.peer.logged_until.max(Some(time));
        self.peer.last_sample = Some(LastSample {
            time,
            values: self.entry.calibrated(time, raw).into_owned(),
        });
    }

    /// The `values` are raw.
    pub(super) fn log_sample(&mut self, taken: Arrived, values: Vec<f64>) {
        let node = self.position;
        let time = taken.time;
        self.note_sample(time, &values);
        self.effects.push(if taken.is_untimed {
            Effect::UntimedSample { node, time, values }
        } else {
            Effect::Sample { node, time, values }
        });
    }
}
