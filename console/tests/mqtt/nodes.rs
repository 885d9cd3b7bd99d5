//! Our own nodes on a broker that fails, and that others can use.

use std::fs;
use std::process::Command;

use tacit_lab::Event;
use tacit_link::mqtt::secrets;
use tacit_net::cipher::ENVELOPE_BYTES;
use tacit_recording::time::LabTime;
use tacit_sink::{NodeState, Upload};

use crate::common::broker::Mosquitto;
use crate::common::{Process, Scratch};
use crate::{assert_contains, start_stand_ins, wait_for_nodes, wait_for_refusal};

const TWO_LIVE_NODES: &str = "--live --nodes 2 --period 50ms";

fn send_signal(process: &Process, signal: &str) {
    let status = Command::new("kill")
        .args([signal, &process.child.id().to_string()])
        .status();
    assert!(status.unwrap().success());
}

#[test]
fn the_whole_loop_outlasts_a_broker_killed_during_collection_and_during_an_upload() {
    const SAMPLES_IN_A_DAY: usize = 720;
    const HISTORY_IN_SIX_HOURS: usize = 180;

    let mut broker = Mosquitto::start();
    let scratch = Scratch::new();
    let options = "--for 30h --pause-after 1d --period 2m --speed max";
    let mut stand_ins = start_stand_ins(&scratch, &broker.url(), options);
    let _collector = scratch.collect(&["--mqtt", &broker.url()]);
    scratch.wait_until("some samples", |now| now.links[0].received > 200);

    broker.kill();
    let outage = scratch.wait_until("the outage", |now| !now.links[0].is_up);
    assert_contains(&outage.alerts[0], &broker.url());
    broker.restart();
    stand_ins.wait_to_print("Paused");
    scratch.run(&["train", "--model", "qda"]);

    // With the stand-ins held, the broker dies with the first chunks under way.
    send_signal(&stand_ins, "-STOP");
    scratch.run(&["upload", "--wait", "0s"]);
    for node in scratch.client().snapshot().unwrap().nodes {
        assert_ne!(node.upload, Upload::Done);
    }
    broker.restart();
    send_signal(&stand_ins, "-CONT");
    scratch.wait_until("verified models", |now| {
        now.nodes.iter().all(|node| node.entry.verified)
    });
    stand_ins.wait_to_print("Finished");
    wait_for_nodes(&scratch, 4, NodeState::Quiet);
    scratch.run(&["stop"]);

    for node in scratch.lab().recording(LabTime::ALWAYS).unwrap().nodes {
        // A node that takes on a model also takes a sample at once.
        let rows = SAMPLES_IN_A_DAY + HISTORY_IN_SIX_HOURS;
        assert!((rows..=rows + 1).contains(&node.times.len()));
    }
}

#[test]
fn forgeries_and_replays_are_refused_even_by_a_console_that_has_restarted() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let spy = broker.listen("tacit/+/up/+");
    let _collector = scratch.collect(&["--mqtt", &broker.url()]);
    let stand_ins = start_stand_ins(&scratch, &broker.url(), TWO_LIVE_NODES);
    scratch.wait_until("samples", |now| now.links[0].received > 50);
    drop(stand_ins);
    let before = wait_for_nodes(&scratch, 2, NodeState::Offline);
    let overheard: Vec<_> = spy.messages().collect();
    assert!(overheard.len() > 50);
    for message in &overheard {
        assert_eq!(message.payload.len(), ENVELOPE_BYTES);
        assert!(!String::from_utf8_lossy(&message.payload).contains("window"));
    }

    // The forgery goes last, so its refusal shows that the console has seen all the rest.
    let mut forged = overheard[20].payload.to_vec();
    forged[30] ^= 1;
    let replay_and_forge = || {
        spy.replay(&overheard);
        spy.publish(&overheard[20].topic, &forged);
        wait_for_refusal(&scratch, "not sealed")
    };

    let after = replay_and_forge();
    assert_eq!(after.links[0].received, before.links[0].received);
    assert_eq!(after.nodes[0].state, NodeState::Offline);

    scratch.run(&["stop"]);
    let _collector = scratch.collect(&[]);
    scratch.wait_until("the broker", |now| now.links[0].is_up);
    let after_restart = replay_and_forge();
    assert_eq!(after_restart.links[0].received, 0);
    assert_eq!(after_restart.nodes[0].state, NodeState::Unheard);
}

#[test]
fn two_labs_share_a_broker_and_one_of_them_mixes_links() {
    let broker = Mosquitto::start();
    let url = broker.url();

    let ours = Scratch::new();
    let wind = "time,wind\n2026-01-01 10:00,1\n2026-01-01 10:01,2\n";
    fs::write(ours.path("shed.csv"), wind).unwrap();
    let shed: Vec<_> = "shed.csv --node-name shed --live --period 50ms"
        .split(' ')
        .collect();
    let _wired_node = ours.sim("port", &shed);
    let _our_collector = ours.collect(&["--serial", "port", "--mqtt", &url, "--topic", "#"]);

    let theirs = Scratch::new();
    let _their_collector = theirs.collect(&["--mqtt", &url]);
    let _our_nodes = start_stand_ins(&ours, &url, TWO_LIVE_NODES);
    let _their_nodes = start_stand_ins(&theirs, &url, "--live --nodes 3 --period 50ms");

    let their_view = wait_for_nodes(&theirs, 3, NodeState::Streaming);
    assert_eq!(their_view.links[0].refused, 0);

    wait_for_nodes(&ours, 3, NodeState::Streaming);
    broker.publish("cellar/damp", "71");
    let our_view = wait_for_nodes(&ours, 4, NodeState::Streaming);
    assert_eq!(our_view.nodes.len(), 4);
    assert_eq!(our_view.links[1].refused, 0);

    let our_key = secrets::lab_key(&ours.lab()).unwrap();
    let their_key = secrets::lab_key(&theirs.lab()).unwrap();
    assert_ne!(our_key.lab(), their_key.lab());

    ours.run(&["stop"]);
    for row in ours.lab().reports(LabTime::ALWAYS).unwrap() {
        assert_ne!(row.event, Event::Stale);
    }
}
