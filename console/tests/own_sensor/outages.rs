//! A model of a sensor that is dead or stuck is right only by chance, and is not scored.

use tacit_sink::NodeState;

use crate::common::broker::Mosquitto;
use crate::common::{Scratch, assert_contains, words};
use crate::joining::{collect_from, trained_desk, wait_for_samples};
use crate::logs::{Moment, read, table};

/// From row 100 on, the room is empty and both sensors give these `cells`.
fn failing(cells: &'static str) -> String {
    table("temp,light,label", 160, move |now| match now.row {
        ..100 => format!("{},{},{}", now.temperature, now.light, now.label),
        _ => format!("{cells},empty"),
    })
}

#[test]
fn stuck_rows_are_named_and_neither_learned_nor_scored() {
    let scratch = Scratch::new();
    scratch.write("log.csv", &failing("20.95,57.5"));
    let inspection = scratch.json(&["inspect", "log.csv"]);
    assert_eq!(inspection["nodes"][0]["channels"][1]["count"], 160);
    for (warning, channel) in [(0, "temp"), (1, "light")] {
        let warning = &inspection["warnings"][warning];
        assert_eq!(warning["channel"], channel);
        assert_eq!(warning["start"], "2026-03-16T10:40:00Z");
        assert_eq!(warning["rows"], 60);
    }

    let warning = "light of node is stuck at 57.5 for 60 of 160 rows, from 2026-03-16 10:40";
    let trained = scratch.run(&words("train log.csv --model lda --save m.json"));
    assert_contains(&trained, "node: 100 rows");
    for said in [
        trained,
        scratch.run(&["inspect", "log.csv"]),
        scratch.run(&words("study log.csv --model lda")),
    ] {
        assert_contains(&said, warning);
    }
    // A model keeps its answer through the first reading that it misses.
    assert_eq!(
        scratch.json(&["predict", "m.json", "log.csv"])["unanswered_rows"],
        59
    );
    assert_contains(
        &scratch.run(&words("train log.csv --model lda --raw")),
        "node: 160 rows",
    );
}

#[test]
fn a_dead_channel_is_named() {
    let outages = read(&failing("20.95,")).outages();
    assert_contains(
        &outages.last().unwrap().detail,
        "light of node has no reading for 60 of 160 rows",
    );
}

#[test]
fn night_a_door_and_a_coarse_sensor_are_not_stuck() {
    let cells = |now: &Moment| {
        let light = if now.row < 300 { now.light } else { 0.0 };
        let door = u8::from(now.row < 200 && now.row.is_multiple_of(3));
        let coarse = 20 + now.row / if now.row < 60 { 2 } else { 70 } % 9;
        format!("{light},{door},{coarse}")
    };
    assert_eq!(read(&table("light,door,temp", 900, cells)).outages(), []);
}

#[test]
fn a_live_input_that_turns_null_is_a_fault_and_its_time_is_not_judged() {
    let broker = Mosquitto::start();
    let scratch = trained_desk("temperature,illuminance,label", &["--node-name", "desk"]);
    let _collector = collect_from(&scratch, &broker);
    let publish = |light: &str| {
        broker.publish(
            "zigbee2mqtt/desk",
            format!(r#"{{"temperature":21,"illuminance":{light}}}"#),
        )
    };
    publish("430");
    wait_for_samples(&scratch, "desk", 1);
    scratch.run(&["upload", "--wait", "0s"]);
    publish("431");
    scratch.wait_until("an answer", |now| now.nodes[0].belief.is_some());

    publish("null");
    scratch.wait_until("the first miss", |now| now.nodes[0].values[1].is_none());
    scratch.run(&["label", "label", "occupied"]);
    (0..15).for_each(|_| publish("null"));
    let now = scratch.wait_until("the fault", |now| now.nodes[0].state == NodeState::Fault);
    assert_eq!(now.nodes[0].belief, None);
    let now = scratch.wait_until("no score", |now| now.nodes[0].score.is_none());
    assert_eq!((now.zones[0].score, now.room.score), (None, None));
    assert!(scratch.json(&["report"])["zones"][0]["accuracy"].is_null());

    publish("432");
    scratch.wait_until("its return", |now| {
        now.nodes[0].belief.is_some() && now.nodes[0].score.is_some()
    });
}
