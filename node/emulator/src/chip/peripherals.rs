//! The UART and the inputs, through simavr's signals.

use std::ffi::c_void;

use simavr_ffi as sim;
use tacit_sensors::atmega::PULSE_PINS;

use super::Chip;
use crate::pins::{self, FIRST_OF_PORT_B, PinSet};
use crate::registers::{ADCSRA, PINB, UBRR0, UCSR0A, read_word};

// simavr names its peripherals and its requests by four letters.
const UART: u32 = u32::from_be_bytes(*b"uar0");
const ADC: u32 = u32::from_be_bytes(*b"adc0");
const PORT_B: u32 = u32::from_be_bytes(*b"iogB");
const PORT_D: u32 = u32::from_be_bytes(*b"iogD");
const SET_UART_FLAGS: u32 = u32::from_be_bytes(*b"uas0");

/// In UCSR0A.
const DOUBLE_SPEED: u8 = 0x02;

/// In ADCSRA.
const CONVERTER_ENABLE: u8 = 0x80;

const ADC_FULL_SCALE: u32 = 1_023;

impl Chip {
    /// Keeps what the UART sends for [`Self::take_sent`].
    pub(super) fn capture_uart(&mut self) {
        // By default simavr prints the bytes, and sleeps in real time while the firmware polls.
        let mut flags = 0_u32;
        let output = self.signal(UART, sim::UART_IRQ_OUTPUT);
        // SAFETY: the flags are a `u32`, and `sent` lives as long as the simulator.
        unsafe {
            sim::avr_ioctl(self.avr, SET_UART_FLAGS, (&raw mut flags).cast());
            sim::avr_irq_register_notify(output, Some(keep_sent_byte), self.sent.cast());
        }
    }

    pub fn cycles_per_bit(&mut self) -> u64 {
        let memory = self.memory();
        let divisor = u64::from(read_word(memory, UBRR0)) + 1;
        let is_double_speed = memory[UCSR0A] & DOUBLE_SPEED != 0;
        let samples_per_bit = if is_double_speed { 8 } else { 16 };
        divisor * samples_per_bit
    }

    pub fn receive(&mut self, byte: u8) {
        self.raise(UART, sim::UART_IRQ_INPUT, byte.into());
    }

    /// What a byte looks like to a chip whose UART is stopped.
    pub fn pulse_rx_pin(&mut self) {
        for level in [1, 0, 1] {
            self.raise(PORT_D, pins::RX.into(), level);
        }
        self.run_peripherals();
    }

    /// Makes the chip read these pins as high. Only the pulse inputs' changes can interrupt it.
    pub fn set_inputs(&mut self, high_pins: PinSet) {
        for pin in PULSE_PINS {
            let bit = pin - FIRST_OF_PORT_B;
            let level = (high_pins >> pin) & 1;
            if level != u32::from(self.memory()[PINB] >> bit) & 1 {
                self.raise(PORT_B, bit.into(), level);
            }
        }
        pins::set_inputs(self.memory(), high_pins);
    }

    pub fn take_sent(&mut self) -> Option<u8> {
        // SAFETY: the callback runs only inside other `&mut self` methods.
        unsafe { (*self.sent).pop() }
    }

    /// Only the converter notices. Analog inputs must be set again.
    pub fn set_supply(&mut self, millivolts: u16) {
        let avr = self.avr_mut();
        avr.vcc = millivolts.into();
        avr.avcc = millivolts.into();
    }

    pub fn is_converter_on(&mut self) -> bool {
        self.memory()[ADCSRA] & CONVERTER_ENABLE != 0
    }

    /// `reading` is what the converter should give, from 0 to 1,023.
    pub fn set_analog(&mut self, input: u8, reading: u16) {
        let millivolts = (u32::from(reading) * self.avr().avcc).div_ceil(ADC_FULL_SCALE);
        self.raise(ADC, input.into(), millivolts);
    }

    fn signal(&mut self, peripheral: u32, number: u32) -> *mut sim::avr_irq_t {
        // SAFETY: a look-up, which gives null if there is no such signal.
        unsafe { sim::avr_io_getirq(self.avr, peripheral, number as i32) }
    }

    fn raise(&mut self, peripheral: u32, number: u32, value: u32) {
        // SAFETY: simavr ignores a null signal.
        unsafe { sim::avr_raise_irq(self.signal(peripheral, number), value) };
    }
}

unsafe extern "C" fn keep_sent_byte(_: *mut sim::avr_irq_t, byte: u32, sent: *mut c_void) {
    // SAFETY: `capture_uart` registers this with the chip's `sent`.
    unsafe { (*sent.cast::<Vec<u8>>()).push(byte as u8) };
}
