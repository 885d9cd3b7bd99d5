//! A collector that stands still, or cannot write, while messages come.

use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use tacit_lab::Event;
use tacit_recording::time::LabTime;

use crate::common::broker::Mosquitto;
use crate::common::{Process, Scratch, assert_contains, wait_for};
use crate::{TOPIC, levels, publish, wait_for_link};

const BUTTON: &str = "button";

fn collect_with_button(scratch: &Scratch, broker: &Mosquitto) -> Process {
    let url = broker.url();
    let collector = scratch.collect(&["--mqtt", &url, "--topic", TOPIC, "--label-topic", BUTTON]);
    wait_for_link(scratch);
    scratch.run(&["label", "empty"]);
    publish(scratch, broker, [0]);
    collector
}

fn control(collector: &Process, program: &str, args: &[&str]) {
    let process_id = collector.child.id().to_string();
    assert!(
        Command::new(program)
            .args(args)
            .arg(process_id)
            .status()
            .unwrap()
            .success()
    );
}

/// On a busy machine, some threads run on for a moment after the signal is sent.
fn stand_still(collector: &Process) {
    control(collector, "kill", &["-STOP"]);
    let threads = format!("/proc/{}/task", collector.child.id());
    wait_for("every thread to stop", || {
        let entries = fs::read_dir(&threads).unwrap().flatten();
        let mut states = entries.flat_map(|entry| fs::read_to_string(entry.path().join("status")));
        states
            .all(|state| state.contains("(stopped)"))
            .then_some(())
    });
}

fn classes_of_samples(scratch: &Scratch) -> Vec<String> {
    let recording = scratch.recording();
    let spans = recording.zones[0].along(&recording.nodes[0].times);
    spans.map(|span| span.unwrap().class.to_string()).collect()
}

#[test]
fn what_waited_through_a_pause_is_kept_apart_and_takes_no_label() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let collector = collect_with_button(&scratch, &broker);

    thread::sleep(Duration::from_millis(500));
    stand_still(&collector);
    broker.publish(TOPIC, "1");
    broker.publish(BUTTON, "occupied");
    broker.publish(TOPIC, "2");
    thread::sleep(Duration::from_millis(2_500));
    let woken = LabTime::wall_clock();
    control(&collector, "kill", &["-CONT"]);

    scratch.wait_until("what waited", |now| now.links[0].received == 3);
    thread::sleep(Duration::from_secs(1));
    publish(&scratch, &broker, [3]);
    scratch.run(&["stop"]);

    assert_eq!(levels(&scratch), [0., 3.]);
    assert_eq!(classes_of_samples(&scratch), ["empty", "occupied"]);
    assert_eq!(scratch.recording().zones[0].at(woken), None);

    let lab = scratch.lab();
    assert_eq!(lab.untimed_count(&lab.roster.nodes[0]).unwrap(), 2);
    let reports = lab.reports(LabTime::ALWAYS).unwrap();
    let gap = reports.iter().find(|row| row.event == Event::Gap).unwrap();
    assert_contains(&gap.detail, "stood still");
}

#[test]
fn a_button_s_labels_wait_for_a_full_disk_and_keep_their_times() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let collector = collect_with_button(&scratch, &broker);

    control(&collector, "prlimit", &["--fsize=50:unlimited", "--pid"]);
    for (level, class) in [(1, "occupied"), (2, "empty")] {
        // A label and a sample in one millisecond would have no order.
        thread::sleep(Duration::from_millis(5));
        broker.publish(BUTTON, class);
        publish(&scratch, &broker, [level]);
    }
    control(
        &collector,
        "prlimit",
        &["--fsize=unlimited:unlimited", "--pid"],
    );
    scratch.run(&["stop"]);

    assert_eq!(classes_of_samples(&scratch), ["empty", "occupied", "empty"]);
}
