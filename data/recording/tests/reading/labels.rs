//! Ground truth from columns and from files of intervals.

use tacit_recording::{ReadOptions, Recording};

use crate::{at, from_files, load, readings, refusal, strings, timed, with};

/// The label that each node has on each of its rows.
fn labels(recording: &Recording) -> String {
    let of_node = |node: &tacit_recording::NodeLog| {
        let classes = recording
            .zone_of(node)
            .unwrap()
            .along(&node.times)
            .map(|span| span.map_or("-", |span| &span.class));
        classes.collect::<Vec<_>>().join(",")
    };
    recording
        .nodes
        .iter()
        .map(of_node)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn each_row_has_its_own_label_in_one_spelling() {
    let recording = load(timed(
        "temp,Label",
        &["1,Empty", "2,EMPTY ", "3,", "4,none", "5,1.0", "6,1"],
    ));
    assert_eq!(
        (labels(&recording), readings(&recording)),
        ("empty,empty,-,none,1,1".into(), "temp=1,2,3,4,5,6".into())
    );
}

#[test]
fn a_label_does_not_cross_a_gap() {
    let recording = load(timed("temp,label", &["1,a", "2,a", "3,a"]) + "2026-03-14 15:00:00,4,a\n");
    assert_eq!(labels(&recording), "a,a,a,a");
    assert_eq!(recording.zones[0].at(at("2026-03-14T12:03:00Z")), None);
}

#[test]
fn a_named_label_is_never_a_feature_and_nor_is_a_second_one() {
    let text = timed("temp,people,occupancy", &["20.5,0,0", "21.5,2,1"]);
    let ask = |label, features: &[&str]| ReadOptions {
        labels: strings(&[label]),
        features: strings(features),
        ..ReadOptions::default()
    };
    let (recording, _) = with(&text, &ask("PEOPLE", &[]));
    assert_eq!(
        (labels(&recording), readings(&recording)),
        ("0,2".into(), "temp=20.5,21.5".into())
    );
    assert_eq!(
        readings(&with(&text, &ask("people", &["occupancy"])).0),
        "occupancy=0,1"
    );
    assert!(
        refusal(&text, &ask("persons", &[])).contains("Choose from: time, temp, people, occupancy")
    );
}

#[test]
fn nodes_get_their_own_zones_only_where_their_labels_differ() {
    let wide = load(timed(
        "S1_temp,S2_temp,S2_label,S1_label",
        &["1,2,0,1", "1,2,1,1"],
    ));
    assert_eq!(labels(&wide), "1,1 0,1");
    let long = |second: &str| {
        load(timed(
            "node,temp,label",
            &[
                "a,1,0",
                "b,2,0",
                "a,1,0",
                &format!("b,2,{second}"),
                "a,1,0",
                &format!("b,2,{second}"),
                "a,1,1",
                "b,2,1",
            ],
        ))
    };
    assert_eq!(
        (long("0").zones.len(), labels(&long("0"))),
        (1, "0,0,0,1 0,0,0,1".into())
    );
    assert_eq!(
        (long("1").zones.len(), labels(&long("1"))),
        (2, "0,0,0,1 0,1,1,1".into())
    );
}

fn with_truth(truth: &str) -> String {
    let log = timed("S1_temp,S2_temp", &["1,2"; 5]);
    from_files(
        &[("log.csv", &log), ("truth.csv", truth)],
        ReadOptions::default(),
    )
    .map_or_else(|error| error.to_string(), |(it, _)| labels(&it))
}

#[test]
fn intervals_label_the_rows_that_they_cover() {
    let files = [
        "start,end,label\n2026-03-14 12:01,2026-03-14 12:03,Empty\n2026-03-14 12:03,2026-03-14 12:09,busy\n",
        "2026-03-14T13:03+01:00,2026-03-14T13:09+01:00,busy\n2026-03-14T13:01+01:00,2026-03-14T13:03+01:00,empty\n",
        "Date;From;To;Activity\n14.03.2026;12:01;12:03;empty\n14.03.2026;12:03;01:00;busy\n",
        "from,to,state\n12:01,12:03,empty\n12:03,,busy\n",
        "time,label\n2026-03-14 12:01,empty\n2026-03-14 12:03,busy\n",
        "start,duration (min),label\n1773489660,2,empty\n1773489780,5,busy\n",
    ];
    for truth in files {
        assert_eq!(
            with_truth(truth),
            "-,empty,empty,busy,busy -,empty,empty,busy,busy",
            "{truth}"
        );
    }
    assert_eq!(
        with_truth("zone,start,end,label\nS2,12:00,12:02,1\nS1,12:01,12:09,0\n"),
        "-,0,0,0,0 1,1,-,-,-"
    );
}

#[test]
fn faulty_intervals_are_named_by_line() {
    assert!(
        with_truth("start,end,label\n12:00,12:03,a\n12:02,12:05,b\n")
            .contains("line 3 overlaps one that says \"a\"")
    );
    assert!(
        with_truth("start,end,label\n2026-03-14 12:03,2026-03-14 12:00,a\n")
            .contains("line 2 ends before it starts")
    );
    assert!(with_truth("a,b\n1,2\n").contains("not a table of intervals"));
}
