//! Labels given by command, with and without a collector.

mod common;

use common::{Process, Scratch, assert_contains, words};
use serde_json::{Value, json};
use tacit_recording::time::MINUTE;

const AN_HOUR_IN_MARCH: &str = "--from 2026-03-14T09:00 --to 2026-03-14T10:00";

/// Each stretch as `[start, end, class]`, with the times of day alone.
fn labels(scratch: &Scratch) -> Value {
    let listed = scratch.json(&["label"]);
    let stretches = listed.as_array().unwrap().iter().map(|stretch| {
        let start = time_of_day(&stretch["start"]);
        let end = time_of_day(&stretch["end"]);
        json!([start, end, stretch["class"]])
    });
    stretches.collect()
}

/// `09:30` of `2026-03-14T09:30:00.000Z`.
fn time_of_day(time: &Value) -> Option<&str> {
    Some(&time.as_str()?[11..16])
}

fn label_span(scratch: &Scratch, class_or_option: &str, from: &str, to: &str) {
    let from = format!("2026-03-14 {from}");
    let span = ["--from", &from, "--to", to];
    scratch.run(&[&["label", "room", class_or_option], &span[..]].concat());
}

#[test]
fn edits_cover_each_other_and_undo_uncovers_them() {
    let scratch = Scratch::new();
    scratch.run(&["init"]);
    label_span(&scratch, "empty", "08:00", "12:00");
    label_span(&scratch, "OCCUPIED", "09:00", "10:00");
    label_span(&scratch, "--exclude", "09:30", "11:00");
    let edited = json!([
        ["08:00", "09:00", "empty"],
        ["09:00", "09:30", "occupied"],
        ["09:30", "11:00", null],
        ["11:00", "12:00", "empty"]
    ]);
    assert_eq!(labels(&scratch), edited);

    let log_before = scratch.read("lab/labels.csv");
    scratch.run(&["label", "--undo"]);
    scratch.run(&["label", "--undo"]);
    assert_eq!(labels(&scratch), json!([["08:00", "12:00", "empty"]]));
    assert!(scratch.read("lab/labels.csv").starts_with(&log_before));

    scratch.run(&["label", "--undo"]);
    assert_contains(&scratch.error(&["label", "--undo"]), "no label to undo");
}

/// Starts a collector, which must begin without labels, and gives two that have no end.
fn collect_with_open_labels(scratch: &Scratch) -> Process {
    let collector = scratch.collect(&[]);
    for zone in scratch.snapshot().zones {
        assert_eq!(zone.truth, None);
    }

    scratch.run(&["label", "--away"]);
    scratch.run(&["label", "door", "occupied", "--ago", "10m"]);
    let snapshot = scratch.snapshot();
    let door = &snapshot.zones[0];
    let window = &snapshot.zones[1];
    assert_eq!(door.truth.as_deref(), Some("occupied"));
    assert!(snapshot.now - door.truth_since.unwrap() >= 10 * MINUTE);
    assert!(window.is_away);
    collector
}

#[track_caller]
fn assert_every_label_has_ended(scratch: &Scratch) {
    for stretch in scratch.json(&["label"]).as_array().unwrap() {
        assert!(!stretch["end"].is_null(), "{stretch}");
    }
}

#[test]
fn a_label_ends_with_its_collector_whether_that_stops_or_is_killed() {
    let scratch = Scratch::new();
    scratch.run(&["init", "--zones", "door,window"]);

    let _stopped = collect_with_open_labels(&scratch);
    scratch.run(&["stop"]);
    assert_every_label_has_ended(&scratch);

    let killed = collect_with_open_labels(&scratch);
    drop(killed);
    assert_every_label_has_ended(&scratch);
}

#[test]
fn a_long_label_is_queried_until_it_is_given_again_and_being_away_never_is() {
    let scratch = Scratch::new();
    scratch.run(&["init", "--zones", "door,window"]);
    let impatient = scratch.read("lab/lab.toml").replace("\"4h\"", "\"1s\"");
    scratch.write("lab/lab.toml", &impatient);
    let _collector = scratch.collect(&[]);
    scratch.run(&["label", "--away"]);
    scratch.run(&["label", "door", "occupied"]);

    let queried = scratch.wait_until("the query", |now| now.zones[0].is_doubtful);
    assert!(!queried.zones[1].is_doubtful);

    scratch.wait_until("a confirmation to end it", |_| {
        scratch.run(&["label", "door", "occupied"]);
        !scratch.snapshot().zones[0].is_doubtful
    });
}

#[test]
fn mistakes_name_the_cause_and_the_next_step() {
    let scratch = Scratch::new();
    let error = |line: &str| scratch.error(&words(line));
    assert_contains(&error("label occupied"), "tacit init");

    scratch.run(&["init", "--classes", "1,3,7"]);
    assert_contains(&error("label 3"), "nothing is collecting");
    assert_contains(&error("label 3 --from 2999-01-01"), "has not come yet");
    assert_contains(&error("label 3 --from noon"), "is not a time");
    assert_contains(&error("zone set =cmd()"), "cannot name a zone");

    let unknown_class = error(&format!("label 2 {AN_HOUR_IN_MARCH}"));
    assert_contains(&unknown_class, "it has 1, 3, 7");
    let unknown_zone = error(&format!("label hall 3 {AN_HOUR_IN_MARCH}"));
    assert_contains(&unknown_zone, "the lab has room");

    scratch.run(&words(&format!("label 7 {AN_HOUR_IN_MARCH}")));
    let class_in_use = error("zone set room --classes 1,3");
    assert_contains(&class_in_use, "has labels of the class `7`");
}
