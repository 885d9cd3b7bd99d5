//! What the link is told of the age of a packet that a bridge has held.

use std::sync::mpsc;

use tacit_lab::links::{LinkConfig, MqttConfig};
use tacit_link::{Events, IfDown, LinkEvent, Waited};

use crate::common::broker::Mosquitto;
use crate::common::{Scratch, wait_for};

#[test]
fn after_a_reboot_on_an_unset_clock_only_the_earlier_packets_have_no_age() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    scratch.run(&["init"]);
    scratch.run(&["provision", "--bridge", "pass", "--mqtt", &broker.url()]);
    let _node = scratch.sim("port", &["--live", "--nodes", "1", "--period", "50ms"]);
    let start_bridge = || scratch.spawn(&["bridge", "pass", "--serial", "port"]);

    let bridge = start_bridge();
    wait_for("a packet on the bridge's disk", || {
        let segment = scratch.path("pass.backlog/0").metadata().ok()?;
        (segment.len() > 0).then_some(())
    });
    drop(bridge);
    let earlier_boot = r#"[{"id":"earlier","first_index":0,"started":null}]"#;
    scratch.write("pass.backlog/boots.json", earlier_boot);
    let _bridge = start_bridge();

    let (sender, ages) = mpsc::channel();
    let events = Events::new(move |event| {
        if let LinkEvent::Packet { waited, .. } = event {
            // The test may have ended.
            let _ = sender.send(waited);
        }
    });
    let config = LinkConfig::Mqtt(MqttConfig::new(broker.url().parse().unwrap()));
    let _link = tacit_link::start(&config, &scratch.lab(), events, IfDown::Fail).unwrap();

    let first = wait_for("a packet", || ages.try_recv().ok());
    assert_eq!(first, Waited::Unknown);
    wait_for("a packet with an age", || {
        ages.try_iter().find(|age| *age != Waited::Unknown)
    });
}
