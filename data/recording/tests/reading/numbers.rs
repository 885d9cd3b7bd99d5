//! Labels that are numbers.

use tacit_recording::{Dataset, Problem, ReadOptions, Recording, ZoneLog};

use crate::support::*;

fn labels(zone: &ZoneLog) -> String {
    Vec::from_iter(zone.spans.iter().map(|span| &*span.class)).join(" ")
}

fn counts_to(highest: u8) -> String {
    let rows = Vec::from_iter((0..=highest).map(|count| format!("20,{count}")));
    timed("temp,label", &rows)
}

fn as_numbers() -> ReadOptions {
    ReadOptions {
        number: true,
        ..ReadOptions::default()
    }
}

fn between_semicolons(rows: [&str; 2]) -> String {
    let [first, second] = rows;
    format!("time;temp;label\n2026-03-14 12:00;{first}\n2026-03-14 12:01;{second}\n")
}

#[test]
fn eight_numbers_are_classes_unless_asked_and_nine_never_are() {
    let holds_numbers = |recording: Recording| recording.zones[0].holds_numbers;
    assert!(!holds_numbers(load(counts_to(7))));
    assert!(holds_numbers(load(counts_to(8))));
    assert!(holds_numbers(load(counts_to(50))));
    assert!(holds_numbers(load_with(counts_to(3), &as_numbers()).0));
}

#[test]
fn a_word_among_numbers_is_named() {
    let text = counts_to(8) + "2026-03-14 12:09:00,20,many\n";
    let (recording, findings) = load_with(&text, &ReadOptions::default());
    assert!(!recording.zones[0].holds_numbers);
    let too_many = Dataset::of_node(&recording, &recording.nodes[0]).unwrap_err();
    assert!(
        too_many.to_string().ends_with("without: many"),
        "{too_many}"
    );
    assert!(findings.notes.concat().contains("\"many\" is not a number"));
    assert!(matches!(
        refusal_with(&text, &as_numbers()),
        Problem::NotNumbers(_)
    ));
}

#[test]
fn the_file_s_decimal_mark_settles_a_label_and_none_is_guessed() {
    let read = |rows| labels(&load_with(between_semicolons(rows), &as_numbers()).0.zones[0]);
    assert_eq!(read(["20,5;+7,0", "20,5;1.234"]), "7 1234");
    assert_eq!(read(["20.5;−3", "20.5;1,234"]), "-3 1234");
    assert_eq!(read(["20,5;1,234", "20,5;1 234,50"]), "1.234 1234.5");

    let problem = refusal(between_semicolons(["20;7", "20;1,234"]));
    assert!(matches!(problem, Problem::AmbiguousNumber { line: 3, .. }));
}

#[test]
fn a_file_of_intervals_may_hold_numbers() {
    let mut truth = "start,people\n".to_owned();
    for minute in 0..9 {
        truth += &format!("2026-03-14 12:0{minute},{}.0\n", minute * 5);
    }
    let log = timed("temp", &["20"; 10]);
    let recording = load_files(&[("log.csv", &log), ("truth.csv", &truth)]).unwrap();
    assert!(recording.zones[0].holds_numbers);
    assert_eq!(labels(&recording.zones[0]), "0 5 10 15 20 25 30 35 40");
}
