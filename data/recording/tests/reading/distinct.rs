//! What a file keeps apart stays apart: names, units and rows.

use tacit_recording::ReadOptions;
use tacit_recording::time::Length;

use crate::support::*;

#[test]
fn names_side_by_side_are_different_channels() {
    let json = r#"{"time":"2026-03-14 12:00","temp":21,"Temp":99}
{"time":"2026-03-14 12:01","Temp":98,"temp":22}"#;
    let long = "x".repeat(250);
    let long_names = load(timed(&format!("{long}a,{long}b"), &["1,2"]));
    assert_eq!(long_names.nodes[0].channels.len(), 2);
    check_readings(&[
        (json.to_owned(), "temp=21,22 Temp=99,98"),
        (timed("temp,Temp", &["1,2"]), "temp=1 Temp=2"),
        (timed("pm<5,pm>5", &["1,2"]), "pm<5=1 pm>5=2"),
    ]);
}

#[test]
fn files_keep_each_name_in_its_channel_and_in_the_first_unit() {
    let first = timed("temp,Temp,pm<5,power (W)", &["1,2,3,950"]);
    let second = timed("Temp,pm>5,Power (kW)", &["2,4,1.2"]).replace("03-14", "03-15");
    let recording = load_files(&[("a.csv", &first), ("b.csv", &second)]).unwrap();
    assert_eq!(
        readings(&recording),
        "temp=1,NaN Temp=2,2 pm<5=3,NaN power=950,1200 pm>5=NaN,4"
    );
}

#[test]
fn a_unit_beside_a_value_in_json_is_converted() {
    let json = r#"{"time":"2026-03-14 12:00","power":{"value":950,"unit":"W"}}
{"time":"2026-03-14 12:01","power":{"value":1.2,"unit":"kW"}}"#;
    check_readings(&[(json, "power=950,1200")]);
}

#[test]
fn a_table_may_name_its_nodes_with_colons() {
    let rows = ["a4:c1:38:aa:bb:01,21.5", "a4:c1:38:aa:bb:01,22"];
    check_readings(&[(timed("node,temp", &rows), "a4:c1:38:aa:bb:01.temp=21.5,22")]);
}

#[test]
fn a_heading_may_be_a_word_that_is_also_a_reading() {
    let log = |name| format!("time,{name}\n1773489600,1\n1773489660,0\n1773489720,1\n");
    check_readings(&[
        (log("open"), "open=1,0,1"),
        (log("detected"), "detected=1,0,1"),
        (log("error"), "error=1,0,1"),
    ]);
}

#[test]
fn rows_faster_than_a_kilohertz_are_all_kept() {
    let mut text = "time,x\n".to_owned();
    for row in 0..100 {
        text += &format!("2026-03-14T12:00:00.{:04}Z,{}\n", row * 5, row * row);
    }
    let expected = Vec::from_iter((0..100).map(|row| f64::from(row * row)));

    let twice = load_files(&[("a.csv", &text), ("b.csv", &text)]).unwrap();
    for recording in [load(&text), twice] {
        let node = &recording.nodes[0];
        assert_eq!(node.channels[0].values, expected);
        assert_eq!(node.times[99] - node.times[0], Length(49));
    }
}

#[test]
fn a_door_that_opens_and_shuts_within_a_second_keeps_both_rows() {
    let text = "time,door\n2026-03-14 12:00:00,0\n2026-03-14 12:05:00,1\n2026-03-14 12:05:00,0\n\
                2026-03-14 12:05:00,0\n2026-03-14 12:10:00,0\n";
    check_readings(&[(text, "door=0,1,0,0")]);
}

#[test]
fn nodes_and_label_columns_that_differ_in_punctuation_keep_their_own_labels() {
    let rows = ["1-11,1,empty", "11-1,2,occupied"].repeat(3);
    let by_node = load(timed("node,lux,label", &rows));
    let options = ReadOptions {
        labels: strings(&["1-11", "11-1"]),
        ..ReadOptions::default()
    };
    let (by_column, _) = load_with(timed("lux,1-11,11-1", &["1,empty,occupied"; 2]), &options);

    for recording in [&by_node, &by_column] {
        let classes = recording.zones.iter().map(|zone| &*zone.spans[0].class);
        assert_eq!(Vec::from_iter(classes), ["empty", "occupied"]);
    }
    for node in &by_node.nodes {
        assert_eq!(node.zone.as_ref(), Some(&node.name));
    }
}
