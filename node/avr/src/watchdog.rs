//! The watchdog ends each nap, and restarts a node that hangs.
//!
//! Boot loaders get in the way twice. The Nano's old one never stops the watchdog, and so loops for
//! ever after a watchdog reset: a hang therefore restarts the firmware from the watchdog's
//! interrupt, and the hardware reset is left for a hang with interrupts off. And Optiboot before
//! version 7 clears the reset flags, so the cause is kept in RAM that start-up leaves alone.

use core::arch::asm;
use core::cell::Cell;
use core::mem::MaybeUninit;

use avr_device::interrupt::{self, Mutex};
use tacit_protocol::uplink::ResetCause;

use crate::chip::chip;

// The bits of WDTCSR.
const FLAG: u8 = 0x80;
const INTERRUPT: u8 = 0x40;
const CHANGE: u8 = 0x10;
const RESET: u8 = 0x08;

// Values that RAM is unlikely to hold at power-on.
const RUNNING: u32 = 0x7AC1_7600;
const HUNG: u32 = RUNNING + 1;

#[unsafe(link_section = ".noinit")]
static mut STATE_BEFORE_RESET: MaybeUninit<u32> = MaybeUninit::uninit();

static IS_NAPPING: Mutex<Cell<bool>> = Mutex::new(Cell::new(false));

/// One of the watchdog's time-outs, each of which may be off by a tenth.
#[derive(Clone, Copy)]
pub struct Period {
    pub ms: u16,
    /// Of the shortest.
    doublings: u8,
}

impl Period {
    const SHORTEST: Self = Self {
        ms: 16,
        doublings: 0,
    };
    const MAX_DOUBLINGS: u8 = 9;

    /// The shortest if none fits.
    pub fn longest_within(ms: u16) -> Self {
        let mut period = Self::SHORTEST;
        while period.doublings < Self::MAX_DOUBLINGS && period.ms * 2 <= ms {
            period.doublings += 1;
            period.ms *= 2;
        }
        period
    }
}

/// Starts to guard against hangs, and tells why the chip was reset.
pub fn start() -> ResetCause {
    let flags = chip().CPU.mcusr().read();
    // While its flag stands, a watchdog that has fired cannot be set.
    chip().CPU.mcusr().reset();
    guard();

    // SAFETY: interrupts are still off, and any bits that RAM holds are a `u32`.
    let state_before = unsafe {
        (&raw const STATE_BEFORE_RESET)
            .cast::<u32>()
            .read_volatile()
    };
    record_state(RUNNING);

    match state_before {
        HUNG => ResetCause::Hang,
        _ if flags.porf().bit() => ResetCause::PowerOn,
        _ if flags.borf().bit() => ResetCause::BrownOut,
        RUNNING if flags.wdrf().bit() && !flags.extrf().bit() => ResetCause::Hang,
        RUNNING => ResetCause::Pin,
        _ => ResetCause::PowerOn,
    }
}

/// Must be called every eight seconds.
pub fn feed() {
    avr_device::asm::wdr();
}

/// Wakes the chip after `period`, and does not guard it until [`guard`].
pub fn begin_nap(period: Period) {
    configure(INTERRUPT, period.doublings);
}

/// Whether the nap has yet to run to its end.
pub fn is_napping() -> bool {
    interrupt::free(|section| IS_NAPPING.borrow(section).get())
}

pub fn guard() {
    configure(INTERRUPT | RESET, Period::MAX_DOUBLINGS);
}

#[inline(never)]
fn configure(mode: u8, doublings: u8) {
    // The prescaler's fourth bit lies apart from the other three.
    let prescaler = (doublings & 0b1000) << 2 | doublings & 0b0111;
    interrupt::free(|section| {
        IS_NAPPING.borrow(section).set(mode == INTERRUPT);
        // SAFETY: the data sheet's sequence, whose second write must come within four cycles of the
        // first. simavr takes up the new period only at the second `wdr`.
        unsafe {
            asm!(
                "wdr",
                "st Z, {unlock}",
                "st Z, {setting}",
                "wdr",
                unlock = in(reg) CHANGE | RESET,
                setting = in(reg) FLAG | mode | prescaler,
                in("Z") chip().WDT.wdtcsr().as_ptr(),
                options(nostack),
            );
        }
    });
}

#[inline(always)]
fn record_state(state: u32) {
    // SAFETY: called only with interrupts off.
    unsafe {
        (&raw mut STATE_BEFORE_RESET)
            .cast::<u32>()
            .write_volatile(state)
    };
}

#[avr_device::interrupt(atmega328p)]
fn WDT() {
    let was_napping = interrupt::free(|section| IS_NAPPING.borrow(section).replace(false));
    if !was_napping {
        restart();
    }
}

/// Always inlined, since an interrupt that calls a function saves a dozen more registers.
#[inline(always)]
fn restart() -> ! {
    interrupt::disable();
    record_state(HUNG);
    // `noreturn` in place of this loop would add a call of `abort`.
    loop {
        // SAFETY: the reset vector sets up the stack and all statics anew.
        unsafe { asm!("jmp 0", options(nostack)) };
    }
}

/// What a panic calls.
#[unsafe(no_mangle)]
extern "C" fn abort() -> ! {
    restart()
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    restart()
}
