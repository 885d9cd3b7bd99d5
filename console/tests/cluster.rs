//! `tacit cluster` on files, on a lab, and on points from a real Mosquitto.

mod common;

use common::broker::Mosquitto;
use common::{Process, Scratch, assert_contains, wait_for, words};
use rumqttc::Publish;
use serde_json::Value;
use tacit_recording::time::HOUR;
use tacit_recording::{Origin, Span};

const TOPIC: &str = "date/celsius";

/// `day.csv` has a row a minute. It is dark and cool, but bright and warm from 09:00 to 12:00 and
/// from 13:00 to 17:00.
fn with_day() -> Scratch {
    let mut text = "time,light,temperature\n".to_owned();
    for hour in 0..24 {
        let is_busy = matches!(hour, 9..=11 | 13..=16);
        let lux = if is_busy { 400 } else { 10 };
        let degrees = if is_busy { 24 } else { 19 };
        for minute in 0..60 {
            let light = lux + minute % 3;
            let tenths = minute % 5;
            text += &format!("2026-03-02T{hour:02}:{minute:02}:00Z,{light},{degrees}.{tenths}\n");
        }
    }
    let scratch = Scratch::new();
    scratch.write("day.csv", &text);
    scratch
}

fn centres(json: &Value) -> Vec<Vec<f64>> {
    serde_json::from_value(json["centres"].clone()).unwrap()
}

fn labelled_spans(scratch: &Scratch) -> Vec<Span> {
    let zones = scratch.recording().zones;
    zones.into_iter().flat_map(|zone| zone.spans).collect()
}

#[test]
fn centres_are_in_the_files_units_and_the_order_of_the_features() {
    let scratch = with_day();
    let command = "cluster day.csv --features temperature,light -k auto --svg day.svg";
    let json = scratch.json(&words(command));

    let mut found = centres(&json);
    found.sort_by(|a, b| a[0].total_cmp(&b[0]));
    for (centre, [temperature, light]) in found.iter().zip([[19.2, 11.0], [24.2, 401.0]]) {
        assert!((centre[0] - temperature).abs() < 0.02, "{centre:?}");
        assert!((centre[1] - light).abs() < 1.0, "{centre:?}");
    }
    assert_eq!(json["k"], 2);
    assert_eq!(json["timeline"].as_array().unwrap().len(), 5);
    assert!(json["bytes"].as_u64().unwrap() <= 768);
    assert_contains(&scratch.read("day.svg"), "2 clusters of 1440 samples");
}

#[test]
fn what_cannot_be_clustered_held_or_drawn_is_refused() {
    let scratch = with_day();
    for (options, expected) in [
        ("--features light -k 7", "at most 6"),
        ("--method window --board atmega", "holds at most 81 points"),
        ("--method window -W 400 --board ESP32-C3", "at most 337"),
        ("--board uno", "atmega328p, esp32-c3"),
        ("--svg day.csv", "End it in .svg"),
        ("--svg day.svg --plot noise", "noise"),
    ] {
        let error = scratch.error(&words(&format!("cluster day.csv {options}")));
        assert_contains(&error, expected);
    }
}

#[test]
fn a_named_cluster_becomes_labels_that_say_where_they_came_from() {
    let scratch = with_day();
    scratch.run(&["init"]);
    scratch.run(&["import", "day.csv", "--node-name", "desk"]);
    scratch.run(&["node", "set", "desk", "--zone", "study"]);
    let found = centres(&scratch.json(&["cluster", "-k", "2"]));
    let bright = found.iter().position(|centre| centre[0] > 200.0).unwrap();

    let propose = format!("cluster -k 2 --name {bright}=occupied");
    let json = scratch.json(&words(&propose));
    assert_eq!(json["proposed"].as_array().unwrap().len(), 2);
    assert_eq!(labelled_spans(&scratch), []);

    let json = scratch.json(&words(&format!("{propose} --accept --reject 1 --store")));
    let spans = labelled_spans(&scratch);
    assert_eq!(spans.len(), 1, "{spans:?}");
    assert_eq!(&*spans[0].class, "occupied");
    assert_eq!(spans[0].origin, Origin::Cluster);
    assert_eq!(spans[0].end - spans[0].start, 4 * HOUR);

    let lab = scratch.lab();
    let id = lab.roster.node("desk").unwrap().trained.clone().unwrap();
    assert_eq!(json["model"], id);
    assert_eq!(lab.model(&id).unwrap().model.classes[bright], "occupied");
}

/// A point to a line, drawn as Cérin and Sow's publisher draws them.
fn random_points(count: usize) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut lines = String::new();
    for _ in 0..count {
        let x = random.u32(1..=10_000_000);
        let y = random.u32(1..=10_000_000);
        lines += &format!("{x},{y}\n");
    }
    lines
}

/// Mosquitto would otherwise drop what a busy reader has not taken yet.
fn lossless_broker() -> Mosquitto {
    Mosquitto::start_with(|_| "allow_anonymous true\nmax_queued_messages 0".to_owned())
}

fn start_clustering(scratch: &Scratch, broker: &Mosquitto, options: &[&str]) -> Process {
    let url = broker.url();
    let command = ["cluster", "--json", "--mqtt", &url, "--topic", TOPIC];
    let mut process = scratch.spawn(&[&command, options].concat());
    process.wait_to_print("Listening");
    process
}

fn final_report(mut process: Process) -> Value {
    let status = wait_for("the run to end", || process.child.try_wait().unwrap());
    let printed = process.printed();
    assert!(status.success(), "{printed}");
    assert!(!printed.contains("Warning"), "{printed}");

    let json_start = printed.find("{\n").unwrap();
    serde_json::from_str(&printed[json_start..]).unwrap()
}

fn payload(message: &Publish) -> Value {
    serde_json::from_slice(&message.payload).unwrap()
}

fn run_the_slides_set_up(scratch: &Scratch, options: &[&str]) {
    let broker = lossless_broker();
    let published = broker.listen("date/celsius/centres");
    let process = start_clustering(scratch, &broker, options);

    broker.publish_with(TOPIC, &["-l"], random_points(12_256).as_bytes());
    published.wait_for("centres on the way", |message| {
        payload(message)["final"] == false
    });
    broker.publish(TOPIC, "0.0,0.0");
    broker.publish("final/final", "data1.csv,copy.csv");

    // A fed node takes a round trip for each point, which is slow on a busy machine. So each
    // message has its own deadline.
    let mut last = Value::Null;
    while last["final"] != true {
        last = payload(&published.wait_for("more centres", |_| true));
    }

    let report = final_report(process);
    assert_eq!(report["rows"], 12_256);
    assert_eq!(report["skipped"], 0);
    let error_ratio = report["quality"]["ratio"].as_f64().unwrap();
    assert!(error_ratio <= 1.06, "{report}");
    assert_eq!(centres(&last), centres(&report));

    let coordinates = centres(&report).concat();
    assert_eq!(coordinates.len(), 10);
    for coordinate in coordinates {
        assert!((1e6..9e6).contains(&coordinate), "{report}");
    }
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

    let error = scratch.error(&["cluster", "--topic", TOPIC, "--feed", name]);
    assert_contains(&error, "--fed on");

    // With --topic there is no SOURCE, so --period is taken in a lab too.
    scratch.run(&["node", "set", name, "--fed", "on"]);
    let options = ["--end-markers", "--feed", name, "--period", "1s"];
    run_the_slides_set_up(&scratch, &options);
}

#[test]
fn zero_is_a_reading_unless_end_markers_are_asked_for() {
    let scratch = Scratch::new();
    let broker = lossless_broker();
    broker.publish_with(TOPIC, &["-s", "-r"], b"77,77");
    let process = start_clustering(&scratch, &broker, &["-k", "2", "--count", "3"]);
    broker.publish("final/final", "data1.csv");
    broker.publish_with(TOPIC, &["-l"], b"0.0,0.0\nhello\n1,2,3\n10,20\n0,0\n");

    let report = final_report(process);
    assert_eq!(report["rows"], 3);
    assert_eq!(report["skipped"], 2);
    let rounded = centres(&report).concat().into_iter().map(f64::round);
    assert_eq!(Vec::from_iter(rounded), [0.0, 0.0, 10.0, 20.0]);
}
