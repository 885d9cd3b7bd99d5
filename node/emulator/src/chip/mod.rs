//! simavr's ATmega328P behind a safe interface. All of this crate's `unsafe` is here.

use std::ffi::{CStr, c_void};
use std::sync::Mutex;

use simavr_ffi as sim;

use crate::Image;

pub const RAM_END: u16 = 0x8FF;
const RAM_START: usize = 0x100;

// Registers, by their addresses in data memory.
pub const EECR: usize = 0x3F;
const SMCR: usize = 0x53;
const MCUSR: usize = 0x54;
const SPL: usize = 0x5D;
const WDTCSR: usize = 0x60;
const UCSR0A: usize = 0xC0;
const UBRR0: usize = 0xC4;

const WATCHDOG_INTERRUPT: u8 = 0x40;

/// Flash that neither an image nor a boot loader reaches.
const SPARE_FLASH: u32 = 0x7700;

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
        let _alone = SET_UP.lock();
        // SAFETY: the calls of simavr's own front end, in its order. The image is as long as the flash.
        let mut chip = unsafe {
            let avr = sim::avr_make_mcu_by_name(c"atmega328p".as_ptr());
            sim::avr_init(avr);
            sim::avr_loadcode(
                avr,
                image.flash.as_ptr().cast_mut(),
                image.flash.len() as u32,
                0,
            );
            Self {
                avr,
                sent: Box::into_raw(Box::default()),
            }
        };
        let avr = chip.avr_mut();
        (avr.frequency, avr.reset_pc) = (image.mhz * 1_000_000, image.entry);
        (avr.vcc, avr.avcc) = (5_000, 5_000);
        // simavr's EEPROM writes in no time, so the board has its own.
        avr.io[EECR - 0x20].w.c = None;
        // SAFETY: the flags are a `u32`, and `sent` lives as long as the simulator.
        unsafe {
            sim::avr_ioctl(
                chip.avr,
                u32::from_be_bytes(*b"uas0"),
                (&mut 0_u32 as *mut u32).cast(),
            );
            let output = chip.line(b"uar0", sim::UART_IRQ_OUTPUT);
            sim::avr_irq_register_notify(output, Some(keep_sent_byte), chip.sent.cast());
        }
        chip.reset(Reset::PowerOn);
        chip
    }

    pub fn reset(&mut self, reset: Reset) {
        if reset == Reset::PowerOn {
            self.data()[MCUSR] = 0;
            self.data()[RAM_START..].fill_with(|| fastrand::u8(..));
        }
        self.data()[MCUSR] |= reset as u8;
        // SAFETY: the simulator is set up.
        unsafe { sim::avr_reset(self.avr) };
    }

    pub fn state(&mut self) -> State {
        match self.avr().state as u32 {
            sim::cpu_Running => State::Running,
            sim::cpu_Sleeping if self.data()[SMCR] == 0b101 => State::PoweredDown,
            sim::cpu_Sleeping => State::Idle,
            _ => State::Crashed,
        }
    }

    /// Runs one instruction, and gives its cycles.
    pub fn step(&mut self) -> u64 {
        let before = self.avr().cycle;
        // SAFETY: the simulator is set up and running.
        self.avr_mut().pc = unsafe { avr_run_one(self.avr) };
        if self.avr().pc == 0 {
            // An interrupt that restarts the firmware never returns.
            self.avr_mut().interrupts.running_ptr = 0;
        }
        let cycles = self.avr().cycle - before;
        self.serve();
        cycles
    }

    /// Idles until a peripheral acts, for at most `cycles`. Gives how many passed.
    pub fn idle(&mut self, cycles: u64) -> u64 {
        let cycles = self
            .timers()
            .next()
            .map_or(cycles, |timer| self.cycles_until(&timer).min(cycles));
        self.avr_mut().cycle += cycles;
        self.serve();
        cycles
    }

    /// Like [`Self::idle`], but only the watchdog runs, at `rate` times its nominal frequency. simavr itself
    /// would keep every clock going.
    pub fn power_down(&mut self, cycles: u64, rate: f64) -> u64 {
        let Some(watchdog) = self.watchdog_timer() else {
            return cycles;
        };
        let (left, counted) = (
            self.cycles_until(&watchdog),
            (cycles as f64 * rate).round() as u64,
        );
        // SAFETY: moves one of simavr's own timers.
        unsafe {
            sim::avr_cycle_timer_register(
                self.avr,
                left.saturating_sub(counted),
                watchdog.timer,
                watchdog.param,
            )
        };
        self.serve();
        cycles.min((left as f64 / rate) as u64)
    }

    /// Registers and RAM.
    pub fn data(&mut self) -> &mut [u8; RAM_END as usize + 1] {
        // SAFETY: simavr allocates this many bytes, and touches them only inside `&mut self` methods.
        unsafe { &mut *self.avr().data.cast() }
    }

    pub fn flash(&self) -> &[u8] {
        // SAFETY: as for `data`.
        unsafe { std::slice::from_raw_parts(self.avr().flash, self.avr().flashend as usize + 1) }
    }

    pub fn stack_pointer(&mut self) -> u16 {
        u16::from_le_bytes([self.data()[SPL], self.data()[SPL + 1]])
    }

    pub fn takes_interrupts(&self) -> bool {
        self.avr().sreg[sim::S_I as usize] != 0
    }

    pub fn is_in_interrupt(&self) -> bool {
        self.avr().interrupts.running_ptr > 0
    }

    pub fn cycles_per_bit(&mut self) -> u64 {
        let data = self.data();
        let divisor = u64::from(u16::from_le_bytes([data[UBRR0], data[UBRR0 + 1]])) + 1;
        divisor * if data[UCSR0A] & 2 == 0 { 16 } else { 8 }
    }

    pub fn receive(&mut self, byte: u8) {
        self.raise(b"uar0", sim::UART_IRQ_INPUT, byte.into());
    }

    /// What a byte looks like to a chip whose UART is stopped.
    pub fn pulse_rx_pin(&mut self) {
        [1, 0, 1]
            .into_iter()
            .for_each(|level| self.raise(b"iogD", 0, level));
        self.serve();
    }

    pub fn take_sent(&mut self) -> Option<u8> {
        // SAFETY: the callback runs only inside other `&mut self` methods.
        unsafe { (*self.sent).pop() }
    }

    /// `reading` is what the converter should give, from 0 to 1,023.
    pub fn set_analog(&mut self, input: u8, reading: u16) {
        self.raise(
            b"adc0",
            input.into(),
            (u32::from(reading) * self.avr().avcc).div_ceil(1_023),
        );
    }

    /// Sends the chip into an endless loop.
    pub fn hang(&mut self, with_interrupts: bool) {
        // `sei; sleep` or `cli; nop`, and a jump back.
        let mut code = if with_interrupts {
            [0x78, 0x94, 0x88, 0x95, 0xFE, 0xCF]
        } else {
            [0xF8, 0x94, 0, 0, 0xFE, 0xCF]
        };
        if !with_interrupts {
            // The chip resets when a watchdog interrupt goes unserved. simavr would raise it for ever.
            self.data()[WDTCSR] &= !WATCHDOG_INTERRUPT;
        }
        // SAFETY: a few bytes, inside the flash.
        unsafe { sim::avr_loadcode(self.avr, code.as_mut_ptr(), code.len() as u32, SPARE_FLASH) };
        (self.avr_mut().pc, self.avr_mut().state) = (SPARE_FLASH, sim::cpu_Running as i32);
    }

    /// Lets peripherals and interrupts act.
    fn serve(&mut self) {
        // SAFETY: the rest of simavr's own run loop.
        unsafe {
            sim::avr_cycle_timer_process(self.avr);
            if self.avr().interrupt_state != 0 {
                sim::avr_service_interrupts(self.avr);
            }
        }
    }

    /// Soonest first.
    fn timers(&self) -> impl Iterator<Item = sim::avr_cycle_timer_slot_t> {
        // SAFETY: the list lies inside the simulator, and ends in null.
        let follow = |slot: sim::avr_cycle_timer_slot_p| unsafe { slot.as_ref().copied() };
        std::iter::successors(follow(self.avr().cycle_timers.timer), move |timer| {
            follow(timer.next)
        })
    }

    fn cycles_until(&self, timer: &sim::avr_cycle_timer_slot_t) -> u64 {
        timer.when.saturating_sub(self.avr().cycle)
    }

    fn watchdog_timer(&self) -> Option<sim::avr_cycle_timer_slot_t> {
        let mut module = self.avr().io_port;
        // SAFETY: every module has a name, and this chip has a watchdog among them.
        unsafe {
            while CStr::from_ptr((*module).kind) != c"watchdog" {
                module = (*module).next;
            }
        }
        self.timers()
            .filter(|timer| timer.param == module.cast())
            .last()
    }

    fn line(&mut self, peripheral: &[u8; 4], number: u32) -> *mut sim::avr_irq_t {
        // SAFETY: a look-up, which gives null if there is no such line.
        unsafe { sim::avr_io_getirq(self.avr, u32::from_be_bytes(*peripheral), number as i32) }
    }

    fn raise(&mut self, peripheral: &[u8; 4], number: u32, value: u32) {
        // SAFETY: simavr ignores a null line.
        unsafe { sim::avr_raise_irq(self.line(peripheral, number), value) };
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

unsafe extern "C" fn keep_sent_byte(_: *mut sim::avr_irq_t, byte: u32, sent: *mut c_void) {
    // SAFETY: `Chip::new` registers this with its `sent`.
    unsafe { (*sent.cast::<Vec<u8>>()).push(byte as u8) };
}
