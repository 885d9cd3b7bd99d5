//! The file in which the EEPROM outlives the program.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use tacit_board::{EepromBytes, Error};

pub struct EepromFile {
    path: PathBuf,
    file: File,
    /// What the file holds.
    saved: Vec<u8>,
}

impl EepromFile {
    /// Fills `eeprom` from the file, unless that is new.
    pub fn open(path: &Path, eeprom: &mut EepromBytes) -> Result<Self, Error> {
        let opened = Self::open_and_read(path).map_err(|source| file_error(path, source))?;
        if opened.saved.len() == eeprom.len() {
            eeprom.copy_from_slice(&opened.saved);
        } else if !opened.saved.is_empty() {
            return Err(Error::NotEeprom { path: path.into() });
        }
        Ok(opened)
    }

    pub fn save(&mut self, eeprom: &EepromBytes) -> Result<(), Error> {
        if self.saved == eeprom {
            return Ok(());
        }
        self.saved = eeprom.to_vec();
        self.file
            .write_all_at(eeprom, 0)
            .map_err(|source| file_error(&self.path, source))
    }

    fn open_and_read(path: &Path) -> io::Result<Self> {
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)?;

        // One byte more is enough to show that the file is too long.
        let limit = size_of::<EepromBytes>() as u64 + 1;
        let mut saved = Vec::new();
        (&file).take(limit).read_to_end(&mut saved)?;
        Ok(Self {
            path: path.into(),
            file,
            saved,
        })
    }
}

fn file_error(path: &Path, source: io::Error) -> Error {
    Error::EepromFile {
        path: path.into(),
        source,
    }
}
