//! A feature that a model makes of one channel: its bytes, and its arithmetic.

use tacit_protocol::{MAX_CHANNELS, MAX_FEATURES};

use super::calendar::{is_on_day_of, minutes_after};
use crate::arithmetic::{saturate, shift_right};

pub const MAX_TRACES: usize = MAX_FEATURES - MAX_CHANNELS;

/// The most that lets the difference of two averages fit an `i32`.
const FRACTION_BITS: u8 = 15;

/// A [floor](Form::Rise) falls `2^this` times as quickly as it climbs.
const FLOOR_FALL_BITS: u8 = 6;

const NIBBLE: u8 = 0x0F;

/// What a trace makes of its channel. The first four are all that a program of format 1 may use.
///
/// The codes are a byte's upper half, which those four filled from the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Form {
    /// The running average of the reading less the pivot.
    Level = 0x0,
    /// The reading less its running average.
    Trend = 0x4,
    /// The running share of readings above the pivot, from 0 to 1.
    Share = 0x8,
    /// The running average of the distance from one reading to the next.
    Jitter = 0xC,

    /// A [`Self::Trend`] whose average outlasts a short pause.
    LastingTrend = 0x1,
    /// The reading less its floor: an average that climbs slowly and falls quickly. It outlasts a
    /// short pause too.
    Rise = 0x5,

    /// Of the clock: the minutes from the time of day that the pivot is, from -720 to 719.
    TimeOfDay = 0x2,
    /// The same without its sign, which suits a linear model.
    TimeAway = 0x6,
    /// Of the clock: 1 on the days whose bits the pivot has, with Monday the lowest.
    DayOfWeek = 0xA,
}

impl Form {
    const LASTING_BIT: u8 = 0x1;
    const CLOCK_BIT: u8 = 0x2;

    const fn from_code(code: u8) -> Option<Self> {
        Some(match code {
            0x0 => Self::Level,
            0x4 => Self::Trend,
            0x8 => Self::Share,
            0xC => Self::Jitter,
            0x1 => Self::LastingTrend,
            0x5 => Self::Rise,
            0x2 => Self::TimeOfDay,
            0x6 => Self::TimeAway,
            0xA => Self::DayOfWeek,
            _ => return None,
        })
    }

    /// Whether its average outlasts a short pause.
    pub const fn is_lasting(self) -> bool {
        self as u8 & Self::LASTING_BIT != 0
    }

    /// Whether its source is the clock. It then has no average, and is 0 while the time is unknown.
    pub const fn reads_clock(self) -> bool {
        self as u8 & Self::CLOCK_BIT != 0
    }

    /// Whether the feature is an average, and so trails its channel. Any other responds at once.
    pub const fn smooths(self) -> bool {
        matches!(self, Self::Level | Self::Share | Self::Jitter)
    }
}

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

    /// The feature that a fresh [`Memory`](super::Memory) gives after these two readings, without
    /// the RAM for one.
    pub fn after_two(self, first: i16, second: i16) -> i16 {
        let mut average = 0;
        self.follow(&mut average, first, first, 0);
        self.follow(&mut average, second, first, 1)
    }

    /// Moves `average` by one sample, at no less than `slowest_rate`, and gives the feature.
    #[cfg_attr(target_arch = "avr", inline(never))]
    #[cfg_attr(not(target_arch = "avr"), inline)]
    pub(super) fn follow(
        self,
        average: &mut i32,
        reading: i16,
        previous: i16,
        slowest_rate: u8,
    ) -> i16 {
        if self.form.reads_clock() {
            return self.of_clock(reading);
        }
        let sample = match self.form {
            Form::Share => (reading > self.pivot).into(),
            Form::Jitter => reading.saturating_sub(previous).saturating_abs(),
            _ => reading.saturating_sub(self.pivot),
        };

        let target = i32::from(sample) << FRACTION_BITS;
        let rate = match self.form {
            Form::Rise if slowest_rate == 0 => 0,
            Form::Rise if target < *average => self.rate.saturating_sub(FLOOR_FALL_BITS),
            Form::Rise => self.rate,
            _ => self.rate.min(slowest_rate),
        };
        *average += shift_right(target - *average, rate);

        let value = if self.form.smooths() {
            *average
        } else {
            target - *average
        };
        saturate(shift_right(value, FRACTION_BITS - self.gain))
    }

    fn of_clock(self, minute_of_week: i16) -> i16 {
        if self.form == Form::DayOfWeek {
            return is_on_day_of(self.pivot as u8, minute_of_week).into();
        }
        let minutes = minutes_after(self.pivot, minute_of_week);
        if self.form == Form::TimeAway {
            minutes.abs()
        } else {
            minutes
        }
    }
}
