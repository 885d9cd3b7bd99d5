//! simavr's ATmega328P behind a safe interface. All of this crate's `unsafe` is in this module.

mod peripherals;
mod sleep;

use std::sync::Mutex;

use simavr_ffi as sim;

use crate::image::Image;
use crate::registers::{DataMemory, EECR, IO_START, MCUSR, RAM_START, SMCR, SP, WDTCSR, read_word};

/// In SMCR: sleep is enabled, and its mode is power-down.
const POWER_DOWN: u8 = 0b101;

/// In WDTCSR.
const WATCHDOG_INTERRUPT: u8 = 0x40;

/// Flash that neither an image nor a boot loader reaches.
const SPARE_FLASH: u32 = 0x7700;

// Machine code.
const SEI: [u8; 2] = [0x78, 0x94];
const CLI: [u8; 2] = [0xF8, 0x94];
const SLEEP: [u8; 2] = [0x88, 0x95];
const NOP: [u8; 2] = [0x00, 0x00];
const JUMP_TO_PREVIOUS: [u8; 2] = [0xFE, 0xCF];

unsafe extern "C" {
    fn avr_run_one(avr: *mut sim::avr_t) -> sim::avr_flashaddr_t;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Running,
    Idle,
    PoweredDown,
    /// It met an address or an instruction that the chip does not have.
    Crashed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interrupts {
    On,
    Off,
}

/// A reset, by its flag in MCUSR.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reset {
    PowerOn = 1,
    Pin = 2,
}

pub struct Chip {
    avr: *mut sim::avr_t,
    /// What the UART has sent. Owned, and shared with simavr's callback.
    sent: *mut Vec<u8>,
}

// SAFETY: a `Chip` owns all that its pointers reach, and simavr keeps nothing per thread.
unsafe impl Send for Chip {}

impl Chip {
    pub fn new(image: &Image) -> Self {
        // simavr does not promise that two threads can set chips up at once.
        static SET_UP: Mutex<()> = Mutex::new(());
        let _guard = SET_UP.lock();

        // SAFETY: the calls of simavr's own front end, in its order.
        let avr = unsafe {
            let avr = sim::avr_make_mcu_by_name(c"atmega328p".as_ptr());
            sim::avr_init(avr);
            avr
        };
        let sent = Box::into_raw(Box::default());
        let mut chip = Self { avr, sent };
        chip.write_flash(0, &image.flash);

        let avr = chip.avr_mut();
        avr.frequency = image.mhz * 1_000_000;
        avr.reset_pc = image.entry;
        // simavr's EEPROM writes in no time, so the board has its own.
        avr.io[EECR - IO_START].w.c = None;

        chip.capture_uart();
        chip.reset(Reset::PowerOn);
        chip
    }

    pub fn reset(&mut self, reset: Reset) {
        let memory = self.memory();
        if reset == Reset::PowerOn {
            memory[MCUSR] = 0;
            memory[RAM_START..].fill_with(|| fastrand::u8(..));
        }
        memory[MCUSR] |= reset as u8;
        // SAFETY: the simulator is set up.
        unsafe { sim::avr_reset(self.avr) };
    }

    pub fn state(&mut self) -> State {
        match self.avr().state as u32 {
            sim::cpu_Running => State::Running,
            sim::cpu_Sleeping if self.memory()[SMCR] == POWER_DOWN => State::PoweredDown,
            sim::cpu_Sleeping => State::Idle,
            _ => State::Crashed,
        }
    }

    /// Runs one instruction, and gives its cycles.
    pub fn step(&mut self) -> u64 {
        let start = self.avr().cycle;
        // SAFETY: the simulator is set up and running.
        self.avr_mut().pc = unsafe { avr_run_one(self.avr) };
        if self.avr().pc == 0 {
            // An interrupt that restarts the firmware never returns.
            self.avr_mut().interrupts.running_ptr = 0;
        }
        let cycles = self.avr().cycle - start;
        self.run_peripherals();
        cycles
    }

    /// Sends the chip into an endless loop.
    pub fn hang(&mut self, interrupts: Interrupts) {
        let code = match interrupts {
            Interrupts::On => [SEI, SLEEP, JUMP_TO_PREVIOUS],
            Interrupts::Off => [CLI, NOP, JUMP_TO_PREVIOUS],
        };
        if interrupts == Interrupts::Off {
            // The chip resets when a watchdog interrupt goes unserved. simavr would raise it for
            // ever.
            self.memory()[WDTCSR] &= !WATCHDOG_INTERRUPT;
        }
        self.write_flash(SPARE_FLASH, code.as_flattened());
        self.avr_mut().pc = SPARE_FLASH;
        self.avr_mut().state = sim::cpu_Running as i32;
    }

    pub fn memory(&mut self) -> &mut DataMemory {
        // SAFETY: simavr allocates this many bytes, and touches them only in `&mut self` methods.
        unsafe { &mut *self.avr().data.cast() }
    }

    pub fn flash(&self) -> &[u8] {
        let length = self.avr().flashend as usize + 1;
        // SAFETY: as for `memory`.
        unsafe { std::slice::from_raw_parts(self.avr().flash, length) }
    }

    pub fn stack_pointer(&mut self) -> u16 {
        read_word(self.memory(), SP)
    }

    pub fn interrupts(&self) -> Interrupts {
        match self.avr().sreg[sim::S_I as usize] {
            0 => Interrupts::Off,
            _ => Interrupts::On,
        }
    }

    pub fn is_in_interrupt(&self) -> bool {
        self.avr().interrupts.running_ptr > 0
    }

    fn write_flash(&mut self, address: u32, code: &[u8]) {
        assert!(address as usize + code.len() <= self.flash().len());
        let length = code.len() as u32;
        // SAFETY: it lies inside the flash, and simavr only reads `code`.
        unsafe { sim::avr_loadcode(self.avr, code.as_ptr().cast_mut(), length, address) };
    }

    /// Lets timers and interrupts act.
    fn run_peripherals(&mut self) {
        // SAFETY: the rest of simavr's own run loop.
        unsafe {
            sim::avr_cycle_timer_process(self.avr);
            if self.avr().interrupt_state != 0 {
                sim::avr_service_interrupts(self.avr);
            }
        }
    }

    fn avr(&self) -> &sim::avr_t {
        // SAFETY: valid until `drop`.
        unsafe { &*self.avr }
    }

    fn avr_mut(&mut self) -> &mut sim::avr_t {
        // SAFETY: valid until `drop`.
        unsafe { &mut *self.avr }
    }
}

impl Drop for Chip {
    fn drop(&mut self) {
        // SAFETY: neither is used again.
        unsafe {
            sim::avr_terminate(self.avr);
            drop(Box::from_raw(self.sent));
        }
    }
}
