//! From the clock's minute of the week to a time of day and a day.
//!
//! These subtract in loops, since a division would cost the ATmega more flash. A negative reading
//! is an unknown time.

pub const MINUTES_PER_DAY: i16 = 24 * 60;

const HALF_DAY: i16 = MINUTES_PER_DAY / 2;

/// How long after the nearest `time_of_day` the `minute_of_week` is. 0 if either is negative.
pub(super) fn minutes_after(time_of_day: i16, minute_of_week: i16) -> i16 {
    if time_of_day < 0 || minute_of_week < 0 {
        return 0;
    }
    let mut minutes = minute_of_week - time_of_day;
    // One loop for both ways, since the compiler turns one for each back into a division.
    while !(-HALF_DAY..HALF_DAY).contains(&minutes) {
        minutes += if minutes < 0 {
            MINUTES_PER_DAY
        } else {
            -MINUTES_PER_DAY
        };
    }
    minutes
}

/// Whether `minute_of_week` is on one of `days`, whose lowest bit is Monday.
pub(super) fn is_on_day_of(mut days: u8, mut minute_of_week: i16) -> bool {
    while minute_of_week >= MINUTES_PER_DAY {
        minute_of_week -= MINUTES_PER_DAY;
        days >>= 1;
    }
    minute_of_week >= 0 && days & 1 != 0
}
