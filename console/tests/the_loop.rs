//! Collect, label, train, upload and watch, through the real binary and a pseudo-terminal.

#![cfg(unix)]

mod common;

use common::{Process, Scratch, assert_contains, public_data, words};
use tacit_lab::{Event, ReportRow};
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{ReadOptions, Recording};
use tacit_sink::{NodeState, NodeView, Upload};

/// At how many of the recording's times the last of `answers` is the recording's label.
fn count_right(recording: &Recording, answers: &[ReportRow]) -> usize {
    let is_right = |time: LabTime| {
        let answer = answers.iter().rfind(|row| row.heard <= time);
        let belief = answer.map(|row| row.class.as_str());
        let truth = recording.zones[0].at(time).map(|span| &*span.class);
        belief == truth
    };
    let times = recording.nodes[0].times.iter();
    times.filter(|&&time| is_right(time)).count()
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn a_node_trained_on_one_office_week_reports_the_next_in_few_packets() {
    let office = public_data().join("office-occupancy");
    let first_week = office.join("datatraining.txt");
    let second_week = office.join("datatest2.txt");
    let replay = [
        first_week.to_str().unwrap(),
        "--then",
        second_week.to_str().unwrap(),
        "--label",
        "Occupancy",
    ];

    let scratch = Scratch::new();
    let mut sim = scratch.sim("port", &replay);
    let _collector = scratch.collect(&["--serial", "port"]);
    sim.wait_to_print("Paused");
    let train = "train --model svm --scheme on-change --features Temperature,Humidity,Light";
    scratch.run(&words(train));
    assert_contains(&scratch.run(&["upload"]), "verified");
    sim.wait_to_print("Finished");
    scratch.run(&["stop"]);
    let mut logged = scratch.recording();
    assert_eq!(logged.nodes[0].times.len(), 8_143 + 9_752);
    logged.drop_history();
    assert_eq!(logged.nodes[0].times.len(), 8_143);

    // The truth comes from the file again, and the belief from the lab's reports.
    let (truth, _) = tacit_recording::read(&[second_week], &ReadOptions::default()).unwrap();
    let times = &truth.nodes[0].times;
    assert_eq!(times.len(), 9_752);
    let mut answers = scratch.lab().reports(times[0]..LabTime::MAX).unwrap();
    answers.retain(|row| row.event.is_answer() || row.event == Event::Stale);

    let right = count_right(&truth, &answers);
    let changes = answers
        .iter()
        .filter(|row| matches!(row.event, Event::First | Event::Change))
        .count();
    println!("right on {right} of 9752 samples, from {changes} change packets");
    assert!(right as f64 >= 0.985 * 9_752.0);
    assert!(changes < 100);
}

/// Three days of the simulated room and its collector, paused after two.
fn paused_room(scratch: &Scratch) -> (Process, Process) {
    let mut sim = scratch.sim("port", &words("--for 3d --pause-after 2d --speed max"));
    let collector = scratch.collect(&["--serial", "port"]);
    sim.wait_to_print("Paused");
    (sim, collector)
}

#[track_caller]
fn assert_had_a_quiet_and_right_day(node: &NodeView) {
    assert!(node.entry.verified, "{node:#?}");
    assert!(node.traffic.sampled > 2_800, "{node:#?}");
    assert!(node.traffic.scheme_packets() < 80, "{node:#?}");
    assert!(node.score.unwrap().macro_f1 > Some(0.85), "{node:#?}");
    assert_eq!(node.traffic.lost, 0);
    assert_eq!(node.traffic.repeats, 0);
    assert_eq!(node.traffic.disagreements, 0);
}

#[test]
fn four_nodes_fall_silent_and_the_room_stays_right() {
    let scratch = Scratch::new();
    let (mut sim, _collector) = paused_room(&scratch);
    scratch.run(&["node", "set", "door", "--audit", "on"]);
    scratch.run(&["train"]);
    scratch.run(&["upload"]);
    sim.wait_to_print("Finished");

    let finished = scratch.snapshot();
    assert!(finished.simulated);
    assert_eq!(finished.zones.len(), 4);
    let room = &finished.room;
    assert!(room.score.unwrap().accuracy > 0.8, "{room:?}");
    for node in &finished.nodes {
        assert_had_a_quiet_and_right_day(node);
        if node.entry.name == "door" {
            assert_eq!(node.state, NodeState::Auditing);
            assert!(node.traffic.audited > 2_800);
        } else {
            assert_eq!(node.state, NodeState::Quiet);
            assert_eq!(node.traffic.streamed, 0);
        }
    }
    assert!(!scratch.run(&["status"]).contains("suspended"));

    let window = scratch.lab().roster.position("window").unwrap();
    scratch.run(&["upload", "window", "--rollback"]);
    assert_eq!(scratch.snapshot().nodes[window].state, NodeState::Streaming);
    scratch.run(&["upload", "window", "--rollback"]);
    let restored = &scratch.snapshot().nodes[window];
    assert_eq!(restored.running, finished.nodes[window].running);
}

#[test]
fn status_says_when_an_audit_is_suspended() {
    let scratch = Scratch::new();
    let mut sim = scratch.sim("port", &words("--nodes 1 --pause-after 2d --speed max"));
    let _collector = scratch.collect(&["--serial", "port"]);
    sim.wait_to_print("Paused");
    scratch.run(&["node", "set", "door", "--audit", "on"]);
    scratch.run(&["train", "--model", "lda"]);
    scratch.run(&["upload"]);
    scratch.wait_until("the audit", |now| now.nodes[0].traffic.audited > 0);

    // A new collector has missed the samples that the node's model remembers.
    scratch.run(&["stop"]);
    let _collector = scratch.collect(&[]);
    scratch.wait_until("the suspension", |now| {
        let door = &now.nodes[0];
        door.state == NodeState::Auditing && door.traffic.is_audit_suspended
    });
    assert_contains(&scratch.run(&["status"]), "audit suspended");
}

#[test]
fn an_upload_made_with_no_collector_happens_when_one_starts() {
    let scratch = Scratch::new();
    let _running = paused_room(&scratch);
    scratch.run(&["stop"]);
    scratch.run(&["train", "--model", "lda"]);
    assert_contains(&scratch.run(&["upload"]), "waits");

    let _collector = scratch.collect(&[]);
    scratch.wait_until("four verified models", |now| {
        let mut nodes = now.nodes.iter();
        nodes.all(|node| node.entry.verified && node.upload == Upload::Done)
    });
}

#[test]
fn a_new_board_takes_the_name_zone_and_settings_of_the_one_that_it_replaces() {
    let scratch = Scratch::new();
    let _sim = scratch.sim("port", &["--live", "--nodes", "2", "--period", "50ms"]);
    let _collector = scratch.collect(&["--serial", "port"]);
    scratch.wait_until("two nodes", |now| {
        let states = now.nodes.iter().map(|node| node.state);
        states.eq([NodeState::Streaming; 2])
    });
    let mut edit = words("node set door --zone hall --period 80ms");
    edit.extend(["--name", "front desk"]);
    scratch.run(&edit);
    let error = scratch.error(&["node", "set", "middle", "--name", "Front Desk"]);
    assert_contains(&error, "another node");

    scratch.run(&["node", "replace", "front desk", "middle"]);
    // Live nodes join in the order in which they are heard.
    let roster = scratch.lab().roster;
    let old = roster.position("front desk").unwrap();
    let new = roster.position("middle").unwrap();
    let replaced = scratch.wait_until("the replacement", |now| {
        now.nodes[old].state == NodeState::Streaming && now.nodes[old].upload == Upload::Done
    });
    let front_desk = &replaced.nodes[old].entry;
    assert_eq!(front_desk.zone.as_deref(), Some("hall"));
    let period = front_desk.settings().unwrap().period;
    assert_eq!(period, 80 * Length::MILLISECOND);
    assert_eq!(replaced.nodes[new].state, NodeState::Retired);

    scratch.run(&["stop"]);
    let samples = scratch.path("lab/samples");
    let number = front_desk.number;
    assert!(samples.join(format!("{number}-front_desk")).exists());
    assert!(!samples.join(format!("{number}-door")).exists());
}

#[test]
fn a_replay_plays_each_of_the_rows_that_share_a_time() {
    let scratch = Scratch::new();
    let rows = (0..12).map(|row| format!("2026-03-14T12:00:00.{:03}Z,{}\n", row / 2, row * row));
    scratch.write(
        "fast.csv",
        &format!("time,lux\n{}", String::from_iter(rows)),
    );
    let mut sim = scratch.sim("port", &["fast.csv"]);
    let _collector = scratch.collect(&["--serial", "port"]);
    sim.wait_to_print("Finished");
    scratch.run(&["stop"]);

    let squares = Vec::from_iter((0..12).map(|row| f64::from(row * row)));
    assert_eq!(scratch.recording().nodes[0].channels[0].values, squares);
}
