//! Ground truth from columns and from files of intervals.

use tacit_recording::{IntervalFault, Problem, ReadError, ReadOptions, Recording};

use crate::support::*;

/// The label that each node has on each of its rows.
fn labels(recording: &Recording) -> String {
    let mut nodes = Vec::new();
    for node in &recording.nodes {
        let labels = recording.labels_of(node).unwrap();
        let spans = labels.along(&node.times);
        let classes: Vec<_> = spans
            .map(|span| span.map_or("-", |span| &span.class))
            .collect();
        nodes.push(classes.join(","));
    }
    nodes.join(" ")
}

fn with_truth(truth: &str) -> Result<Recording, ReadError> {
    let log = timed("S1_temp,S2_temp", &["1,2"; 5]);
    load_files(&[("log.csv", &log), ("truth.csv", truth)])
}

#[test]
fn each_row_has_its_own_label_in_one_spelling() {
    let rows = ["1,Empty", "2,EMPTY ", "3,", "4,none", "5,1.0", "6,1"];
    let recording = load(timed("temp,Label", &rows));
    assert_eq!(labels(&recording), "empty,empty,-,none,1,1");
    assert_eq!(readings(&recording), "temp=1,2,3,4,5,6");
}

#[test]
fn a_label_does_not_cross_a_gap() {
    let recording = load(timed("temp,label", &["1,a", "2,a", "3,a"]) + "2026-03-14 15:00:00,4,a\n");
    assert_eq!(labels(&recording), "a,a,a,a");
    assert_eq!(recording.zones[0].at(instant("2026-03-14T12:03:00Z")), None);
}

#[test]
fn a_named_label_is_never_a_feature_and_nor_is_a_second_one() {
    let text = timed("temp,people,occupancy", &["20.5,0,0", "21.5,2,1"]);
    let options = |label, features| ReadOptions {
        labels: strings(&[label]),
        features: strings(features),
        ..ReadOptions::default()
    };

    let (recording, _) = load_with(&text, &options("PEOPLE", &[]));
    assert_eq!(labels(&recording), "0,2");
    assert_eq!(readings(&recording), "temp=20.5,21.5");

    let (recording, _) = load_with(&text, &options("people", &["occupancy"]));
    assert_eq!(readings(&recording), "occupancy=0,1");

    let problem = refusal_with(&text, &options("persons", &[]));
    assert_error!(
        problem,
        Problem::UnknownColumn { .. },
        "Choose from: time, temp, people, occupancy"
    );
}

#[test]
fn nodes_get_their_own_zones_only_where_their_labels_differ() {
    let wide = load(timed(
        "S1_temp,S2_temp,S2_label,S1_label",
        &["1,2,0,1", "1,2,1,1"],
    ));
    assert_eq!(labels(&wide), "1,1 0,1");

    let with_row_of_b = |row| {
        let rows = [
            "a,1,0", "b,2,0", "a,1,0", row, "a,1,0", row, "a,1,1", "b,2,1",
        ];
        load(timed("node,temp,label", &rows))
    };
    let agreeing = with_row_of_b("b,2,0");
    assert_eq!(agreeing.zones.len(), 1);
    assert_eq!(labels(&agreeing), "0,0,0,1 0,0,0,1");

    let differing = with_row_of_b("b,2,1");
    assert_eq!(differing.zones.len(), 2);
    assert_eq!(labels(&differing), "0,0,0,1 0,1,1,1");
}

#[test]
fn intervals_label_the_rows_that_they_cover() {
    let files = [
        "start,end,label\n\
         2026-03-14 12:01,2026-03-14 12:03,Empty\n\
         2026-03-14 12:03,2026-03-14 12:09,busy\n",
        "2026-03-14T13:03+01:00,2026-03-14T13:09+01:00,busy\n\
         2026-03-14T13:01+01:00,2026-03-14T13:03+01:00,empty\n",
        "Date;From;To;Activity\n14.03.2026;12:01;12:03;empty\n14.03.2026;12:03;01:00;busy\n",
        "from,to,state\n12:01,12:03,empty\n12:03,,busy\n",
        "time,label\n2026-03-14 12:01,empty\n2026-03-14 12:03,busy\n",
        "start,duration (min),label\n1773489660,2,empty\n1773489780,5,busy\n",
    ];
    for truth in files {
        let labels = labels(&with_truth(truth).unwrap());
        assert_eq!(
            labels, "-,empty,empty,busy,busy -,empty,empty,busy,busy",
            "{truth}"
        );
    }

    let by_zone = with_truth("zone,start,end,label\nS2,12:00,12:02,1\nS1,12:01,12:09,0\n");
    assert_eq!(labels(&by_zone.unwrap()), "-,0,0,0,0 1,1,-,-,-");
}

#[test]
fn faulty_intervals_are_named_by_line() {
    let problem = |truth| with_truth(truth).unwrap_err().problem;
    assert_error!(
        problem("start,end,label\n12:00,12:03,a\n12:02,12:05,b\n"),
        Problem::BadInterval {
            fault: IntervalFault::Overlaps { .. },
            ..
        },
        "line 3 overlaps one that says \"a\""
    );
    assert_error!(
        problem("start,end,label\n2026-03-14 12:03,2026-03-14 12:00,a\n"),
        Problem::BadInterval {
            fault: IntervalFault::Backwards,
            ..
        },
        "line 2 ends before it starts"
    );
    assert_error!(
        problem("a,b\n1,2\n"),
        Problem::NotIntervals,
        "not a table of intervals"
    );
}
