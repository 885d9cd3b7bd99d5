//! Sensor drivers that Tacit's firmwares share.
//!
//! A firmware says how its pins work ([`Wiring`]), and [`Sensors`] does the rest: it finds what is
//! connected, lists the channels, and powers only the sensors that a sample needs.
//!
//! # Adding a sensor
//!
//! A driver is one file, and serves both firmwares. `bh1750.rs` is the simplest to copy.
//!
//! 1. Give each channel a number in [`id`] that no other has, and never change it.
//! 2. Declare the module here, add it to `drivers`, and raise `DRIVER_COUNT`.
//! 3. Run `scripts/firmware avr`, which fails if an image outgrows its flash or its RAM.
//!
//! A driver takes about 25 bytes of the ATmega's RAM, and its images are nearly full. To leave one
//! out of them, put it behind a feature, as `sht4x` is.
//!
//! Take a sensor's least times from `delay_us`, and never from how long code takes to run:
//! `tacit-shrink` makes code quicker.

#![no_std]
#![cfg_attr(target_arch = "avr", feature(asm_experimental_arch))]

mod bh1750;
mod dht22;
mod driver;
mod ds18b20;
mod flash_text;
mod one_wire;
mod pins;
mod pulses;
#[cfg(feature = "sensirion")]
mod scd4x;
#[cfg(feature = "sensirion")]
mod sensirion;
mod sensors;
#[cfg(feature = "sensirion")]
mod sht4x;
mod state;
mod wiring;

use driver::Driver;
pub use pulses::LOOK_EVERY_MS;
pub use sensors::Sensors;
pub use wiring::{Supply, Wiring};

const DRIVER_COUNT: usize = 3 + cfg!(feature = "sensirion") as usize;

/// Every driver, in the order of their channels.
fn drivers<W: Wiring>() -> &'static [Driver<W>; DRIVER_COUNT] {
    const {
        &[
            ds18b20::driver(),
            dht22::driver(),
            bh1750::driver(),
            #[cfg(feature = "sensirion")]
            sht4x::driver(),
        ]
    }
}

/// Channel ids. Stored models name their inputs by these, so none may ever change.
pub mod id {
    pub const TEMPERATURE: u8 = 1;
    pub const HUMIDITY: u8 = 2;
    pub const LIGHT: u8 = 3;
    pub const DHT_TEMPERATURE: u8 = 4;

    pub const SHT_TEMPERATURE: u8 = 16;
    pub const SHT_HUMIDITY: u8 = 17;
    pub const SCD_CO2: u8 = 18;
    pub const SCD_TEMPERATURE: u8 = 19;
    pub const SCD_HUMIDITY: u8 = 20;

    /// Plus the number of the analog input.
    pub const ANALOG: u8 = 0x40;

    /// Plus the number of the digital pin.
    pub const DIGITAL: u8 = 0x50;

    /// Plus the number of the pulse input.
    pub const PULSES: u8 = DIGITAL + tacit_protocol::Settings::FIRST_PULSE_BIT;
}

/// The pins that the ATmega firmware leaves free to be channels.
pub mod atmega {
    /// A4 and A5 carry I²C. An Uno has no A6 or A7.
    pub const ANALOG_PINS: u8 = 0b1100_1111;
    pub const DIGITAL_PINS: u16 = (1 << 2) | (1 << 3) | (1 << 11) | (1 << 12);
    /// The digital pin of each pulse input.
    pub const PULSE_PINS: [u8; 2] = [11, 12];
}
