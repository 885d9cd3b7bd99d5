//! Import, train, connect: the live sensor joins its past.

use std::io::Write;

use serialport::{SerialPort, TTYPort};

use crate::common::broker::Mosquitto;
use crate::common::{Process, Scratch, assert_contains, wait_for, words};
use crate::logs::desk;

pub fn trained_desk(header: &str, import_options: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("log.csv", &desk(header));
    scratch.run(&[&["import", "log.csv"], import_options].concat());
    assert_contains(
        &scratch.run(&words("train --model lda")),
        "tacit node replace",
    );
    scratch
}

pub fn collect_from(scratch: &Scratch, broker: &Mosquitto) -> Process {
    let collector = scratch.collect(&["--mqtt", &broker.url(), "--topic", "zigbee2mqtt/#"]);
    scratch.wait_until("the link", |now| now.links[0].is_up);
    collector
}

pub fn wait_for_samples(scratch: &Scratch, node: &str, count: u64) {
    scratch.wait_until("samples", |now| {
        let mut nodes = now.nodes.iter();
        nodes.any(|own| own.entry.name == node && own.traffic.sampled >= count)
    });
}

/// Stops collecting. Gives each channel's name and its values after the imported ones.
fn live_values(scratch: &Scratch) -> Vec<(String, Vec<f64>)> {
    scratch.run(&["stop"]);
    let [node] = &scratch.recording().nodes[..] else {
        panic!("{}", scratch.run(&["node"]));
    };
    let channels = node.channels.iter();
    channels
        .map(|channel| (channel.name.clone(), channel.values[120..].to_vec()))
        .collect()
}

#[test]
fn a_sensor_of_the_same_name_joins_by_itself_though_it_spells_its_channels_otherwise() {
    let broker = Mosquitto::start();
    let scratch = trained_desk("Temperature,Lux,label", &["--node-name", "desk"]);
    assert_contains(&scratch.error(&["upload"]), "tacit node replace desk NAME");
    let _collector = collect_from(&scratch, &broker);
    broker.publish("zigbee2mqtt/desk", r#"{"temperature":20.5}"#);
    broker.publish("zigbee2mqtt/desk", r#"{"temperature":21,"illuminance":80}"#);
    wait_for_samples(&scratch, "desk", 2);

    scratch.run(&["upload", "--wait", "0s"]);
    broker.publish(
        "zigbee2mqtt/desk",
        r#"{"temperature":21.5,"illuminance":440}"#,
    );
    scratch.wait_until("an answer", |now| {
        now.nodes[0].belief.as_deref() == Some("occupied")
    });
    let channels = live_values(&scratch);
    assert_eq!(
        channels[0],
        ("Temperature".to_owned(), vec![20.5, 21.0, 21.5])
    );
    assert_eq!(
        (channels.len(), &channels[1].1[1..]),
        (2, &[80.0, 440.0][..])
    );
}

#[test]
fn a_namesake_with_other_channels_stays_apart_until_they_are_named() {
    let broker = Mosquitto::start();
    let scratch = trained_desk("temp,light,label", &["--node-name", "desk"]);
    let _collector = collect_from(&scratch, &broker);
    broker.publish("zigbee2mqtt/desk", r#"{"temp":20.5,"ldr":75}"#);
    wait_for_samples(&scratch, "desk-2", 1);
    assert_contains(
        &scratch.error(&words("node replace desk desk-2")),
        "--channels light=CHANNEL",
    );
    assert_contains(
        &scratch.error(&words("node replace desk desk-2 --channels light=lux")),
        "it has temp, ldr",
    );
    scratch.run(&words("node replace desk desk-2 --channels light=ldr"));
    assert_eq!(live_values(&scratch)[1], ("light".to_owned(), vec![75.0]));
}

#[test]
fn an_unnamed_import_is_joined_by_the_command_that_is_named_and_follows_a_new_topic() {
    let broker = Mosquitto::start();
    let scratch = trained_desk("temperature,illuminance,label", &[]);
    let _collector = collect_from(&scratch, &broker);
    let publish = |topic: &str, light: u32| {
        broker.publish(
            topic,
            format!(r#"{{"temperature":21,"illuminance":{light}}}"#),
        )
    };
    publish("zigbee2mqtt/0x17", 70);
    wait_for_samples(&scratch, "0x17", 1);
    let command = "tacit node replace node 0x17";
    assert_contains(&scratch.run(&["status"]), command);
    assert_contains(&scratch.error(&["upload"]), command);
    scratch.run(&words(command)[1..]);
    scratch.run(&["upload", "--wait", "0s"]);

    scratch.run(&words("zone set porch"));
    publish("zigbee2mqtt/study", 450);
    wait_for_samples(&scratch, "study", 1);
    scratch.run(&words("node set study --zone porch"));
    scratch.run(&words("label porch occupied --ago 1h"));
    scratch.run(&words("node replace node study"));
    publish("zigbee2mqtt/study", 460);
    scratch.wait_until("an answer", |now| {
        now.nodes[0].belief.as_deref() == Some("occupied")
    });
    assert_eq!(live_values(&scratch)[1].1, [70.0, 450.0, 460.0]);

    let recording = scratch.recording();
    let node = &recording.nodes[0];
    let labels = recording.labels_of(node).unwrap();
    assert!(
        [0, 121]
            .iter()
            .all(|&row| labels.at(node.times[row]).is_some())
    );
    assert_eq!(node.zone.as_deref(), Some("label"));
}

#[test]
fn a_sketch_on_a_port_joins_with_bare_numbers_or_other_units() {
    for (line, expected) in [
        ("21.5,440", [21.5, 440.0]),
        ("Temp=68 °F, Light=440 lx", [20.0, 440.0]),
    ] {
        let scratch = trained_desk("temp (°C),light (lx),label", &[]);
        let (mut board, port) = TTYPort::pair().unwrap();
        let _collector = scratch.collect(&["--text", &port.name().unwrap()]);
        let mut print_until = |what, is_ready: &dyn Fn(&tacit::collector::Snapshot) -> bool| {
            wait_for(what, || {
                writeln!(board, "{line}").unwrap();
                Some(scratch.snapshot()).filter(is_ready)
            })
        };
        let name = print_until("the sketch", &|now| now.nodes.len() == 2).nodes[1]
            .entry
            .name
            .clone();
        assert_contains(
            &scratch.run(&["status"]),
            &format!("tacit node replace node {name}"),
        );
        scratch.run(&["node", "replace", "node", &name]);
        scratch.run(&["upload", "--wait", "0s"]);
        print_until("an answer", &|now| {
            now.nodes[0].belief.as_deref() == Some("occupied")
        });

        let channels = live_values(&scratch);
        assert_eq!(channels.len(), 2);
        for ((_, values), expected) in channels.iter().zip(expected) {
            assert!(
                values.len() > 1 && values.iter().all(|value| (value - expected).abs() < 1e-9),
                "{values:?}"
            );
        }
    }
}
