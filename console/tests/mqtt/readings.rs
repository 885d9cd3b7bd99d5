//! What a device without our firmware says is what the lab gives back.

use tacit_recording::NodeLog;
use tacit_recording::time::LabTime;

use crate::common::Scratch;
use crate::common::broker::Mosquitto;

/// Runs a collector for as long as these messages take.
fn collect(scratch: &Scratch, broker: &Mosquitto, messages: &[(&str, &str)]) {
    let _collector = scratch.collect(&["--mqtt", &broker.url(), "--topic", "#"]);
    scratch.wait_until("the broker", |now| now.links[0].is_up);
    for &(topic, payload) in messages {
        broker.publish(topic, payload);
    }
    let count = messages.len() as u64;
    scratch.wait_until("the messages", |now| now.links[0].received == count);
    scratch.run(&["stop"]);
}

/// As in `power W [950.0]`.
fn described(node: &NodeLog) -> Vec<String> {
    let channels = node.channels.iter();
    channels
        .map(|channel| format!("{} {} {:?}", channel.name, channel.unit, channel.values))
        .collect()
}

#[test]
fn a_channel_keeps_its_first_unit_and_another_quantity_gets_a_channel_of_its_own() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let first = [("plug/power", "950 W"), ("plug/power", "1.2 kW")];
    collect(&scratch, &broker, &first);
    let after_restart = [
        ("plug", r#"{"power":{"value":1.5,"unit":"kW"}}"#),
        ("plug/power", "7 VA"),
        ("plug/power", "3"),
    ];
    collect(&scratch, &broker, &after_restart);

    assert_eq!(
        described(&scratch.recording().nodes[0]),
        [
            "power W [950.0, 1200.0, 1500.0, NaN, 3.0]",
            "power-2 VA [NaN, NaN, NaN, 7.0, NaN]"
        ]
    );
}

#[test]
fn rows_without_a_unit_do_not_take_on_one_with_a_prefix() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    collect(
        &scratch,
        &broker,
        &[("plug/power", "950"), ("plug/power", "1.2 kW")],
    );
    assert_eq!(
        described(&scratch.recording().nodes[0]),
        ["power  [950.0, NaN]", "power-2 kW [NaN, 1.2]"]
    );
}

#[test]
fn names_that_look_alike_keep_their_own_channels_across_a_restart() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let long = "x".repeat(120);
    let first = format!(r#"{{"temp":1,"Temp":2,"a:b":3,"a_b":4,"{long}1":5,"{long}2":6}}"#);
    collect(&scratch, &broker, &[("desk", &first)]);
    let second = format!(r#"{{"{long}2":6,"a_b":4,"Temp":2}}"#);
    let third = format!(r#"{{"{long}1":5,"a:b":3,"temp":1}}"#);
    collect(&scratch, &broker, &[("desk", &second), ("desk", &third)]);

    let channels = &scratch.recording().nodes[0].channels;
    assert_eq!(channels.len(), 6);
    for channel in channels {
        let readings = channel.values.iter().filter(|value| !value.is_nan());
        assert_eq!(Vec::from_iter(readings), [&channel.values[0]; 2]);
    }
}

#[test]
fn a_device_goes_on_in_the_channels_that_format_1_gave_it() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    scratch.run(&["init"]);
    let roster = "[[nodes]]\nnumber = 1\nname = 'desk'\nsource = 'mqtt:desk'\n\
                  channels = [{ name = 'a_b' }, { name = 'pm_1' }]";
    scratch.write("lab/nodes.toml", roster);
    let messages = [("desk", r#"{"a:b":1,"pm<1":2}"#), ("desk", r#"{"a;b":3}"#)];
    collect(&scratch, &broker, &messages);

    assert_eq!(
        described(&scratch.recording().nodes[0]),
        ["a_b  [1.0, NaN]", "pm_1  [2.0, NaN]", "a_b-2  [NaN, 3.0]"]
    );
}

#[cfg(unix)]
#[test]
fn every_line_of_a_burst_comes_back_in_order_and_none_from_the_future() {
    use std::io::Write;

    use serialport::{SerialPort, TTYPort};

    let scratch = Scratch::new();
    let (mut sketch, port) = TTYPort::pair().unwrap();
    sketch
        .set_timeout(std::time::Duration::from_secs(60))
        .unwrap();
    let _collector = scratch.collect(&["--text", &port.name().unwrap()]);
    scratch.wait_until("the port", |now| now.links[0].is_up);
    let lines: String = (0..1_000).map(|line| format!("\nlux:{line}")).collect();
    writeln!(sketch, "{lines}").unwrap();
    scratch.wait_until("the lines", |now| now.links[0].received == 1_000);
    let all_heard = LabTime::wall_clock();
    scratch.run(&["stop"]);

    let exported = scratch.run(&["export"]);
    let rows = exported.lines().skip(1);
    let readings = rows.map(|row| row.split(',').nth(1).unwrap().parse::<u32>().unwrap());
    assert_eq!(Vec::from_iter(readings), Vec::from_iter(0..1_000));
    assert!(scratch.recording().nodes[0].times[999] <= all_heard);
}
