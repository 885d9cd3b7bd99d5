//! People's files, into a lab, and the lab as a SOURCE.

mod common;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use common::{Scratch, assert_contains, words};

const MORNING: &str = "time,temperature,light,label
2026-03-14T09:00:00Z,21.5,3,empty
2026-03-14T09:01:00Z,,250,occupied
2026-03-14T09:02:00Z,21.75,240,occupied
";

const IMPORT_MORNING: &[&str] = &["import", "morning.csv", "--node-name", "desk"];

/// Every file of the lab, but for the lock's folder.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() {
            files.insert(path.clone(), fs::read(path).unwrap());
        } else if !path.ends_with(".tacit") {
            files.extend(contents(&path));
        }
    }
    files
}

fn with_morning_imported() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("morning.csv", MORNING);
    scratch.run(IMPORT_MORNING);
    scratch
}

#[test]
fn importing_twice_adds_nothing_and_a_longer_file_adds_only_its_news() {
    let scratch = with_morning_imported();
    let before = contents(&scratch.folder());
    assert_contains(&scratch.run(IMPORT_MORNING), "already");
    assert_eq!(contents(&scratch.folder()), before);

    let _collector = scratch.collect(&[]);
    let longer = format!("{MORNING}2026-03-14T09:03:00Z,22,4,empty\n");
    scratch.write("longer.csv", &longer);
    let printed = scratch.run(&["import", "longer.csv", "--node-name", "desk"]);
    assert_contains(&printed, "1 sample");

    let recording = scratch.recording();
    let temperatures = &recording.nodes[0].channels[0].values;
    assert_eq!(format!("{temperatures:?}"), "[21.5, NaN, 21.75, 22.0]");
    let classes = recording.zones[0].spans.iter().map(|span| &*span.class);
    assert_eq!(Vec::from_iter(classes), ["empty", "occupied", "empty"]);
}

#[test]
fn a_person_s_correction_outlives_a_second_import() {
    let scratch = with_morning_imported();
    let from = "2026-03-14 09:01";
    let to = "2026-03-14 09:02";
    scratch.run(&["label", "empty", "--from", from, "--to", to]);
    let corrected = scratch.json(&["label"]);

    scratch.run(IMPORT_MORNING);
    assert_eq!(scratch.json(&["label"]), corrected);
}

#[test]
fn a_refused_import_leaves_the_lab_as_it_was() {
    let scratch = with_morning_imported();
    let before = contents(&scratch.folder());

    let other_reading = MORNING.replace("21.75", "30");
    let other_labels = MORNING.replace("occupied", "empty");
    let mut seven_more_classes = "time,temperature,label\n".to_owned();
    for class in 0..7 {
        seven_more_classes += &format!("2026-03-15T09:0{class}:00Z,20,c{class}\n");
    }

    for (text, node, expected) in [
        (other_reading, "desk", "--node-name"),
        (other_labels, "other", "--zone"),
        (seven_more_classes, "other", "the most is 8"),
    ] {
        scratch.write("bad.csv", &text);
        let error = scratch.error(&["import", "bad.csv", "--node-name", node]);
        assert_contains(&error, expected);
        assert_eq!(contents(&scratch.folder()), before);
    }
}

#[test]
fn an_import_that_fails_after_the_roster_has_changed_leaves_the_lab_as_it_was() {
    let scratch = with_morning_imported();
    // This file is in the way of the new node's folder.
    scratch.write("lab/samples/2-other", "");
    let before = contents(&scratch.folder());

    let error = scratch.error(&["import", "morning.csv", "--node-name", "other"]);
    assert_contains(&error, "nothing was imported");
    assert_eq!(contents(&scratch.folder()), before);
}

#[test]
fn labels_go_to_the_zone_that_the_node_stands_in() {
    let scratch = Scratch::new();
    scratch.write("morning.csv", MORNING);
    scratch.write("next.csv", &MORNING.replace("03-14", "03-15"));
    scratch.run(&["import", "morning.csv", "--zone", "hall"]);
    scratch.run(&["import", "next.csv"]);

    let zones = scratch.recording().zones;
    assert_eq!(zones.len(), 1);
    assert_eq!(zones[0].name, "hall");
    assert_eq!(zones[0].spans.len(), 4);
}

#[test]
fn a_lab_refuses_by_name_every_option_that_is_for_files() {
    let scratch = with_morning_imported();
    for (option, value) in [
        ("--date-order", "dmy"),
        ("--decimal", "comma"),
        ("--time-zone", "Europe/Paris"),
        ("--time-unit", "s"),
        ("--period", "30s"),
        ("--time", "time"),
        ("--date", "2026-03-14"),
        ("--node-name", "desk"),
        ("--truth", "morning.csv"),
    ] {
        let error = scratch.error(&["inspect", option, value]);
        assert_contains(&error, &format!("{option} is for files"));
    }
}

#[test]
fn every_command_that_reads_a_lab_refuses_them() {
    let scratch = with_morning_imported();
    for command in [
        "train",
        "study",
        "cluster",
        "export",
        "export --c",
        "import lab --lab copy",
        "sim lab",
    ] {
        let error = scratch.error(&words(&format!("{command} --period 30s")));
        assert_contains(&error, "--period is for files");
    }
    assert!(!scratch.path("copy").exists());
}

#[test]
fn one_lab_is_imported_into_another() {
    let scratch = with_morning_imported();
    let printed = scratch.run(&["import", "lab", "--lab", "copy"]);
    assert_contains(&printed, "3 samples");
}

#[cfg(unix)]
#[test]
fn stand_ins_that_go_round_a_lab_take_a_period() {
    let scratch = with_morning_imported();
    let _live = scratch.sim("live", &["lab", "--live", "--period", "1s"]);
    let _copies = scratch.sim("copies", &["lab", "--nodes", "2", "--period", "1s"]);
}

#[test]
fn too_many_nodes_are_refused_before_a_lab_is_made() {
    let scratch = Scratch::new();
    let rows = (0..5_001).map(|node| format!("2026-03-14T09:00:00Z,n{node},20\n"));
    scratch.write(
        "many.csv",
        &format!("time,node,temp\n{}", String::from_iter(rows)),
    );
    assert_contains(
        &scratch.error(&["import", "many.csv"]),
        "at most 5000 nodes",
    );
    assert!(!scratch.folder().exists());
}

#[test]
fn status_counts_an_imported_nodes_samples_until_it_is_retired() {
    let scratch = with_morning_imported();
    let _collector = scratch.collect(&[]);
    let row = || {
        let status = scratch.run(&["status"]);
        let line = status.lines().find(|line| line.starts_with("desk"));
        line.map(|line| Vec::from_iter(line.split_whitespace().skip(2)).join(" "))
    };
    assert_eq!(row().unwrap(), "imported - - - 3 - - -");

    // One of these times is new, and the other only gains a channel.
    let noise = "time,noise\n2026-03-14T09:02:00Z,40\n2026-03-14T09:03:00Z,35\n";
    scratch.write("noise.csv", noise);
    scratch.run(&words("import noise.csv --node-name desk"));
    assert_eq!(scratch.json(&["node"])[0]["imported_samples"], 4);

    scratch.run(&words("node retire desk"));
    assert_eq!(row(), None);
    assert_contains(&scratch.run(&["node"]), "retired");
}
