//! Records that survive a power cut at any byte of a write.
//!
//! Each [`Area`] has two slots: `length u16 | CRC-32 | generation u8 | payload`. A write goes to the slot
//! that is not current, and its generation goes last. The current record is the sound one with the later
//! generation, so a reader finds the old record or the new one, whole.

use tacit_protocol::program::CRC;

pub const HEADER_BYTES: u16 = 7;

/// A format byte, the boot count and the settings.
pub const SETTINGS_BYTES: u16 = 20;

/// The program's id comes before the notes.
pub const MAX_NOTES: u16 = 224;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    Settings,
    Program,
    Notes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub area: Area,
    pub second: bool,
}

/// Memory that outlives a reset. A cut write may spoil any byte of its own slot, and none of another's.
pub trait Memory {
    /// The most that a program slot holds after its header.
    const PROGRAM_BYTES: u16;

    fn read(&mut self, slot: Slot, offset: u16, bytes: &mut [u8]);
    fn write(&mut self, slot: Slot, offset: u16, bytes: &[u8]);
}

/// The layout of a 1,024-byte EEPROM.
pub mod eeprom {
    use tacit_protocol::BoardSpec;

    use super::{Area, HEADER_BYTES, MAX_NOTES, SETTINGS_BYTES, Slot};

    pub const BYTES: usize = 1_024;
    pub const PROGRAM_BYTES: u16 = BoardSpec::ATMEGA328P.program_bytes as u16;

    const SETTINGS_SLOT: u16 = HEADER_BYTES + SETTINGS_BYTES;
    const PROGRAM_SLOT: u16 = HEADER_BYTES + PROGRAM_BYTES;
    const NOTES_SLOT: u16 = HEADER_BYTES + 4 + MAX_NOTES;
    const _: () = assert!(2 * (SETTINGS_SLOT + PROGRAM_SLOT) as usize <= BYTES);

    /// Notes lie in the tail of the program slots, which a program that keeps notes is too short to reach.
    pub const fn address(slot: Slot) -> u16 {
        let (first, stride) = match slot.area {
            Area::Settings => (0, SETTINGS_SLOT),
            Area::Program => (2 * SETTINGS_SLOT, PROGRAM_SLOT),
            Area::Notes => (2 * SETTINGS_SLOT + PROGRAM_SLOT - NOTES_SLOT, PROGRAM_SLOT),
        };
        if slot.second { first + stride } else { first }
    }
}

#[derive(Clone, Copy)]
pub struct Record {
    pub slot: Slot,
    pub length: u16,
    pub checksum: u32,
    generation: u8,
}

impl Record {
    /// The newest sound record of `area`.
    #[inline(never)]
    pub fn current(memory: &mut impl Memory, area: Area) -> Option<Self> {
        let mut newest: Option<Self> = None;
        for second in [false, true] {
            let record = Self::at(memory, Slot { area, second });
            let is_newer = |other: Self| {
                record
                    .generation
                    .wrapping_sub(other.generation)
                    .cast_signed()
                    > 0
            };
            if newest.is_none_or(is_newer) && record.is_sound(memory) {
                newest = Some(record);
            }
        }
        newest
    }

    /// An empty record where the next one of `area` goes.
    #[inline(never)]
    pub fn next(memory: &mut impl Memory, area: Area) -> Self {
        let (second, generation) = Self::current(memory, area).map_or((false, 0), |current| {
            (!current.slot.second, current.generation.wrapping_add(1))
        });
        Self {
            slot: Slot { area, second },
            length: 0,
            checksum: 0,
            generation,
        }
    }

    pub const fn placeholder() -> Self {
        Self {
            slot: Slot {
                area: Area::Settings,
                second: false,
            },
            length: 0,
            checksum: 0,
            generation: 0,
        }
    }

    fn at(memory: &mut impl Memory, slot: Slot) -> Self {
        let mut header = [0; HEADER_BYTES as usize];
        memory.read(slot, 0, &mut header);
        let [low, high, a, b, c, d, generation] = header;
        let (length, checksum) = (
            u16::from_le_bytes([low, high]),
            u32::from_le_bytes([a, b, c, d]),
        );
        Self {
            slot,
            length,
            checksum,
            generation,
        }
    }

    /// Whether the payload in memory matches the checksum.
    pub fn is_sound<M: Memory>(&self, memory: &mut M) -> bool {
        let capacity = match self.slot.area {
            Area::Settings => SETTINGS_BYTES,
            Area::Program => M::PROGRAM_BYTES,
            Area::Notes => 4 + MAX_NOTES,
        };
        (1..=capacity).contains(&self.length) && self.stored_checksum(memory) == self.checksum
    }

    #[inline(never)]
    fn stored_checksum(&self, memory: &mut impl Memory) -> u32 {
        let mut digest = CRC.digest();
        for offset in 0..self.length {
            let mut byte = [0];
            self.read(memory, offset, &mut byte);
            digest.update(&byte);
        }
        digest.finalize()
    }

    pub fn read(&self, memory: &mut impl Memory, offset: u16, bytes: &mut [u8]) {
        memory.read(self.slot, HEADER_BYTES + offset, bytes);
    }

    #[inline(never)]
    pub fn append(&mut self, memory: &mut impl Memory, bytes: &[u8]) {
        memory.write(self.slot, HEADER_BYTES + self.length, bytes);
        self.length += bytes.len() as u16;
    }

    /// Makes what was appended the current record.
    #[inline(never)]
    pub fn commit(&self, memory: &mut impl Memory) {
        let ([low, high], [a, b, c, d]) = (
            self.length.to_le_bytes(),
            self.stored_checksum(memory).to_le_bytes(),
        );
        memory.write(self.slot, 0, &[low, high, a, b, c, d, self.generation]);
    }
}
