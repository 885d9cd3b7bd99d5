//! Pins by their Arduino numbers, and what is wired to each.

use core::convert::Infallible;

use embedded_hal::digital::{ErrorType, InputPin, OutputPin};

use crate::chip::chip;

// The number of each port's first pin.
const PORT_D: u8 = 0;
const PORT_B: u8 = 8;
const PORT_C: u8 = 14;

pub const RX: Pin = Pin(0);
pub const DS18B20_DATA: OpenDrain<4> = OpenDrain;
pub const DS18B20_SUPPLY: Pin = Pin(5);
pub const DHT22_DATA: OpenDrain<6> = OpenDrain;
pub const DHT22_SUPPLY: Pin = Pin(7);
pub const I2C_SUPPLY: Pin = Pin(8);
pub const XBEE_SLEEP: Pin = Pin(9);
pub const PINS_SUPPLY: Pin = Pin(10);
pub const LED: Pin = Pin(13);
/// A4.
pub const SDA: OpenDrain<18> = OpenDrain;
/// A5.
pub const SCL: OpenDrain<19> = OpenDrain;

/// Sets every pin, since a restart after a hang resets none.
pub fn init() {
    for port in [Pin(PORT_D), Pin(PORT_B), Pin(PORT_C)] {
        port.write(Register::Output, 0);
        port.write(Register::Direction, 0);
    }
    for output in [DS18B20_SUPPLY, DHT22_SUPPLY, I2C_SUPPLY, PINS_SUPPLY, LED] {
        output.set_bit(Register::Direction);
    }
    // A floating RX would keep waking the chip.
    RX.set(true);
}

/// A port's registers, in the order of their addresses.
#[derive(Clone, Copy)]
enum Register {
    Input,
    Direction,
    Output,
}

#[derive(Clone, Copy)]
pub struct Pin(pub u8);

// Always inlined, so that a constant pin costs one instruction.
impl Pin {
    /// An output's level, or an input's pull-up.
    #[inline(always)]
    pub fn set(self, high: bool) {
        if high {
            self.set_bit(Register::Output);
        } else {
            self.clear_bit(Register::Output);
        }
    }

    #[inline(always)]
    pub fn pull_low(self) {
        self.clear_bit(Register::Output);
        self.set_bit(Register::Direction);
    }

    /// Makes it an input without a pull-up.
    #[inline(always)]
    pub fn float(self) {
        self.clear_bit(Register::Output);
        self.clear_bit(Register::Direction);
    }

    #[inline(always)]
    pub fn is_high(self) -> bool {
        self.read(Register::Input) & self.mask() != 0
    }

    /// Its bit in its port's registers.
    #[inline(always)]
    pub fn mask(self) -> u8 {
        let Self(number) = self;
        if number < PORT_C {
            1 << (number % 8)
        } else {
            1 << (number - PORT_C)
        }
    }

    #[inline(always)]
    fn set_bit(self, register: Register) {
        self.write(register, self.read(register) | self.mask());
    }

    #[inline(always)]
    fn clear_bit(self, register: Register) {
        self.write(register, self.read(register) & !self.mask());
    }

    #[inline(always)]
    fn read(self, register: Register) -> u8 {
        // SAFETY: `address` gives a port's register.
        unsafe { self.address(register).read_volatile() }
    }

    #[inline(always)]
    fn write(self, register: Register, bits: u8) {
        // SAFETY: `address` gives a port's register, and no interrupt writes to one.
        unsafe { self.address(register).write_volatile(bits) }
    }

    #[inline(always)]
    fn address(self, register: Register) -> *mut u8 {
        let input = match self.0 {
            PORT_D..PORT_B => chip().PORTD.pind().as_ptr(),
            PORT_B..PORT_C => chip().PORTB.pinb().as_ptr(),
            PORT_C.. => chip().PORTC.pinc().as_ptr(),
        };
        input.wrapping_add(register as usize)
    }
}

/// A bus line. The chip's pull-up holds it high when no sensor is there.
#[derive(Clone, Copy)]
pub struct OpenDrain<const PIN: u8>;

impl<const PIN: u8> OpenDrain<PIN> {
    #[inline(always)]
    pub fn set(self, high: bool) {
        if high {
            Pin(PIN).float();
            self.pull_up(true);
        } else {
            Pin(PIN).pull_low();
        }
    }

    #[inline(always)]
    pub fn level(self) -> bool {
        Pin(PIN).is_high()
    }

    /// For a line that is let go.
    #[inline(always)]
    pub fn pull_up(self, on: bool) {
        Pin(PIN).set(on);
    }
}

impl<const PIN: u8> ErrorType for OpenDrain<PIN> {
    type Error = Infallible;
}

impl<const PIN: u8> OutputPin for OpenDrain<PIN> {
    #[inline(always)]
    fn set_low(&mut self) -> Result<(), Infallible> {
        self.set(false);
        Ok(())
    }

    #[inline(always)]
    fn set_high(&mut self) -> Result<(), Infallible> {
        self.set(true);
        Ok(())
    }
}

impl<const PIN: u8> InputPin for OpenDrain<PIN> {
    #[inline(always)]
    fn is_high(&mut self) -> Result<bool, Infallible> {
        Ok(self.level())
    }

    #[inline(always)]
    fn is_low(&mut self) -> Result<bool, Infallible> {
        Ok(!self.level())
    }
}
