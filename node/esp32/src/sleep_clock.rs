//! How long a deep sleep lasted, with the start-up after it. Only the RTC timer runs through both.

use esp_hal::rtc_cntl::Rtc;

use crate::chip;

/// Nothing loads or clears this section on a wake from deep sleep.
#[unsafe(link_section = ".rtc_fast.persistent")]
static mut MARKED_TICKS: u64 = 0;

struct Reading {
    ticks: u64,
    microseconds: u64,
}

fn read(rtc: &Rtc) -> Reading {
    // This latches the count in the two registers.
    let microseconds = rtc.time_since_power_up().as_micros();
    let (high, low) = chip::latched_rtc_ticks();
    Reading {
        ticks: (u64::from(high) << u32::BITS) | u64::from(low),
        microseconds,
    }
}

pub fn mark(rtc: &Rtc) {
    // SAFETY: only `main` calls this module, and no reference is made.
    unsafe { MARKED_TICKS = read(rtc).ticks };
}

/// It counts ticks, since each start calibrates the timer afresh, and so changes all earlier times.
pub fn ms_since_mark(rtc: &Rtc) -> u32 {
    let now = read(rtc);
    // SAFETY: as in `mark`.
    let ticks = now.ticks.saturating_sub(unsafe { MARKED_TICKS });
    let microseconds = u128::from(ticks) * u128::from(now.microseconds) / u128::from(now.ticks + 1);
    (microseconds / 1_000) as u32
}
