//! Labels given by command, with and without a collector.

mod common;

use common::Scratch;
use serde_json::{Value, json};
use tacit_recording::time::Length;

/// Each stretch as `[start, end, class]`, with the times of day alone.
fn labels(scratch: &Scratch) -> Value {
    let clock = |time: &Value| time.as_str().map(|time| time[11..16].to_owned());
    let row = |row: &Value| json!([clock(&row["start"]), clock(&row["end"]), row["class"]]);
    scratch
        .json(&["label"])
        .as_array()
        .unwrap()
        .iter()
        .map(row)
        .collect()
}

fn label_span(scratch: &Scratch, what: &str, from: &str, to: &str) {
    scratch.run(&[
        "label",
        "room",
        what,
        "--from",
        &format!("2026-03-14 {from}"),
        "--to",
        to,
    ]);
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

    let before = std::fs::read_to_string(scratch.folder().join("labels.csv")).unwrap();
    scratch.run(&["label", "--undo"]);
    scratch.run(&["label", "--undo"]);
    assert_eq!(labels(&scratch), json!([["08:00", "12:00", "empty"]]));
    assert!(
        std::fs::read_to_string(scratch.folder().join("labels.csv"))
            .unwrap()
            .starts_with(&before)
    );
    scratch.run(&["label", "--undo"]);
    assert!(
        scratch
            .error(&["label", "--undo"])
            .contains("no label to undo")
    );
}

#[test]
fn a_label_ends_with_its_collector_whether_that_stops_or_is_killed() {
    let scratch = Scratch::new();
    scratch.run(&["init", "--zones", "door,window"]);
    for is_killed in [false, true] {
        let collector = scratch.collect(&[]);
        assert!(
            scratch
                .client()
                .snapshot()
                .unwrap()
                .zones
                .iter()
                .all(|zone| zone.truth.is_none())
        );
        scratch.run(&["label", "--away"]);
        scratch.run(&["label", "door", "occupied", "--ago", "10m"]);
        let now = scratch.client().snapshot().unwrap();
        assert_eq!(
            (now.zones[0].truth.as_deref(), now.zones[1].is_away),
            (Some("occupied"), true)
        );
        assert!(now.now - now.zones[0].truth_since.unwrap() >= Length(600_000));
        if !is_killed {
            scratch.run(&["stop"]);
        }
        drop(collector);
        assert!(
            labels(&scratch)
                .as_array()
                .unwrap()
                .iter()
                .all(|stretch| !stretch[1].is_null())
        );
    }
}

#[test]
fn a_long_label_is_queried_until_it_is_given_again_and_being_away_never_is() {
    let scratch = Scratch::new();
    scratch.run(&["init", "--zones", "door,window"]);
    let path = scratch.folder().join("lab.toml");
    std::fs::write(
        &path,
        std::fs::read_to_string(&path)
            .unwrap()
            .replace("\"4h\"", "\"1s\""),
    )
    .unwrap();
    let _collector = scratch.collect(&[]);
    scratch.run(&["label", "--away"]);
    scratch.run(&["label", "door", "occupied"]);
    assert!(
        !scratch
            .wait_until("the query", |now| now.zones[0].is_doubtful)
            .zones[1]
            .is_doubtful
    );
    scratch.wait_until("a confirmation to end it", |_| {
        scratch.run(&["label", "door", "occupied"]);
        !scratch.client().snapshot().unwrap().zones[0].is_doubtful
    });
}

#[test]
fn mistakes_name_the_cause_and_the_next_step() {
    let scratch = Scratch::new();
    assert!(scratch.error(&["label", "occupied"]).contains("tacit init"));
    scratch.run(&["init", "--classes", "1,3,7"]);
    let span = ["--from", "2026-03-14 09:00", "--to", "2026-03-14 10:00"];
    for (args, expected) in [
        (&["label", "3"][..], "nothing is collecting"),
        (&[&["label", "2"][..], &span].concat(), "it has 1, 3, 7"),
        (
            &[&["label", "hall", "3"][..], &span].concat(),
            "the lab has room",
        ),
        (&["label", "3", "--from", "2999-01-01"], "has not come yet"),
        (&["label", "3", "--from", "noon"], "is not a time"),
        (&["zone", "set", "=cmd()"], "cannot name a zone"),
    ] {
        let error = scratch.error(args);
        assert!(error.contains(expected), "{args:?}: {error}");
    }
    scratch.run(&[&["label", "7"][..], &span].concat());
    assert!(
        scratch
            .error(&["zone", "set", "room", "--classes", "1,3"])
            .contains("has labels of the class `7`")
    );
}
