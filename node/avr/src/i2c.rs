//! An I²C master in software, at under 100 kHz. Unlike the chip's own, it cannot hang on a dead
//! bus.

use embedded_hal::i2c::{ErrorKind, ErrorType, I2c, NoAcknowledgeSource, Operation};

use crate::clock::delay_us;
use crate::pin::{SCL, SDA};

const HALF_PERIOD_US: u16 = 5;

/// The lowest bit of the byte that holds the address.
const READ: u8 = 1;

// A line is high unless someone pulls it low.
const HIGH: bool = true;
const LOW: bool = false;
const ACKNOWLEDGE: bool = LOW;

pub struct Bus;

impl ErrorType for Bus {
    type Error = ErrorKind;
}

impl I2c for Bus {
    #[inline(always)]
    fn transaction(&mut self, address: u8, operations: &mut [Operation]) -> Result<(), ErrorKind> {
        let result = operations
            .iter_mut()
            .try_for_each(|operation| match operation {
                Operation::Write(bytes) => write(address, bytes),
                Operation::Read(bytes) => read(address, bytes),
            });
        stop();
        result.ok_or(ErrorKind::NoAcknowledge(NoAcknowledgeSource::Unknown))
    }
}

#[inline(never)]
fn write(address: u8, bytes: &[u8]) -> Option<()> {
    start(address << 1)?;
    bytes.iter().try_for_each(|&byte| send(byte))
}

fn read(address: u8, bytes: &mut [u8]) -> Option<()> {
    start(address << 1 | READ)?;
    let mut left = bytes.len();
    for byte in bytes {
        *byte = exchange_byte(u8::MAX);
        left -= 1;
        // All but the last are acknowledged.
        exchange_bit(if left > 0 { ACKNOWLEDGE } else { HIGH });
    }
    Some(())
}

/// SDA falls while the clock is high.
fn start(header: u8) -> Option<()> {
    exchange_bit(HIGH);
    SDA.set(LOW);
    delay_us(HALF_PERIOD_US);
    send(header)
}

/// SDA rises while the clock is high.
#[inline(never)]
fn stop() {
    exchange_bit(LOW);
    SDA.set(HIGH);
}

/// A shorted SDA acknowledges everything, but does not carry the byte.
fn send(byte: u8) -> Option<()> {
    let was_taken = exchange_byte(byte) == byte && exchange_bit(HIGH) == ACKNOWLEDGE;
    was_taken.then_some(())
}

/// Offers a byte, highest bit first, and gives what SDA carried.
#[inline(never)]
fn exchange_byte(mut byte: u8) -> u8 {
    for _ in 0..8 {
        let carried = exchange_bit(byte & 0x80 != 0);
        byte = byte << 1 | u8::from(carried);
    }
    byte
}

/// Offers one bit, and gives what SDA carried. It leaves the clock high.
#[inline(never)]
fn exchange_bit(bit: bool) -> bool {
    SCL.set(LOW);
    SDA.set(bit);
    delay_us(HALF_PERIOD_US);
    SCL.set(HIGH);
    delay_us(HALF_PERIOD_US);

    // A device may stretch the clock, here for about 0.1 s.
    for _ in 0..u16::MAX {
        if SCL.level() {
            break;
        }
        delay_us(1);
    }
    SDA.level()
}
