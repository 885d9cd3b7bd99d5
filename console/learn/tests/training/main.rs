//! The trainers, and the programs that are made with them.

mod comparison;
mod headline;
mod programs;
mod recordings;
mod simulated;
mod trainers;
