//! Waiting with the clocks stopped. Memory and the pins' levels stay as they are.
//!
//! esp-rtos does the sleeping, whenever no thread can run and nobody holds a wake lock. Only it can
//! set its own timer right afterwards.

use esp_hal::peripherals::LPWR;
use esp_hal::rtc_cntl::WakeLock;

/// What the scheduler runs when it is idle. It sleeps only within [`during`].
pub fn idle_hook(power: LPWR<'static>) -> extern "C" fn() -> ! {
    WakeLock::acquire();
    esp_rtos::sleep::configure(power).light_sleep_hook
}

/// Sleeps for as long as `wait` blocks. The radio must be off.
pub fn during(wait: impl FnOnce()) {
    // The serial port's driver holds locks for as long as it exists, even with no cable.
    let mut locks = 0;
    while WakeLock::is_active() {
        WakeLock::release();
        locks += 1;
    }
    wait();
    for _ in 0..locks {
        WakeLock::acquire();
    }
}
