//! Waiting: idle, in which the UART listens, or powered down, in which only the watchdog runs.

use core::arch::asm;

use avr_device::interrupt;
use tacit_sensors::LOOK_EVERY_MS;

use crate::chip::{CPU_MHZ, chip};
use crate::{clock, pin, uart, watchdog};

/// A byte that wakes the chip is lost, so it listens this long for the console's next try.
const ROUSED_MS: u32 = 2_500;

/// With an Arduino's fuses, the oscillator takes 16,384 cycles to start after each nap.
const START_UP_MS: u16 = 16 / CPU_MHZ;

// Among the pin change interrupts, those of RX's port and of the pulse inputs'.
const PORT_D_CHANGES: u8 = 0b100;
const PORT_B_CHANGES: u8 = 0b001;

// A register's I/O address, and two of its bits.
const MCUCR: u8 = 0x35;
const BROWN_OUT_SLEEP: u8 = 0x40;
const BROWN_OUT_SLEEP_ENABLE: u8 = 0x20;

/// Turns off the peripherals that are never used, and lets RX and the pulse inputs wake the chip.
pub fn init() {
    let chip = chip();
    chip.AC.acsr().write(|w| w.acd().set_bit());
    chip.CPU.prr().write(|w| {
        w.prtwi().set_bit();
        w.prtim0().set_bit();
        w.prtim2().set_bit();
        w.prspi().set_bit()
    });
    chip.EXINT
        .pcicr()
        .write(|w| w.pcie().set(PORT_D_CHANGES | PORT_B_CHANGES));
    chip.EXINT.pcmsk2().reset();
}

/// What an idle chip does while bytes wait in the UART's queue.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnInput {
    Wake,
    SleepOn,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Waiting {
    GoesOn,
    Over,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum NapEnd {
    Watchdog,
    Input,
}

pub struct Sleep {
    /// Nothing needs to be heard.
    pub may_power_down: bool,
    /// Naps are then short, since a pulse is taken up only after one.
    pub counts_pulses: bool,
    /// When a byte woke the chip, if that was in the last [`ROUSED_MS`].
    roused_at_ms: Option<u32>,
}

impl Sleep {
    pub const LIGHT: Self = Self {
        may_power_down: false,
        counts_pulses: false,
        roused_at_ms: None,
    };

    /// Sleeps for some of a wait that ends `wait_ms` after `start_ms`.
    #[inline(never)]
    pub fn sleep_some(&mut self, start_ms: u32, wait_ms: u32, on_input: OnInput) -> Waiting {
        watchdog::feed();
        let left_ms = wait_ms.saturating_sub(clock::since_ms(start_ms));
        let mut left_ms = u16::try_from(left_ms).unwrap_or(u16::MAX);
        if left_ms == 0 {
            return Waiting::Over;
        }
        if self.counts_pulses {
            left_ms = left_ms.min(LOOK_EVERY_MS);
        }

        if let Some(roused_at_ms) = self.roused_at_ms
            && clock::since_ms(roused_at_ms) > ROUSED_MS
        {
            self.roused_at_ms = None;
        }

        if !self.may_power_down || self.roused_at_ms.is_some() {
            idle(left_ms, on_input);
        } else if nap(left_ms) == NapEnd::Input {
            self.roused_at_ms = Some(clock::now_ms());
        }
        Waiting::GoesOn
    }

    /// Sleeps for at least `ms`, even if the watchdog runs fast.
    #[inline(never)]
    pub fn pause(&mut self, ms: u16) {
        // The clock's present millisecond may be nearly over.
        let mut wait_ms = ms + 1;
        if self.may_power_down {
            wait_ms += ms / 8;
        }
        let start_ms = clock::now_ms();
        while self.sleep_some(start_ms, wait_ms.into(), OnInput::SleepOn) == Waiting::GoesOn {}
    }
}

fn idle(at_most_ms: u16, on_input: OnInput) {
    chip().CPU.smcr().write(|w| w.sm().idle().se().set_bit());
    interrupt::free(|_| {
        if on_input == OnInput::Wake && uart::has_input() {
            return;
        }
        clock::set_alarm(at_most_ms);
        // SAFETY: the instruction after `sei` runs before any interrupt, so no wake-up is missed.
        unsafe { asm!("sei", "sleep", options(nostack)) };
    });
}

/// Powers down for the longest watchdog period that fits, or the shortest.
fn nap(at_most_ms: u16) -> NapEnd {
    let period = watchdog::Period::longest_within(at_most_ms);
    let chip = chip();
    chip.CPU.smcr().write(|w| w.sm().pdown().se().set_bit());

    interrupt::disable();
    chip.EXINT.pcmsk2().write(|w| w.set(pin::RX.mask()));
    watchdog::begin_nap(period);
    // After a pulse it sleeps on, and the watchdog has kept running.
    let (was_whole, had_input) = loop {
        sleep_without_brown_out_detector();
        interrupt::disable();
        let was_whole = !watchdog::is_napping();
        // The pin's interrupt clears its own mask.
        let had_input = chip.EXINT.pcmsk2().read().bits() == 0;
        if was_whole || had_input {
            break (was_whole, had_input);
        }
    };
    chip.EXINT.pcmsk2().reset();
    watchdog::guard();
    // SAFETY: this is no critical section.
    unsafe { interrupt::enable() };

    // Nothing tells how much of a broken nap had passed.
    let napped_ms = if was_whole { period.ms } else { period.ms / 2 };
    clock::add_ms(napped_ms + START_UP_MS);
    if had_input {
        NapEnd::Input
    } else {
        NapEnd::Watchdog
    }
}

/// Enables interrupts as it goes to sleep.
#[inline(always)]
fn sleep_without_brown_out_detector() {
    // SAFETY: the data sheet's sequence, which must end in `sleep` within three cycles.
    unsafe {
        asm!(
            "out {control}, {unlock}",
            "out {control}, {turn_off}",
            "sei",
            "sleep",
            control = const MCUCR,
            unlock = in(reg) BROWN_OUT_SLEEP | BROWN_OUT_SLEEP_ENABLE,
            turn_off = in(reg) BROWN_OUT_SLEEP,
            options(nostack),
        );
    }
}

#[avr_device::interrupt(atmega328p)]
fn PCINT2() {
    chip().EXINT.pcmsk2().reset();
}
