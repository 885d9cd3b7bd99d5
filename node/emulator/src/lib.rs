//! A virtual ATmega328P board that runs Tacit's firmware in simavr.
//!
//! A [`Board`] is the chip with the three sensors at its pins, on a clock of its own. [`Server`] puts one on
//! pseudo-terminals for a real console, and [`Session`] speaks to one directly, in virtual time.

mod board;
mod chip;
mod costs;
mod eeprom;
mod image;
mod meter;
pub mod models;
mod parts;
mod pins;
mod room;
mod server;
mod session;
mod time;
pub mod workout;
mod xbee;

pub use board::{Board, Port};
pub use costs::{Costs, SensorCosts};
pub use image::Image;
pub use meter::Meter;
pub use parts::Pace;
pub use room::{Health, Room, Sensor};
pub use server::Server;
pub use session::Session;
pub use xbee::XbeePair;

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {source}. `scripts/firmware avr` builds the images", path.display())]
    Read {
        path: PathBuf,
        source: std::io::Error,
    },
    #[error("{} is not one of the .elf files that `scripts/firmware avr` builds", .0.display())]
    NotFirmware(PathBuf),
    #[error("{} is not a boot loader for the ATmega328P in Intel HEX", .0.display())]
    NotLoader(PathBuf),
    #[error("{} is no EEPROM, which has 1,024 bytes. Name another file", .0.display())]
    NotEeprom(PathBuf),
    #[error("cannot keep the EEPROM in {}: {source}", path.display())]
    Eeprom {
        path: PathBuf,
        source: std::io::Error,
    },
    #[error("cannot make a pseudo-terminal: {0}")]
    Terminal(#[from] serialport::Error),
}
