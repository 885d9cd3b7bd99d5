//! The trainers, and the programs that are made with them.

mod comparison;
mod headline;
mod numbers;
mod programs;
mod settling;
mod simulated;
#[path = "../support/mod.rs"]
mod support;
mod tasks;
mod trainers;
