//! The node's store on NOR flash. Each slot has a sector to itself, so a cut write spoils no other.

use embedded_storage::nor_flash::MultiwriteNorFlash;
use tacit_node::store::{Area, HEADER_BYTES, Record, Slot, Storage};

use super::SPEC;
use crate::provision::Bytes;

const SECTOR_BYTES: u32 = 4_096;
const WORD_BYTES: usize = 4;

/// Two sectors for each of the node's three areas, and two for the provision.
pub const FLASH_BYTES: u32 = 8 * SECTOR_BYTES;

/// The pairs of sectors, in their order in flash.
#[derive(Clone, Copy)]
enum Pair {
    Settings,
    Program,
    Notes,
    Provision,
}

impl From<Area> for Pair {
    fn from(area: Area) -> Self {
        match area {
            Area::Settings => Self::Settings,
            Area::Program => Self::Program,
            Area::Notes => Self::Notes,
        }
    }
}

/// A failed read gives zeros and a failed write leaves what was there. Checksums reveal both.
pub struct Slots<F> {
    flash: F,
    start: u32,
}

impl<F: MultiwriteNorFlash> Slots<F> {
    /// It uses [`FLASH_BYTES`] from `start`, which begins a sector.
    pub fn new(flash: F, start: u32) -> Self {
        const {
            assert!(F::READ_SIZE == 1);
            assert!(F::WRITE_SIZE == WORD_BYTES);
            assert!(F::ERASE_SIZE == SECTOR_BYTES as usize);
            assert!(HEADER_BYTES as usize + SPEC.program_bytes <= SECTOR_BYTES as usize);
        }
        Self { flash, start }
    }

    pub fn provision(&mut self) -> Option<Bytes> {
        let memory = &mut ProvisionSlots(self);
        let record = Record::current(memory, Area::Program)?;
        let mut bytes = Bytes::new();
        bytes.resize_default(record.length.into()).ok()?;
        record.read(memory, 0, &mut bytes);
        Some(bytes)
    }

    /// Tells whether it reads back.
    pub fn store_provision(&mut self, bytes: &[u8]) -> bool {
        // Into both slots, so that no old password stays behind.
        for _ in 0..2 {
            let memory = &mut ProvisionSlots(self);
            let mut record = Record::next(memory, Area::Program);
            record.append(memory, bytes);
            record.commit(memory);
        }
        self.provision().is_some_and(|stored| stored == bytes)
    }

    fn sector_address(&self, pair: Pair, slot: Slot) -> u32 {
        let first = self.start + 2 * pair as u32 * SECTOR_BYTES;
        if slot.second {
            first + SECTOR_BYTES
        } else {
            first
        }
    }

    fn read_sector(&mut self, sector: u32, offset: u16, bytes: &mut [u8]) {
        if self.flash.read(sector + u32::from(offset), bytes).is_err() {
            bytes.fill(0);
        }
    }

    fn write_sector(&mut self, sector: u32, offset: u16, bytes: &[u8]) -> Result<(), F::Error> {
        // A record is written from the start of its payload, and its header comes last.
        if offset == HEADER_BYTES {
            self.erase_sector(sector)?;
        }
        self.write_unaligned(sector + u32::from(offset), bytes)
    }

    fn erase_sector(&mut self, sector: u32) -> Result<(), F::Error> {
        // Half an erase could leave the old record sound, with a generation that looks like the
        // newest. So its length is cleared first.
        self.flash.write(sector, &[0; WORD_BYTES])?;
        self.flash.erase(sector, sector + SECTOR_BYTES)
    }

    fn write_unaligned(&mut self, mut address: u32, mut bytes: &[u8]) -> Result<(), F::Error> {
        while !bytes.is_empty() {
            let padding = address as usize % WORD_BYTES;
            let (part, rest) = bytes.split_at(bytes.len().min(WORD_BYTES - padding));

            // Writing ones changes nothing.
            let mut word = [0xFF; WORD_BYTES];
            word[padding..][..part.len()].copy_from_slice(part);
            self.flash.write(address - padding as u32, &word)?;

            address += part.len() as u32;
            bytes = rest;
        }
        Ok(())
    }
}

impl<F: MultiwriteNorFlash> Storage for Slots<F> {
    const PROGRAM_BYTES: u16 = SPEC.program_bytes as u16;

    fn read(&mut self, slot: Slot, offset: u16, bytes: &mut [u8]) {
        let sector = self.sector_address(slot.area.into(), slot);
        self.read_sector(sector, offset, bytes);
    }

    fn write(&mut self, slot: Slot, offset: u16, bytes: &[u8]) {
        let sector = self.sector_address(slot.area.into(), slot);
        let _ = self.write_sector(sector, offset, bytes);
    }
}

/// The provision's pair of sectors, which hold their record as a program's do.
struct ProvisionSlots<'a, F>(&'a mut Slots<F>);

impl<F: MultiwriteNorFlash> Storage for ProvisionSlots<'_, F> {
    const PROGRAM_BYTES: u16 = Slots::<F>::PROGRAM_BYTES;

    fn read(&mut self, slot: Slot, offset: u16, bytes: &mut [u8]) {
        let Self(slots) = self;
        let sector = slots.sector_address(Pair::Provision, slot);
        slots.read_sector(sector, offset, bytes);
    }

    fn write(&mut self, slot: Slot, offset: u16, bytes: &[u8]) {
        let Self(slots) = self;
        let sector = slots.sector_address(Pair::Provision, slot);
        let _ = slots.write_sector(sector, offset, bytes);
    }
}
