//! A feature that a model makes of one channel, and its bytes.

use tacit_protocol::{MAX_CHANNELS, MAX_FEATURES};

use super::form::Form;

pub const MAX_TRACES: usize = MAX_FEATURES - MAX_CHANNELS;

pub(super) const NIBBLE: u8 = 0x0F;

/// One feature. Its bytes are `form << 4 | source`, `rate << 4 | gain` and the pivot.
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

    /// An unknown form, which [`Self::are_valid`] refuses, is taken for a level.
    pub const fn from_bytes(bytes: [u8; Self::BYTES]) -> Self {
        let [form_and_source, rate_and_gain, pivot @ ..] = bytes;
        let form = match Form::from_code(form_and_source >> 4) {
            Some(form) => form,
            None => Form::Level,
        };
        Self {
            source: form_and_source & NIBBLE,
            form,
            rate: rate_and_gain >> 4,
            gain: rate_and_gain & NIBBLE,
            pivot: i16::from_le_bytes(pivot),
        }
    }

    pub const fn to_bytes(self) -> [u8; Self::BYTES] {
        let form_and_source = (self.form as u8) << 4 | self.source;
        let rate_and_gain = self.rate << 4 | self.gain;
        let [pivot_low, pivot_high] = self.pivot.to_le_bytes();
        [form_and_source, rate_and_gain, pivot_low, pivot_high]
    }

    /// Whether `traces` can follow that many readings.
    pub fn are_valid(traces: &[u8], readings: usize) -> bool {
        let (traces, leftover) = traces.as_chunks::<{ Self::BYTES }>();
        let is_valid = |&[form_and_source, ..]: &[u8; Self::BYTES]| {
            Form::from_code(form_and_source >> 4).is_some()
                && usize::from(form_and_source & NIBBLE) < readings
        };
        leftover.is_empty()
            && readings <= MAX_CHANNELS
            && traces.len() <= MAX_TRACES
            && traces.iter().all(is_valid)
    }
}
