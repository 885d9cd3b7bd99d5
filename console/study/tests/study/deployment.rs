//! Scoring a logged deployment by time.

use jiff::tz::TimeZone;
use tacit_learn::Belief;
use tacit_learn::fusion::Rule;
use tacit_recording::time::LabTime;
use tacit_recording::{Mark, Origin, Placement, Timeline};
use tacit_study::deployment::{Deployment, NodeRecord, ZoneRecord};

fn second(count: i64) -> LabTime {
    LabTime(count * 1_000)
}

/// From the seconds at which the belief changes: to `0`, `1`, `stale` or `unknown`.
fn node(name: &str, changes: &[(i64, &str)]) -> NodeRecord {
    let mut beliefs = Timeline::default();
    for &(start, belief) in changes {
        let belief = match belief {
            "stale" => Belief::Stale,
            "unknown" => Belief::Unknown,
            class => Belief::of_class(class),
        };
        beliefs.paint(second(start)..LabTime::MAX, belief);
    }
    NodeRecord {
        name: name.to_owned(),
        placement: Placement::of(&[], Some("desk")),
        beliefs,
        ..NodeRecord::default()
    }
}

#[test]
fn a_node_that_moved_is_judged_by_each_zone_and_speaks_for_it_only_while_there() {
    let right_at_the_desk = [(0, "0"), (100, "1"), (200, "0"), (250, "1")];
    let mut moved = node("moved", &right_at_the_desk);
    let from_250_s = second(250)..LabTime::MAX;
    moved.placement.paint(from_250_s, Some("door".to_owned()));
    let mut door = desk();
    door.name = "door".to_owned();
    door.truth.paint(LabTime::ALWAYS, Mark::answer("1"));

    let deployment = Deployment::new(
        second(0)..second(500),
        TimeZone::UTC,
        &[moved],
        &[desk(), door],
    );
    let node = &deployment.nodes[0].record;
    assert_eq!((node.judged_s, node.accuracy), (500.0, Some(1.0)));
    for zone in &deployment.zones {
        assert_eq!(
            (zone.record.judged_s, zone.record.accuracy),
            (250.0, Some(1.0))
        );
    }
}

/// Occupied from 100 to 200 s and from 300 to 400 s, of 500.
fn desk() -> ZoneRecord {
    let mut truth = Timeline::default();
    for (start, class) in [(0, "0"), (100, "1"), (200, "0"), (300, "1"), (400, "0")] {
        let mark = Mark::Class(class.into(), Origin::Person);
        truth.paint(second(start)..second(start + 100), mark);
    }
    ZoneRecord {
        trials: Vec::new(),
        models: Vec::new(),
        model_answers: Timeline::default(),
        name: "desk".to_owned(),
        truth,
        classes: vec!["0".to_owned(), "1".to_owned()],
        rule: Rule::Any,
    }
}

pub fn deployment() -> Deployment {
    let near = [
        (-50, "0"),
        (130, "1"),
        (210, "0"),
        (280, "stale"),
        (420, "0"),
    ];
    let late = [(0, "unknown"), (290, "0"), (305, "1"), (400, "0")];
    let nodes = [node("near", &near), node("late", &late)];
    Deployment::new(second(0)..second(500), TimeZone::UTC, &nodes, &[desk()])
}

#[test]
fn a_stale_node_is_not_scored_and_misses_what_passes() {
    let near = &deployment().nodes[0].record;
    assert_eq!(near.stale_s, 140.0);
    assert_eq!(near.judged_s, 360.0);
    assert_eq!(near.accuracy, Some(320.0 / 360.0));
    assert_eq!(near.events, 5);
    assert_eq!(near.missed_events, 1);
    assert_eq!(near.false_changes, 0);
    assert_eq!(near.median_delay_s, Some(20.0));
    assert_eq!(near.worst_delay_s, Some(30.0));
}

#[test]
fn time_before_a_node_ran_a_model_is_not_held_against_it() {
    let late = &deployment().nodes[1].record;
    assert_eq!(late.stale_s, 0.0);
    assert_eq!(late.judged_s, 210.0);
    assert_eq!(late.events, 3);
    assert_eq!(late.missed_events, 0);
}

#[test]
fn a_zone_is_stale_only_while_no_node_has_a_say() {
    let desk = &deployment().zones[0].record;
    assert_eq!(desk.stale_s, 10.0);
    assert_eq!(desk.missed_events, 0);
    assert_eq!(desk.accuracy, Some(445.0 / 490.0));
}

#[test]
fn a_zone_of_numbers_is_its_nodes_median_and_is_told_when_a_constant_beats_it() {
    let mut hall = desk();
    hall.classes.clear();
    hall.rule = Rule::Majority;
    hall.truth.paint(second(0)..second(400), Mark::answer("0"));
    hall.truth
        .paint(second(400)..second(500), Mark::answer("10"));
    let nodes = [
        node("low", &[(0, "1"), (400, "9")]),
        node("middle", &[(0, "3"), (400, "stale")]),
        node("high", &[(0, "40"), (400, "13")]),
    ];
    let deployment = Deployment::new(second(0)..second(500), TimeZone::UTC, &nodes, &[hall]);

    let report = serde_json::json!(deployment);
    let figures = |record: &serde_json::Value| {
        ["mae", "within_one", "constant_mae", "accuracy"].map(|name| record[name].as_f64())
    };
    assert_eq!(
        figures(&report["nodes"][0]),
        [Some(1.0), Some(1.0), Some(2.0), None]
    );
    assert_eq!(
        figures(&report["zones"][0]),
        [Some(2.6), Some(0.2), Some(2.0), None]
    );
    let warning = deployment.zones[0].constant_sentence().unwrap();
    assert!(warning.contains("always 0 (2.00)"), "{warning}");
}
