//! From the messages of a device without our firmware to one sample in each of a model's periods.
//!
//! A model counts time in samples, but such a device may publish one value at a time, faster than the model's
//! period, or only on a change. So each value is held, for as long as a run of samples lasts without a gap.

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
}

/// Each sample has a window of one period, around the time at which it is due. It is taken as soon as every
/// input has been heard in that window, and otherwise at its end, from what is held.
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
    pub fn new(inputs: usize, period: Length) -> Self {
        Self {
            period: period.max(Length(2)),
            held: vec![
                Held {
                    reading: MISSING,
                    heard: LabTime::MIN
                };
                inputs
            ],
            due: None,
            follows_gap: true,
            has_news: false,
        }
    }

    /// Takes a message, with a reading for each input that it mentions. [`MISSING`] is a sensor that it says
    /// has failed. Gives the samples that are complete by now.
    pub fn hear(&mut self, time: LabTime, readings: &[Option<i16>]) -> Vec<Sample> {
        let mut samples = self.pass_time(time);
        if readings.iter().all(Option::is_none) {
            return samples;
        }
        for (held, &reading) in self.held.iter_mut().zip(readings) {
            if let Some(reading) = reading {
                *held = Held {
                    reading,
                    heard: time,
                };
            }
        }
        self.has_news = true;
        let due = *self.due.get_or_insert(time);
        let window_start = due - self.period / 2;
        if self.held.iter().all(|held| held.heard >= window_start) {
            samples.push(self.take(time));
            // Following late messages keeps a slow device in the middle of its windows.
            self.due = Some(due.max(time) + self.period);
        }
        samples
    }

    /// Gives the samples whose windows have ended by `now`.
    pub fn pass_time(&mut self, now: LabTime) -> Vec<Sample> {
        let mut samples = Vec::new();
        while let Some(due) = self.due.filter(|&due| due + self.period / 2 <= now) {
            samples.push(self.take(due));
            self.due = Some(due + self.period);
            if !self
                .held
                .iter()
                .any(|held| self.is_recent(held, due + self.period / 2))
            {
                self.due = None;
                self.follows_gap = true;
            }
        }
        samples
    }

    fn is_recent(&self, held: &Held, time: LabTime) -> bool {
        time - held.heard <= self.period.longest_step()
    }

    fn take(&mut self, time: LabTime) -> Sample {
        let reading = |held: &Held| {
            if self.is_recent(held, time) {
                held.reading
            } else {
                MISSING
            }
        };
        Sample {
            time,
            readings: self.held.iter().map(reading).collect(),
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
        let mut sampler = Sampler::new(N, PERIOD);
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
        let mut sampler = Sampler::new(1, PERIOD);
        sampler.hear(LabTime(0), &[Some(1)]);
        let fillers = sampler.pass_time(LabTime(1_000_000));
        assert_eq!(fillers.len(), 5);
        assert!(fillers.iter().all(|sample| sample.fills_silence));

        let next = &sampler.hear(LabTime(1_000_000), &[Some(1)])[0];
        assert!(next.follows_gap && !next.fills_silence);
    }
}
