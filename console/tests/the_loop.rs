//! Collect, label, train, upload and watch, through the real binary and a pseudo-terminal.

#![cfg(unix)]

mod common;

use common::{Process, Scratch, public_data};
use tacit::collector::Snapshot;
use tacit_lab::Event;
use tacit_recording::ReadOptions;
use tacit_recording::time::{LabTime, Length};
use tacit_sink::{NodeState, Upload};

#[test]
fn a_node_trained_on_one_office_week_reports_the_next_in_few_packets() {
    let Some(data) = public_data() else { return };
    let [first, second] =
        ["datatraining.txt", "datatest2.txt"].map(|name| data.join("office-occupancy").join(name));
    let scratch = Scratch::new();
    let mut sim = scratch.sim(
        "port",
        &[
            first.to_str().unwrap(),
            "--then",
            second.to_str().unwrap(),
            "--label",
            "Occupancy",
        ],
    );
    let _collector = scratch.collect(&["--serial", "port"]);
    sim.wait_to_print("Paused");
    scratch.run(&[
        "train",
        "--model",
        "svm",
        "--scheme",
        "on-change",
        "--features",
        "Temperature,Humidity,Light",
    ]);
    assert!(scratch.run(&["upload"]).contains("verified"));
    sim.wait_to_print("Finished");
    scratch.run(&["stop"]);

    let lab = scratch.lab();
    assert_eq!(
        lab.recording(LabTime::ALWAYS).unwrap().nodes[0].times.len(),
        8_143
    );
    // The truth comes from the file again, and the belief from the lab's reports.
    let (test, _) = tacit_recording::read(&[second], &ReadOptions::default()).unwrap();
    let times = &test.nodes[0].times;
    let mut answers = lab.reports(times[0]..LabTime::MAX).unwrap();
    answers.retain(|row| row.event.is_answer() || row.event == Event::Stale);
    let is_right = |&&time: &&LabTime| {
        let belief = answers
            .iter()
            .rfind(|row| row.heard <= time)
            .map(|row| row.class.as_str());
        belief == test.zones[0].at(time).map(|span| &*span.class)
    };
    let right = times.iter().filter(is_right).count();
    let changes = answers
        .iter()
        .filter(|row| matches!(row.event, Event::First | Event::Change))
        .count();
    println!(
        "right on {right} of {} samples, from {changes} change packets",
        times.len()
    );
    assert_eq!(times.len(), 9_752);
    assert!(
        right as f64 >= 0.985 * 9_752.0 && changes < 100,
        "{right} right from {changes} packets"
    );
}

/// The simulated room, paused after two days.
fn paused_room(scratch: &Scratch) -> (Process, Process) {
    let mut sim = scratch.sim(
        "port",
        &["--for", "3d", "--pause-after", "2d", "--speed", "max"],
    );
    let collector = scratch.collect(&["--serial", "port"]);
    sim.wait_to_print("Paused");
    (sim, collector)
}

#[test]
fn four_nodes_fall_silent_and_the_room_stays_right() {
    let scratch = Scratch::new();
    let (mut sim, _collector) = paused_room(&scratch);
    scratch.run(&["node", "set", "door", "--audit", "on"]);
    scratch.run(&["train"]);
    scratch.run(&["upload"]);
    sim.wait_to_print("Finished");

    let Snapshot {
        nodes,
        room,
        zones,
        simulated,
        ..
    } = scratch.client().snapshot().unwrap();
    assert!(simulated && zones.len() == 4);
    for node in &nodes {
        let traffic = node.traffic;
        assert!(
            node.entry.verified && traffic.sampled > 2_800 && traffic.scheme_packets() < 80,
            "{node:#?}"
        );
        assert!(node.score.unwrap().macro_f1 > 0.85, "{node:#?}");
        assert_eq!(
            node.state,
            if node.entry.name == "door" {
                NodeState::Auditing
            } else {
                NodeState::Quiet
            }
        );
        assert_eq!(
            (traffic.lost, traffic.repeats, traffic.disagreements),
            (0, 0, 0)
        );
    }
    assert!(nodes[0].traffic.audited > 2_800 && nodes[1].traffic.streamed == 0);
    assert!(room.score.unwrap().accuracy > 0.8, "{room:?}");

    scratch.run(&["upload", "window", "--rollback"]);
    assert_eq!(
        scratch.client().snapshot().unwrap().nodes[2].state,
        NodeState::Streaming
    );
    scratch.run(&["upload", "window", "--rollback"]);
    assert_eq!(
        scratch.client().snapshot().unwrap().nodes[2].running,
        nodes[2].running
    );
}

#[test]
fn an_upload_made_with_no_collector_happens_when_one_starts() {
    let scratch = Scratch::new();
    let (_sim, _collector) = paused_room(&scratch);
    scratch.run(&["stop"]);
    scratch.run(&["train", "--model", "lda"]);
    assert!(scratch.run(&["upload"]).contains("waits"));
    let _collector = scratch.collect(&[]);
    scratch.wait_until("four verified models", |now| {
        now.nodes
            .iter()
            .all(|node| node.entry.verified && node.upload == Upload::Done)
    });
}

#[test]
fn a_new_board_takes_the_name_zone_and_settings_of_the_one_that_it_replaces() {
    let scratch = Scratch::new();
    let _sim = scratch.sim("port", &["--live", "--nodes", "2", "--period", "50ms"]);
    let _collector = scratch.collect(&["--serial", "port"]);
    scratch.wait_until("two nodes", |now| {
        now.nodes
            .iter()
            .filter(|node| node.state == NodeState::Streaming)
            .count()
            == 2
    });
    scratch.run(&[
        "node",
        "set",
        "door",
        "--name",
        "front desk",
        "--zone",
        "hall",
        "--period",
        "80ms",
    ]);
    assert!(
        scratch
            .error(&["node", "set", "middle", "--name", "Front Desk"])
            .contains("another node")
    );

    scratch.run(&["node", "replace", "front desk", "middle"]);
    // Live nodes join in the order in which they are heard.
    let [old, new] =
        ["front desk", "middle"].map(|name| scratch.lab().roster.position(name).unwrap());
    let now = scratch.wait_until("the replacement", |now| {
        now.nodes[old].state == NodeState::Streaming && now.nodes[old].upload == Upload::Done
    });
    let place = &now.nodes[old].entry;
    assert_eq!(
        (place.zone.as_deref(), place.settings().unwrap().period),
        (Some("hall"), Length(80))
    );
    assert_eq!(now.nodes[new].state, NodeState::Retired);
    scratch.run(&["stop"]);
    let has_folder = |name| {
        scratch
            .folder()
            .join(format!("samples/{}-{name}", place.number))
            .exists()
    };
    assert!(has_folder("front_desk") && !has_folder("door"));
}
