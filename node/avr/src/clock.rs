//! Milliseconds since the reset, from timer 1, which interrupts only four times a second.

use core::arch::asm;
use core::cell::Cell;

use avr_device::interrupt::{self, Mutex};

use crate::chip::{CPU_MHZ, chip};

const PRESCALER: u16 = 64;
const TICKS_PER_MS: u16 = CPU_MHZ * 1_000 / PRESCALER;

/// The timer counts up for this long, and then starts again from 0.
const ROUND_MS: u16 = 250;
const ROUND_TICKS: u16 = ROUND_MS * TICKS_PER_MS;

/// The high bits of the timer's mode that clears it at compare match A.
const CLEAR_ON_COMPARE: u8 = 0b01;

/// The time when the timer last stood at 0.
static ROUND_START_MS: Mutex<Cell<u32>> = Mutex::new(Cell::new(0));

pub fn init() {
    let timer = chip().TC1;
    timer.tccr1a().reset();
    timer
        .tccr1b()
        .write(|w| w.wgm1().set(CLEAR_ON_COMPARE).cs1().prescale_64());
    timer.ocr1a().write(|w| w.set(ROUND_TICKS - 1));
    timer.tcnt1().reset();
    timer
        .timsk1()
        .write(|w| w.ocie1a().set_bit().ocie1b().set_bit());
}

#[inline(never)]
pub fn now_ms() -> u32 {
    let timer = chip().TC1;
    let (start_ms, ticks, is_interrupt_pending) = interrupt::free(|section| {
        let ticks = timer.tcnt1().read().bits();
        let start_ms = ROUND_START_MS.borrow(section).get();
        let is_interrupt_pending = timer.tifr1().read().ocf1a().bit();
        (start_ms, ticks, is_interrupt_pending)
    });

    let mut since_start_ms = ticks / TICKS_PER_MS;
    // The timer began a round before it was read, and the interrupt has yet to count the last one.
    if is_interrupt_pending && ticks < ROUND_TICKS / 2 {
        since_start_ms += ROUND_MS;
    }
    start_ms.wrapping_add(since_start_ms.into())
}

#[inline(never)]
pub fn since_ms(then_ms: u32) -> u32 {
    now_ms().wrapping_sub(then_ms)
}

/// Adds time that the timer has not counted.
#[inline(always)]
pub fn add_ms(ms: u16) {
    interrupt::free(|section| {
        let start_ms = ROUND_START_MS.borrow(section);
        start_ms.set(start_ms.get().wrapping_add(ms.into()));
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
    const CYCLES_PER_TURN: u16 = 4;

    let turns = us * (CPU_MHZ / CYCLES_PER_TURN);
    // SAFETY: the loop touches only its counter.
    unsafe {
        asm!(
            "1: sbiw {turns}, 1",
            "   brne 1b",
            turns = inout(reg_iw) turns => _,
            options(nostack),
        );
    }
}

#[avr_device::interrupt(atmega328p)]
fn TIMER1_COMPA() {
    add_ms(ROUND_MS);
}

// Only ends a sleep.
#[avr_device::interrupt(atmega328p)]
fn TIMER1_COMPB() {}
