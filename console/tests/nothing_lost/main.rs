//! Power cuts, wrong clocks, pauses and moved folders, none of which may cost or change a row.

#![cfg(target_os = "linux")]

mod clock;
#[path = "../common/mod.rs"]
mod common;
mod counts;
mod history;
mod moved_lab;
mod pause;
mod power_cut;

use common::broker::Mosquitto;
use common::{Process, Scratch};

const TOPIC: &str = "desk/level";

fn collect_topic(scratch: &Scratch, broker: &Mosquitto) -> Process {
    let collector = scratch.collect(&["--mqtt", &broker.url(), "--topic", TOPIC]);
    wait_for_link(scratch);
    collector
}

/// The levels that training would see.
fn levels(scratch: &Scratch) -> Vec<f64> {
    let mut nodes = scratch.recording().nodes;
    nodes.remove(0).channels.remove(0).values
}

fn wait_for_link(scratch: &Scratch) {
    scratch.wait_until("the link", |now| now.links[0].is_up);
}

/// Returns when the collector has heard them.
fn publish(scratch: &Scratch, broker: &Mosquitto, levels: impl IntoIterator<Item = u32>) {
    let mut expected = scratch.snapshot().links[0].received;
    for level in levels {
        broker.publish(TOPIC, level.to_string());
        expected += 1;
    }
    scratch.wait_until("the samples", |now| now.links[0].received == expected);
}
