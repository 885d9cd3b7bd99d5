//! A sensor that someone already owns: from its old log, through a model, to the same sensor live.

#![cfg(unix)]

#[path = "../common/bench.rs"]
mod bench;
#[path = "../common/mod.rs"]
mod common;
mod doors;
mod empty_class;
mod future;
mod joining;
mod link_details;
mod logs;
mod outages;
