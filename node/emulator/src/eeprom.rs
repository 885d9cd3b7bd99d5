//! The EEPROM, whose writes take time and can be cut short.

use crate::registers::{DataMemory, EEAR, EECR, EEDR, read_word};
use crate::time::{Ticks, US};

const SIZE: usize = 1_024;
const WRITE_TIME: Ticks = 3_400 * US;

// The bits of EECR.
const READ: u8 = 0x01;
const WRITE: u8 = 0x02;
const ALLOW_WRITE: u8 = 0x04;

pub type EepromBytes = [u8; SIZE];

struct Write {
    address: usize,
    byte: u8,
    ends: Ticks,
}

pub struct Eeprom {
    pub bytes: EepromBytes,
    pub writes_begun: u64,
    under_way: Option<Write>,
}

impl Eeprom {
    pub const BLANK: Self = Self {
        bytes: [0xFF; SIZE],
        writes_begun: 0,
        under_way: None,
    };

    /// Does what its registers ask for.
    pub fn update(&mut self, memory: &mut DataMemory, now: Ticks) {
        match &self.under_way {
            Some(write) if now < write.ends => memory[EECR] = WRITE,
            Some(write) => {
                self.bytes[write.address] = write.byte;
                self.under_way = None;
                memory[EECR] = 0;
            }
            None if memory[EECR] != 0 => self.take_request(memory, now),
            None => {}
        }
    }

    fn take_request(&mut self, memory: &mut DataMemory, now: Ticks) {
        let address = usize::from(read_word(memory, EEAR)) % SIZE;
        if memory[EECR] == ALLOW_WRITE | WRITE {
            self.writes_begun += 1;
            self.under_way = Some(Write {
                address,
                byte: memory[EEDR],
                ends: now + WRITE_TIME,
            });
            return;
        }

        if memory[EECR] & READ != 0 {
            memory[EEDR] = self.bytes[address];
        }
        // A read is over at once, and a write that was not allowed is ignored.
        memory[EECR] &= ALLOW_WRITE;
    }

    /// A cell that loses power while it is written ends up erased, or with only some of its bits
    /// cleared.
    pub fn cut_power(&mut self) {
        if let Some(write) = self.under_way.take() {
            let still_erased = fastrand::Rng::with_seed(self.writes_begun).u8(..);
            self.bytes[write.address] = write.byte | still_erased;
        }
    }
}
