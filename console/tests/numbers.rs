//! Zones whose truth is a number: labelled, changed, imported, exported and replayed.

mod common;

use common::{Scratch, assert_contains, words};
use serde_json::{Value, json};

const AN_HOUR: &str = "--from 2026-03-14T09:00 --to 2026-03-14T10:00";
const NEXT_HOUR: &str = "--from 2026-03-14T10:00 --to 2026-03-14T11:00";

fn run(scratch: &Scratch, line: &str) -> String {
    scratch.run(&words(line))
}

fn error(scratch: &Scratch, line: &str) -> String {
    scratch.error(&words(line))
}

fn scale(scratch: &Scratch) -> Value {
    scratch.json(&["zone"])[0]["number"].clone()
}

/// A row a minute on that day of March, with a reading that follows the label.
fn write_log(scratch: &Scratch, name: &str, day: u8, labels: &[f64]) {
    let mut text = "time,co2,label\n".to_owned();
    for (minute, label) in labels.iter().enumerate() {
        let co2 = 400.0 + 10.0 * label;
        text += &format!("2026-03-{day:02} 12:{minute:02}:00,{co2},{label}\n");
    }
    scratch.write(name, &text);
}

fn counts_to(highest: u8) -> Vec<f64> {
    (0..=highest).map(f64::from).collect()
}

#[test]
fn a_number_is_typed_or_stepped_and_away_empties_only_a_count() {
    let scratch = Scratch::new();
    run(&scratch, "init --zones hall --count");
    run(&scratch, "zone set oven --number --step 0.1 --unit °C");
    let _collector = scratch.collect(&[]);
    let truths = || Vec::from_iter(scratch.snapshot().zones.into_iter().map(|zone| zone.truth));

    assert_contains(&error(&scratch, "label hall +"), "Type its number first");
    for line in [
        "hall +23.0",
        "hall +",
        "hall +",
        "hall -",
        "oven -0.2",
        "oven -",
    ] {
        run(&scratch, &format!("label {line}"));
    }
    assert_eq!(truths(), [Some("24".into()), Some("-0.3".into())]);

    run(&scratch, "label oven 180");
    assert_eq!(scratch.snapshot().room.truth, Some(24));

    let away = run(&scratch, "label --away");
    assert_contains(&away, "hall: 0 until you return; oven: not watched");
    assert_eq!(truths(), [Some("0".into()), None]);
    assert_contains(&error(&scratch, "label hall -"), "goes no lower");
    assert_contains(&error(&scratch, "label hall 2.5"), "--number");
    assert_contains(&error(&scratch, "label oven nan"), "is not a number");
}

#[test]
fn a_zone_changes_its_kind_only_if_every_label_keeps_its_meaning() {
    let scratch = Scratch::new();
    run(&scratch, "init --classes 0,1,2,3,4,5,6,7");
    run(&scratch, &format!("label 7 {AN_HOUR}"));
    let ninth = format!("label 8 {NEXT_HOUR}");
    assert_contains(&error(&scratch, &ninth), "tacit zone set room --count");
    run(&scratch, "zone set room --count");
    run(&scratch, &ninth);
    assert_eq!(scratch.labelled_classes(), ["7", "8"]);

    assert_contains(&error(&scratch, "zone set room --classes 0,7"), "`8`");
    run(&scratch, "zone set room --classes 7,8,full");
    assert_eq!(scale(&scratch), Value::Null);
    run(&scratch, &format!("label full {NEXT_HOUR}"));
    let refusal = error(&scratch, "zone set room --count");
    assert_contains(&refusal, "`full`, which is not a count");
    assert_contains(&error(&scratch, "zone set room --step 2"), "Add --count");
}

#[test]
fn imports_outgrow_classes_and_an_export_is_read_back_as_numbers() {
    let scratch = Scratch::new();
    write_log(&scratch, "few.csv", 1, &counts_to(3));
    write_log(&scratch, "more.csv", 2, &[4.0, 5.0, 6.0, 7.0, 40.0]);
    write_log(&scratch, "half.csv", 3, &[1.0, 1.5]);

    run(&scratch, "import few.csv");
    assert_eq!(scale(&scratch), Value::Null);
    let notes = scratch.notes(&words("import more.csv"));
    assert_contains(&notes, "Zone label holds a count.");
    assert_contains(&error(&scratch, "import half.csv"), "cannot be 1.5");
    assert_eq!(scratch.labelled_classes().join(" "), "0 1 2 3 4 5 6 7 40");

    run(&scratch, "zone set label --number");
    run(&scratch, "import half.csv");
    run(&scratch, "export -o all.csv");
    let numbers = &scratch.json(&["inspect", "all.csv"])["zones"][0]["numbers"];
    assert_eq!(
        [&numbers["rows"], &numbers["max"]],
        [&json!(11), &json!(40.0)]
    );
}

#[test]
fn numbers_do_not_go_into_a_zone_of_names() {
    let scratch = Scratch::new();
    run(&scratch, "init");
    run(&scratch, &format!("label occupied {AN_HOUR}"));
    write_log(&scratch, "hall.csv", 1, &counts_to(12));
    let refusal = error(&scratch, "import hall.csv --zone room");
    assert_contains(&refusal, "cannot take numbers");
    assert_eq!(scratch.labelled_classes(), ["occupied"]);
}

#[test]
fn labels_that_were_edited_by_hand_take_one_spelling_and_a_word_is_named() {
    let scratch = Scratch::new();
    run(&scratch, "init");
    run(&scratch, "zone set room --number");
    run(&scratch, &format!("label 1 {AN_HOUR}"));
    run(&scratch, &format!("label 2 {NEXT_HOUR}"));
    let log = scratch.read("lab/labels.csv");
    let edited = log
        .replace(",1,person", ",\"21,50\",person")
        .replace(",2,person", ",warm,person");
    scratch.write("lab/labels.csv", &edited);

    let spans = &scratch.recording().zones[0].spans;
    assert_eq!(
        Vec::from_iter(spans.iter().map(|span| &*span.class)),
        ["21.5"]
    );
    assert_contains(
        &String::from_utf8_lossy(&scratch.command(&["doctor"]).output().unwrap().stdout),
        "\"warm\" is not a number",
    );
}

#[test]
#[cfg(unix)]
fn a_replay_of_few_numbers_says_how_to_keep_them_numbers() {
    let scratch = Scratch::new();
    let rows = "time,light,heads\n2026-03-14 09:00,5,0\n2026-03-14 09:01,90,2\n";
    scratch.write("hall.csv", rows);
    let mut stand_ins = scratch.spawn(&words("sim hall.csv --label heads --number --port port"));
    stand_ins.wait_to_print("tacit zone set heads --count");
}
