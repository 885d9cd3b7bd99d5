//! What is in the chip's flash.

use std::path::Path;

use object::read::elf::{ElfFile32, ProgramHeader};
use object::{Architecture, LittleEndian, Object, ObjectSymbol};

use crate::Error;

const FLASH_BYTES: usize = 32 * 1_024;

/// Where RAM begins among the linker's addresses.
const RAM_START: usize = 0x80_0100;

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
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::parse(&read(path)?).ok_or_else(|| Error::NotFirmware(path.into()))
    }

    /// Adds an Arduino's boot loader, through which avrdude can write another image.
    pub fn with_loader(mut self, path: &Path) -> Result<Self, Error> {
        self.add_loader(&String::from_utf8_lossy(&read(path)?))
            .ok_or_else(|| Error::NotLoader(path.into()))?;
        Ok(self)
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        let elf = ElfFile32::<LittleEndian>::parse(bytes).ok()?;
        let symbol = |name| elf.symbol_by_name(name).map(|symbol| symbol.address());
        let mhz = symbol("TACIT_MHZ")
            .filter(|mhz| elf.architecture() == Architecture::Avr && [8, 16].contains(mhz))?;
        let (mut flash, mut flash_bytes) = (vec![0xFF; FLASH_BYTES], 0);
        for segment in elf.elf_program_headers() {
            let (start, data) = (
                segment.p_paddr(LittleEndian) as usize,
                segment.data(LittleEndian, bytes).ok()?,
            );
            if start < RAM_START {
                flash
                    .get_mut(start..start + data.len())?
                    .copy_from_slice(data);
                flash_bytes = flash_bytes.max(start + data.len());
            }
        }
        let static_bytes = (symbol("_end")? as usize).checked_sub(RAM_START)?;
        Some(Self {
            mhz: mhz as u32,
            flash_bytes,
            static_bytes,
            flash,
            entry: 0,
        })
    }

    fn add_loader(&mut self, hex: &str) -> Option<()> {
        let mut entry = None;
        for record in ihex::Reader::new(hex) {
            if let ihex::Record::Data { offset, value } = record.ok()? {
                let start = Some(usize::from(offset)).filter(|&start| start >= LOADER_START)?;
                self.flash
                    .get_mut(start..start + value.len())?
                    .copy_from_slice(&value);
                entry.get_or_insert(offset);
            }
        }
        self.entry = entry?.into();
        Some(())
    }
}

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    std::fs::read(path).map_err(|source| Error::Read {
        path: path.into(),
        source,
    })
}
