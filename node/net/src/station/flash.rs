//! The node's store on NOR flash. Each slot has a sector to itself, so a cut write spoils no other.

use embedded_storage::nor_flash::MultiwriteNorFlash;
use tacit_node::store::{Area, HEADER_BYTES, Memory, Record, Slot};

use super::SPEC;
use crate::provision::Bytes;

const SECTOR: u32 = 4_096;
const WORD: usize = 4;

/// Two slots for each of the node's three areas, and two for the provision.
pub const FLASH_BYTES: u32 = 8 * SECTOR;

/// A failed read gives zeros and a failed write leaves what was there. Checksums reveal both.
pub struct Slots<F> {
    flash: F,
    start: u32,
}

impl<F: MultiwriteNorFlash> Slots<F> {
    /// It uses [`FLASH_BYTES`] from `start`, which begins a sector.
    pub fn new(flash: F, start: u32) -> Self {
        const {
            assert!(F::READ_SIZE == 1 && F::WRITE_SIZE == WORD && F::ERASE_SIZE == SECTOR as usize);
            assert!(HEADER_BYTES as usize + SPEC.program_bytes <= SECTOR as usize);
        }
        Self { flash, start }
    }

    fn read_at(&mut self, pair: u32, slot: Slot, offset: u16, bytes: &mut [u8]) {
        if self
            .flash
            .read(self.sector(pair, slot) + u32::from(offset), bytes)
            .is_err()
        {
            bytes.fill(0);
        }
    }

    fn write_at(
        &mut self,
        pair: u32,
        slot: Slot,
        offset: u16,
        bytes: &[u8],
    ) -> Result<(), F::Error> {
        let sector = self.sector(pair, slot);
        // A record is written from the start of its payload, and its header comes last.
        if offset == HEADER_BYTES {
            // Half an erase could leave the old record sound, and its generation looking like the newest.
            self.flash.write(sector, &[0; WORD])?;
            self.flash.erase(sector, sector + SECTOR)?;
        }
        let (mut address, mut rest) = (sector + u32::from(offset), bytes);
        while !rest.is_empty() {
            // Writing ones changes nothing.
            let (mut word, lead) = ([0xFF; WORD], address as usize % WORD);
            let count = rest.len().min(WORD - lead);
            word[lead..][..count].copy_from_slice(&rest[..count]);
            self.flash.write(address - lead as u32, &word)?;
            (address, rest) = (address + count as u32, &rest[count..]);
        }
        Ok(())
    }

    fn sector(&self, pair: u32, slot: Slot) -> u32 {
        self.start + (2 * pair + u32::from(slot.second)) * SECTOR
    }

    pub fn provision(&mut self) -> Option<Bytes> {
        let memory = &mut ProvisionSlots(self);
        let (record, mut bytes) = (Record::current(memory, Area::Program)?, Bytes::new());
        bytes.resize_default(record.length.into()).ok()?;
        record.read(memory, 0, &mut bytes);
        Some(bytes)
    }

    /// Whether it reads back.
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
}

impl<F: MultiwriteNorFlash> Memory for Slots<F> {
    const PROGRAM_BYTES: u16 = SPEC.program_bytes as u16;

    fn read(&mut self, slot: Slot, offset: u16, bytes: &mut [u8]) {
        self.read_at(pair(slot.area), slot, offset, bytes);
    }

    fn write(&mut self, slot: Slot, offset: u16, bytes: &[u8]) {
        let _ = self.write_at(pair(slot.area), slot, offset, bytes);
    }
}

fn pair(area: Area) -> u32 {
    match area {
        Area::Settings => 0,
        Area::Program => 1,
        Area::Notes => 2,
    }
}

const PROVISION_PAIR: u32 = 3;

/// The last pair of slots, which hold their record as a program's do.
struct ProvisionSlots<'a, F>(&'a mut Slots<F>);

impl<F: MultiwriteNorFlash> Memory for ProvisionSlots<'_, F> {
    const PROGRAM_BYTES: u16 = SPEC.program_bytes as u16;

    fn read(&mut self, slot: Slot, offset: u16, bytes: &mut [u8]) {
        self.0.read_at(PROVISION_PAIR, slot, offset, bytes);
    }

    fn write(&mut self, slot: Slot, offset: u16, bytes: &[u8]) {
        let _ = self.0.write_at(PROVISION_PAIR, slot, offset, bytes);
    }
}
