//! What is answered, and how it is scored.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::common::{Scratch, assert_contains, words};
use crate::{PLAINLY, Row, column, log, predict, trained};

#[test]
fn each_time_gets_a_label_in_the_training_files_spelling() {
    let scratch = trained();
    let result = predict(&scratch, "room.json later.csv -o out.csv");
    let out = scratch.read("out.csv");
    assert!(
        out.starts_with("time,label\n2026-03-06T00:00:00+00:00,Free\n"),
        "{out}"
    );
    assert_eq!(column(&out, 1), column(&scratch.read("later.csv"), 3));

    assert_eq!(result["packets"], 5);
    assert!(result["packets_with_heartbeats"].as_u64() > Some(45));
    assert_eq!(result["macro_f1"], 1.0);
    assert_eq!(result["commonest_class"]["macro_f1"], 0.4);
    assert_eq!(result["rows_in_training_time"], 0);
}

#[test]
fn a_source_needs_no_labels() {
    let scratch = trained();
    scratch.write(
        "bare.csv",
        &log(6..8, "temp,light", |row| {
            format!("{},{}", row.temp, row.light)
        }),
    );
    let out = scratch.run(&words("predict room.json bare.csv -o -"));
    assert_eq!(column(&out, 1), column(&scratch.read("later.csv"), 3));
    assert_eq!(
        predict(&scratch, "room.json bare.csv").get("macro_f1"),
        None
    );
    assert_contains(
        &scratch.error(&words("predict room.json bare.csv --label truth")),
        "truth",
    );
}

#[test]
fn one_missed_sample_holds_the_label_and_a_fault_has_none() {
    let scratch = trained();
    let cells = |row: Row| match row.number {
        10 => format!("{},,Free", row.temp),
        20..24 => format!("{},,Free", row.temp),
        30..33 => ",,Free".to_owned(),
        _ => row.labelled(),
    };
    scratch.write("holes.csv", &log(6..7, "temp,light,state", cells));
    let result = predict(&scratch, "room.json holes.csv -o out.csv");

    let out = scratch.read("out.csv");
    let labels = column(&out, 1);
    let unanswered = (0..labels.len()).filter(|&row| labels[row].is_empty());
    assert_eq!(labels.len(), 144);
    assert_eq!(Vec::from_iter(unanswered), [21, 22, 23, 31, 32]);
    assert_eq!(result["packets"], 3 + 2 * 2);
    assert_eq!(result["false_changes"], 0);
}

#[test]
fn a_bad_day_shows_and_is_held_against_the_promise() {
    let scratch = trained();
    let lamp_left_on = |row: Row| {
        Row {
            light: if row.number >= 144 {
                200 + row.light % 200
            } else {
                row.light
            },
            ..row
        }
        .labelled()
    };
    scratch.write("lit.csv", &log(6..8, "temp,light,state", lamp_left_on));
    let mut file: serde_json::Value = serde_json::from_str(&scratch.read("room.json")).unwrap();
    file["nodes"][0]["scores"]["expected"] = json!({ "macro_f1": 0.9, "low": 0.8, "high": 1.0 });
    scratch.write("room.json", &file.to_string());

    let result = predict(&scratch, "room.json lit.csv");
    assert_eq!(result["confusion"]["counts"], json!([[96, 96], [0, 96]]));
    assert_eq!(result["days"][0]["macro_f1"], 1.0);
    assert_eq!(result["days"][1]["macro_f1"], 0.25);
    assert_eq!(result["missed_events"], 1);
    assert_contains(
        &scratch.run(&words("predict room.json lit.csv")),
        "is below the 0.80 to 1.00",
    );
    assert_eq!(
        predict(&scratch, "room.json lit.csv --to 2026-03-07")["nodes"][0]["within_expected"],
        true
    );
}

#[test]
fn time_that_the_model_learned_from_is_pointed_out() {
    let summary = trained().run(&words(
        "predict room.json earlier.csv later.csv --from 2026-03-05",
    ));
    assert_contains(
        &summary,
        "144 of the 432 scored rows lie in the time that it learned from",
    );
}

#[test]
fn the_time_zone_and_presence_are_remembered() {
    let scratch = Scratch::new();
    let count = |row: Row| {
        format!(
            "{},{}",
            row.light,
            u32::from(row.is_in) * (1 + row.hour % 3)
        )
    };
    scratch.write("heads.csv", &log(2..6, "light,heads", count));
    let options = "--label heads --presence --time-zone Asia/Kolkata";
    scratch.run(&words(&format!(
        "train heads.csv --save m.json {options} {PLAINLY}"
    )));

    assert_eq!(
        predict(&scratch, "m.json heads.csv -o out.csv")["macro_f1"],
        1.0
    );
    assert_contains(
        &scratch.read("out.csv"),
        "2026-03-02T09:00:00+05:30,occupied\n",
    );
}

#[test]
fn a_class_is_no_formula() {
    let scratch = Scratch::new();
    let cells = |row: Row| format!("{},{}", row.light, if row.is_in { "=1+1" } else { "free" });
    scratch.write("odd.csv", &log(2..6, "light,label", cells));
    scratch.run(&words(&format!("train odd.csv --save m.json {PLAINLY}")));
    assert_contains(
        &scratch.run(&words("predict m.json odd.csv -o -")),
        ",'=1+1\n",
    );
}

#[test]
fn zones_get_a_column_each_and_add_up_as_in_the_study() {
    let scratch = Scratch::new();
    let cells = |row: Row| {
        let early = u32::from((7..13).contains(&row.hour));
        let lights = format!("{},{},{}", row.light, row.temp + 200 * early, row.temp);
        format!("{lights},{},{early},0", u32::from(row.is_in))
    };
    let headings = "S1_light,S2_light,S3_light,S1_label,S2_label,S3_label";
    scratch.write("desks.csv", &log(2..6, headings, cells));
    scratch.run(&words(&format!("train desks.csv --save m.json {PLAINLY}")));

    let result = predict(&scratch, "m.json desks.csv -o out.csv");
    let out = scratch.read("out.csv");
    assert!(
        out.starts_with("time,label,S1_label,S2_label,S3_label\n"),
        "{out}"
    );
    assert_contains(&out, "T08:00:00+00:00,1,0,1,0\n");
    assert_contains(&out, "T10:00:00+00:00,2,1,1,0\n");
    let study = scratch.json(&words("study desks.csv --models lda --schemes on-change"));
    for field in ["macro_f1", "packets", "packets_with_heartbeats", "events"] {
        assert_eq!(result[field], study["results"][0][field], "{field}");
    }
}

#[test]
fn nodes_of_one_zone_vote_by_the_files_rule() {
    let scratch = Scratch::new();
    let headings = "S1_light,S2_light,S3_light,label";
    let all_see = |row: Row| format!("{0},{0},{0},{1}", row.light, u32::from(row.is_in));
    let one_sees = |row: Row| format!("{},12,12,{}", row.light, u32::from(row.is_in));
    scratch.write("all.csv", &log(2..6, headings, all_see));
    scratch.write("one.csv", &log(6..7, headings, one_sees));
    scratch.run(&words(&format!("train all.csv --save m.json {PLAINLY}")));

    assert_eq!(
        predict(&scratch, "m.json one.csv")["rows_of_class"],
        json!({ "0": 144 })
    );
    assert_eq!(
        predict(&scratch, "m.json one.csv --features S1")["macro_f1"],
        1.0
    );
    scratch.write("m.json", &scratch.read("m.json").replace("majority", "any"));
    assert_eq!(predict(&scratch, "m.json one.csv")["macro_f1"], 1.0);
}

#[cfg(unix)]
#[test]
fn a_pipe_needs_no_labels_either() {
    let scratch = trained();
    let mut command = scratch.command(&words("predict room.json /dev/stdin -o -"));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let bare = log(6..8, "temp,light", |row| {
        format!("{},{}", row.temp, row.light)
    });
    child
        .stdin
        .take()
        .unwrap()
        .write_all(bare.as_bytes())
        .unwrap();
    let out = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(column(&out, 1), column(&scratch.read("later.csv"), 3));
}

#[test]
fn a_source_with_one_class_has_no_f1() {
    let scratch = trained();
    let night = "room.json later.csv --to 2026-03-06T05:00";
    let result = predict(&scratch, night);
    assert_eq!(result["accuracy"], 1.0);
    assert!(result["macro_f1"].is_null() && result["commonest_class"]["macro_f1"].is_null());
    assert_contains(
        &scratch.run(&words(&format!("predict {night}"))),
        "Every label is \"free\", so there is no F1",
    );
}
