//! Records that survive a power cut at any byte of a write.
//!
//! Each [`Area`] has two slots: `length u16 | CRC-32 | generation u8 | payload`. A write goes to
//! the slot that is not current, and its generation goes last. The current record is the sound one
//! with the later generation, so a reader finds the old record or the new one, whole.

use tacit_protocol::ProgramId;
use tacit_protocol::program::CRC;

pub const HEADER_BYTES: u16 = 7;

/// A format byte, the boot count and the settings.
pub const SETTINGS_BYTES: u16 = 20;

/// The most that a model may keep through a reboot.
pub const MAX_NOTES: u16 = 224;

/// Notes are stored behind the id of the program that they belong to.
pub(crate) const NOTES_OWNER_BYTES: u16 = size_of::<ProgramId>() as u16;
const NOTES_BYTES: u16 = NOTES_OWNER_BYTES + MAX_NOTES;

/// What a record holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    Settings,
    Program,
    Notes,
}

/// One of an area's two places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub area: Area,
    pub second: bool,
}

/// Memory that outlives a reset. A cut write may spoil any byte of its own slot, and none of
/// another's.
pub trait Storage {
    /// The most that a program slot holds after its header.
    const PROGRAM_BYTES: u16;

    fn read(&mut self, slot: Slot, offset: u16, bytes: &mut [u8]);
    fn write(&mut self, slot: Slot, offset: u16, bytes: &[u8]);
}

/// The layout of a 1,024-byte EEPROM.
pub mod eeprom {
    use tacit_protocol::BoardSpec;

    use super::{Area, HEADER_BYTES, NOTES_BYTES, SETTINGS_BYTES, Slot};

    pub const BYTES: usize = 1_024;
    pub const PROGRAM_BYTES: u16 = BoardSpec::ATMEGA328P.program_bytes as u16;

    const SETTINGS_SLOT: u16 = HEADER_BYTES + SETTINGS_BYTES;
    const PROGRAM_SLOT: u16 = HEADER_BYTES + PROGRAM_BYTES;
    const NOTES_SLOT: u16 = HEADER_BYTES + NOTES_BYTES;

    const PROGRAMS_START: u16 = 2 * SETTINGS_SLOT;
    const _: () = assert!((PROGRAMS_START + 2 * PROGRAM_SLOT) as usize <= BYTES);

    /// Notes lie in the tail of the program slots, which a program that keeps notes is too short to
    /// reach.
    const NOTES_START: u16 = PROGRAMS_START + PROGRAM_SLOT - NOTES_SLOT;

    pub const fn address(slot: Slot) -> u16 {
        match (slot.area, slot.second) {
            (Area::Settings, false) => 0,
            (Area::Settings, true) => SETTINGS_SLOT,
            (Area::Program, false) => PROGRAMS_START,
            (Area::Program, true) => PROGRAMS_START + PROGRAM_SLOT,
            (Area::Notes, false) => NOTES_START,
            (Area::Notes, true) => NOTES_START + PROGRAM_SLOT,
        }
    }
}

/// A slot's header. The payload stays in the memory.
#[derive(Clone, Copy)]
pub struct Record {
    pub slot: Slot,
    pub length: u16,
    pub checksum: u32,
    generation: u8,
}

impl Record {
    /// Stands for no record. All zeros.
    pub(crate) const NONE: Self = Self::first(Area::Settings);

    /// The newest sound record of `area`.
    #[inline(never)]
    pub fn current(storage: &mut impl Storage, area: Area) -> Option<Self> {
        let mut newest: Option<Self> = None;
        for second in [false, true] {
            let record = Self::read_header(storage, Slot { area, second });
            let is_newest = newest.is_none_or(|other| record.is_newer_than(&other));
            if is_newest && record.is_sound(storage) {
                newest = Some(record);
            }
        }
        newest
    }

    /// An empty record where the next one of `area` goes.
    #[inline(never)]
    pub fn next(storage: &mut impl Storage, area: Area) -> Self {
        let mut next = Self::first(area);
        if let Some(current) = Self::current(storage, area) {
            next.slot.second = !current.slot.second;
            next.generation = current.generation.wrapping_add(1);
        }
        next
    }

    const fn first(area: Area) -> Self {
        Self {
            slot: Slot {
                area,
                second: false,
            },
            length: 0,
            checksum: 0,
            generation: 0,
        }
    }

    /// Generations wrap.
    fn is_newer_than(&self, other: &Self) -> bool {
        self.generation.wrapping_sub(other.generation).cast_signed() > 0
    }

    /// Whether the payload in memory matches the checksum.
    pub fn is_sound<S: Storage>(&self, storage: &mut S) -> bool {
        let capacity = match self.slot.area {
            Area::Settings => SETTINGS_BYTES,
            Area::Program => S::PROGRAM_BYTES,
            Area::Notes => NOTES_BYTES,
        };
        (1..=capacity).contains(&self.length) && self.payload_checksum(storage) == self.checksum
    }

    #[inline(never)]
    fn payload_checksum(&self, storage: &mut impl Storage) -> u32 {
        let mut digest = CRC.digest();
        for offset in 0..self.length {
            let mut byte = [0];
            self.read(storage, offset, &mut byte);
            digest.update(&byte);
        }
        digest.finalize()
    }

    /// Reads the payload from `offset` on.
    pub fn read(&self, storage: &mut impl Storage, offset: u16, bytes: &mut [u8]) {
        storage.read(self.slot, HEADER_BYTES + offset, bytes);
    }

    /// Adds to the payload, which counts for nothing until [`Self::commit`].
    #[inline(never)]
    pub fn append(&mut self, storage: &mut impl Storage, bytes: &[u8]) {
        storage.write(self.slot, HEADER_BYTES + self.length, bytes);
        self.length += bytes.len() as u16;
    }

    /// Makes what was appended the current record.
    #[inline(never)]
    pub fn commit(&self, storage: &mut impl Storage) {
        let mut header = [0; HEADER_BYTES as usize];
        header[..2].copy_from_slice(&self.length.to_le_bytes());
        header[2..6].copy_from_slice(&self.payload_checksum(storage).to_le_bytes());
        header[6] = self.generation;
        storage.write(self.slot, 0, &header);
    }

    fn read_header(storage: &mut impl Storage, slot: Slot) -> Self {
        let mut header = [0; HEADER_BYTES as usize];
        storage.read(slot, 0, &mut header);
        let [length_low, length_high, checksum @ .., generation] = header;
        Self {
            slot,
            length: u16::from_le_bytes([length_low, length_high]),
            checksum: u32::from_le_bytes(checksum),
            generation,
        }
    }
}
