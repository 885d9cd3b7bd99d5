//! The exported ESP32 sketch, on stand-ins for its libraries, and what the console makes of its messages.

use std::process::Command;

use itertools::Itertools;
use serde_json::{Value, json};
use tacit_learn::{SavedModel, c_header};
use tacit_protocol::CLOCK_CHANNEL;
use tacit_recording::time::{LabTime, Length, SECOND};
use tacit_recording::{OwnLabel, payload_values};
use tacit_sink::{Arrived, LinkId, NodeState, Route, Sink};

use crate::bench::Console;
use crate::common::broker::Mosquitto;
use crate::common::{Scratch, words};
use crate::tmux::Tmux;
use crate::{assert_contains, wait_for_refusal};

const STAND_INS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mqtt/arduino");
const TOPIC: &str = "tacit-sketch/desk";

struct Board(Scratch);

impl Board {
    /// With the export of a model that has learned a room whose light is on while it is in use.
    fn new() -> Self {
        Self::trained(["empty", "occupied"], "--model lda --scheme on-change")
    }

    /// `labels` are those of the dark and of the lit room.
    fn trained(labels: [&str; 2], options: &str) -> Self {
        let mut log = String::from("time,light,occupancy\n");
        for minute in (0..2 * 1440).step_by(2) {
            let (day, hour) = (2 + minute / 1440, minute / 60 % 24);
            let (light, class) = match hour {
                9..17 => (400 + minute % 3, labels[1]),
                _ => (10 + minute % 3, labels[0]),
            };
            log += &format!(
                "2026-03-{day:02} {hour:02}:{:02},{light},{class}\n",
                minute % 60
            );
        }
        let scratch = Scratch::new();
        scratch.write("log.csv", &log);
        scratch.run(&words(&format!("train log.csv --save room.json {options}")));
        scratch.run(&words("export --c --esp32 --model room.json -o desk"));
        Self(scratch)
    }

    fn export_changed(&self, change: impl FnOnce(&mut SavedModel)) {
        let file: Value = serde_json::from_str(&self.0.read("room.json")).unwrap();
        let mut model = serde_json::from_value(file["nodes"][0]["model"].clone()).unwrap();
        change(&mut model);
        let export = c_header::export(&model, "desk").unwrap();
        self.0.write("desk/desk.h", &export.header);
        self.0.write("desk/desk.ino", &export.esp32_sketch);
    }

    /// Fills the sketch in first, as its user would.
    fn compile(&self, time_zone: &str) {
        let Self(scratch) = self;
        let sketch = scratch
            .read("desk/desk.ino")
            .replace("values[0] = ", "values[0] = light; // ")
            .replace(
                "TIME_ZONE[] = \"\"",
                &format!("TIME_ZONE[] = \"{time_zone}\""),
            );
        scratch.write("desk/desk.ino", &sketch);

        let compiled = Command::new("g++")
            .args(words(
                "-std=c++17 -Wall -Wextra -Wconversion -Werror -o board -I .",
            ))
            .args(["-I", STAND_INS, &format!("{STAND_INS}/main.cpp")])
            .current_dir(scratch.path(""))
            .output()
            .unwrap();
        assert!(
            compiled.status.success(),
            "{}",
            String::from_utf8_lossy(&compiled.stderr)
        );
    }

    /// Each payload, with the second at which it was published.
    fn live_through(&self, story: &str) -> Vec<(u32, String)> {
        let run = Command::new(self.0.path("board"))
            .args(words(story))
            .output()
            .unwrap();
        assert!(run.status.success());
        let printed = String::from_utf8(run.stdout).unwrap();
        let messages = printed.lines().map(|line| {
            let (second, payload) = line.split_once(&format!(" {TOPIC} ")).unwrap();
            (second.parse().unwrap(), payload.to_owned())
        });
        messages.collect()
    }
}

fn member(payload: &str, key: &str) -> Value {
    serde_json::from_str::<Value>(payload).unwrap()[key].clone()
}

#[test]
fn the_sketch_of_a_number_publishes_it_when_it_has_moved() {
    let board = Board::trained(
        ["0", "12"],
        "--label occupancy --number --model ridge --max-delay 0s",
    );
    board.compile("");
    let messages = board.live_through("light 10 until 130 light 11 until 250 light 400 until 400");
    let labels = messages.iter().map(|(_, payload)| member(payload, "label"));
    assert_eq!(labels.dedup().collect_vec(), ["0", "12"]);
}

#[test]
fn the_sketch_speaks_on_change_and_is_believed_as_a_quiet_node() {
    let board = Board::new();
    board.compile("");
    let messages = board.live_through(
        "light 10 until 400 light 400 until 500 light nan until 800 light 400 until 900",
    );
    let seconds: Vec<_> = messages.iter().map(|&(second, _)| second).collect();
    // One missed sample, at 600, is no fault yet.
    assert_eq!(seconds, [10, 310, 480, 720, 840]);
    assert_eq!(
        messages[1].1,
        r#"{"label":"empty","heartbeat_s":300,"samples":2}"#
    );

    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let _collector = scratch.collect(&["--mqtt", &broker.url(), "--topic", "tacit-sketch/#"]);
    scratch.run(&["zone", "set", "room"]);
    scratch.wait_until("the link", |now| now.links[0].is_up);
    scratch.run(&["label", "occupied"]);

    let expected = [
        (NodeState::Quiet, Some("empty"), "its own model"),
        (NodeState::Quiet, Some("empty"), "quiet"),
        (NodeState::Quiet, Some("occupied"), "desk"),
        (NodeState::Fault, None, "no reading from light"),
        (NodeState::Quiet, Some("occupied"), "quiet"),
    ];
    for (sent, ((_, payload), (state, class, shown))) in (1..).zip(messages.iter().zip(expected)) {
        broker.publish(TOPIC, payload);
        let now = scratch.wait_until("the message", |now| now.links[0].received == sent);
        assert_eq!(
            (now.nodes[0].state, now.nodes[0].belief.as_deref()),
            (state, class)
        );
        assert_eq!(now.zones[0].belief.as_deref(), class);
        assert_contains(&scratch.run(&["status"]), shown);
    }

    let tmux = Tmux::start(&scratch, (150, 40), &["run"]);
    tmux.wait_to_show("sends only labels");
    tmux.press(&["Tab", "Tab", "Tab"]);
    let live = tmux.wait_to_show("5 of 8 packets");
    assert_contains(&live, "5 sent where streaming sends 8");
    tmux.wait_to_show("no reading from light");

    broker.publish(TOPIC, r#"{"label":"empty","heartbeat_s":"soon"}"#);
    wait_for_refusal(&scratch, "`heartbeat_s` must be");

    scratch.run(&["stop"]);
    let report = scratch.json(&["report"]);
    assert!(report["zones"][0]["accuracy"].as_f64().unwrap() > 0.0);
    let packets = &report["nodes"][0]["packets"];
    assert_eq!([&packets["changes"], &packets["heartbeats"]], [4, 1]);
}

#[test]
fn the_sketch_repeats_itself_after_an_outage_and_tells_the_model_of_the_pause() {
    let board = Board::new();
    board.compile("");
    let messages = board.live_through("light 10 until 20 outage 1000 light nan until 1030");
    let faults: Vec<_> = messages
        .iter()
        .map(|(second, payload)| (*second, member(payload, "fault")))
        .collect();
    // Without a pause, the first missed sample would have kept the label.
    assert_eq!(
        faults,
        [
            (10, Value::Null),
            (1020, Value::Null),
            (1021, json!("light"))
        ]
    );
}

#[test]
fn the_sketch_gives_the_model_the_time_once_it_has_a_zone() {
    let board = Board::new();
    let labels_until_noon = |time_zone| {
        board.export_changed(|model| {
            // One split: the second class after Monday 09:29.
            let tree = [0, 1, 1, 7, 0, 2, 0x02, 0x39, 1, 0, 0xE0, 0xA0];
            model.program = [&[2, 2, 0x32, 2, 0, 0, 1, CLOCK_CHANNEL][..], &tree].concat();
        });
        board.compile(time_zone);
        let mut labels = Vec::new();
        for (second, payload) in board.live_through("light 10 until 43200") {
            labels.push((second / 60, member(&payload, "label")));
        }
        labels.dedup_by_key(|(_, label)| label.clone());
        labels
    };
    assert_eq!(
        labels_until_noon("UTC0"),
        [(0, json!("empty")), (9 * 60 + 30, json!("occupied"))]
    );
    assert_eq!(labels_until_noon(""), [(0, json!("empty"))]);
}

#[test]
fn the_sketch_needs_a_folder() {
    let error = Scratch::new().error(&words("export --c --esp32 -o desk.h"));
    assert_contains(&error, "need a folder");
}

#[test]
fn awkward_names_stay_text_in_the_sketch_and_its_messages() {
    let awkward = "*/ \"a\\\" ??/\n#error é1 \u{1b} model_ %s \\";
    let board = Board::new();
    board.export_changed(|model| {
        model.classes[0] = awkward.into();
        model.inputs[0].name = awkward.into();
    });
    board.compile("");

    let messages = board.live_through("light 10 until 20 light nan until 250");
    assert_eq!(member(&messages[0].1, "label"), awkward);
    assert_eq!(member(&messages[1].1, "fault"), awkward);
}

fn hear(console: &mut Console, class: &str) {
    let label = OwnLabel {
        class: Some(class.to_owned()),
        failed_sensor: None,
        heartbeat: Length::seconds(7_200),
        samples: 1,
    };
    let route = Route {
        link: LinkId(0),
        address: "device".into(),
    };
    console.with_sink(|sink, context| {
        sink.hear_own_label(
            context,
            route,
            "device",
            label,
            Arrived::at(context.now.lab),
        );
    });
}

fn state_after(console: &mut Console, seconds: i64) -> NodeState {
    console.now += Length::seconds(seconds);
    console.with_sink(Sink::tick);
    console.view().state
}

#[test]
fn a_sketch_is_stale_only_once_its_own_heartbeat_is_overdue() {
    let mut console = Console::new(LabTime::UNIX_EPOCH);
    for class in ["empty", "occupied"] {
        console.now += SECOND;
        hear(&mut console, class);
    }
    // A quarter more than the heartbeat, and 30 s.
    assert_eq!(state_after(&mut console, 9_030), NodeState::Quiet);
    assert_eq!(state_after(&mut console, 1), NodeState::Stale);
    assert_eq!(console.view().belief, None);

    hear(&mut console, "occupied");
    assert_eq!(console.view().belief.as_deref(), Some("occupied"));

    // It is given a sketch that streams.
    assert_eq!(state_after(&mut console, 9_031), NodeState::Stale);
    console.hear_values(console.now, &payload_values("light:3"));
    assert_eq!(console.view().state, NodeState::Streaming);
}

#[test]
fn a_class_that_the_zone_lacks_is_pointed_out_and_made_harmless() {
    let mut console = Console::new(LabTime::UNIX_EPOCH);
    hear(&mut console, "=party\u{1b}");
    assert_contains(&console.view().trouble.unwrap(), "`_party_` is no class of");
    hear(&mut console, "Occupied");
    assert_eq!(console.view().trouble, None);
}
