//! The real binary against a real Mosquitto.

#![cfg(unix)]

#[path = "../common/bench.rs"]
mod bench;
#[path = "../common/mod.rs"]
mod common;
#[path = "../common/tmux.rs"]
mod tmux;

mod ages;
mod bridge;
mod chip;
mod devices;
mod flash;
mod foreign;
mod logins;
mod nodes;
mod picking;
mod readings;
mod released;
mod senders;
mod sketch;
mod station;

use std::fs;
use std::path::Path;

use common::{Process, Scratch, assert_contains};
use tacit::collector::Snapshot;
use tacit_sink::NodeState;

/// Stand-ins on the broker at `url`. `options` are separated by spaces.
fn start_stand_ins(scratch: &Scratch, url: &str, options: &str) -> Process {
    let mut args = vec!["sim", "--mqtt", url];
    args.extend(options.split(' '));
    let mut stand_ins = scratch.spawn(&args);
    stand_ins.wait_to_print("tacit run");
    stand_ins
}

#[track_caller]
fn wait_for_nodes(scratch: &Scratch, count: usize, state: NodeState) -> Snapshot {
    scratch.wait_until(&format!("{count} nodes to be {}", state.name()), |now| {
        now.nodes.iter().filter(|node| node.state == state).count() == count
    })
}

#[track_caller]
fn wait_for_refusal(scratch: &Scratch, words: &str) -> Snapshot {
    scratch.wait_until(&format!("a refusal with `{words}`"), |now| {
        let refusal = now.links[0].last_refusal.as_ref();
        refusal.is_some_and(|reason| reason.contains(words))
    })
}

/// The text of every file under `folder`, but for a lab's private folder.
fn public_text(folder: &Path) -> String {
    let mut text = String::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.ends_with(".tacit") {
            continue;
        }
        match fs::read(&path) {
            Ok(bytes) => text += &String::from_utf8_lossy(&bytes),
            Err(_) => text += &public_text(&path),
        }
    }
    text
}

/// Counted in the files themselves, since reading a lab merges rows that repeat.
fn sample_rows(scratch: &Scratch) -> usize {
    let folder = scratch.folder().join("samples");
    if !folder.exists() {
        return 0;
    }
    let text = public_text(&folder);
    text.lines().filter(|row| !row.starts_with("time")).count()
}
