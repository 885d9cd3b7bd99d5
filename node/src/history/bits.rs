//! Writing a block bit by bit, and taking back what did not fit.

use tacit_protocol::history::{BLOCK_BYTES, bit_length};
use tacit_protocol::wire::List;

#[repr(C)]
pub struct Bits {
    /// The bit of the last byte that is written next, or 0 if that byte is full.
    next_bit: u8,
    has_overflowed: bool,
    pub bytes: List<u8, BLOCK_BYTES>,
}

/// Where the bits ended at some time.
pub struct End {
    length: u8,
    last_byte: u8,
}

impl Bits {
    pub const EMPTY: Self = Self {
        next_bit: 0,
        has_overflowed: false,
        bytes: List::new(),
    };

    /// The lowest `count` bits of `value`, the highest first.
    #[inline(never)]
    pub fn push(&mut self, value: u16, count: u8) {
        for bit in (0..count).rev() {
            if self.next_bit == 0 {
                self.next_bit = 0x80;
                self.has_overflowed |= self.bytes.push(0).is_err();
            }
            if let Some(last) = self.bytes.last_mut()
                && (value >> bit) & 1 != 0
            {
                *last |= self.next_bit;
            }
            self.next_bit >>= 1;
        }
    }

    /// Elias's gamma code of a number above 0.
    #[inline(never)]
    pub fn push_gamma(&mut self, number: u16) {
        let digits = bit_length(number);
        self.push(0, digits - 1);
        self.push(number, digits);
    }

    pub fn has_overflowed(&self) -> bool {
        self.has_overflowed
    }

    pub fn end(&self) -> End {
        End {
            length: self.bytes.len() as u8,
            last_byte: self.bytes.last().copied().unwrap_or(0),
        }
    }

    /// The bytes are as they were. No more can follow them.
    pub fn go_back_to(&mut self, end: End) {
        self.bytes.truncate(end.length.into());
        if let Some(last) = self.bytes.last_mut() {
            *last = end.last_byte;
        }
    }
}
