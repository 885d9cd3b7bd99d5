//! `tacit study`, `train` and `report`, as a user runs them.

mod common;

use std::fmt::Write;
use std::fs;

use common::Scratch;
use serde_json::Value;

/// Three days of two desks in the long shape, a row for each node every ten minutes.
fn long_file(scratch: &Scratch) {
    let mut text = "time,node,temp,light,occupancy\n".to_owned();
    for row in 0..432 {
        for (node, shift) in [("door", 0), ("window", 12)] {
            let present = u32::from((54..90).contains(&((row + shift) % 144)));
            let (day, hour, minute) = (1 + row / 144, row % 144 / 6, row % 6 * 10);
            let (temp, light) = (20 + row * 7 % 5, 10 + 200 * present + row * 13 % 20);
            writeln!(
                text,
                "2026-03-0{day} {hour:02}:{minute:02}:00,{node},{temp},{light},{present}"
            )
            .unwrap();
        }
    }
    fs::write(scratch.path("desks.csv"), text).unwrap();
}

fn result<'a>(study: &'a Value, scheme: &str) -> &'a Value {
    study["results"]
        .as_array()
        .unwrap()
        .iter()
        .find(|result| result["scheme"] == scheme)
        .unwrap()
}

#[test]
fn a_long_file_gives_several_nodes_whose_zones_are_summed() {
    let scratch = Scratch::new();
    long_file(&scratch);
    let study = scratch.json(&[
        "study",
        "desks.csv",
        "--models",
        "lda",
        "--thresholds",
        "9,50",
        "--report",
        "out",
    ]);
    assert_eq!(
        (&study["rows"], &study["ideal_packets"]),
        (&432.into(), &13.into())
    );
    let packets = ["full", "shewhart", "on-change", "settled"]
        .map(|scheme| &result(&study, scheme)["packets"]);
    assert_eq!(packets, [864, 14, 14, 14]);
    assert_eq!(result(&study, "on-change")["macro_f1"], 1.0);
    assert_eq!(study["provenance"]["sources"][0], "desks.csv");
    assert!(scratch.path("out/study.html").exists());

    let two_days = scratch.json(&[
        "study",
        "desks.csv",
        "--models",
        "lda",
        "--from",
        "2026-03-02",
    ]);
    assert_eq!(
        (
            &two_days["rows"],
            &result(&two_days, "full")["macro_f1_by_day"]
        ),
        (&288.into(), &Value::Null)
    );
}

#[test]
fn mistakes_name_their_cause_and_overwrite_nothing() {
    let scratch = Scratch::new();
    long_file(&scratch);
    let error = |options: &[&str]| scratch.error(&[&["study", "desks.csv"], options].concat());
    let before = fs::read(scratch.path("desks.csv")).unwrap();
    assert!(error(&["--predictions", "desks.csv"]).contains("other than predictions"));
    assert_eq!(fs::read(scratch.path("desks.csv")).unwrap(), before);
    assert!(error(&["--thresholds", "1,2,3"]).contains("temp, light"));
    assert!(error(&["--loss", "20"]).contains("10%"));
    assert!(error(&["--profile", "mega"]).contains("pro-mini"));
    assert!(error(&["--from", "2027-01-01"]).contains("They run from 2026-03-01"));
    assert!(
        error(&["--models", "svm-rbf", "--schemes", "settled"]).contains("any model but svm-rbf")
    );
    for _ in 0..2 {
        scratch.run(&[
            "study",
            "desks.csv",
            "--models",
            "lda",
            "--predictions",
            "labels.csv",
        ]);
    }
}

#[test]
fn an_edited_profile_changes_the_estimate() {
    let scratch = Scratch::new();
    long_file(&scratch);
    let profile = scratch
        .run(&["study", "--show-profile", "bare"])
        .replace("idle_ua = 0\n", "idle_ua = 5000\n");
    fs::write(
        scratch.path("mine.toml"),
        format!("\u{feff}{}", profile.replace('\n', "\r\n")),
    )
    .unwrap();
    let study = scratch.json(&[
        "study",
        "desks.csv",
        "--models",
        "lda",
        "--profile",
        "mine.toml",
    ]);
    // 1,200 mAh at a little over 5 mA.
    assert!(
        (9.9..10.0).contains(
            &result(&study, "settled")["estimated_battery_days"]
                .as_f64()
                .unwrap()
        )
    );
}

#[test]
fn the_demo_trains_uploads_and_reports_what_its_nodes_then_did() {
    let scratch = Scratch::new();
    let mut demo = scratch.spawn(&["demo", "--keep", "lab", "--headless", "--speed", "3000"]);
    demo.wait_to_print("runs in");
    let name = scratch.lab().roster.nodes[0].name.clone();
    let trained = scratch.json(&[
        "train",
        "--node",
        &name,
        "--model",
        "lda",
        "--features",
        "light",
    ]);
    let id = trained["stored"][0]["model"].as_str().unwrap();
    let lab = scratch.lab();
    assert_eq!(
        lab.roster
            .nodes
            .iter()
            .filter_map(|node| node.trained.as_deref())
            .collect::<Vec<_>>(),
        [id]
    );
    let stored = lab.model(id).unwrap();
    assert_eq!(
        (
            &*stored.model.model,
            stored.model.scheme.name(),
            stored.model.inputs.len()
        ),
        ("lda", "settled", 1)
    );

    scratch.run(&["upload", &name]);
    common::wait_for("a packet on the disk", || lab.last_report().unwrap());
    let report = common::wait_for("an hour under the model", || {
        let report = scratch.json(&["report", "--out", "week"]);
        (report["nodes"][0]["judged_s"].as_f64()? > 3_600.0).then_some(report)
    });
    let [quiet, streaming] = [0, 1].map(|node| &report["nodes"][node]);
    assert!(quiet["models"].to_string().contains(id) && quiet["macro_f1"].is_f64());
    assert!(quiet["packets"]["changes"].as_u64() >= Some(1) && quiet["packets"]["audit"] == 0);
    assert!(streaming["macro_f1"].is_null() && streaming["packets"]["changes"] == 0);
    assert_eq!(report["simulated"], true);
    assert!(
        fs::read_to_string(scratch.path("week/deployment.html"))
            .unwrap()
            .contains(id)
    );
    assert!(
        scratch
            .error(&["report", "--to", "2001-01-01"])
            .contains("no packets between")
    );
}
