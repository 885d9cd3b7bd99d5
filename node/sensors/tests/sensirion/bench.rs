//! A board with nothing but an I²C bus, in virtual time.

use embedded_hal::digital::{self, InputPin, OutputPin};
use embedded_hal::i2c::{self, I2c, Operation};
use tacit_sensors::{Supply, Wiring};

use crate::parts::{Scd4x, Sht4x};

#[derive(Default)]
pub struct Bench {
    pub now_us: u64,
    pub scd4x: Option<Scd4x>,
    pub sht4x: Option<Sht4x>,
    /// Flips a bit of whatever is read.
    pub is_noisy: bool,
    pub no_line: NoLine,
}

impl Bench {
    fn transfer(&mut self, address: u8, operation: &mut Operation) -> Option<()> {
        match (address, operation) {
            (0x62, Operation::Write(bytes)) => self.scd4x.as_mut()?.write(bytes, self.now_us),
            (0x44, Operation::Write(bytes)) => self.sht4x.as_mut()?.write(bytes, self.now_us),
            (_, Operation::Write(_)) => None,
            (_, Operation::Read(bytes)) => {
                bytes.copy_from_slice(&match address {
                    0x62 => self.scd4x.as_mut()?.read(self.now_us)?,
                    0x44 => self.sht4x.as_mut()?.read(self.now_us)?,
                    _ => return None,
                });
                bytes[bytes.len() - 2] ^= u8::from(self.is_noisy);
                Some(())
            }
        }
    }
}

impl i2c::ErrorType for Bench {
    type Error = i2c::ErrorKind;
}

impl I2c for Bench {
    fn transaction(&mut self, address: u8, steps: &mut [Operation]) -> Result<(), Self::Error> {
        let mut steps = steps.iter_mut();
        let outcome = steps.try_for_each(|step| self.transfer(address, step));
        outcome.ok_or(i2c::ErrorKind::Other)
    }
}

/// It stays high.
#[derive(Default)]
pub struct NoLine;

impl digital::ErrorType for NoLine {
    type Error = std::convert::Infallible;
}

impl InputPin for NoLine {
    fn is_high(&mut self) -> Result<bool, Self::Error> {
        Ok(true)
    }

    fn is_low(&mut self) -> Result<bool, Self::Error> {
        Ok(false)
    }
}

impl OutputPin for NoLine {
    fn set_low(&mut self) -> Result<(), Self::Error> {
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Self::Error> {
        Ok(())
    }
}

impl Wiring for Bench {
    const ANALOG_PINS: u8 = 1;
    const DIGITAL_PINS: u16 = 0;

    fn one_wire(&mut self) -> &mut (impl InputPin + OutputPin) {
        &mut self.no_line
    }

    fn dht(&mut self) -> &mut (impl InputPin + OutputPin) {
        &mut self.no_line
    }

    fn i2c(&mut self) -> &mut impl I2c {
        self
    }

    fn power(&mut self, _: Supply, _: bool) {}

    fn analog(&mut self, _: u8) -> Option<i16> {
        None
    }

    fn digital(&mut self, _: u8) -> bool {
        false
    }

    fn pulse_input_left(&mut self, _: u8, _: bool) -> bool {
        false
    }

    fn ignore_pulse_input(&mut self, _: u8) {}

    fn delay_us(&mut self, us: u16) {
        self.now_us += u64::from(us);
    }

    fn pause_ms(&mut self, ms: u16) {
        self.now_us += 1_000 * u64::from(ms);
    }

    fn now_ms(&mut self) -> u32 {
        (self.now_us / 1_000) as u32
    }

    fn uninterrupted<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        work(self)
    }
}
