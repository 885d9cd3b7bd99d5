//! The running averages of a model's traces.

use tacit_protocol::MAX_CHANNELS;

use super::trace::{MAX_TRACES, Trace};

#[derive(Clone, Debug)]
pub struct Memory {
    /// Since the last pause of any length.
    recent_samples: SampleCount,
    /// Since the restart.
    all_samples: SampleCount,
    previous: [i16; MAX_CHANNELS],
    averages: [i32; MAX_TRACES],
}

#[derive(Clone, Copy, Debug)]
struct SampleCount {
    /// Saturates.
    samples: u16,
    /// The bits that `samples` takes. An ATmega is slow to count them.
    bits: u8,
}

impl SampleCount {
    const ZERO: Self = Self {
        samples: 0,
        bits: 0,
    };

    /// Counts a sample, and gives the slowest rate at which it may be averaged. The nth weighs
    /// about 1/n, so that a slow average does not cling to its first reading.
    #[cfg_attr(target_arch = "avr", inline(never))]
    fn next_rate(&mut self) -> u8 {
        if let Some(samples) = self.samples.checked_add(1) {
            let is_power_of_two = samples & self.samples == 0;
            self.bits += u8::from(is_power_of_two);
            self.samples = samples;
        }
        self.bits - 1
    }
}

impl Memory {
    pub const EMPTY: Self = Self {
        recent_samples: SampleCount::ZERO,
        all_samples: SampleCount::ZERO,
        previous: [0; MAX_CHANNELS],
        averages: [0; MAX_TRACES],
    };

    /// Forgets everything.
    pub fn restart(&mut self) {
        self.all_samples = SampleCount::ZERO;
        self.resume();
    }

    /// Forgets all but the [lasting](super::Form::is_lasting) averages.
    pub fn resume(&mut self) {
        self.recent_samples = SampleCount::ZERO;
    }

    /// Takes a sample. `features` starts with its `readings` values, and gets one more for each
    /// trace.
    #[inline]
    pub fn step(&mut self, traces: &[u8], readings: usize, features: &mut [i16]) {
        let Some((readings, features)) = features.split_at_mut_checked(readings) else {
            return;
        };

        let slowest_recent_rate = self.recent_samples.next_rate();
        let slowest_lasting_rate = self.all_samples.next_rate();
        let is_first = slowest_recent_rate == 0;

        let (traces, _) = traces.as_chunks();
        for ((&bytes, average), feature) in traces.iter().zip(&mut self.averages).zip(features) {
            let trace = Trace::from_bytes(bytes);
            let source = usize::from(trace.source);
            let reading = readings.get(source).copied().unwrap_or(0);
            let previous = if is_first {
                reading
            } else {
                self.previous[source]
            };
            let slowest_rate = if trace.form.is_lasting() {
                slowest_lasting_rate
            } else {
                slowest_recent_rate
            };
            *feature = trace.follow(average, reading, previous, slowest_rate);
        }

        for (previous, reading) in self.previous.iter_mut().zip(readings) {
            *previous = *reading;
        }
    }
}
