//! Samples stay paired with the right node and the right labels, whatever is done to a lab.

#[path = "../common/mod.rs"]
mod common;
mod label_files;
mod outdated_models;
mod placement;
mod removal;

use std::fmt::Write;

use common::broker::Mosquitto;
use common::{Process, Scratch, words};

const ROWS: usize = 240;
const TRAIN: &str = "train --node desk --model tree --scheme on-change";

/// Runs a command line that needs no quotes, and gives its output.
#[track_caller]
fn run(scratch: &Scratch, line: &str) -> String {
    scratch.run(&words(line))
}

/// Imports a row a minute from 08:00 on `date`, in which the light follows a label that changes
/// every `minutes`.
fn import_morning(scratch: &Scratch, node: &str, date: &str, minutes: usize, options: &str) {
    let mut log = "time,light,label\n".to_owned();
    for row in 0..ROWS {
        let (light, class) = [(10, "empty"), (400, "occupied")][row / minutes % 2];
        let (hour, minute) = (8 + row / 60, row % 60);
        let light = light + row % 7;
        writeln!(log, "{date}T{hour:02}:{minute:02}:00Z,{light},{class}").unwrap();
    }
    scratch.write("morning.csv", &log);
    let import = format!("import morning.csv --label label --node-name {node} {options}");
    run(scratch, &import);
}

/// `desk` stands in A and `shelf` in B, whose labels differ.
fn lab_with_two_zones() -> Scratch {
    let scratch = Scratch::new();
    import_morning(&scratch, "desk", "2026-03-14", 20, "--zone A");
    import_morning(&scratch, "shelf", "2026-03-14", 13, "--zone B");
    scratch
}

/// The same, with `desk` as a topic's device, which can be given a model while nothing collects.
fn lab_to_upload_in() -> Scratch {
    let scratch = lab_with_two_zones();
    let mut lab = scratch.lab();
    lab.roster.nodes[0].source = Some("mqtt:desk".to_owned());
    lab.save_roster().unwrap();
    scratch
}

fn collect_all_topics(scratch: &Scratch, broker: &Mosquitto) -> Process {
    let collector = scratch.collect(&["--mqtt", &broker.url(), "--topic", "#"]);
    scratch.wait_until("the link", |now| now.links[0].is_up);
    collector
}

/// What `doctor` prints, whether or not it finds a problem.
fn doctor(scratch: &Scratch) -> String {
    let output = scratch.command(&["doctor"]).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}
