//! A chip with one analog input, a contact and no sensor, and its flash.

use std::cell::Cell;
use std::rc::Rc;

use embedded_hal::digital::{self, InputPin, OutputPin};
use embedded_hal::i2c::{self, I2c};
use embedded_storage::nor_flash::{
    self, MultiwriteNorFlash, NorFlash, NorFlashErrorKind, ReadNorFlash,
};
use tacit_net::station::{Chip, FLASH_BYTES, UsbPort};
use tacit_protocol::uplink::BoardKind;
use tacit_sensors::{Supply, Wiring};

/// It stands for its own lines too, on which every operation fails.
#[derive(Default)]
pub struct BareChip {
    pub analog: i16,
    pub is_on_battery: Rc<Cell<bool>>,
    pub has_uart_bridge: bool,
    pub may_sleep: bool,
    pub paused: Paused,
    /// Pulse input 0.
    pub contact: Contact,
}

#[derive(Default)]
pub struct Contact {
    pub is_high: bool,
    /// It has changed while it was watched, though it may be back.
    pub is_latched: bool,
    pub chatters: bool,
    pub is_watched: bool,
}

/// The time spent waiting for sensors.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Paused {
    pub awake_ms: u32,
    pub asleep_ms: u32,
}

impl digital::ErrorType for BareChip {
    type Error = digital::ErrorKind;
}

impl InputPin for BareChip {
    fn is_high(&mut self) -> Result<bool, Self::Error> {
        Err(digital::ErrorKind::Other)
    }

    fn is_low(&mut self) -> Result<bool, Self::Error> {
        Err(digital::ErrorKind::Other)
    }
}

impl OutputPin for BareChip {
    fn set_low(&mut self) -> Result<(), Self::Error> {
        Err(digital::ErrorKind::Other)
    }

    fn set_high(&mut self) -> Result<(), Self::Error> {
        Err(digital::ErrorKind::Other)
    }
}

impl i2c::ErrorType for BareChip {
    type Error = i2c::ErrorKind;
}

impl I2c for BareChip {
    fn transaction(&mut self, _: u8, _: &mut [i2c::Operation]) -> Result<(), Self::Error> {
        Err(i2c::ErrorKind::Other)
    }
}

impl Wiring for BareChip {
    const ANALOG_PINS: u8 = 1;
    const DIGITAL_PINS: u16 = 0;

    fn one_wire(&mut self) -> &mut (impl InputPin + OutputPin) {
        self
    }

    fn dht(&mut self) -> &mut (impl InputPin + OutputPin) {
        self
    }

    fn i2c(&mut self) -> &mut impl I2c {
        self
    }

    fn power(&mut self, _supply: Supply, _on: bool) {}

    fn analog(&mut self, _input: u8) -> Option<i16> {
        Some(self.analog)
    }

    fn digital(&mut self, _pin: u8) -> bool {
        false
    }

    fn pulse_input_left(&mut self, _input: u8, is_high: bool) -> bool {
        let contact = &mut self.contact;
        let was_latched = std::mem::take(&mut contact.is_latched);
        let has_left = was_latched || contact.chatters || contact.is_high != is_high;
        contact.is_watched = !has_left;
        has_left
    }

    fn ignore_pulse_input(&mut self, input: u8) {
        self.contact.is_watched &= input != 0;
    }

    fn delay_us(&mut self, _us: u16) {}

    fn pause_ms(&mut self, ms: u16) {
        if self.may_sleep {
            self.paused.asleep_ms += u32::from(ms);
        } else {
            self.paused.awake_ms += u32::from(ms);
        }
    }

    fn now_ms(&mut self) -> u32 {
        self.paused.awake_ms + self.paused.asleep_ms
    }

    fn uninterrupted<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        work(self)
    }
}

impl Chip for BareChip {
    const KIND: BoardKind = BoardKind::Esp32;

    fn led(&mut self, _on: bool) {}

    fn usb_port(&mut self) -> UsbPort {
        if self.has_uart_bridge {
            UsbPort::Unknown
        } else if self.is_on_battery.get() {
            UsbPort::Unplugged
        } else {
            UsbPort::Plugged
        }
    }

    fn allow_light_sleep(&mut self, is_allowed: bool) {
        self.may_sleep = is_allowed;
    }

    fn battery_pin_mv(&mut self) -> Option<u16> {
        None
    }

    fn random(&mut self) -> u32 {
        0
    }
}

pub struct Flash(Vec<u8>);

impl Flash {
    pub fn erased() -> Self {
        Self(vec![0xFF; FLASH_BYTES as usize])
    }
}

impl nor_flash::ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        bytes.copy_from_slice(&self.0[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        FLASH_BYTES as usize
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 4_096;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        self.0[from as usize..to as usize].fill(0xFF);
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        for (cell, byte) in self.0[offset as usize..].iter_mut().zip(bytes) {
            *cell &= byte;
        }
        Ok(())
    }
}

impl MultiwriteNorFlash for Flash {}
