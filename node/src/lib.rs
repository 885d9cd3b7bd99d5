//! What a Tacit node does, without I/O, allocation or floats.
//!
//! [`Node`] is the state machine. It reaches the world through a [`Board`], and its answers come
//! from an [`Inference`], by way of a [`Runner`]. The console links this same code, so its scores
//! are the chip's.
//!
//! The ATmega328P has 2 KB of RAM and 32 KB of flash, which explains three habits:
//!
//! - An empty value is all zeros, so that a static one takes no flash.
//! - `#[inline(never)]` keeps a function's locals off the stack of its caller's other calls, or
//!   keeps the firmware to one copy of it.
//! - A `#[repr(C)]` struct has its large field last, since one instruction reaches only 64 bytes.

#![no_std]
#![cfg_attr(target_arch = "avr", feature(asm_experimental_arch))]

pub mod arithmetic;
mod board;
pub mod cluster;
mod continuity;
mod either;
pub mod history;
mod inference;
pub mod model;
mod runner;
pub mod settle;
pub mod shewhart;
mod state_machine;
pub mod store;

pub use board::Board;
pub use continuity::{Continuity, Interval, Next, SHORT_PAUSE_MS};
pub use either::Either;
pub use inference::{Inference, Step};
pub use runner::Runner;
pub use state_machine::{Node, Wait, retry_delay_ms};
