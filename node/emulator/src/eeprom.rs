//! The EEPROM, whose writes take time and can be cut short.

use crate::chip::EECR;
use crate::time::{Ticks, US};

pub const BYTES: usize = 1_024;

const WRITE_TIME: Ticks = 3_400 * US;

const EEDR: usize = EECR + 1;
const EEAR: usize = EECR + 2;

// The bits of EECR.
const READ: u8 = 1;
const WRITE: u8 = 2;
const ALLOW_WRITE: u8 = 4;

struct Write {
    address: usize,
    byte: u8,
    ends: Ticks,
}

pub struct Eeprom {
    pub bytes: [u8; BYTES],
    /// How many have been begun.
    pub writes: u64,
    under_way: Option<Write>,
}

impl Eeprom {
    pub const BLANK: Self = Self {
        bytes: [0xFF; BYTES],
        writes: 0,
        under_way: None,
    };

    /// Does what the registers in `data` ask for.
    pub fn serve(&mut self, data: &mut [u8], now: Ticks) {
        if data[EECR] == 0 && self.under_way.is_none() {
            return;
        }
        if let Some(write) = self.under_way.take_if(|write| now >= write.ends) {
            self.bytes[write.address] = write.byte;
            data[EECR] = 0;
        }
        let address = usize::from(u16::from_le_bytes([data[EEAR], data[EEAR + 1]])) % BYTES;
        if self.under_way.is_some() {
            data[EECR] = WRITE;
        } else if data[EECR] == ALLOW_WRITE | WRITE {
            self.under_way = Some(Write {
                address,
                byte: data[EEDR],
                ends: now + WRITE_TIME,
            });
            self.writes += 1;
        } else {
            if data[EECR] & READ != 0 {
                data[EEDR] = self.bytes[address];
            }
            data[EECR] &= ALLOW_WRITE;
        }
    }

    /// A cell that loses power while it is written ends up erased, or with only some of its bits cleared.
    pub fn cut_power(&mut self) {
        if let Some(write) = self.under_way.take() {
            self.bytes[write.address] = write.byte | fastrand::Rng::with_seed(self.writes).u8(..);
        }
    }
}
