//! Our own nodes on a broker that fails, and that others can use.

use tacit_lab::Event;
use tacit_link::mqtt::secrets;
use tacit_recording::time::LabTime;
use tacit_sink::{NodeState, Upload};

use crate::common::Scratch;
use crate::common::broker::Mosquitto;
use crate::{sim, wait_for_nodes};

const LIVE: [&str; 5] = ["--live", "--nodes", "2", "--period", "50ms"];

#[test]
fn the_whole_loop_outlasts_a_broker_killed_during_collection_and_during_an_upload() {
    let (mut broker, scratch) = (Mosquitto::start(), Scratch::new());
    let mut sim = sim(
        &scratch,
        &broker.url(),
        &[
            "--for",
            "30h",
            "--pause-after",
            "1d",
            "--period",
            "2m",
            "--speed",
            "max",
        ],
    );
    let _collector = scratch.collect(&["--mqtt", &broker.url()]);
    scratch.wait_until("some samples", |now| now.links[0].received > 200);
    broker.kill();
    let down = scratch.wait_until("the outage", |now| !now.links[0].is_up);
    assert!(down.alerts[0].contains(&broker.url()), "{:?}", down.alerts);
    broker.restart();
    sim.wait_to_print("Paused");
    scratch.run(&["train", "--model", "qda"]);

    // With the stand-ins held, the broker dies with the first chunks under way.
    let signal = |name: &str| {
        assert!(
            std::process::Command::new("kill")
                .args([name, &sim.child.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
    };
    signal("-STOP");
    scratch.run(&["upload", "--wait", "0s"]);
    assert!(
        scratch
            .client()
            .snapshot()
            .unwrap()
            .nodes
            .iter()
            .all(|node| node.upload != Upload::Done)
    );
    broker.restart();
    signal("-CONT");
    scratch.wait_until("verified models", |now| {
        now.nodes.iter().all(|node| node.entry.verified)
    });
    sim.wait_to_print("Finished");
    wait_for_nodes(&scratch, 4, NodeState::Quiet);
    scratch.run(&["stop"]);

    // The files themselves, since reading a lab merges rows that repeat.
    let lab = scratch.lab();
    let rows = crate::open_files(&scratch.folder().join("samples"));
    assert_eq!(
        rows.lines().filter(|row| !row.starts_with("time")).count(),
        4 * 720
    );
    assert!(
        lab.recording(LabTime::ALWAYS)
            .unwrap()
            .nodes
            .iter()
            .all(|node| node.times.len() == 720)
    );
}

#[test]
fn forgeries_and_replays_are_refused_even_by_a_console_that_has_restarted() {
    let (broker, scratch) = (Mosquitto::start(), Scratch::new());
    let spy = broker.listen("tacit/+/up/+");
    let _collector = scratch.collect(&["--mqtt", &broker.url()]);
    let stand_ins = sim(&scratch, &broker.url(), &LIVE);
    scratch.wait_until("samples", |now| now.links[0].received > 50);
    drop(stand_ins);
    let before = wait_for_nodes(&scratch, 2, NodeState::Offline).links[0].received;
    let overheard: Vec<_> = spy.messages().collect();
    assert!(overheard.len() > 50);

    let replay = || {
        let outbox = spy.connection.outbox();
        overheard
            .iter()
            .for_each(|message| outbox.publish(&message.topic, &message.payload, false));
        let mut forged = overheard[20].payload.to_vec();
        forged[30] ^= 1;
        outbox.publish(&overheard[20].topic, &forged, false);
        let now = scratch.wait_until("the forgery", |now| {
            now.links[0]
                .last_refusal
                .as_ref()
                .is_some_and(|why| why.contains("not signed"))
        });
        (now.links[0].received, now.nodes[0].state)
    };
    assert_eq!(replay(), (before, NodeState::Offline));
    scratch.run(&["stop"]);
    let _collector = scratch.collect(&[]);
    scratch.wait_until("the broker", |now| now.links[0].is_up);
    assert_eq!(replay(), (0, NodeState::Unheard));
}

#[test]
fn two_labs_share_a_broker_and_one_of_them_mixes_links() {
    let (broker, ours, theirs) = (Mosquitto::start(), Scratch::new(), Scratch::new());
    std::fs::write(
        ours.path("shed.csv"),
        "time,wind\n2026-01-01 10:00,1\n2026-01-01 10:01,2\n",
    )
    .unwrap();
    let _wired = ours.sim(
        "port",
        &[
            "shed.csv",
            "--node-name",
            "shed",
            "--live",
            "--period",
            "50ms",
        ],
    );
    let _our_collector =
        ours.collect(&["--serial", "port", "--mqtt", &broker.url(), "--topic", "#"]);
    let _their_collector = theirs.collect(&["--mqtt", &broker.url()]);
    let _our_nodes = sim(&ours, &broker.url(), &LIVE);
    let _their_nodes = sim(
        &theirs,
        &broker.url(),
        &["--live", "--nodes", "3", "--period", "50ms"],
    );
    assert_eq!(
        wait_for_nodes(&theirs, 3, NodeState::Streaming).links[0].refused,
        0
    );
    wait_for_nodes(&ours, 3, NodeState::Streaming);
    broker.publish("cellar/damp", "71");
    let now = wait_for_nodes(&ours, 4, NodeState::Streaming);
    assert_eq!((now.nodes.len(), now.links[1].refused), (4, 0));
    assert_ne!(
        secrets::lab_key(&ours.lab()).unwrap().lab(),
        secrets::lab_key(&theirs.lab()).unwrap().lab()
    );
    ours.run(&["stop"]);
    assert!(
        !ours
            .lab()
            .reports(LabTime::ALWAYS)
            .unwrap()
            .iter()
            .any(|row| row.event == Event::Stale)
    );
}
