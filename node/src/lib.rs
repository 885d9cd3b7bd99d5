//! What a Tacit node does, without I/O, allocation or floats.
//!
//! [`Node`] is the state machine. It reaches the world through a [`Board`], and its answers come from an
//! [`Inference`]. The console links this same code, so its scores are the chip's.

#![no_std]
#![cfg_attr(target_arch = "avr", feature(asm_experimental_arch))]

mod board;
pub mod cluster;
mod commands;
mod continuity;
mod inference;
pub mod model;
mod node;
mod outbox;
mod program;
mod runner;
mod sampling;
pub mod settle;
pub mod shewhart;
pub mod store;
mod timers;

pub use board::Board;
pub use continuity::{Continuity, Interval, Next};
pub use inference::{Either, Inference, Step};
pub use node::{Node, Wait};
pub use outbox::retry_delay_ms;
pub use runner::Runner;
