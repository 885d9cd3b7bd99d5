//! Other people's sensors and buttons coming in, and zones going out.

use std::io::Write;

use serde_json::Value;
use serialport::{SerialPort, TTYPort};
use tacit_link::mqtt::secrets;
use tacit_recording::time::LabTime;
use tacit_sink::NodeState;

use crate::common::Scratch;
use crate::common::broker::Mosquitto;
use crate::{open_files, wait_for_nodes};

#[test]
fn topics_are_listed_and_followed_and_retained_messages_are_no_samples() {
    let (mut broker, scratch) = (Mosquitto::start(), Scratch::new());
    broker.publish_with(
        "tele/desk/SENSOR",
        &["-s", "-r"],
        br#"{"AM2301":{"Temperature":99}}"#,
    );
    broker.publish_with("tele/desk/LWT", &["-s", "-r"], b"Online");
    let listed = crate::common::wait_for("the list", || {
        let listed = scratch.json(&["link", "topics", "--mqtt", &broker.url(), "--for", "300ms"]);
        Some(listed).filter(|listed| listed[0].is_object())
    });
    assert_eq!(
        (listed.as_array().unwrap().len(), &listed[0]["node"]),
        (1, &"desk".into())
    );

    let _collector = scratch.collect(&[
        "--mqtt",
        &broker.url(),
        "--topic",
        "tele/+/SENSOR",
        "--topic",
        "tele/#",
    ]);
    scratch.run(&["link", "add", "--topic", "office/#"]);
    let is_up = |wanted: bool| scratch.wait_until("the link", |now| now.links[0].is_up == wanted);
    is_up(true);
    broker.publish("tele/desk/SENSOR", r#"{"AM2301":{"Temperature":21.5}}"#);
    wait_for_nodes(&scratch, 1, NodeState::Streaming);
    broker.kill();
    is_up(false);
    broker.restart();
    is_up(true);
    broker.publish("office/sensor/light/state", "310");
    broker.publish("office/binary_sensor/door/state", "ON");
    scratch.wait_until("two more samples", |now| now.links[0].received == 3);
    scratch.run(&["link", "remove", "office/#"]);
    assert!(!scratch.run(&["link"]).contains("office"));
    scratch.run(&["stop"]);

    let nodes = scratch.lab().recording(LabTime::ALWAYS).unwrap().nodes;
    assert_eq!(
        (&*nodes[0].name, &nodes[0].channels[0].values[..]),
        ("desk", &[21.5][..])
    );
    assert_eq!(
        nodes[1]
            .channels
            .iter()
            .map(|channel| &*channel.name)
            .collect::<Vec<_>>(),
        ["light", "door"]
    );
}

#[test]
fn garbage_is_counted_and_hostile_names_stay_inside_the_lab() {
    let (broker, scratch) = (Mosquitto::start(), Scratch::new());
    broker.publish_with("huge", &["-s", "-r"], &vec![b'1'; 3 << 20]);
    let _collector = scratch.collect(&["--mqtt", &broker.url(), "--topic", "#"]);
    scratch.wait_until("the retained one", |now| now.links[0].refused == 1);
    let ours = secrets::lab_key(&scratch.lab()).unwrap().lab();
    let garbage = [
        (ours.topic("up", "../../x").to_string(), b"1".to_vec()),
        (ours.topic("up", "0123456789ab").to_string(), vec![0xFF; 90]),
        ("ü/deep".to_owned(), "{\"a\":".repeat(9_000).into_bytes()),
        ("noise".to_owned(), (0..=255).collect()),
        ("large".to_owned(), vec![b'7'; 70_000]),
    ];
    garbage
        .iter()
        .for_each(|(topic, payload)| broker.publish(topic, payload));
    broker.publish("../../../escape", r#"{"\u001b[2Jwipe":1,"=cmd|x":2}"#);
    let now = wait_for_nodes(&scratch, 1, NodeState::Streaming);
    assert_eq!((now.links[0].refused, now.links[0].is_up), (6, true));
    let shown = scratch.run(&["status"]) + &scratch.run(&["node"]);
    assert!(shown.contains("70007 bytes"), "{shown}");
    scratch.run(&["stop"]);
    let files = open_files(&scratch.folder());
    assert!(!(shown + &files).contains('\x1b') && !files.contains(",="));
    assert_eq!(
        scratch.folder().join("samples").read_dir().unwrap().count(),
        1
    );
}

#[test]
fn a_button_labels_a_plain_sensor_and_its_zone_goes_out_to_home_assistant() {
    let (broker, scratch) = (Mosquitto::start(), Scratch::new());
    let links = [
        "--mqtt",
        &broker.url(),
        "--topic",
        "desk/light",
        "--label-topic",
        "door/label",
        "--publish-zones",
    ];
    let collector = scratch.collect(&links);
    scratch.run(&["zone", "set", "Büro"]);
    scratch.wait_until("the broker", |now| now.links[0].is_up);
    let mut sent = 0;
    for (topic, payload, class, base) in [
        ("door/label/büro", "empty", "empty", 10),
        ("door/label", r#"{"class":"Occupied"}"#, "occupied", 400),
    ]
    .repeat(2)
    {
        broker.publish(topic, payload);
        scratch.wait_until("the label", |now| {
            now.zones[0].truth.as_deref() == Some(class)
        });
        for step in 0..15 {
            broker.publish("desk/light", (base + step % 4).to_string());
        }
        sent += 15;
        scratch.wait_until("the samples", |now| now.links[0].received == sent);
    }
    scratch.run(&["node", "set", "desk", "--zone", "Büro"]);
    let samples = scratch.folder().join("samples");
    scratch.wait_until("the files", |_| {
        samples.exists() && open_files(&samples).lines().count() > 60
    });
    scratch.run(&["train", "--model", "tree", "--scheme", "on-change"]);
    scratch.run(&["upload"]);
    (0..3).for_each(|_| broker.publish("desk/light", "401"));
    let now = scratch.wait_until("the belief", |now| {
        now.nodes[0].traffic.sampled == 3 && now.zones[0].belief.is_some()
    });
    assert_eq!(now.nodes[0].traffic.changes, 1);

    // A listener that comes late gets it all from what is retained.
    let json = |payload: &[u8]| serde_json::from_slice::<Value>(payload).unwrap();
    let config = json(
        &broker
            .listen("homeassistant/binary_sensor/#")
            .wait_for("discovery", |it| it.retain)
            .payload,
    );
    assert_eq!(
        (&config["name"], &config["device_class"]),
        (&"Büro".into(), &"occupancy".into())
    );
    let [state, status] = ["state_topic", "availability_topic"]
        .map(|key| broker.listen(config[key].as_str().unwrap()));
    state.wait_for("occupied", |it| json(&it.payload)["occupied"] == true);
    status.wait_for("online", |it| it.retain && it.payload == "online");
    drop(collector);
    status.wait_for("offline", |it| it.payload == "offline");
}

#[test]
fn a_sketch_is_logged_as_text_and_named_as_one_if_taken_for_our_firmware() {
    let (scratch, (mut sketch, port)) = (Scratch::new(), TTYPort::pair().unwrap());
    let path = port.name().unwrap();
    let _collector = scratch.collect(&["--serial", &path]);
    sketch
        .write_all(&b"Light:300,Temp:21.5\r\n".repeat(5))
        .unwrap();
    scratch.wait_until("the hint", |now| {
        now.links[0]
            .last_refusal
            .as_ref()
            .is_some_and(|why| why.contains("--text"))
    });
    scratch.run(&["link", "add", "--text", &path]);
    scratch.wait_until("the port", |now| {
        now.links[0].is_up && now.links[0].kind == "text"
    });
    let now = scratch.wait_until("a sample", |now| {
        sketch
            .try_clone()
            .unwrap()
            .write_all(b"Calibrating\r\nLight:310,Temp:22\r\n")
            .unwrap();
        !now.nodes.is_empty()
    });
    assert_eq!(now.nodes[0].values, [Some(310.0), Some(22.0)]);
}
