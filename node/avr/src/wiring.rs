//! The pins, as the sensor drivers see them.

use avr_device::interrupt;
use embedded_hal::digital::{InputPin, OutputPin};
use embedded_hal::i2c::I2c;
use tacit_sensors::{Supply, Wiring, atmega};

use crate::pin::{self, OpenDrain, Pin};
use crate::sleep::Sleep;
use crate::{adc, clock, i2c, pulse_latch};

pub struct Pins {
    pub sleep: Sleep,
    one_wire: OpenDrain<4>,
    dht: OpenDrain<6>,
    i2c: i2c::Bus,
}

impl Pins {
    pub const OFF: Self = Self {
        sleep: Sleep::LIGHT,
        one_wire: pin::DS18B20_DATA,
        dht: pin::DHT22_DATA,
        i2c: i2c::Bus,
    };
}

impl Wiring for Pins {
    const ANALOG_PINS: u8 = atmega::ANALOG_PINS;
    const DIGITAL_PINS: u16 = atmega::DIGITAL_PINS;

    fn one_wire(&mut self) -> &mut (impl InputPin + OutputPin) {
        &mut self.one_wire
    }

    fn dht(&mut self) -> &mut (impl InputPin + OutputPin) {
        &mut self.dht
    }

    fn i2c(&mut self) -> &mut impl I2c {
        &mut self.i2c
    }

    #[inline(never)]
    fn power(&mut self, supply: Supply, on: bool) {
        match supply {
            Supply::Ds18b20 => {
                pin::DS18B20_SUPPLY.set(on);
                self.one_wire.pull_up(on);
            }
            Supply::Dht22 => {
                pin::DHT22_SUPPLY.set(on);
                self.dht.pull_up(on);
            }
            Supply::I2c => {
                pin::I2C_SUPPLY.set(on);
                pin::SDA.pull_up(on);
                pin::SCL.pull_up(on);
            }
            Supply::Pins => pin::PINS_SUPPLY.set(on),
        }
    }

    fn analog(&mut self, input: u8) -> Option<i16> {
        // The first conversion gives the capacitor on AREF time to charge.
        Some(adc::read(input, 2).cast_signed())
    }

    fn digital(&mut self, pin: u8) -> bool {
        Pin(pin).is_high()
    }

    fn pulse_input_left(&mut self, input: u8, is_high: bool) -> bool {
        pulse_latch::has_left(input, is_high)
    }

    fn ignore_pulse_input(&mut self, input: u8) {
        pulse_latch::ignore(input);
    }

    #[inline(always)]
    fn delay_us(&mut self, us: u16) {
        clock::delay_us(us);
    }

    fn pause_ms(&mut self, ms: u16) {
        self.sleep.pause(ms);
    }

    fn now_ms(&mut self) -> u32 {
        clock::now_ms()
    }

    #[inline(always)]
    fn uninterrupted<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        interrupt::free(|_| work(self))
    }

    /// Every interrupt here is short enough, and the UART would lose bytes without its own.
    #[inline(always)]
    fn undisturbed<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        work(self)
    }
}
