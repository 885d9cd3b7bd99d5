//! The real binary against a real Mosquitto.

#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;

mod bridge;
mod chip;
mod foreign;
mod logins;
mod nodes;
mod station;

use common::{Process, Scratch};
use tacit::collector::Snapshot;
use tacit_sink::NodeState;

/// Stand-ins on the broker at `url`.
fn sim(scratch: &Scratch, url: &str, args: &[&str]) -> Process {
    let mut sim = scratch.spawn(&[&["sim", "--mqtt", url], args].concat());
    sim.wait_to_print("tacit run");
    sim
}

#[track_caller]
fn wait_for_nodes(scratch: &Scratch, count: usize, state: NodeState) -> Snapshot {
    scratch.wait_until(&format!("{count} nodes to be {}", state.name()), |now| {
        now.nodes.iter().filter(|node| node.state == state).count() == count
    })
}

/// Every file of the lab outside its private folder, as text.
fn open_files(folder: &std::path::Path) -> String {
    let paths = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| !path.ends_with(".tacit"));
    let read = |path: std::path::PathBuf| match std::fs::read(&path) {
        Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        Err(_) => open_files(&path),
    };
    paths.map(read).collect()
}
