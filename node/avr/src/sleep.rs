//! Waiting: idle, in which the UART listens, or powered down, in which only the watchdog runs.

use core::arch::asm;

use avr_device::interrupt;

use crate::{chip, clock, pin, uart, watchdog};

/// A byte that wakes the chip is lost, so it listens this long for the console's next try.
const ROUSED_MS: u32 = 2_500;

// The bits of MCUCR.
const BROWN_OUT_SLEEP: u8 = 0x40;
const BROWN_OUT_SLEEP_ENABLE: u8 = 0x20;

pub fn init() {
    let chip = chip();
    chip.AC.acsr().write(|w| w.acd().set_bit());
    chip.CPU.prr().write(|w| {
        w.prtwi()
            .set_bit()
            .prtim0()
            .set_bit()
            .prtim2()
            .set_bit()
            .prspi()
            .set_bit()
    });
    chip.EXINT.pcicr().write(|w| w.pcie().set(0b100));
    chip.EXINT.pcmsk2().reset();
}

pub struct Sleep {
    /// Nothing needs to be heard.
    pub may_power_down: bool,
    roused_at_ms: Option<u32>,
}

impl Sleep {
    pub const LIGHT: Self = Self {
        may_power_down: false,
        roused_at_ms: None,
    };

    /// Sleeps for some of the `ms` since `start_ms`, and tells whether any were left.
    #[inline(never)]
    pub fn doze(&mut self, start_ms: u32, ms: u32, ends_on_input: bool) -> bool {
        watchdog::feed();
        let left_ms = ms
            .saturating_sub(clock::since_ms(start_ms))
            .try_into()
            .unwrap_or(u16::MAX);
        if left_ms == 0 {
            return false;
        }
        self.roused_at_ms
            .take_if(|at_ms| clock::since_ms(*at_ms) > ROUSED_MS);
        if !self.may_power_down || self.roused_at_ms.is_some() {
            idle(left_ms, ends_on_input);
        } else if !nap(left_ms) {
            self.roused_at_ms = Some(clock::now_ms());
        }
        true
    }

    /// Sleeps for at least `ms`, even if the watchdog runs fast.
    #[inline(never)]
    pub fn pause(&mut self, ms: u16) {
        let margin_ms = if self.may_power_down { ms / 8 } else { 0 } + 1;
        let start_ms = clock::now_ms();
        while self.doze(start_ms, (ms + margin_ms).into(), false) {}
    }
}

fn idle(at_most_ms: u16, ends_on_input: bool) {
    chip().CPU.smcr().write(|w| w.sm().idle().se().set_bit());
    interrupt::free(|_| {
        if !(ends_on_input && uart::has_input()) {
            clock::set_alarm(at_most_ms);
            // SAFETY: the instruction after `sei` runs before any interrupt, so no wake-up is missed.
            unsafe { asm!("sei", "sleep", options(nostack)) };
        }
    });
}

/// Powers down for the longest watchdog period that fits, or the shortest. False if RX cut it short.
fn nap(at_most_ms: u16) -> bool {
    let (mut scale, mut nap_ms) = (0, watchdog::SHORTEST_MS);
    while scale < watchdog::LONGEST_SCALE && nap_ms * 2 <= at_most_ms {
        (scale, nap_ms) = (scale + 1, nap_ms * 2);
    }
    let chip = chip();
    chip.CPU.smcr().write(|w| w.sm().pdown().se().set_bit());
    interrupt::disable();
    chip.EXINT.pcmsk2().write(|w| w.set(1 << pin::RX.0));
    watchdog::begin_nap(scale);
    // SAFETY: the data sheet's sequence to turn the brown-out detector off in MCUCR, which must end in
    // `sleep` within three cycles.
    unsafe {
        asm!("out 0x35, {0}", "out 0x35, {1}", "sei", "sleep",
            in(reg) BROWN_OUT_SLEEP | BROWN_OUT_SLEEP_ENABLE, in(reg) BROWN_OUT_SLEEP, options(nostack));
    }
    let was_quiet = chip.EXINT.pcmsk2().read().bits() != 0;
    chip.EXINT.pcmsk2().reset();
    if watchdog::end_nap() {
        clock::add_ms(nap_ms);
    } else if !was_quiet {
        // Nothing tells how much of the nap had passed.
        clock::add_ms(nap_ms / 2);
    }
    was_quiet
}

#[avr_device::interrupt(atmega328p)]
fn PCINT2() {
    chip().EXINT.pcmsk2().reset();
}
