//! Alerts: from the detectors, through the real node and sink, to commands and a broker.

#![cfg(unix)]

#[path = "../common/bench.rs"]
mod bench;
mod broker;
#[path = "../common/mod.rs"]
mod common;
mod days;
mod office;
mod replays;
mod sensors;
