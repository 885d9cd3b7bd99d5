//! The node's store on NOR flash. Each slot has a sector to itself, so a cut write spoils no other.

use embedded_storage::nor_flash::MultiwriteNorFlash;
use tacit_node::store::{Area, HEADER_BYTES, Record, Slot, Storage};
use tacit_protocol::Packet;
use tacit_protocol::history::Plan;
use tacit_protocol::wire::{Reader, Wire};

use super::SPEC;
use crate::provision::Bytes;

const SECTOR_BYTES: u32 = 4_096;
const WORD_BYTES: usize = 4;

/// A cell holds one block of history.
pub const CELL_BYTES: usize = 64;
const CELLS_PER_SECTOR: usize = SECTOR_BYTES as usize / CELL_BYTES;
/// With a sector to spare, since a whole one is erased for its first cell.
pub const CELLS: usize = SPEC.shelved_blocks.next_multiple_of(CELLS_PER_SECTOR) + CELLS_PER_SECTOR;
const PAIRS_START: u32 = (CELLS * CELL_BYTES) as u32;

/// The cells, and then the pairs of sectors. The end is fixed, so that a firmware update finds the
/// pairs again. New space goes at the start.
pub const FLASH_BYTES: u32 = PAIRS_START + 2 * (Pair::Provision as u32 + 1) * SECTOR_BYTES;

/// The pairs of sectors, in their order in flash.
#[derive(Clone, Copy)]
enum Pair {
    Plan,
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
        self.stored(Pair::Provision)
    }

    /// Tells whether the provision reads back.
    pub fn store_provision(&mut self, bytes: &[u8]) -> bool {
        // Into both slots, so that no old password stays behind.
        for _ in 0..2 {
            self.store(Pair::Provision, bytes);
        }
        self.provision().is_some_and(|stored| stored == bytes)
    }

    pub(super) fn plan(&mut self) -> Option<Plan> {
        let bytes = self.stored(Pair::Plan)?;
        Some(Plan::take(&mut Reader::new(&bytes)))
    }

    pub(super) fn store_plan(&mut self, plan: &Plan) {
        let mut bytes = Packet::new();
        plan.put(&mut bytes);
        self.store(Pair::Plan, &bytes);
    }

    fn stored(&mut self, pair: Pair) -> Option<Bytes> {
        let memory = &mut OwnSlots { slots: self, pair };
        let record = Record::current(memory, Area::Program)?;
        let mut bytes = Bytes::new();
        bytes.resize_default(record.length.into()).ok()?;
        record.read(memory, 0, &mut bytes);
        Some(bytes)
    }

    fn store(&mut self, pair: Pair, bytes: &[u8]) {
        let memory = &mut OwnSlots { slots: self, pair };
        let mut record = Record::next(memory, Area::Program);
        record.append(memory, bytes);
        record.commit(memory);
    }

    pub(super) fn read_cell(&mut self, cell: usize) -> [u8; CELL_BYTES] {
        let mut bytes = [0; CELL_BYTES];
        self.read_sector(self.cell_address(cell), 0, &mut bytes);
        bytes
    }

    /// Cells are written in turn.
    pub(super) fn write_cell(&mut self, cell: usize, bytes: &[u8; CELL_BYTES]) {
        let address = self.cell_address(cell);
        if cell.is_multiple_of(CELLS_PER_SECTOR) {
            let _ = self.erase_sector(address);
        }
        let _ = self.flash.write(address, bytes);
    }

    fn cell_address(&self, cell: usize) -> u32 {
        self.start + (cell * CELL_BYTES) as u32
    }

    fn sector_address(&self, pair: Pair, slot: Slot) -> u32 {
        let first = self.start + PAIRS_START + 2 * pair as u32 * SECTOR_BYTES;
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

/// A pair of sectors that the node does not know of. It poses as the program's area, so that
/// [`Record`] can keep the station's own data there.
struct OwnSlots<'a, F> {
    slots: &'a mut Slots<F>,
    pair: Pair,
}

impl<F: MultiwriteNorFlash> Storage for OwnSlots<'_, F> {
    const PROGRAM_BYTES: u16 = Slots::<F>::PROGRAM_BYTES;

    fn read(&mut self, slot: Slot, offset: u16, bytes: &mut [u8]) {
        let sector = self.slots.sector_address(self.pair, slot);
        self.slots.read_sector(sector, offset, bytes);
    }

    fn write(&mut self, slot: Slot, offset: u16, bytes: &[u8]) {
        let sector = self.slots.sector_address(self.pair, slot);
        let _ = self.slots.write_sector(sector, offset, bytes);
    }
}
