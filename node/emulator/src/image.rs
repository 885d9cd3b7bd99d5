//! What is in the chip's flash.

use std::path::Path;

use object::read::elf::{ElfFile32, ProgramHeader};
use object::{Architecture, LittleEndian, Object, ObjectSymbol};

use crate::error::Error;
use crate::registers::RAM_START;

const FLASH_BYTES: usize = 32 * 1_024;
const ERASED: u8 = 0xFF;

/// The linker puts data memory at 0x80_0000, after the flash.
const LINKED_RAM_START: usize = 0x80_0000 + RAM_START;

/// Boot loaders take the last 2 KB at most.
const LOADER_START: usize = FLASH_BYTES - 2_048;

#[derive(Clone)]
pub struct Image {
    pub mhz: u32,
    pub flash_bytes: usize,
    /// The RAM that is not left to the stack.
    pub static_bytes: usize,
    pub(crate) flash: Vec<u8>,
    /// Where the chip starts after a reset.
    pub(crate) entry: u32,
}

impl Image {
    /// The most flash that an image may take, of the chip's 32 KB.
    pub const FLASH_BUDGET: usize = 28 * 1_024;

    /// The most that its statics and its stack may take together, of the chip's 2 KB.
    pub const RAM_BUDGET: usize = 1_792;

    pub fn load(path: &Path) -> Result<Self, Error> {
        let bytes = read(path)?;
        Self::from_elf(&bytes).ok_or_else(|| Error::NotFirmware { path: path.into() })
    }

    /// Adds an Arduino's boot loader, through which avrdude can write another image.
    pub fn with_loader(mut self, path: &Path) -> Result<Self, Error> {
        let bytes = read(path)?;
        match self.add_loader(&String::from_utf8_lossy(&bytes)) {
            Some(()) => Ok(self),
            None => Err(Error::NotLoader { path: path.into() }),
        }
    }

    fn from_elf(bytes: &[u8]) -> Option<Self> {
        let elf = ElfFile32::<LittleEndian>::parse(bytes).ok()?;
        // `scripts/firmware` gives the clock to the linker, as a symbol's address.
        let mhz = elf.symbol_by_name("TACIT_MHZ")?.address();
        if elf.architecture() != Architecture::Avr || !matches!(mhz, 8 | 16) {
            return None;
        }
        let end_of_statics = elf.symbol_by_name("_end")?.address() as usize;

        let mut image = Self {
            mhz: mhz as u32,
            flash_bytes: 0,
            static_bytes: end_of_statics.checked_sub(LINKED_RAM_START)?,
            flash: vec![ERASED; FLASH_BYTES],
            entry: 0,
        };
        for segment in elf.elf_program_headers() {
            let start = segment.p_paddr(LittleEndian) as usize;
            let data = segment.data(LittleEndian, bytes).ok()?;
            if start < LINKED_RAM_START {
                image.write(start, data)?;
                image.flash_bytes = image.flash_bytes.max(start + data.len());
            }
        }
        Some(image)
    }

    fn add_loader(&mut self, hex: &str) -> Option<()> {
        let mut entry = None;
        for record in ihex::Reader::new(hex) {
            let ihex::Record::Data { offset, value } = record.ok()? else {
                continue;
            };
            if usize::from(offset) < LOADER_START {
                return None;
            }
            self.write(offset.into(), &value)?;
            entry.get_or_insert(offset);
        }
        self.entry = entry?.into();
        Some(())
    }

    /// `None` if `data` runs past the end of the flash.
    fn write(&mut self, start: usize, data: &[u8]) -> Option<()> {
        let destination = self.flash.get_mut(start..start + data.len())?;
        destination.copy_from_slice(data);
        Some(())
    }
}

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    std::fs::read(path).map_err(|source| Error::Read {
        path: path.into(),
        source,
    })
}
