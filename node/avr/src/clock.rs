//! Milliseconds since the reset, from timer 1, which interrupts only four times a second.

use core::arch::asm;
use core::cell::Cell;

use avr_device::interrupt::{self, Mutex};

use crate::{CPU_MHZ, chip};

const TICKS_PER_MS: u16 = CPU_MHZ * 1_000 / 64;
const ROUND_MS: u16 = 250;
const ROUND_TICKS: u16 = ROUND_MS * TICKS_PER_MS;

/// The time when the timer last stood at 0.
static ROUND_START_MS: Mutex<Cell<u32>> = Mutex::new(Cell::new(0));

pub fn init() {
    let timer = chip().TC1;
    timer.tccr1a().reset();
    timer
        .tccr1b()
        .write(|w| w.wgm1().set(0b01).cs1().prescale_64());
    timer.ocr1a().write(|w| w.set(ROUND_TICKS - 1));
    timer.tcnt1().reset();
    timer
        .timsk1()
        .write(|w| w.ocie1a().set_bit().ocie1b().set_bit());
}

#[inline(never)]
pub fn now_ms() -> u32 {
    let timer = chip().TC1;
    let (start_ms, ticks, is_uncounted) = interrupt::free(|section| {
        let ticks = timer.tcnt1().read().bits();
        (
            ROUND_START_MS.borrow(section).get(),
            ticks,
            timer.tifr1().read().ocf1a().bit(),
        )
    });
    let uncounted_ms = if is_uncounted && ticks < ROUND_TICKS / 2 {
        ROUND_MS
    } else {
        0
    };
    start_ms.wrapping_add((ticks / TICKS_PER_MS + uncounted_ms).into())
}

#[inline(never)]
pub fn since_ms(then_ms: u32) -> u32 {
    now_ms().wrapping_sub(then_ms)
}

/// Adds time that the timer has not counted.
#[inline(always)]
pub fn add_ms(ms: u16) {
    interrupt::free(|section| {
        ROUND_START_MS
            .borrow(section)
            .update(|start| start.wrapping_add(ms.into()))
    });
}

/// Makes sure of an interrupt within `ms`.
pub fn set_alarm(ms: u16) {
    let timer = chip().TC1;
    let ticks = ms.min(ROUND_MS) * TICKS_PER_MS;
    let alarm = timer.tcnt1().read().bits().saturating_add(ticks);
    timer.ocr1b().write(|w| w.set(alarm.min(ROUND_TICKS - 1)));
}

/// Busy waiting for 1 to 16,000 µs.
#[inline(always)]
pub fn delay_us(us: u16) {
    // SAFETY: a loop of four cycles that touches only its counter.
    unsafe {
        asm!("1: sbiw {0}, 1", "brne 1b", inout(reg_iw) us * (CPU_MHZ / 4) => _, options(nostack));
    }
}

#[avr_device::interrupt(atmega328p)]
fn TIMER1_COMPA() {
    add_ms(ROUND_MS);
}

// Only ends a sleep.
#[avr_device::interrupt(atmega328p)]
fn TIMER1_COMPB() {}
