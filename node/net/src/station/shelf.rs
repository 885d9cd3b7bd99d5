//! Blocks of history that wait out an outage, in a ring of flash.

use embedded_storage::nor_flash::MultiwriteNorFlash;
use tacit_node::history::Sealed;
use tacit_protocol::history::Block;
use tacit_protocol::wire::{Reader, Wire};
use tacit_protocol::{Packet, packet};

use super::SPEC;
use super::flash::{CELL_BYTES, CELLS, Slots};

/// Which cells are in use. A reset forgets it, as it does the clock that the blocks' times are on.
pub struct Shelf {
    first: usize,
    count: usize,
}

impl Shelf {
    pub const EMPTY: Self = Self { first: 0, count: 0 };

    /// A cell is `length u8 | end u32 | block | CRC-16`. A full shelf takes no more.
    pub fn push(&mut self, slots: &mut Slots<impl MultiwriteNorFlash>, sealed: &Sealed) {
        if self.count == SPEC.shelved_blocks {
            return;
        }
        let mut bytes = Packet::new();
        sealed.end_ms.put(&mut bytes);
        sealed.block.put(&mut bytes);
        packet::seal(&mut bytes);

        let mut cell = [0; CELL_BYTES];
        cell[0] = bytes.len() as u8;
        cell[1..][..bytes.len()].copy_from_slice(&bytes);
        slots.write_cell((self.first + self.count) % CELLS, &cell);
        self.count += 1;
    }

    /// The oldest block that flash has kept whole.
    pub fn pop(&mut self, slots: &mut Slots<impl MultiwriteNorFlash>) -> Option<Sealed> {
        while self.count > 0 {
            let cell = slots.read_cell(self.first);
            self.first = (self.first + 1) % CELLS;
            self.count -= 1;
            if let Some(sealed) = parse(&cell) {
                return Some(sealed);
            }
        }
        None
    }
}

fn parse([length, rest @ ..]: &[u8; CELL_BYTES]) -> Option<Sealed> {
    let (bytes, sum) = rest.get(..usize::from(*length))?.split_last_chunk()?;
    let input = &mut Reader::new(bytes);
    let sealed = Sealed {
        end_ms: u32::take(input),
        block: Block::take(input),
    };
    (packet::checksum(bytes) == u16::from_le_bytes(*sum) && input.is_complete()).then_some(sealed)
}
