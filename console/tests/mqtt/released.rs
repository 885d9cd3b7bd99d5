//! Devices that Tacit 0.1.0 provisioned.

use tacit_sink::NodeState;

use crate::common::Scratch;
use crate::common::broker::Mosquitto;
use crate::{assert_contains, wait_for_nodes};

const UP_TOPIC: &str = "tacit/842c7258b0a8/up/010203040506";

/// From that device, in a lab whose key is all sevens.
const SIGNED_ENVELOPE: &str = "01110000000000000022000000000000000303000672657\
    06f7274ac0200f8c19bf097ea812ec8c08f36072fd130";

/// That device's pass, but for the broker's address.
const PASS: &str = r#"{"broker":{"url":"URL","user":null,"password":null,"authority":null},
    "identity":{"lab":[132,44,114,88,176,168],"device":[1,2,3,4,5,6],"key":[
    142,17,149,44,16,93,64,66,53,55,47,140,173,230,215,26,
    98,6,230,197,146,119,210,133,227,167,153,174,118,14,71,228]}}"#;

#[test]
fn an_older_device_is_pointed_out_until_it_is_updated_and_keeps_its_key() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    scratch.run(&["init"]);
    let key_file = scratch.lab().private_folder().unwrap().join("mqtt.key");
    scratch.write(key_file, &"07".repeat(32));
    let _collector = scratch.collect(&["--mqtt", &broker.url()]);
    scratch.wait_until("the broker", |now| now.links[0].is_up);

    broker.publish(UP_TOPIC, hex::decode(SIGNED_ENVELOPE).unwrap());
    scratch.wait_until("an alert", |now| !now.alerts.is_empty());
    let status = scratch.run(&["status"]);
    assert_contains(&status, "! the device 010203040506 runs an older Tacit");
    assert_contains(&status, "tacit flash");
    assert_contains(&scratch.run(&["device"]), "010203040506");

    scratch.write("pass", &PASS.replace("URL", &broker.url()));
    let _node = scratch.sim("port", &["--live", "--nodes", "1", "--period", "50ms"]);
    let _bridge = scratch.spawn(&["bridge", "pass", "--serial", "port"]);
    let now = wait_for_nodes(&scratch, 1, NodeState::Streaming);
    assert_eq!(now.alerts, [""; 0]);
}
