//! Quantised models against their floating-point parents, and exported ones against the node.

mod boost;
mod c_compilers;
mod c_header;
mod c_memory;
mod c_numbers;
mod cases;
mod fidelity;
mod format;
mod robustness;
mod sink_features;
#[path = "../support/mod.rs"]
mod support;
mod zone_replay;
mod zone_runner;
#[path = "../support/zones.rs"]
mod zones;
