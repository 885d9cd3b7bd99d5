//! `tacit study`, `train` and `report`, as a user runs them.

mod common;

use common::{Scratch, assert_contains, wait_for, words};
use serde_json::Value;
use tacit_learn::Scheme;

const ROWS_A_DAY: u32 = 144;

fn with_desks() -> Scratch {
    with_desks_for(3)
}

/// `desks.csv` has so many days of two desks in the long shape: a row for each node every ten
/// minutes. The window's desk is taken two hours before the door's.
fn with_desks_for(days: u32) -> Scratch {
    let mut text = "time,node,temp,light,occupancy\n".to_owned();
    for row in 0..days * ROWS_A_DAY {
        let day = 1 + row / ROWS_A_DAY;
        let hour = row % ROWS_A_DAY / 6;
        let minute = row % 6 * 10;
        let time = format!("2026-03-{day:02} {hour:02}:{minute:02}:00");
        for (node, working_hours) in [("door", 9..15), ("window", 7..13)] {
            let people = u32::from(working_hours.contains(&hour));
            let temp = 20 + row * 7 % 5;
            let light = 10 + 200 * people + row * 13 % 20;
            text += &format!("{time},{node},{temp},{light},{people}\n");
        }
    }
    let scratch = Scratch::new();
    scratch.write("desks.csv", &text);
    scratch
}

fn study_desks(scratch: &Scratch, options: &str) -> Value {
    scratch.json(&words(&format!("study desks.csv --models lda {options}")))
}

fn result_of<'a>(study: &'a Value, scheme: &str) -> &'a Value {
    let mut results = study["results"].as_array().unwrap().iter();
    results.find(|result| result["scheme"] == scheme).unwrap()
}

#[test]
fn a_long_file_gives_several_nodes_whose_zones_are_summed() {
    let scratch = with_desks();
    let study = study_desks(&scratch, "--thresholds 9,50 --report out");
    assert_eq!(study["rows"], 432);
    assert_eq!(study["ideal_packets"], 13);
    assert_eq!(result_of(&study, "full")["packets"], 864);
    assert_eq!(result_of(&study, "shewhart")["packets"], 14);
    assert_eq!(result_of(&study, "on-change")["packets"], 14);
    assert_eq!(result_of(&study, "settled")["packets"], 14);
    assert_eq!(result_of(&study, "on-change")["macro_f1"], 1.0);
    assert_eq!(study["provenance"]["sources"][0], "desks.csv");
    assert!(scratch.path("out/study.html").exists());

    let two_days = study_desks(&scratch, "--from 2026-03-02");
    assert_eq!(two_days["rows"], 288);
    assert_eq!(result_of(&two_days, "full")["macro_f1_by_day"], Value::Null);
}

#[test]
fn mistakes_name_their_cause() {
    let scratch = with_desks();
    for (options, expected) in [
        ("--thresholds 1,2,3", "temp, light"),
        ("--thresholds sound=1", "there is no channel called"),
        ("--loss 20", "10%"),
        ("--profile mega", "pro-mini"),
        ("--from 2027-01-01", "They run from 2026-03-01"),
        (
            "--models svm-rbf --schemes settled",
            "any model but svm-rbf",
        ),
    ] {
        let error = scratch.error(&words(&format!("study desks.csv {options}")));
        assert_eq!(error.matches(expected).count(), 1, "{error}");
    }
}

#[test]
fn predictions_replace_only_other_predictions() {
    let scratch = with_desks();
    let before = scratch.read("desks.csv");
    let error = scratch.error(&["study", "desks.csv", "--predictions", "desks.csv"]);
    assert_contains(&error, "other than predictions");
    assert_eq!(scratch.read("desks.csv"), before);

    study_desks(&scratch, "--predictions labels.csv");
    study_desks(&scratch, "--predictions labels.csv");
}

#[test]
fn an_edited_profile_changes_the_estimate() {
    let scratch = with_desks();
    let built_in = scratch.run(&["study", "--show-profile", "bare"]);
    let edited = built_in.replace("idle_ua = 0\n", "idle_ua = 5000\n");
    let saved_by_notepad = format!("\u{feff}{}", edited.replace('\n', "\r\n"));
    scratch.write("mine.toml", &saved_by_notepad);

    let study = study_desks(&scratch, "--profile mine.toml");
    let days = &result_of(&study, "settled")["estimated_battery_days"];
    // 1,200 mAh at a little over 5 mA.
    assert!((9.9..10.0).contains(&days.as_f64().unwrap()), "{days}");
}

#[test]
fn train_runs_a_model_that_no_node_can_at_the_sink_or_refuses_it_by_name() {
    let scratch = with_desks();
    let training = scratch.json(&words("train desks.csv --model svm-rbf"));
    assert_eq!(training["zones"][0]["candidates"][0]["way"], "sink");

    let error = scratch.error(&words(
        "train desks.csv --model lda,svm-rbf --scheme settled",
    ));
    assert_contains(&error, "svm-rbf is too large for a node");
}

#[test]
fn a_model_of_another_zone_s_labels_is_not_stored() {
    let scratch = with_desks();
    scratch.run(&["import", "desks.csv"]);

    let printed = scratch.run(&words("train --model lda --label door"));
    let reason = "`window` stands in window, and learned the labels of door";
    assert_contains(&printed, &format!("Nothing was stored: {reason}"));
    assert!(scratch.lab().models().unwrap().is_empty());

    let printed = scratch.run(&words("train --model lda --label door --node door"));
    assert_contains(&printed, "Stored 1 model");
}

#[test]
fn train_prints_a_range_and_baselines_within_100_columns_and_the_lab_keeps_the_range() {
    let scratch = with_desks_for(10);
    scratch.run(&["import", "desks.csv"]);
    let printed = scratch.run(&words("train --node door --model lda,logistic"));
    for expected in ["later days", "commonest class", "timetable", "debounced"] {
        assert_contains(&printed, expected);
    }
    let table = printed.lines().take_while(|line| !line.is_empty());
    assert!(table.map(str::len).max().unwrap() <= 100, "{printed}");

    let expected = scratch.lab().models().unwrap()[0].expected().unwrap();
    let range = tacit_study::text::range(&expected.f1().unwrap());
    let chosen = printed.lines().find(|line| line.starts_with('>'));
    assert_contains(chosen.unwrap(), &range);
    assert_contains(&scratch.run(&["models"]), &range);
}

#[test]
fn with_too_little_to_test_forward_the_paper_s_folds_are_named() {
    let scratch = with_desks();
    for command in ["train", "study"] {
        let few_hours = "desks.csv --model lda --to 2026-03-01T11:00";
        let printed = scratch.run(&words(&format!("{command} {few_hours}")));
        assert_contains(&printed, "too little to test forward");
        assert!(!printed.contains("F1 on later"), "{printed}");
    }
}

#[test]
fn train_and_study_say_what_they_skipped_in_a_lab() {
    let scratch = with_desks();
    // A DS18B20 that has come loose reads -127.
    let with_error_code = scratch.read("desks.csv") + "2026-03-04 00:00:00,door,-127,10,0\n";
    scratch.write("desks.csv", &with_error_code);
    scratch.run(&["import", "desks.csv"]);

    assert_contains(&scratch.notes(&["train", "--model", "lda"]), "Skipped");
    assert_contains(&scratch.notes(&["study", "--models", "lda"]), "Skipped");
}

/// Trains LDA on one node's light, checks what the lab stored, and gives the model's id.
fn train_on_light(scratch: &Scratch, node: &str) -> String {
    let command = format!("train --node {node} --model lda --features light");
    let trained = scratch.json(&words(&command));
    let id = trained["stored"][0]["model"].as_str().unwrap();

    let lab = scratch.lab();
    let nodes = lab.roster.nodes.iter();
    let chosen = nodes.filter_map(|node| node.trained.as_deref());
    assert_eq!(Vec::from_iter(chosen), [id]);

    let stored = lab.model(id).unwrap().model;
    assert_eq!(stored.model, "lda");
    assert_eq!(stored.scheme, Scheme::Settled);
    assert_eq!(stored.inputs.len(), 1);
    id.to_owned()
}

#[test]
fn the_demo_trains_uploads_and_reports_what_its_nodes_then_did() {
    let scratch = Scratch::new();
    let mut demo = scratch.spawn(&["demo", "--keep", "lab", "--headless", "--speed", "3000"]);
    demo.wait_to_print("runs in");
    let lab = scratch.lab();
    // The first node's labels would end with its lamp's change.
    let node = &lab.roster.nodes[3].name;
    let model_id = train_on_light(&scratch, node);
    scratch.run(&["upload", node]);

    wait_for("a packet on the disk", || lab.last_report().unwrap());
    let report = wait_for("an hour under the model", || {
        let report = scratch.json(&["report", "--out", "week"]);
        let judged_s = report["nodes"][3]["judged_s"].as_f64()?;
        (judged_s > 3_600.0).then_some(report)
    });
    assert_eq!(report["simulated"], true);
    assert_contains(&scratch.read("week/deployment.html"), &model_id);

    let quiet = &report["nodes"][3];
    assert_contains(&quiet["models"].to_string(), &model_id);
    assert!(quiet["macro_f1"].is_f64());
    assert!(quiet["packets"]["changes"].as_u64().unwrap() >= 1);
    assert_eq!(quiet["packets"]["audit"], 0);

    let streaming = &report["nodes"][1];
    assert!(streaming["macro_f1"].is_null());
    assert_eq!(streaming["packets"]["changes"], 0);

    let error = scratch.error(&["report", "--to", "2001-01-01"]);
    assert_contains(&error, "no packets between");
}
