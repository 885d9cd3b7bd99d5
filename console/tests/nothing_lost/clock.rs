//! A system's clock that is wrong, by libfaketime.

use std::fs;
use std::ops::Range;
use std::process::Command;

use tacit_lab::{Drawn, Event, Question, Response};
use tacit_recording::time::{HOUR, LabTime, MINUTE, SECOND};

use crate::common::broker::Mosquitto;
use crate::common::{Process, Scratch, assert_contains, wait_for, words};
use crate::{TOPIC, collect_topic, levels, publish, wait_for_link};

/// Its clock is off by `offset`, until [`set_clock`] says otherwise.
fn collect_with_clock(scratch: &Scratch, broker: &Mosquitto, offset: &str) -> Process {
    let library = Command::new("faketime")
        .args(["-m", "now", "printenv", "LD_PRELOAD"])
        .output();
    let library =
        String::from_utf8(library.expect("scripts/test installs faketime").stdout).unwrap();
    set_clock(scratch, offset);

    let mut command = scratch.command(&[
        "run",
        "--headless",
        "--mqtt",
        &broker.url(),
        "--topic",
        TOPIC,
    ]);
    command
        .env("LD_PRELOAD", library.trim())
        .env("FAKETIME_TIMESTAMP_FILE", scratch.path("offset"))
        .env("FAKETIME_NO_CACHE", "1")
        .env("FAKETIME_DONT_FAKE_MONOTONIC", "1");
    let mut collector = scratch.spawn_command(command);
    collector.wait_to_print("Collecting");
    wait_for_link(scratch);
    collector
}

fn set_clock(scratch: &Scratch, offset: &str) {
    scratch.write("offset.new", offset);
    fs::rename(scratch.path("offset.new"), scratch.path("offset")).unwrap();
}

fn wait_for_true_time(scratch: &Scratch) {
    scratch.wait_until("the true time", |now| {
        (now.now - LabTime::wall_clock()).abs() < 60 * SECOND
    });
}

/// As if the machine had been started again.
fn forget_uptime(scratch: &Scratch) {
    fs::remove_file(scratch.path("lab/.tacit/clock.json")).unwrap();
}

/// Gives the class of each sample.
#[track_caller]
fn check_all_is_within(scratch: &Scratch, since: LabTime) -> Vec<Option<String>> {
    let span: Range<LabTime> = since - SECOND..LabTime::wall_clock() + SECOND;
    let recording = scratch.recording();
    let times = &recording.nodes[0].times;
    let reports = scratch.lab().reports(LabTime::ALWAYS).unwrap();
    let of_reports = reports.iter().flat_map(|row| [row.time, row.heard]);
    let of_labels = recording.zones[0]
        .spans
        .iter()
        .flat_map(|span| [span.start, span.end]);
    for time in times.iter().copied().chain(of_reports).chain(of_labels) {
        assert!(span.contains(&time), "{time:?} is outside {span:?}");
    }
    let spans = recording.zones[0].along(times);
    spans.map(|span| Some(span?.class.to_string())).collect()
}

fn classes(letters: &str) -> Vec<Option<String>> {
    let class = |letter| match letter {
        'e' => Some("empty".to_owned()),
        'o' => Some("occupied".to_owned()),
        _ => None,
    };
    letters.chars().map(class).collect()
}

#[test]
fn a_run_on_a_wrong_clock_is_put_right_by_the_next() {
    for offset in ["+2h", "+1y", "-3d"] {
        let since = LabTime::wall_clock();
        let broker = Mosquitto::start();
        let scratch = Scratch::new();
        let _wrong = collect_with_clock(&scratch, &broker, offset);
        scratch.run(&["label", "occupied"]);
        publish(&scratch, &broker, 0..2);
        scratch.run(&["stop"]);

        let _right = collect_topic(&scratch, &broker);
        wait_for_true_time(&scratch);
        scratch.run(&["label", "empty"]);
        publish(&scratch, &broker, 2..4);
        scratch.run(&["stop"]);

        assert_eq!(levels(&scratch), [0., 1., 2., 3.]);
        assert_eq!(check_all_is_within(&scratch, since), classes("ooee"));
    }
}

#[test]
fn a_clock_that_is_set_while_collecting_is_put_right_and_the_label_runs_on() {
    let since = LabTime::wall_clock();
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let _collector = collect_with_clock(&scratch, &broker, "-5h");
    publish(&scratch, &broker, [0]);
    scratch.run(&["label", "occupied"]);
    publish(&scratch, &broker, [1]);

    set_clock(&scratch, "+0");
    wait_for_true_time(&scratch);
    publish(&scratch, &broker, [2]);
    scratch.run(&["stop"]);

    assert_eq!(check_all_is_within(&scratch, since), classes("-oo"));
    let reports = scratch.lab().reports(LabTime::ALWAYS).unwrap();
    let note = reports
        .iter()
        .find(|row| row.event == Event::Gap && row.detail.contains("put right"));
    assert_contains(&note.unwrap().detail, "behind");
}

#[test]
fn a_question_a_note_and_a_calibration_move_with_their_sample() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let _collector = collect_with_clock(&scratch, &broker, "-5h");
    scratch.run(&["label", "occupied"]);
    publish(&scratch, &broker, [1]);
    let recording = wait_for("the sample on the disk", || {
        Some(scratch.recording()).filter(|recording| !recording.nodes.is_empty())
    });
    let node = &recording.nodes[0];
    let moment = node.times[0];
    let question = Question {
        number: 1,
        asked: moment,
        zone: recording.zones[0].name.clone(),
        start: moment,
        end: moment + SECOND,
        believed: "empty".to_owned(),
        stands_for: None,
        drawn_until: moment,
        drawn: Drawn::Extra,
    };
    scratch.lab().add_questions(&[question]).unwrap();
    scratch.run(&["note", "new lamp"]);
    // A calibration begins on a whole second, before the correction and after it.
    scratch.wait_until("a later second", |now| now.now > moment + 2 * SECOND);
    let (name, channel) = (&node.name, &node.channels[0].name);
    scratch.run(&words(&format!(
        "calibration set {name} {channel} --gain 2 --from now"
    )));

    set_clock(&scratch, "+0");
    wait_for_true_time(&scratch);
    publish(&scratch, &broker, [3]);
    scratch.run(&["stop"]);

    let lab = scratch.lab();
    let labels = lab.labels().unwrap();
    let response = lab.questions().unwrap()[0].response(&labels, LabTime::wall_clock());
    assert_eq!(response, Response::Answered("occupied".into()));
    let mut recording = scratch.recording();
    lab.calibrate(&mut recording);
    let node = &recording.nodes[0];
    assert!(lab.notes().unwrap()[0].time >= node.times[0]);
    assert_eq!(node.channels[0].values, [1., 6.]);
}

#[test]
fn good_rows_keep_their_times_through_a_step_there_and_back() {
    let since = LabTime::wall_clock();
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let _collector = collect_with_clock(&scratch, &broker, "+0");
    scratch.run(&["label", "empty"]);
    publish(&scratch, &broker, [0]);
    for (level, offset) in (1..).zip(["+2h", "+0", "-1y", "+0"]) {
        set_clock(&scratch, offset);
        publish(&scratch, &broker, [level]);
        scratch.run(&["label", "empty"]);
    }
    wait_for_true_time(&scratch);
    scratch.run(&["stop"]);

    assert_eq!(levels(&scratch), [0., 1., 2., 3., 4.]);
    assert_eq!(check_all_is_within(&scratch, since), classes("eeeee"));
}

#[test]
fn rows_from_the_future_of_another_boot_are_set_aside() {
    let since = LabTime::wall_clock();
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let _first = collect_topic(&scratch, &broker);
    scratch.run(&["label", "empty"]);
    publish(&scratch, &broker, [0]);
    scratch.run(&["stop"]);

    forget_uptime(&scratch);
    let _wrong = collect_with_clock(&scratch, &broker, "+1y");
    scratch.run(&["label", "occupied"]);
    publish(&scratch, &broker, 1..3);
    scratch.run(&["stop"]);

    forget_uptime(&scratch);
    scratch.run(&["run", "--detach", "--trust-clock"]);
    wait_for_link(&scratch);
    publish(&scratch, &broker, [3]);
    scratch.run(&["stop"]);

    assert_eq!(levels(&scratch), [0., 3.]);
    assert_eq!(check_all_is_within(&scratch, since), classes("e-"));
    assert_contains(&scratch.run(&["inspect"]), "time is not known");
    assert_contains(&scratch.read("lab/untimed/labels.csv"), "occupied");
}

#[test]
fn a_lab_that_format_1_left_in_the_future_follows_the_clock_at_once() {
    let since = LabTime::wall_clock();
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let _ahead = collect_with_clock(&scratch, &broker, "+2h");
    publish(&scratch, &broker, [0]);
    scratch.run(&["stop"]);
    // So that the future holds more than a brief run.
    forget_uptime(&scratch);
    let _further_ahead = collect_with_clock(&scratch, &broker, "+3h");
    scratch.run(&["stop"]);

    forget_uptime(&scratch);
    let _collector = collect_topic(&scratch, &broker);
    publish(&scratch, &broker, [1]);
    assert_contains(&scratch.run(&["status"]), "now hold 1 row");
    scratch.run(&["stop"]);

    assert_eq!(levels(&scratch), [1.]);
    check_all_is_within(&scratch, since);
    let refusal = scratch.error(&["export", "-o", "lab/untimed/labels.csv", "--force"]);
    assert_contains(&refusal, "own files");
}

#[test]
fn a_reader_finds_times_put_right_and_a_typed_span_where_it_was() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let ago = |minutes: i64| {
        (LabTime::wall_clock() + 2 * HOUR - minutes * MINUTE)
            .timestamp()
            .to_string()
    };
    let [from, to] = [20, 10].map(ago);
    let _wrong = collect_with_clock(&scratch, &broker, "+2h");
    publish(&scratch, &broker, [0]);
    scratch.run(&["label", "empty", "--from", &from, "--to", &to]);
    scratch.run(&["stop"]);

    wait_for("the correction", || {
        scratch.run(&["inspect"]);
        let sampled = scratch.recording().nodes[0].times[0];
        (sampled < LabTime::wall_clock()).then_some(())
    });
    let span = &scratch.recording().zones[0].spans[0];
    assert_eq!(span.start.timestamp().to_string(), from);
}
