//! Samples stay paired with the right node and the right labels, whatever is done to a lab.

#[path = "../common/mod.rs"]
mod common;

mod label_files;
mod outdated_models;
mod placement;
mod removal;

use std::fmt::Write;

use common::{Scratch, words};

const ROWS: usize = 240;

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

/// What `doctor` prints, whether or not it finds a problem.
fn doctor(scratch: &Scratch) -> String {
    let output = scratch.command(&["doctor"]).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}
