//! Other people's devices through a real broker and a real port: whose readings they are, and when.

use std::io::Write;

use serialport::{SerialPort, TTYPort};

use crate::assert_contains;
use crate::common::Scratch;
use crate::common::broker::Mosquitto;

/// As in `barn: rssi temperature`.
fn nodes(scratch: &Scratch) -> Vec<String> {
    let nodes = scratch.lab().roster.nodes.into_iter().map(|node| {
        let channels = node.channels.into_iter().map(|channel| channel.name);
        format!("{}: {}", node.name, Vec::from_iter(channels).join(" "))
    });
    nodes.collect()
}

#[test]
fn a_wildcard_gives_each_device_one_node_with_its_own_name_and_time() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    scratch.write(
        "mine.toml",
        "[[rule]]\ntopics = ['plant/{node}/probe/{channel}']",
    );
    let _collector = scratch.collect(&[
        "--mqtt",
        &broker.url(),
        "--topic",
        "#",
        "--family",
        "mine.toml",
    ]);
    scratch.wait_until("the link", |now| now.links[0].is_up);

    let uplink = r#"{"end_device_ids":{"device_id":"barn"},"received_at":"2026-03-16T09:00:00.123Z",
        "uplink_message":{"decoded_payload":{"temperature":11},"rx_metadata":[{"rssi":-90,"location":{"altitude":9}}]}}"#;
    for (topic, payload) in [
        ("v3/farm/devices/barn/up", uplink),
        ("home/hall/BTtoMQTT/42B9", r#"{"id":"42:B9","rssi":-91}"#),
        ("radio/in", r#"{"node":"left","lux":1}"#),
        ("radio/in", r#"{"node":"right","lux":2}"#),
        ("shellies/plug/relay/0/power", "40.5"),
        ("shellies/plug/relay/0", "on"),
        ("plant/fern/probe/soil", "dry"),
    ] {
        broker.publish(topic, payload);
    }
    let heard = scratch.wait_until("the samples", |now| now.links[0].received == 6);
    assert_eq!(heard.links[0].refused, 0);
    scratch.run(&["stop"]);

    let expected = [
        "barn: temperature rssi",
        "left: lux",
        "right: lux",
        "plug: relay.0.power relay.0",
        "fern: soil",
    ];
    assert_eq!(nodes(&scratch), expected);
    assert_eq!(
        scratch.recording().nodes[0].times[0]
            .timestamp()
            .to_string(),
        "2026-03-16T09:00:00.123Z"
    );
}

#[test]
fn a_header_that_was_printed_once_outlasts_the_collector() {
    let scratch = Scratch::new();
    let (mut sketch, port) = TTYPort::pair().unwrap();
    for lines in [
        "millis,node,temp\r\n100,a,21\r\n200,b,4\r\n",
        "\r\n300,a,22\r\n400,b,5\r\n",
    ] {
        let _collector = scratch.collect(&["--text", &port.name().unwrap()]);
        scratch.wait_until("the port", |now| now.links[0].is_up);
        sketch.write_all(lines.as_bytes()).unwrap();
        scratch.wait_until("the lines", |now| now.links[0].received == 2);
        scratch.run(&["stop"]);
    }
    assert_eq!(nodes(&scratch), ["a: temp", "b: temp"]);
    assert_eq!(scratch.recording().nodes[1].channels[0].values, [4.0, 5.0]);
}

#[test]
fn a_printed_family_can_be_edited_and_given_back() {
    let scratch = Scratch::new();
    assert_contains(&scratch.run(&["family"]), "jeelink");
    let rules = scratch.run(&["family", "jeelink"]);
    scratch.write("mine.toml", &rules.replace("OK 9", "RX"));
    scratch.write("log.txt", "RX 23 1 4 193 51\nRX 23 1 4 194 52\n");
    let inspected = scratch.json(&["inspect", "log.txt", "--family", "mine.toml"]);
    assert_eq!(inspected["nodes"][0]["name"], "23");
    assert_eq!(inspected["nodes"][0]["channels"][0]["min"], 21.7);

    scratch.write("mine.toml", "[[rule]]\nline = 'RX'");
    assert_contains(
        &scratch.error(&["inspect", "log.txt", "--family", "mine.toml"]),
        "unknown field `line`",
    );
}
