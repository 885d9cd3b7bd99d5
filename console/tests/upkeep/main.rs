//! Questions and retraining through the real binary, with stand-ins that keep history.

#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;
mod office;
mod questions;
mod retraining;
mod story;
