//! From the messages of a device without our firmware to one sample in each of a model's periods.
//!
//! A model counts time in samples, but such a device may publish one value at a time, faster than
//! the model's period, or only on a change. So each value is held: for as long as a run of samples
//! lasts without a gap, or as long as it [held in training](crate::Input::holds).

use tacit_protocol::MISSING;
use tacit_recording::time::{LabTime, Length};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    pub time: LabTime,
    /// One for each of the model's inputs.
    pub readings: Vec<i16>,
    /// The device fell silent for too long before it.
    pub follows_gap: bool,
    /// The device has said nothing since the last sample, so it only repeats what was held.
    pub fills_silence: bool,
}

#[derive(Clone, Copy)]
struct Held {
    reading: i16,
    heard: LabTime,
    /// Its own lifetime. Such an input is not expected in every period.
    holds: Option<Length>,
    /// What the last sample had.
    sampled: i16,
}

/// Each sample has a window of one period, around the time at which it is due. It is taken as soon
/// as every input that is expected has been heard in that window, and otherwise at its end, from
/// what is held.
pub struct Sampler {
    period: Length,
    held: Vec<Held>,
    /// `None` before the first message, and in a gap.
    due: Option<LabTime>,
    follows_gap: bool,
    /// A message has come since the last sample.
    has_news: bool,
}

impl Sampler {
    /// Takes each input's [`holds`](crate::Input::holds).
    pub fn new(holds: impl IntoIterator<Item = Option<Length>>, period: Length) -> Self {
        let unheard = |holds| Held {
            reading: MISSING,
            heard: LabTime::MIN,
            holds,
            sampled: MISSING,
        };
        Self {
            period: period.max(Length(2)),
            held: holds.into_iter().map(unheard).collect(),
            due: None,
            follows_gap: true,
            has_news: false,
        }
    }

    /// Takes what an input said before the first message. A door may not speak again for hours.
    pub fn recall(&mut self, input: usize, heard: LabTime, reading: i16) {
        let held = &mut self.held[input];
        if held.holds.is_some() && held.heard < heard {
            held.reading = reading;
            held.heard = heard;
        }
    }

    /// No more samples are due until the next message, which starts afresh.
    pub fn interrupt(&mut self) {
        self.due = None;
        self.follows_gap = true;
    }

    /// Takes a message, with a reading for each input that it mentions. [`MISSING`] is a sensor
    /// that it says has failed. Gives the samples that are complete by now.
    pub fn hear(&mut self, time: LabTime, readings: &[Option<i16>]) -> Vec<Sample> {
        let mut samples = self.pass_time(time);
        if readings.iter().all(Option::is_none) {
            return samples;
        }
        // As in training, a door that opens and shuts between two samples gets one of its own.
        if self.due.is_some() && self.ends_unseen_state(readings) {
            samples.push(self.take(time, time));
        }
        for (held, &reading) in self.held.iter_mut().zip(readings) {
            if let Some(reading) = reading {
                held.reading = reading;
                held.heard = time;
            }
        }
        self.has_news = true;
        let due = *self.due.get_or_insert(time);
        let window_start = due - self.period / 2;
        let is_ready = |held: &Held| match held.holds {
            Some(_) => time >= window_start && self.is_recent(held, time),
            None => held.heard >= window_start,
        };
        if self.held.iter().all(is_ready) {
            samples.push(self.take(time, time));
            // Following late messages keeps a slow device in the middle of its windows.
            self.due = Some(due.max(time) + self.period);
        }
        samples
    }

    /// Gives the samples whose windows have ended by `now`.
    pub fn pass_time(&mut self, now: LabTime) -> Vec<Sample> {
        let mut samples = Vec::new();
        while let Some(due) = self.due.filter(|&due| due + self.period / 2 <= now) {
            samples.push(self.take(due, due + self.period / 2));
            self.due = Some(due + self.period);
            if self.has_fallen_silent(due + self.period / 2) {
                self.interrupt();
            }
        }
        samples
    }

    fn ends_unseen_state(&self, readings: &[Option<i16>]) -> bool {
        self.held.iter().zip(readings).any(|(held, &reading)| {
            let is_unseen = held.reading != held.sampled && held.reading != MISSING;
            held.holds.is_some() && is_unseen && reading == Some(held.sampled)
        })
    }

    /// A door that stays shut does not show its device to be alive, unless there is nothing else to
    /// go by.
    fn has_fallen_silent(&self, time: LabTime) -> bool {
        let any_is_expected = self.held.iter().any(|held| held.holds.is_none());
        let mut telling = self
            .held
            .iter()
            .filter(|held| held.holds.is_none() || !any_is_expected);
        !telling.any(|held| self.is_recent(held, time))
    }

    fn is_recent(&self, held: &Held, time: LabTime) -> bool {
        time - held.heard <= held.holds.unwrap_or(self.period.longest_step())
    }

    /// It is dated when it is `taken`, since any message up to then could have changed it.
    fn take(&mut self, due: LabTime, taken: LabTime) -> Sample {
        for input in 0..self.held.len() {
            let held = self.held[input];
            let is_recent = self.is_recent(&held, due);
            self.held[input].sampled = if is_recent { held.reading } else { MISSING };
        }
        Sample {
            time: taken,
            readings: self.held.iter().map(|held| held.sampled).collect(),
            follows_gap: std::mem::take(&mut self.follows_gap),
            fills_silence: !std::mem::take(&mut self.has_news),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PERIOD: Length = Length(100);

    /// The time and readings of every sample that these messages give.
    fn sampled<const N: usize>(
        messages: impl IntoIterator<Item = (i64, [Option<i16>; N])>,
    ) -> Vec<(i64, Vec<i16>)> {
        let mut sampler = Sampler::new([None; N], PERIOD);
        let samples = messages
            .into_iter()
            .flat_map(|(time, readings)| sampler.hear(LabTime(time), &readings));
        samples
            .map(|sample| (sample.time.0, sample.readings))
            .collect()
    }

    #[test]
    fn values_that_come_one_at_a_time_make_one_sample() {
        let messages = [
            (0, [Some(1), None]),
            (2, [None, Some(2)]),
            (101, [Some(3), None]),
            (103, [None, Some(4)]),
        ];
        assert_eq!(sampled(messages), [(2, vec![1, 2]), (103, vec![3, 4])]);
    }

    #[test]
    fn a_fast_device_gives_one_sample_a_period() {
        let samples = sampled((0..1_000).map(|message| (message * 10, [Some(1)])));
        assert_eq!(samples.len(), 101);
    }

    #[test]
    fn a_slow_value_is_held_and_then_missing() {
        let messages = (0..8).map(|round| (round * 100, [Some(1), (round == 0).then_some(2)]));
        let slow: Vec<_> = sampled(messages)
            .iter()
            .map(|(_, readings)| readings[1])
            .collect();
        assert_eq!(slow, [2, 2, 2, 2, 2, 2, MISSING]);
    }

    #[test]
    fn a_silence_is_filled_until_it_is_a_gap() {
        let mut sampler = Sampler::new([None], PERIOD);
        sampler.hear(LabTime(0), &[Some(1)]);
        let fillers = sampler.pass_time(LabTime(1_000_000));
        assert_eq!(fillers.len(), 5);
        assert!(fillers.iter().all(|sample| sample.fills_silence));

        let next = &sampler.hear(LabTime(1_000_000), &[Some(1)])[0];
        assert!(next.follows_gap && !next.fills_silence);
    }
}
