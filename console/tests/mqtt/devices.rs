//! Which device may speak for which node, and shutting one out.

use std::time::Duration;

use tacit::sim::pty::Pty;
use tacit_lab::Via;
use tacit_link::Transport;
use tacit_link::bridge::Pass;
use tacit_protocol::BoardId;
use tacit_protocol::downlink::Downlink;
use tacit_protocol::packet::{self, Message, Recipient, Sender};
use tacit_protocol::uplink::{Clock, Fed, StandIn, Truth};
use tacit_protocol::wire::clipped;
use tacit_sink::NodeState;

use crate::common::broker::Mosquitto;
use crate::common::{Process, Scratch};
use crate::{assert_contains, sample_rows, start_stand_ins, wait_for_nodes, wait_for_refusal};

const ONE_LIVE_NODE: [&str; 5] = ["--live", "--nodes", "1", "--period", "50ms"];

/// Gives the device's id.
fn provision(scratch: &Scratch, pass: &str) -> String {
    scratch.run(&["provision", "--bridge", pass]);
    let pass = Pass::read(&scratch.path(pass)).unwrap();
    pass.identity.device.to_string()
}

fn start_bridge(scratch: &Scratch, pass: &str, port: &str) -> Process {
    let mut bridge = scratch.spawn(&["bridge", pass, "--serial", port]);
    bridge.wait_to_print("Listening on");
    bridge.wait_to_print("The console is listening");
    bridge
}

fn say(port: &mut Pty, node: BoardId, message: &impl Message) {
    let sender = Sender {
        node,
        boot: 1,
        sequence: 1,
    };
    port.send(node, &packet::encode(&sender, message)).unwrap();
}

#[test]
fn a_revoked_bridge_stays_out_and_the_others_go_on() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let _collector = scratch.collect(&["--mqtt", &broker.url()]);
    let lost = provision(&scratch, "lost.pass");
    let kept = provision(&scratch, "kept.pass");
    let _node = scratch.sim("port", &ONE_LIVE_NODE);
    let lost_bridge = start_bridge(&scratch, "lost.pass", "port");
    wait_for_nodes(&scratch, 1, NodeState::Streaming);

    let devices = scratch.run(&["device"]);
    let row = devices.lines().find(|row| row.contains(&lost)).unwrap();
    assert_contains(row, "lost.pass");
    assert_contains(row, "door");
    assert_contains(&scratch.error(&["device", "revoke", "nobody"]), "nobody");
    assert_contains(&scratch.run(&["device", "revoke", "door"]), &lost);
    wait_for_nodes(&scratch, 1, NodeState::Offline);

    scratch.run(&["stop"]);
    let _collector = scratch.collect(&[]);
    let now = wait_for_refusal(&scratch, "revoked");
    assert_eq!(now.links[0].received, 0);
    assert_contains(
        &scratch.error(&["device", "accept", &lost, "door"]),
        "revoked",
    );

    drop(lost_bridge);
    scratch.run(&["device", "accept", &kept, "door"]);
    let _kept_bridge = start_bridge(&scratch, "kept.pass", "port");
    wait_for_nodes(&scratch, 1, NodeState::Streaming);
}

#[test]
fn a_bridge_cannot_speak_for_a_wired_node_or_as_a_stand_in() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    scratch.write(
        "shed.csv",
        "time,wind\n2026-01-01 10:00,1\n2026-01-01 10:01,2\n",
    );
    scratch.run(&["import", "shed.csv", "--node-name", "shed"]);
    let wired_node = scratch.sim("wire", &ONE_LIVE_NODE);
    let _collector = scratch.collect(&["--mqtt", &broker.url()]);
    scratch.run(&["link", "add", "--serial", "wire"]);
    let now = wait_for_nodes(&scratch, 1, NodeState::Streaming);
    let door = now.nodes[1].entry.board.as_ref().unwrap().id;
    drop(wired_node);

    // The binding outlives the collector.
    scratch.run(&["link", "remove", &now.links[1].name]);
    scratch.run(&["stop"]);
    let _collector = scratch.collect(&[]);
    let device = provision(&scratch, "pass");
    let mut port = Pty::open(Some(&scratch.path("port"))).unwrap();
    let _bridge = start_bridge(&scratch, "pass", "port");

    say(&mut port, door, &Fed { number: 1 });
    wait_for_refusal(&scratch, "`door`");
    let status = scratch.run(&["status"]);
    assert_contains(&status, &format!("`tacit device accept {device}`"));

    let own = BoardId(7);
    say(
        &mut port,
        own,
        &Truth {
            class: clipped("occupied"),
        },
    );
    wait_for_refusal(&scratch, "a label");
    say(&mut port, BoardId::UNNAMED, &Clock { unix_ms: 1 });
    wait_for_refusal(&scratch, "a clock");
    let as_the_import = StandIn {
        name: clipped("shed"),
        zone: clipped(""),
        simulated: false,
    };
    say(&mut port, own, &as_the_import);
    let now = wait_for_refusal(&scratch, "an imported node");

    let states: Vec<_> = now.nodes.iter().map(|node| node.state).collect();
    assert_eq!(states, [NodeState::Imported, NodeState::Unheard]);
    while let Some(command) = port.receive(Duration::from_millis(50)).unwrap() {
        let (recipient, _) = packet::decode::<Recipient, Downlink>(&command).unwrap();
        assert_ne!(recipient.node, door);
    }
}

#[test]
fn a_node_is_carried_to_another_bridge_and_then_to_a_cable() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let _collector = scratch.collect(&["--mqtt", &broker.url()]);
    provision(&scratch, "first.pass");
    let second = provision(&scratch, "second.pass");
    let _node = scratch.sim("port", &ONE_LIVE_NODE);
    let bridge = start_bridge(&scratch, "first.pass", "port");
    wait_for_nodes(&scratch, 1, NodeState::Streaming);
    drop(bridge);
    let before = wait_for_nodes(&scratch, 1, NodeState::Offline);

    let bridge = start_bridge(&scratch, "second.pass", "port");
    let refused = before.links[0].refused + 20;
    let now = scratch.wait_until("claims", |now| now.links[0].refused > refused);
    assert_eq!(now.nodes[0].state, NodeState::Offline);

    // What it said meanwhile is kept, though the collector stops.
    drop(bridge);
    scratch.run(&["stop"]);
    let rows_before = sample_rows(&scratch);
    let accept = ["device", "accept", &second];
    assert_contains(&scratch.error(&accept), "tacit run");
    let _collector = scratch.collect(&[]);
    assert_contains(&scratch.run(&accept), "door");
    assert!(sample_rows(&scratch) > rows_before + 10);
    assert_eq!(scratch.snapshot().alerts, [""; 0]);

    scratch.run(&["link", "add", "--serial", "port"]);
    scratch.wait_until("the cable to have it", |now| {
        now.nodes[0].entry.via() == Some(Via::Local)
    });
}

#[test]
fn stand_ins_that_run_again_are_the_same_nodes() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let _collector = scratch.collect(&["--mqtt", &broker.url()]);
    for _ in 0..2 {
        let stand_ins = start_stand_ins(&scratch, &broker.url(), &ONE_LIVE_NODE.join(" "));
        let now = wait_for_nodes(&scratch, 1, NodeState::Streaming);
        assert_eq!(now.links[0].refused, 0);
        drop(stand_ins);
        wait_for_nodes(&scratch, 1, NodeState::Offline);
    }
}
