//! Why a board could not be set up.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {path}: {source}. `scripts/firmware avr` builds the images")]
    Read { path: PathBuf, source: io::Error },

    #[error("{path} is not one of the .elf files that `scripts/firmware avr` builds")]
    NotFirmware { path: PathBuf },

    #[error("{path} is not a boot loader for the ATmega328P in Intel HEX")]
    NotLoader { path: PathBuf },

    #[error("{path} is no EEPROM, which has 1,024 bytes. Name another file")]
    NotEeprom { path: PathBuf },

    #[error("cannot keep the EEPROM in {path}: {source}")]
    EepromFile { path: PathBuf, source: io::Error },

    #[error("cannot make a pseudo-terminal: {0}")]
    Terminal(#[from] serialport::Error),
}
