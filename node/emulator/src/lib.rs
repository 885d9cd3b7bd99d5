//! A virtual ATmega328P board that runs Tacit's firmware in simavr.
//!
//! A [`Board`] is the chip with the three sensors at its pins, on a clock of its own. [`Server`]
//! puts one on pseudo-terminals for a real console, and [`Session`] speaks to one directly, in
//! virtual time.

mod board;
mod chip;
mod costs;
mod eeprom;
mod error;
mod fault;
mod image;
mod meter;
pub mod models;
mod parts;
mod pins;
mod registers;
mod room;
mod server;
mod session;
mod signal;
mod stack;
mod time;
pub mod workout;
mod xbee;

pub use board::{Board, Port};
pub use chip::Interrupts;
pub use costs::{Costs, SensorCosts};
pub use eeprom::EepromBytes;
pub use error::Error;
pub use fault::Fault;
pub use image::Image;
pub use meter::Meter;
pub use parts::Pace;
pub use room::{Frost, Health, Room, Sensor};
pub use server::Server;
pub use session::{Probed, Session};
pub use signal::Pulse;
pub use xbee::XbeePair;
