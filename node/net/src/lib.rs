//! A Tacit node's life on an MQTT broker, apart from any chip.
//!
//! A *device* is whatever connects to the broker for one or more nodes: an ESP32, a bridge, or the
//! stand-ins. It has a name and a key ([`identity`]), puts what it says in an [`envelope`] that
//! the [`cipher`] seals, and agrees with the console on a [`session`] in which nothing is taken
//! twice. The `station` feature adds all of a Wi-Fi node's firmware that does not touch a register.

#![no_std]

pub mod cipher;
pub mod envelope;
pub mod identity;
pub mod provision;
pub mod session;
#[cfg(feature = "station")]
pub mod station;
