//! Other people's sensors and buttons coming in, and zones going out.

use std::io::Write;

use rumqttc::Publish;
use serde_json::Value;
use serialport::{SerialPort, TTYPort};
use tacit_link::mqtt::secrets;
use tacit_recording::time::LabTime;
use tacit_sink::NodeState;

use crate::common::broker::Mosquitto;
use crate::common::{Scratch, wait_for};
use crate::{assert_contains, public_text, sample_rows, wait_for_nodes, wait_for_refusal};

#[test]
fn topics_are_listed_and_followed_and_retained_messages_are_no_samples() {
    let mut broker = Mosquitto::start();
    let url = broker.url();
    let scratch = Scratch::new();
    broker.publish_retained("tele/desk/SENSOR", r#"{"AM2301":{"Temperature":99}}"#);
    broker.publish_retained("tele/desk/LWT", "Online");

    let listed = wait_for("the list", || {
        let listed = scratch.json(&["link", "topics", "--mqtt", &url, "--for", "300ms"]);
        listed[0].is_object().then_some(listed)
    });
    assert_eq!(listed.as_array().unwrap().len(), 1);
    assert_eq!(listed[0]["node"], "desk");

    let _collector = scratch.collect(&[
        "--mqtt",
        &url,
        "--topic",
        "tele/+/SENSOR",
        "--topic",
        "tele/#",
    ]);
    scratch.run(&["link", "add", "--topic", "office/#"]);
    scratch.wait_until("the link", |now| now.links[0].is_up);
    broker.publish("tele/desk/SENSOR", r#"{"AM2301":{"Temperature":21.5}}"#);
    wait_for_nodes(&scratch, 1, NodeState::Streaming);

    broker.kill();
    scratch.wait_until("the outage", |now| !now.links[0].is_up);
    broker.restart();
    scratch.wait_until("the link", |now| now.links[0].is_up);
    broker.publish("office/sensor/light/state", "310");
    broker.publish("office/binary_sensor/door/state", "ON");
    scratch.wait_until("two more samples", |now| now.links[0].received == 3);

    scratch.run(&["link", "remove", "office/#"]);
    assert!(!scratch.run(&["link"]).contains("office"));
    scratch.run(&["stop"]);

    let nodes = scratch.lab().recording(LabTime::ALWAYS).unwrap().nodes;
    assert_eq!(nodes[0].name, "desk");
    assert_eq!(nodes[0].channels[0].values, [21.5]);
    let channels = &nodes[1].channels;
    let names: Vec<_> = channels.iter().map(|channel| &channel.name).collect();
    assert_eq!(names, ["light", "door"]);
}

#[test]
fn garbage_is_counted_and_hostile_names_stay_inside_the_lab() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    broker.publish_retained("huge", vec![b'1'; 3 << 20]);
    let _collector = scratch.collect(&["--mqtt", &broker.url(), "--topic", "#"]);
    scratch.wait_until("the retained one", |now| now.links[0].refused == 1);

    let lab_id = secrets::lab_key(&scratch.lab()).unwrap().lab();
    broker.publish(&lab_id.topic("up", "../../x"), "1");
    broker.publish(&lab_id.topic("up", "0123456789ab"), [0xFF; 90]);
    broker.publish("ü/deep", "{\"a\":".repeat(9_000));
    broker.publish("noise", Vec::from_iter(0..=255));
    broker.publish("large", vec![b'7'; 70_000]);
    broker.publish("../../../escape", r#"{"\u001b[2Jwipe":1,"=cmd|x":2}"#);

    let now = wait_for_nodes(&scratch, 1, NodeState::Streaming);
    assert_eq!(now.links[0].refused, 6);
    assert!(now.links[0].is_up);
    let shown = scratch.run(&["status"]) + &scratch.run(&["node"]);
    assert_contains(&shown, "70007 bytes");
    assert!(!shown.contains('\x1b'));

    scratch.run(&["stop"]);
    let files = public_text(&scratch.folder());
    assert!(!files.contains('\x1b'));
    assert!(!files.contains(",="));
    let node_folders = scratch.folder().join("samples").read_dir().unwrap();
    assert_eq!(node_folders.count(), 1);
}

/// Each stretch twice on `desk/light`: a button's topic and payload, their class, and the light.
fn collect_labelled_light(
    broker: &Mosquitto,
    scratch: &Scratch,
    stretches: [(&str, &str, &str, u64); 2],
) {
    const SAMPLES_IN_STRETCH: u64 = 15;

    let mut sent = 0;
    for (topic, payload, class, light) in stretches.repeat(2) {
        broker.publish(topic, payload);
        scratch.wait_until("the label", |now| {
            now.zones[0].truth.as_deref() == Some(class)
        });
        for step in 0..SAMPLES_IN_STRETCH {
            broker.publish("desk/light", (light + step % 4).to_string());
        }
        sent += SAMPLES_IN_STRETCH;
        scratch.wait_until("the samples", |now| now.links[0].received == sent);
    }
    scratch.wait_until("the files", |_| sample_rows(scratch) as u64 >= sent);
}

fn json(message: &Publish) -> Value {
    serde_json::from_slice(&message.payload).unwrap()
}

#[test]
fn a_button_labels_a_plain_sensor_and_its_zone_goes_out_to_home_assistant() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    let collector = scratch.collect(&[
        "--mqtt",
        &broker.url(),
        "--topic",
        "desk/light",
        "--label-topic",
        "door/label",
        "--publish-zones",
    ]);
    scratch.run(&["zone", "set", "Büro"]);
    scratch.wait_until("the broker", |now| now.links[0].is_up);
    let stretches = [
        ("door/label/büro", "empty", "empty", 10),
        ("door/label", r#"{"class":"Occupied"}"#, "occupied", 400),
    ];
    collect_labelled_light(&broker, &scratch, stretches);

    scratch.run(&["node", "set", "desk", "--zone", "Büro"]);
    scratch.run(&["train", "--model", "tree", "--scheme", "on-change"]);
    scratch.run(&["upload"]);
    for _ in 0..3 {
        broker.publish("desk/light", "401");
    }
    let now = scratch.wait_until("the belief", |now| {
        now.nodes[0].traffic.sampled == 3 && now.zones[0].belief.is_some()
    });
    assert_eq!(now.nodes[0].traffic.changes, 1);

    // A listener that comes late gets it all from what is retained.
    let discovery = broker.listen("homeassistant/binary_sensor/#");
    let config = json(&discovery.wait_for("discovery", |message| {
        message.retain && json(message)["name"] == "Büro"
    }));
    assert_eq!(config["device_class"], "occupancy");

    let state = broker.listen(config["state_topic"].as_str().unwrap());
    state.wait_for("occupied", |message| json(message)["occupied"] == true);

    let status = broker.listen(config["availability_topic"].as_str().unwrap());
    status.wait_for("online", |message| {
        message.retain && message.payload == "online"
    });
    drop(collector);
    status.wait_for("offline", |message| message.payload == "offline");
}

#[test]
fn a_button_counts_people_and_the_count_goes_out_as_a_numeric_sensor() {
    let broker = Mosquitto::start();
    let scratch = Scratch::new();
    scratch.run(&["init", "--classes", "0,12"]);
    let url = broker.url();
    let links = format!("--mqtt {url} --topic desk/light --label-topic door/label --publish-zones");
    let _collector = scratch.collect(&Vec::from_iter(links.split(' ')));
    scratch.wait_until("the broker", |now| now.links[0].is_up);
    let stretches = [
        ("door/label", "0", "0", 10),
        ("door/label", "12", "12", 400),
    ];
    collect_labelled_light(&broker, &scratch, stretches);
    scratch.run(&["train", "--model", "tree", "--scheme", "on-change"]);
    scratch.run(&["upload"]);

    // The model of its classes goes on answering.
    scratch.run(&["zone", "set", "room", "--count", "--unit", "people"]);
    broker.publish("door/label", "+");
    broker.publish("door/label", "+");
    scratch.wait_until("two more", |now| now.room.truth == Some(14));
    broker.publish("desk/light", "401");
    let now = scratch.wait_until("a score", |now| now.zones[0].number_score.is_some());
    assert_eq!(now.zones[0].number_score.unwrap().mae, 2.0);
    assert_eq!(scratch.json(&["report"])["zones"][0]["mae"], 2.0);

    let discovery = broker.listen("homeassistant/sensor/#");
    let is_numeric = |message: &Publish| json(message)["state_class"] == "measurement";
    let config = json(&discovery.wait_for("a numeric sensor", is_numeric));
    assert_eq!(config["unit_of_measurement"], "people");
    let state = broker.listen(config["state_topic"].as_str().unwrap());
    let twelve = state.wait_for("12", |message| json(message)["value"] == 12);
    assert_eq!(json(&twelve)["occupied"], true);
}

#[test]
fn a_sketch_is_logged_as_text_and_named_as_one_if_taken_for_our_firmware() {
    let scratch = Scratch::new();
    let (sketch, port) = TTYPort::pair().unwrap();
    let path = port.name().unwrap();
    let print = |text: &str| {
        let mut serial = sketch.try_clone().unwrap();
        serial.write_all(text.as_bytes()).unwrap();
    };

    let _collector = scratch.collect(&["--serial", &path]);
    print(&"Light:300,Temp:21.5\r\n".repeat(5));
    wait_for_refusal(&scratch, "--text");

    scratch.run(&["link", "add", "--text", &path]);
    scratch.wait_until("the port", |now| {
        now.links[0].is_up && now.links[0].kind == "text"
    });
    let now = scratch.wait_until("a sample", |now| {
        print("Calibrating\r\nLight:310,Temp:22\r\n");
        !now.nodes.is_empty()
    });
    assert_eq!(now.nodes[0].values, [Some(310.0), Some(22.0)]);
}
