//! `tacit cluster` on files, on a lab, and on points from a real Mosquitto.

mod common;

use std::fs;

use common::broker::Mosquitto;
use common::{Process, Scratch, wait_for};
use serde_json::Value;
use tacit_recording::Origin;
use tacit_recording::time::{HOUR, LabTime};

const TOPIC: &str = "date/celsius";

/// A day of minutes: dark and cool, but bright and warm from 09:00 to 12:00 and from 13:00 to 17:00.
fn write_day(scratch: &Scratch) {
    let row = |minute: u32| {
        let is_busy = matches!(minute / 60, 9..=11 | 13..=16);
        let (light, warmth) = if is_busy { (400, 24) } else { (10, 19) };
        let (hour, minute) = (minute / 60, minute % 60);
        format!(
            "2026-03-02T{hour:02}:{minute:02}:00Z,{},{warmth}.{}\n",
            light + minute % 3,
            minute % 5
        )
    };
    let rows: String = (0..1_440).map(row).collect();
    fs::write(
        scratch.path("day.csv"),
        format!("time,light,temperature\n{rows}"),
    )
    .unwrap();
}

fn centres(json: &Value) -> Vec<Vec<f64>> {
    serde_json::from_value(json["centres"].clone()).unwrap()
}

#[test]
fn centres_are_in_the_files_units_and_the_order_of_the_features() {
    let scratch = Scratch::new();
    write_day(&scratch);
    let command = ["cluster", "day.csv", "--features", "temperature,light"];
    let json = scratch.json(&[&command[..], &["-k", "auto", "--svg", "day.svg"]].concat());
    let mut found = centres(&json);
    found.sort_by(|a, b| a[0].total_cmp(&b[0]));
    for (centre, expected) in found.iter().zip([[19.2, 11.0], [24.2, 401.0]]) {
        assert!(
            (centre[0] - expected[0]).abs() < 0.02 && (centre[1] - expected[1]).abs() < 1.0,
            "{centre:?}"
        );
    }
    assert_eq!(
        (&json["k"], json["timeline"].as_array().unwrap().len()),
        (&2.into(), 5)
    );
    assert!(json["bytes"].as_u64().unwrap() <= 768);
    assert!(
        fs::read_to_string(scratch.path("day.svg"))
            .unwrap()
            .contains("2 clusters of 1440 samples")
    );

    let refusal = |options: &[&str]| scratch.error(&[&["cluster", "day.csv"], options].concat());
    assert!(refusal(&["--features", "light", "-k", "7"]).contains("at most 6"));
    assert!(
        refusal(&["--method", "window", "--board", "atmega"]).contains("holds at most 81 points")
    );
    assert!(refusal(&["--svg", "day.csv"]).contains("End it in .svg"));
}

#[test]
fn a_named_cluster_becomes_labels_that_say_where_they_came_from() {
    let scratch = Scratch::new();
    write_day(&scratch);
    scratch.run(&["init"]);
    scratch.run(&["import", "day.csv", "--node-name", "desk"]);
    scratch.run(&["node", "set", "desk", "--zone", "study"]);
    let bright = centres(&scratch.json(&["cluster", "-k", "2"]))
        .iter()
        .position(|centre| centre[0] > 200.0)
        .unwrap();
    let command = [
        "cluster",
        "-k",
        "2",
        "--name",
        &format!("{bright}=occupied"),
    ];
    assert_eq!(
        scratch.json(&command)["proposed"].as_array().unwrap().len(),
        2
    );
    let spans = || {
        let zones = scratch.lab().recording(LabTime::ALWAYS).unwrap().zones;
        Vec::from_iter(zones.into_iter().flat_map(|zone| zone.spans))
    };
    assert_eq!(spans(), []);

    let json = scratch.json(&[&command[..], &["--accept", "--reject", "1", "--store"]].concat());
    let [span] = &spans()[..] else {
        panic!("{:?}", spans())
    };
    assert_eq!(
        (&*span.class, span.origin, span.end - span.start),
        ("occupied", Origin::Cluster, 4 * HOUR)
    );
    let lab = scratch.lab();
    let id = lab.roster.node("desk").unwrap().trained.clone().unwrap();
    assert_eq!(json["model"], id);
    assert_eq!(lab.model(&id).unwrap().model.classes[bright], "occupied");
}

/// As the slides' publisher draws them.
fn points(count: usize) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count)
        .map(|_| {
            format!(
                "{},{}\n",
                random.u32(1..=10_000_000),
                random.u32(1..=10_000_000)
            )
        })
        .collect()
}

/// Mosquitto would otherwise drop what a busy reader has not taken yet.
fn broker() -> Mosquitto {
    Mosquitto::start_with(|_| "allow_anonymous true\nmax_queued_messages 0".to_owned())
}

fn listen(scratch: &Scratch, broker: &Mosquitto, options: &[&str]) -> Process {
    let url = broker.url();
    let mut process = scratch.spawn(
        &[
            &["cluster", "--json", "--mqtt", &url, "--topic", TOPIC],
            options,
        ]
        .concat(),
    );
    process.wait_to_print("Listening");
    process
}

fn result(mut process: Process) -> Value {
    let status = wait_for("the run to end", || process.child.try_wait().unwrap());
    let printed = process.printed();
    assert!(
        status.success() && !printed.contains("Warning"),
        "{printed}"
    );
    serde_json::from_str(&printed[printed.find("{\n").unwrap()..]).unwrap()
}

fn run_the_slides_set_up(scratch: &Scratch, options: &[&str]) {
    let broker = broker();
    let (heard, process) = (
        broker.listen("date/celsius/centres"),
        listen(scratch, &broker, options),
    );
    broker.publish_with(TOPIC, &["-l"], points(12_256).as_bytes());
    let state =
        |message: &rumqttc::Publish| serde_json::from_slice::<Value>(&message.payload).unwrap();
    heard.wait_for("centres on the way", |message| {
        state(message)["final"] == false
    });
    broker.publish(TOPIC, "0.0,0.0");
    broker.publish("final/final", "data1.csv,copy.csv");

    // A fed node takes a round trip for each point, which is slow on a busy machine. Each step has its own deadline.
    let mut last = Value::Null;
    while last["final"] != true {
        last = state(&heard.wait_for("more centres", |_| true));
    }
    let json = result(process);
    assert_eq!(
        (&json["rows"], &json["skipped"]),
        (&12_256.into(), &0.into())
    );
    assert!(json["quality"]["ratio"].as_f64().unwrap() <= 1.06, "{json}");
    assert_eq!(centres(&last), centres(&json));
    let values = centres(&json).concat();
    assert!(
        values.len() == 10 && values.iter().all(|value| (1e6..9e6).contains(value)),
        "{values:?}"
    );
}

#[test]
fn the_console_clusters_the_slides_points() {
    run_the_slides_set_up(&Scratch::new(), &["--end-markers"]);
}

#[test]
fn a_fed_node_clusters_the_slides_points() {
    let scratch = Scratch::new();
    scratch.run(&["init"]);
    let _sim = scratch.sim("port", &["--live", "--nodes", "1"]);
    let _collector = scratch.collect(&["--serial", "port"]);
    let joined = scratch.wait_until("the node", |now| {
        now.nodes.iter().any(|node| node.entry.settings().is_some())
    });
    let name = &joined.nodes[0].entry.name;
    assert!(
        scratch
            .error(&["cluster", "--topic", TOPIC, "--feed", name])
            .contains("--fed on")
    );
    scratch.run(&["node", "set", name, "--fed", "on"]);
    run_the_slides_set_up(&scratch, &["--end-markers", "--feed", name]);
}

#[test]
fn zero_is_a_reading_unless_end_markers_are_asked_for() {
    let (scratch, broker) = (Scratch::new(), broker());
    broker.publish_with(TOPIC, &["-s", "-r"], b"77,77");
    let process = listen(&scratch, &broker, &["-k", "2", "--count", "3"]);
    broker.publish("final/final", "data1.csv");
    broker.publish_with(TOPIC, &["-l"], b"0.0,0.0\nhello\n1,2,3\n10,20\n0,0\n");
    let json = result(process);
    assert_eq!((&json["rows"], &json["skipped"]), (&3.into(), &2.into()));
    let rounded = centres(&json).concat().into_iter().map(f64::round);
    assert_eq!(Vec::from_iter(rounded), [0.0, 0.0, 10.0, 20.0]);
}
