//! `inspect` and `export` on people's files.

mod common;

use std::fs;
use std::process::Command;

use common::{Scratch, assert_contains, words};

/// 85 is a DS18B20's error code.
const LOG: &str = "Zeit;S1_Temp (°C);S2_Temp (°C);Label
14.03.2026 12:00:00;21,5;19;Empty
14.03.2026 12:01:00;85;19,5;Empty
14.03.2026 12:02:00;22,5;20;Occupied
14.03.2026 12:03:00;23,5;20,5;Occupied
";

fn with_log() -> Scratch {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("logs")).unwrap();
    scratch.write("logs/log.csv", LOG);
    scratch
}

#[test]
fn inspect_takes_a_folder_and_the_options() {
    let scratch = with_log();
    let cleaned = scratch.json(&words("inspect logs --features s1.temp --time-zone -05:00"));
    assert_eq!(cleaned["start"], "2026-03-14T17:00:00Z");
    assert_eq!(cleaned["end"], "2026-03-14T17:03:00Z");
    assert_eq!(cleaned["nodes"][0]["channels"][0]["count"], 3);
    assert_eq!(cleaned["nodes"][0]["channels"][0]["mean"], 22.5);

    let raw = scratch.json(&["inspect", "logs", "--raw"]);
    assert_eq!(raw["nodes"][0]["channels"][0]["count"], 4);

    assert_contains(&scratch.error(&["inspect", "absent.csv"]), "absent.csv");
}

#[test]
fn export_replaces_a_file_only_by_force_and_never_its_source() {
    let scratch = with_log();
    let printed = scratch.run(&["export", "logs"]);
    scratch.run(&["export", "logs", "-o", "out/tidy.csv"]);
    assert_eq!(scratch.read("out/tidy.csv"), printed);

    let error = scratch.error(&["export", "logs", "-o", "out/tidy.csv"]);
    assert_contains(&error, "--force");
    scratch.run(&["export", "logs", "-o", "out/tidy.csv", "--force"]);

    scratch.error(&["export", "logs", "-o", "logs/log.csv", "--force"]);
    assert_eq!(scratch.read("logs/log.csv"), LOG);
}

#[test]
fn edge_impulse_samples_are_named_by_label() {
    let scratch = with_log();
    let export = words("export logs --features S2 --edge-impulse -o samples");
    scratch.run(&export);
    let sample = scratch.read("samples/occupied.2.csv");
    assert_eq!(sample, "timestamp,Temp\n0,20\n60000,20.5\n");
}

#[test]
fn edge_impulse_samples_never_join_those_of_another_export() {
    let scratch = with_log();
    scratch.write("other.csv", &LOG.replace("Occupied", "Cleaning"));
    let first = words("export logs --features S2 --edge-impulse -o samples");
    scratch.run(&first);

    let second = "export other.csv --features S2 --edge-impulse -o samples";
    for line in [second, &format!("{second} --force")] {
        assert_contains(&scratch.error(&words(line)), "samples is not empty");
        assert!(!scratch.path("samples/cleaning.2.csv").exists());
    }
}

/// A row a minute, with the light going on or off every 40.
fn light_log() -> String {
    let mut text = "time,light,label\n".to_owned();
    for row in 0..400 {
        let time = 1_773_489_600 + row * 60;
        let label = row / 40 % 2;
        let light = label * 400 + row % 7;
        text += &format!("{time},{light},{label}\n");
    }
    text
}

#[track_caller]
fn assert_compiles(scratch: &Scratch, header: &str) {
    let mut gcc = Command::new("gcc");
    gcc.args(["-std=c99", "-fsyntax-only"]);
    gcc.arg(scratch.path(header));
    assert!(gcc.status().unwrap().success());
}

#[test]
fn a_model_becomes_a_header_that_compiles_from_a_recording_and_from_a_lab() {
    let scratch = Scratch::new();
    scratch.write("log.csv", &light_log());
    scratch.run(&["export", "--c", "log.csv", "--model", "lda", "-o", "desk"]);
    assert_contains(&scratch.read("desk/desk.ino"), "\"desk.h\"");
    assert_compiles(&scratch, "desk/desk.h");

    scratch.run(&["import", "log.csv"]);
    assert_contains(&scratch.error(&["export", "--c"]), "tacit train");
    scratch.run(&["train", "--model", "lda"]);
    scratch.run(&["export", "--c", "-o", "lab.h"]);
    assert_compiles(&scratch, "lab.h");
}

#[cfg(target_os = "linux")]
#[test]
fn an_endless_line_is_refused_under_a_memory_cap() {
    let script = "ulimit -v 200000; tr '\\0' 1 </dev/zero | \"$0\" inspect /dev/stdin";
    let mut shell = Command::new("sh");
    let output = shell.args(["-c", script, common::TACIT]).output().unwrap();
    let error = String::from_utf8(output.stderr).unwrap();
    assert_contains(&error, "line 1 is longer than the limit");
}

#[test]
fn only_what_needs_a_period_asks_for_one() {
    let scratch = Scratch::new();
    let is_lit = |row: usize| row / 20 % 2;
    let row = |row| format!("{},{}\n", 10 + 400 * is_lit(row) + row % 7, is_lit(row));
    let untimed = String::from_iter((0..200).map(row));
    scratch.write("bare.csv", &format!("light,label\n{untimed}"));
    let timed = (1_773_489_600..).step_by(30).zip(untimed.lines());
    let timed = String::from_iter(timed.map(|(time, row)| format!("{time},{row}\n")));
    scratch.write("timed.csv", &format!("time,light,label\n{timed}"));

    assert_contains(
        &scratch.run(&["inspect", "bare.csv"]),
        "No times.\n\nnode: 200 rows\n",
    );
    assert!(
        scratch
            .run(&["export", "bare.csv"])
            .starts_with("light,label\n10,0\n")
    );
    scratch.run(&words("train timed.csv --model tree --save model.json"));
    scratch.run(&words("predict model.json bare.csv -o labels.csv"));
    assert_contains(&scratch.read("labels.csv"), "T00:00:30");

    for command in [
        "import",
        "train",
        "study",
        "export --edge-impulse",
        "inspect timed.csv",
    ] {
        let error = scratch.error(&words(&format!("{command} bare.csv")));
        assert_contains(&error, "bare.csv: no column holds times");
    }
}
