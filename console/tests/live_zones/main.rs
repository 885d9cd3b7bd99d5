//! Zone models in the real binary, with stand-ins on a serial port and on a real Mosquitto.

#![cfg(unix)]

mod commands;
#[path = "../common/mod.rs"]
mod common;
mod office;
mod public;
mod replay;
mod replays;
#[path = "../../learn/tests/support/zones.rs"]
mod zones;
