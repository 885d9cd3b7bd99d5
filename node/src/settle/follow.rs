//! The arithmetic of traces: from a sample to their averages and features.

use super::calendar::{is_on_day_of, minutes_after};
use super::form::{Form, FormBits};
use super::trace::NIBBLE;
use crate::arithmetic::{
    difference, next_byte, next_word, put_word, quick_shift_right, saturate, word_at,
};

/// The most that lets the difference of two averages fit an `i32`.
const FRACTION_BITS: u8 = 15;

/// A [floor](Form::Rise) falls `2^this` times as quickly as it climbs.
const FLOOR_FALL_BITS: u8 = 6;

/// The slowest rates at which a sample may be averaged. The first sample's is 0.
#[derive(Clone, Copy)]
pub(super) struct SlowestRates {
    pub recent: u8,
    pub lasting: u8,
}

/// Moves the averages of `count` traces by one sample, and writes their features.
///
/// # Safety
/// `count` is not 0, and there are that many traces, averages and features. Each trace's source is
/// among the readings, and among the previous ones.
#[cfg_attr(target_arch = "avr", inline(never))]
#[cfg_attr(not(target_arch = "avr"), inline)]
pub(super) unsafe fn follow(
    mut traces: *const u8,
    mut averages: *mut i32,
    mut features: *mut i16,
    readings: *const i16,
    previous: *const i16,
    mut count: u8,
    rates: SlowestRates,
) {
    // SAFETY: as the caller promises.
    unsafe {
        loop {
            let form_and_source = next_byte(&mut traces);
            let rate_and_gain = next_byte(&mut traces);
            let pivot = next_word(&mut traces);
            let form = FormBits::of(form_and_source);
            let source = 2 * (form_and_source & NIBBLE);
            let reading = word_at(readings, source);

            let feature = if form.reads_clock() {
                of_clock(form, pivot, reading)
            } else {
                let slowest_rate = if form.is_lasting() {
                    rates.lasting
                } else {
                    rates.recent
                };
                let value = if form.is(Form::Share) {
                    (reading > pivot).into()
                } else if !form.is(Form::Jitter) {
                    difference(reading, pivot)
                } else if slowest_rate == 0 {
                    0
                } else {
                    let previous = word_at(previous, source);
                    difference(reading.max(previous), reading.min(previous))
                };
                move_average(form, rate_and_gain, slowest_rate, &mut *averages, value)
            };
            put_word(&mut features, feature);
            averages = averages.add(1);

            count -= 1;
            if count == 0 {
                return;
            }
        }
    }
}

/// Moves `average` towards `value`, at no less than `slowest_rate`, and gives the feature.
#[inline(always)]
fn move_average(
    form: FormBits,
    rate_and_gain: u8,
    slowest_rate: u8,
    average: &mut i32,
    value: i16,
) -> i16 {
    let gap = (i32::from(value) << FRACTION_BITS) - *average;
    let mut rate = rate_and_gain >> 4;
    if !form.is(Form::Rise) || slowest_rate == 0 {
        rate = rate.min(slowest_rate);
    } else if gap < 0 {
        rate = rate.saturating_sub(FLOOR_FALL_BITS);
    }
    let step = quick_shift_right(gap, rate);
    *average += step;

    let feature = if form.smooths() { *average } else { gap - step };
    let gain = rate_and_gain & NIBBLE;
    saturate(quick_shift_right(feature, FRACTION_BITS - gain))
}

#[inline(never)]
fn of_clock(form: FormBits, pivot: i16, minute_of_week: i16) -> i16 {
    if form.is(Form::DayOfWeek) {
        return is_on_day_of(pivot as u8, minute_of_week).into();
    }
    let minutes = minutes_after(pivot, minute_of_week);
    if form.is(Form::TimeAway) {
        minutes.abs()
    } else {
        minutes
    }
}
