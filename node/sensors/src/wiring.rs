//! What the drivers need from a board.

use embedded_hal::digital::{InputPin, OutputPin};
use embedded_hal::i2c::I2c;

/// A pin that powers a sensor, and the pull-up resistors of its bus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Supply {
    Ds18b20,
    Dht22,
    I2c,
    /// Whatever is on the analog and digital pins. It stays on between samples, since a PIR takes
    /// a minute to settle.
    Pins,
}

/// A board's pins and clocks.
pub trait Wiring: 'static {
    /// Bit `n`: analog input `n` may be a channel.
    const ANALOG_PINS: u8;

    /// Bit `n`: digital pin `n` may be a channel.
    const DIGITAL_PINS: u16;

    /// The DS18B20's data line. Open drain: high lets go of it.
    fn one_wire(&mut self) -> &mut (impl InputPin + OutputPin);

    /// The DHT22's data line. Open drain too.
    fn dht(&mut self) -> &mut (impl InputPin + OutputPin);

    fn i2c(&mut self) -> &mut impl I2c;

    /// While a supply is off, no pull-up of the chip's may feed its sensor through a data line.
    fn power(&mut self, supply: Supply, on: bool);

    /// From 0 at ground to 1,023 at full scale, whatever the converter's resolution.
    fn analog(&mut self, input: u8) -> Option<i16>;

    fn digital(&mut self, pin: u8) -> bool;

    /// Watches a pulse input, asleep too, and tells whether it has at any time left the level
    /// `is_high`. That ends the watch, and the next call begins another.
    fn pulse_input_left(&mut self, input: u8, is_high: bool) -> bool;

    /// Ends the watch, if there is one.
    fn ignore_pulse_input(&mut self, input: u8);

    /// Busy waiting, at most 2 µs too long.
    fn delay_us(&mut self, us: u16);

    /// Waits for at least `ms`, asleep if it can.
    fn pause_ms(&mut self, ms: u16);

    /// A clock, which may wrap.
    fn now_ms(&mut self) -> u32;

    /// Runs `work`, which takes under 0.1 ms, with interrupts off.
    fn uninterrupted<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R;

    /// Runs `work`, which takes up to 6 ms and bears only interrupts shorter than 15 µs.
    fn undisturbed<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        self.uninterrupted(work)
    }
}
