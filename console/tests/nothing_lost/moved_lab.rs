//! A lab that is moved, deleted or out of space while it collects.

use std::fs;

use tacit_lab::Lab;
use tacit_recording::time::LabTime;

use crate::common::broker::Mosquitto;
use crate::common::{Scratch, assert_contains, wait_for};
use crate::{collect_topic, publish, wait_for_link};

#[test]
fn a_collector_follows_its_lab_to_a_new_name() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let _collector = collect_topic(&scratch, &broker);
    publish(&scratch, &broker, 0..3);

    let moved = Scratch::new();
    fs::rename(scratch.folder(), moved.folder()).unwrap();
    moved.run(&["label", "occupied"]);
    wait_for_link(&moved);
    publish(&moved, &broker, 3..5);
    moved.run(&["stop"]);

    assert!(!scratch.folder().exists());
    let recording = moved.recording();
    assert_eq!(recording.nodes[0].channels[0].values, [0., 1., 2., 3., 4.]);
    assert_eq!(recording.zones[0].spans.len(), 1);
}

#[test]
fn a_collector_ends_with_its_lab_and_leaves_a_new_one_alone() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let mut collector = collect_topic(&scratch, &broker);
    publish(&scratch, &broker, 0..3);

    wait_for("the removal", || fs::remove_dir_all(scratch.folder()).ok());
    scratch.run(&["init"]);
    let status = wait_for("its end", || collector.child.try_wait().unwrap());
    assert!(!status.success());
    assert_contains(&collector.printed(), "has been deleted");

    let new_lab = Lab::open(&scratch.folder()).unwrap();
    assert!(new_lab.roster.nodes.is_empty());
    assert!(new_lab.reports(LabTime::ALWAYS).unwrap().is_empty());
}

#[test]
fn a_collector_whose_private_folder_is_deleted_goes_on() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let _collector = collect_topic(&scratch, &broker);
    fs::remove_dir_all(scratch.path("lab/.tacit")).unwrap();

    let address = scratch.path("lab/.tacit/collector.json");
    wait_for("its address", || address.exists().then_some(()));
    publish(&scratch, &broker, 0..3);
    assert_eq!(scratch.run(&["stop"]), "Stopped.\n");
    assert_eq!(scratch.recording().nodes[0].times.len(), 3);
}

#[test]
fn a_start_in_the_background_names_a_full_disk() {
    let scratch = Scratch::new();
    scratch.run(&["init"]);
    let log = scratch
        .lab()
        .private_folder()
        .unwrap()
        .join("collector.log");
    std::os::unix::fs::symlink("/dev/full", log).unwrap();
    assert_contains(&scratch.error(&["run", "--detach"]), "No space left");
}
