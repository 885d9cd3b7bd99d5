//! The running averages of a model's traces.

use core::array;

use tacit_protocol::MAX_CHANNELS;

use super::follow::{SlowestRates, follow};
use super::trace::{MAX_TRACES, NIBBLE, Trace};
use crate::arithmetic::copy_words;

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
    /// The bits that the count takes, up to 16.
    bits: u8,
    /// How many more samples fit in them.
    room: u16,
}

impl SampleCount {
    const ZERO: Self = Self { bits: 0, room: 0 };

    /// Counts a sample, and gives the slowest rate at which it may be averaged. The nth weighs
    /// about 1/n, so that a slow average does not cling to its first reading.
    #[cfg_attr(target_arch = "avr", inline(never))]
    fn next_rate(&mut self) -> u8 {
        if self.room > 0 {
            self.room -= 1;
        } else if self.bits < u16::BITS as u8 {
            self.room = (1 << self.bits) - 1;
            self.bits += 1;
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
        let count = (traces.len() / Trace::BYTES)
            .min(features.len())
            .min(MAX_TRACES);
        if count == 0 {
            return;
        }
        let sources: [i16; MAX_CHANNELS] =
            array::from_fn(|source| readings.get(source).copied().unwrap_or(0));
        // SAFETY: a trace can name no other source.
        unsafe {
            self.follow(
                traces.as_ptr(),
                count as u8,
                &sources,
                features.as_mut_ptr(),
            )
        };
    }

    /// Takes a sample, and writes the features of `count` traces.
    ///
    /// # Safety
    /// `count` is from 1 to [`MAX_TRACES`], and there are that many traces and features. There are
    /// at most [`MAX_CHANNELS`] readings, and each trace's source is among them.
    #[inline(always)]
    pub(crate) unsafe fn follow(
        &mut self,
        traces: *const u8,
        count: u8,
        readings: &[i16],
        features: *mut i16,
    ) {
        let rates = SlowestRates {
            recent: self.recent_samples.next_rate(),
            lasting: self.all_samples.next_rate(),
        };
        let channels = readings.len() as u8;
        let readings = readings.as_ptr();
        let averages = self.averages.as_mut_ptr();
        let previous = self.previous.as_mut_ptr();
        // SAFETY: as the caller promises.
        unsafe {
            follow(traces, averages, features, readings, previous, count, rates);
            copy_words(readings, previous, channels);
        }
    }
}

/// The feature that a fresh [`Memory`] gives after these two readings, without the RAM for one.
pub fn after_two(mut trace: [u8; Trace::BYTES], first: i16, second: i16) -> i16 {
    trace[0] &= !NIBBLE;
    let mut average = 0;
    let mut feature = 0;
    let mut take = |reading: &i16, rate| {
        let rates = SlowestRates {
            recent: rate,
            lasting: rate,
        };
        // SAFETY: there is one of each, and the trace's source is now the first reading.
        unsafe {
            follow(
                trace.as_ptr(),
                &mut average,
                &mut feature,
                reading,
                &first,
                1,
                rates,
            )
        };
    };
    take(&first, 0);
    take(&second, 1);
    feature
}
