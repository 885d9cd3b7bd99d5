//! Features that remember earlier readings.

use tacit_protocol::{MAX_CHANNELS, MAX_FEATURES};

use crate::arithmetic::{saturate, shift_right};

pub const MAX_TRACES: usize = MAX_FEATURES - MAX_CHANNELS;

/// The most that lets the difference of two averages fit an `i32`.
const FRACTION_BITS: u8 = 15;

const FORM_SHIFT: u8 = 6;
const SOURCE_MASK: u8 = 0x3F;
const RATE_SHIFT: u8 = 4;
const GAIN_MASK: u8 = 0x0F;

/// What a trace makes of its channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// The running average of the reading less the pivot.
    Level,
    /// The reading less its running average.
    Trend,
    /// The running share of readings above the pivot, from 0 to 1.
    Share,
    /// The running average of the distance from one reading to the next.
    Jitter,
}

/// One remembered feature. Its bytes are `form << 6 | source`, `rate << 4 | gain` and the pivot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Trace {
    /// The channel, by its place among the model's.
    pub source: u8,
    pub form: Form,
    /// The average moves `2^-rate` of the way to each sample. At most 15.
    pub rate: u8,
    /// The fractional bits that the feature keeps. At most 15.
    pub gain: u8,
    pub pivot: i16,
}

impl Trace {
    pub const BYTES: usize = 4;

    pub const fn from_bytes(bytes: [u8; Self::BYTES]) -> Self {
        let [form_and_source, rate_and_gain, pivot @ ..] = bytes;
        let form = match form_and_source >> FORM_SHIFT {
            0 => Form::Level,
            1 => Form::Trend,
            2 => Form::Share,
            _ => Form::Jitter,
        };
        Self {
            source: form_and_source & SOURCE_MASK,
            form,
            rate: rate_and_gain >> RATE_SHIFT,
            gain: rate_and_gain & GAIN_MASK,
            pivot: i16::from_le_bytes(pivot),
        }
    }

    pub const fn to_bytes(self) -> [u8; Self::BYTES] {
        let form_and_source = (self.form as u8) << FORM_SHIFT | self.source;
        let rate_and_gain = self.rate << RATE_SHIFT | self.gain;
        let [pivot_low, pivot_high] = self.pivot.to_le_bytes();
        [form_and_source, rate_and_gain, pivot_low, pivot_high]
    }

    /// Whether `traces` can follow that many readings.
    pub fn are_valid(traces: &[u8], readings: usize) -> bool {
        let (traces, leftover) = traces.as_chunks();
        let has_source = |&bytes| usize::from(Self::from_bytes(bytes).source) < readings;
        leftover.is_empty()
            && readings <= MAX_CHANNELS
            && traces.len() <= MAX_TRACES
            && traces.iter().all(has_source)
    }

    /// The feature that a fresh [`Memory`] gives after these two readings, without the RAM for one.
    pub fn after_two(self, first: i16, second: i16) -> i16 {
        let mut average = 0;
        self.follow(&mut average, first, first, 0);
        self.follow(&mut average, second, first, 1)
    }

    /// Moves `average` by one sample, and gives the feature.
    #[cfg_attr(target_arch = "avr", inline(never))]
    #[cfg_attr(not(target_arch = "avr"), inline)]
    fn follow(self, average: &mut i32, reading: i16, previous: i16, slowest_rate: u8) -> i16 {
        let sample = match self.form {
            Form::Level | Form::Trend => reading.saturating_sub(self.pivot),
            Form::Share => (reading > self.pivot).into(),
            Form::Jitter => reading.saturating_sub(previous).saturating_abs(),
        };

        let target = i32::from(sample) << FRACTION_BITS;
        *average += shift_right(target - *average, self.rate.min(slowest_rate));

        let value = if self.form == Form::Trend {
            target - *average
        } else {
            *average
        };
        saturate(shift_right(value, FRACTION_BITS - self.gain))
    }
}

/// The running averages of a model's traces.
#[derive(Clone, Debug)]
pub struct Memory {
    /// Since the restart, saturating.
    samples: u16,
    previous: [i16; MAX_CHANNELS],
    averages: [i32; MAX_TRACES],
}

impl Memory {
    pub const EMPTY: Self = Self {
        samples: 0,
        previous: [0; MAX_CHANNELS],
        averages: [0; MAX_TRACES],
    };

    pub fn restart(&mut self) {
        self.samples = 0;
    }

    /// Takes a sample. `features` starts with its `readings` values, and gets one more for each
    /// trace.
    #[inline]
    pub fn step(&mut self, traces: &[u8], readings: usize, features: &mut [i16]) {
        let Some((readings, features)) = features.split_at_mut_checked(readings) else {
            return;
        };

        self.samples = self.samples.saturating_add(1);
        // The nth sample weighs about 1/n, so that a slow average does not cling to its first
        // reading.
        let slowest_rate = self.samples.checked_ilog2().unwrap_or(0) as u8;
        let is_first = slowest_rate == 0;

        let (traces, _) = traces.as_chunks();
        for ((&bytes, average), feature) in traces.iter().zip(&mut self.averages).zip(features) {
            let trace = Trace::from_bytes(bytes);
            // The remainder changes no valid source, and spares a bounds check.
            let source = usize::from(trace.source) % MAX_CHANNELS;
            let reading = readings.get(source).copied().unwrap_or(0);
            let previous = if is_first {
                reading
            } else {
                self.previous[source]
            };
            *feature = trace.follow(average, reading, previous, slowest_rate);
        }

        for (previous, reading) in self.previous.iter_mut().zip(readings) {
            *previous = *reading;
        }
    }
}
