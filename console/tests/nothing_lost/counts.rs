//! Commands count all that was heard.

use crate::common::broker::Mosquitto;
use crate::common::{Scratch, wait_for};
use crate::{collect_topic, publish};

fn streamed(scratch: &Scratch) -> u64 {
    let report = scratch.json(&["report"]);
    report["nodes"][0]["packets"]["streamed"].as_u64().unwrap()
}

#[test]
fn a_report_counts_a_topic_s_samples_live_and_across_stops_and_kills() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let _stopped = collect_topic(&scratch, &broker);
    publish(&scratch, &broker, 0..5);
    assert_eq!(streamed(&scratch), 5);
    publish(&scratch, &broker, 5..7);
    scratch.run(&["stop"]);
    assert_eq!(streamed(&scratch), 7);

    let killed = collect_topic(&scratch, &broker);
    publish(&scratch, &broker, 7..10);
    wait_for("the rows", || {
        (scratch.recording().nodes[0].times.len() == 10).then_some(())
    });
    drop(killed);
    assert_eq!(streamed(&scratch), 10);
}

#[test]
fn a_command_on_a_live_lab_sees_the_very_last_sample() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let _collector = collect_topic(&scratch, &broker);
    for level in 1..=5 {
        publish(&scratch, &broker, [level]);
        let rows = scratch.run(&["export"]).lines().count() - 1;
        assert_eq!(rows, level as usize);
    }
}
