//! A node's samples have the labels of the zone that it stood in at the time.

use serde_json::Value;

use crate::common::broker::Mosquitto;
use crate::common::{Scratch, assert_contains, wait_for, words};
use crate::{TRAIN, collect_all_topics, import_morning, lab_to_upload_in, lab_with_two_zones, run};

/// The F1 of the first result in a JSON list of them.
fn first_f1(results: &Value) -> f64 {
    results[0]["macro_f1"].as_f64().unwrap()
}

fn desk_f1(scratch: &Scratch, options: &str) -> f64 {
    let trained = scratch.json(&words(&format!("{TRAIN} {options}")));
    first_f1(&trained["nodes"][0]["candidates"])
}

/// `desk` went from A to B overnight, and both zones have labels of both mornings.
fn lab_with_a_move() -> Scratch {
    let scratch = lab_with_two_zones();
    run(&scratch, "node set desk --zone B --from 2026-03-15");
    import_morning(&scratch, "desk", "2026-03-15", 17, "");
    run(&scratch, "label A empty --from 2026-03-15T08:00 --to 12:00");
    scratch
}

#[test]
fn a_move_leaves_the_past_alone_unless_it_is_for_always() {
    let scratch = lab_with_two_zones();
    let moved = run(&scratch, "node set desk --zone B");
    assert_eq!(desk_f1(&scratch, ""), 1.0);
    assert_contains(&moved, "--always");

    let corrected = run(&scratch, "node set desk --zone B --always");
    assert_contains(&corrected, "all its samples");
    assert!(desk_f1(&scratch, "") < 0.7);
}

#[test]
fn training_and_the_study_follow_a_move() {
    let scratch = lab_with_a_move();
    assert_eq!(desk_f1(&scratch, ""), 1.0);
    assert_eq!(desk_f1(&scratch, "--label B"), 1.0);
    assert_contains(&run(&scratch, TRAIN), "stood in A until 2026-03-15");

    import_morning(&scratch, "shelf", "2026-03-15", 17, "");
    for nodes in ["desk", "desk,shelf"] {
        let study = format!("study --node {nodes} --models tree --schemes on-change");
        assert_eq!(first_f1(&scratch.json(&words(&study))["results"]), 1.0);
    }
}

#[test]
fn an_export_has_the_moved_nodes_own_labels() {
    let scratch = lab_with_a_move();
    let table = run(&scratch, "export --node desk");
    let mut rows = table.lines().map(|row| Vec::from_iter(row.split(',')));
    assert_eq!(rows.next().unwrap().last(), Some(&"desk_own_label"));
    for row in rows {
        let is_lit = row[1].parse::<f64>().unwrap() > 100.0;
        assert_eq!(row.last() == Some(&"occupied"), is_lit, "{row:?}");
    }
}

#[test]
fn an_import_labels_the_zone_that_the_node_stood_in_at_the_time() {
    let scratch = lab_with_two_zones();
    run(&scratch, "node set desk --zone B --from 2026-03-13T10:00");
    run(&scratch, "node set desk --zone A --from 2026-03-14");
    import_morning(&scratch, "desk", "2026-03-13", 17, "");
    assert_eq!(desk_f1(&scratch, "--to 2026-03-13T10:00"), 1.0);
    assert_eq!(desk_f1(&scratch, "--from 2026-03-13T10:00 --to 12:00"), 1.0);
}

#[test]
fn a_zone_with_other_classes_is_not_learned_from() {
    let scratch = lab_with_two_zones();
    run(&scratch, "zone set door --classes shut,open");
    run(
        &scratch,
        "node set desk --zone door --from 2026-03-14T10:00",
    );
    run(
        &scratch,
        "label door shut --from 2026-03-14T08:00 --to 11:00",
    );
    run(
        &scratch,
        "label door open --from 2026-03-14T11:00 --to 12:00",
    );
    let trained = scratch.json(&words(TRAIN));
    assert_eq!(
        trained["nodes"][0]["classes"],
        serde_json::json!(["open", "shut"])
    );
}

#[test]
fn a_removed_zone_gives_its_labels_back_to_its_nodes_when_it_returns() {
    let scratch = lab_with_two_zones();
    run(&scratch, "zone remove A");
    run(&scratch, "node set desk --zone B");
    run(&scratch, "zone set A");
    assert_eq!(desk_f1(&scratch, ""), 1.0);
}

#[test]
fn clusters_propose_no_labels_for_the_time_before_a_move() {
    let scratch = lab_with_two_zones();
    run(&scratch, "node set desk --zone C --from 2026-03-14T10:00");
    run(
        &scratch,
        "label A --unwatch --from 2026-03-14T08:00 --to 12:00",
    );
    run(
        &scratch,
        "cluster --node desk -k 2 --name 0=empty,1=occupied --accept",
    );
    let labels = scratch.lab().labels().unwrap();
    let spans = labels
        .timeline("C")
        .spans(tacit_recording::time::LabTime::ALWAYS);
    assert_eq!(
        spans[0].start.timestamp().to_string(),
        "2026-03-14T10:00:00Z"
    );
}

#[test]
fn live_scores_judge_no_answer_by_a_zone_that_the_node_was_not_in() {
    let broker = Mosquitto::start();
    let scratch = lab_to_upload_in();
    run(&scratch, TRAIN);
    run(&scratch, "upload");
    let _collector = collect_all_topics(&scratch, &broker);
    run(&scratch, "label A occupied");
    run(&scratch, "label B empty");
    broker.publish("desk/light", "400");
    scratch.wait_until("a score", |now| now.zones[0].score.is_some());

    run(&scratch, "label B occupied");
    run(&scratch, "node set desk --zone B");
    let moved = scratch.wait_until("a new score", |now| now.zones[1].score.is_some());
    assert_eq!(moved.nodes[0].score.unwrap().accuracy, 1.0);
    assert_eq!(moved.zones[0].score.unwrap().accuracy, 1.0);
    assert_eq!(moved.room.belief, Some(1));

    run(&scratch, "node set desk --zone B --always");
    let corrected = scratch.snapshot();
    assert!(corrected.nodes[0].score.unwrap().accuracy < 1.0);
    assert_eq!(corrected.zones[0].score, None);
}

#[test]
fn a_first_placement_covers_the_past_unless_the_default_zone_was_labelled() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    run(&scratch, "init --zones hall");
    let _collector = collect_all_topics(&scratch, &broker);
    broker.publish("desk/light", "1");
    broker.publish("shelf/light", "1");
    wait_for("the samples", || {
        (scratch.recording().nodes.len() == 2).then_some(())
    });

    assert_contains(&run(&scratch, "node set desk --zone A"), "all its samples");
    assert_contains(&run(&scratch, "node set desk --zone B"), "from now");
    run(&scratch, "label hall occupied --ago 1h");
    assert_contains(&run(&scratch, "node set shelf --zone B"), "from now");
}
