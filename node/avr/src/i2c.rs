//! An I²C master in software, at under 100 kHz. Unlike the chip's own, it cannot hang on a dead bus.

use embedded_hal::i2c::{ErrorKind, ErrorType, I2c, NoAcknowledgeSource, Operation};

use crate::clock::delay_us;
use crate::pin::{SCL, SDA};

const HALF_PERIOD_US: u16 = 5;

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
    start(address << 1 | 1)?;
    let mut left = bytes.len();
    for byte in bytes {
        *byte = exchange(u8::MAX);
        left -= 1;
        clock(left == 0);
    }
    Some(())
}

fn start(header: u8) -> Option<()> {
    clock(true);
    SDA.set(false);
    delay_us(HALF_PERIOD_US);
    send(header)
}

#[inline(never)]
fn stop() {
    clock(false);
    SDA.set(true);
}

/// A shorted SDA acknowledges everything, but does not carry the byte.
fn send(byte: u8) -> Option<()> {
    (exchange(byte) == byte && !clock(true)).then_some(())
}

#[inline(never)]
fn exchange(mut byte: u8) -> u8 {
    for _ in 0..8 {
        byte = byte << 1 | u8::from(clock(byte & 0x80 != 0));
    }
    byte
}

/// Offers one bit, and gives what SDA carried. It leaves the clock high.
#[inline(never)]
fn clock(bit: bool) -> bool {
    SCL.set(false);
    SDA.set(bit);
    delay_us(HALF_PERIOD_US);
    SCL.set(true);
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
