//! Looking at a port or a broker before anything is logged, and choosing what is.

use std::io::Write;

use serialport::{SerialPort, TTYPort};
use tacit_protocol::packet::{self, Recipient};
use tacit_protocol::{BoardId, downlink, frame};
use tacit_sink::NodeState;

use crate::common::broker::Mosquitto;
use crate::common::{Scratch, assert_contains, wait_for, words};
use crate::tmux::Tmux;
use crate::{public_text, wait_for_nodes};

const SENDERS: &str = "\n{\"node\":\"shed\",\"temp\":4.5,\"hum\":81,\"rssi\":-71}\n\
                       {\"node\":\"stranger\",\"temp\":19}\n";

/// A pseudo-terminal under the lasting name `port`.
struct Sketch {
    board: TTYPort,
    _port: TTYPort,
}

impl Sketch {
    fn plug_into(scratch: &Scratch) -> Self {
        let (board, port) = TTYPort::pair().unwrap();
        std::os::unix::fs::symlink(port.name().unwrap(), scratch.path("port")).unwrap();
        Self { board, _port: port }
    }

    fn print(&self, bytes: impl AsRef<[u8]>) {
        let mut board = self.board.try_clone().unwrap();
        board.write_all(bytes.as_ref()).unwrap();
    }

    /// What `tacit link preview` says while it prints `bytes` again and again.
    fn previewed(&self, scratch: &Scratch, options: &str, bytes: &[u8], wanted: &str) -> String {
        let line = format!("link preview --text port --for 400ms {options}");
        wait_for(wanted, || {
            let mut preview = scratch.spawn(&words(&line));
            wait_for("the preview's end", || {
                self.print(bytes);
                preview.child.try_wait().unwrap()
            });
            Some(preview.printed()).filter(|printed| printed.contains(wanted))
        })
    }
}

fn open_screen(scratch: &Scratch) -> Tmux {
    let tmux = Tmux::start(scratch, (80, 24), &[]);
    tmux.wait_to_show("? help");
    tmux.press(&["p"]);
    tmux.wait_to_show("Add an MQTT broker");
    tmux
}

/// What is sent before the console listens is lost.
fn repeat_until_shown(tmux: &Tmux, text: &str, send: impl Fn()) -> String {
    wait_for(text, || {
        send();
        Some(tmux.screen()).filter(|screen| screen.contains(text))
    })
}

fn channels(scratch: &Scratch) -> Vec<String> {
    let mut all = Vec::new();
    for node in scratch.snapshot().nodes {
        let channels = node.entry.channels.iter();
        all.extend(channels.map(|channel| format!("{}:{}", node.entry.name, channel.name)));
    }
    all
}

#[test]
fn a_header_that_only_the_preview_saw_names_the_channels() {
    let scratch = Scratch::new();
    let sketch = Sketch::plug_into(&scratch);
    let _collector = scratch.collect(&[]);
    let tmux = open_screen(&scratch);
    tmux.press(&["o", "port", "Tab", "Right", "Enter"]);
    tmux.wait_to_show("Listening. Nodes appear");
    repeat_until_shown(&tmux, "gave no reading", || sketch.print("Starting\r\n"));
    sketch.print("temp,hum,lux\r\n21.5,40,300\r\n");
    tmux.wait_to_show("● hum");
    tmux.press(&["Down", "Down", "Space"]);
    tmux.wait_to_show("○ hum");
    let before = scratch.snapshot();
    assert!(before.links.is_empty() && before.nodes.is_empty());

    tmux.press(&["Enter"]);
    repeat_until_shown(&tmux, "streaming", || sketch.print("22,41,310\r\n"));
    assert_eq!(channels(&scratch), ["port:temp", "port:lux"]);

    // The collector has the port now, and passes on what it leaves out too.
    tmux.press(&["p"]);
    tmux.wait_to_show("t  Choose nodes and channels");
    tmux.press(&["t"]);
    assert_contains(&tmux.wait_to_show("○ hum"), "22,41,310");
    tmux.press(&["Down", "Down", "Space", "Enter"]);
    wait_for("the third channel", || {
        sketch.print("23,42,320\r\n");
        (channels(&scratch).len() == 3).then_some(())
    });
}

#[test]
fn a_new_broker_leads_to_its_nodes_and_one_of_two_senders_is_chosen() {
    let scratch = Scratch::new();
    let broker = Mosquitto::start();
    let _collector = scratch.collect(&[]);
    let send = |ids: &[u8]| {
        for id in ids {
            let reading = format!(r#"{{"time":"","model":"Nexus","id":{id},"temperature_C":5}}"#);
            broker.publish("rtl_433/pi/events", reading);
        }
    };
    let tmux = open_screen(&scratch);
    tmux.press(&["b", &broker.url(), "Enter"]);
    repeat_until_shown(&tmux, "0 of 2 nodes", || send(&[41, 77]));
    assert!(scratch.snapshot().links.is_empty());

    tmux.press(&["Space", "Enter"]);
    repeat_until_shown(&tmux, "streaming", || send(&[77, 99, 41]));
    assert_eq!(channels(&scratch), ["Nexus-41:temperature_C"]);
    assert_eq!(scratch.snapshot().links[0].refused, 0);
    assert_contains(
        &scratch.run(&["link"]),
        "from rtl_433/pi/events, only Nexus-41",
    );
}

#[test]
fn options_choose_and_a_port_that_is_added_again_keeps_its_choice() {
    let scratch = Scratch::new();
    let sketch = Sketch::plug_into(&scratch);
    scratch.write(
        "mine.toml",
        "[[rule]]\nlines = [\"beep {_}\"]\nignore = true\n",
    );
    let options = "--text port --baud 9600 --family mine.toml --node shed --skip-channel hum";
    let _collector = scratch.collect(&words(options));
    let first = scratch.json(&["link"]);
    scratch.run(&words("link add --text port"));
    assert_eq!(scratch.json(&["link"]), first);

    let shown = sketch.previewed(&scratch, "", SENDERS.as_bytes(), "stranger");
    assert_contains(&shown, "temp=4.5 hum=81 (link details: rssi=-71)");
    wait_for_nodes(&scratch, 1, NodeState::Streaming);
    assert_eq!(channels(&scratch), ["shed:temp", "shed:rssi"]);

    scratch.run(&words(
        "link add --text port --node stranger --skip-node shed",
    ));
    let now = scratch.wait_until("the other node", |now| {
        sketch.print(SENDERS);
        now.nodes.len() == 2
    });
    assert!(now.nodes[0].entry.retired && now.alerts.is_empty());
    assert_eq!(now.links[0].refused, 0);
    assert_contains(
        &scratch.run(&["link"]),
        "only stranger\n  not shed\n  not hum of any node",
    );
}

#[test]
fn a_preview_logs_nothing_and_tells_why_no_readings_come() {
    let scratch = Scratch::new();
    scratch.run(&["init"]);
    let files = public_text(&scratch.folder());
    let sketch = Sketch::plug_into(&scratch);
    sketch.previewed(
        &scratch,
        "--json",
        SENDERS.as_bytes(),
        "\"is_link_detail\": true",
    );
    sketch.previewed(&scratch, "", b"\xf8\x80\x00\xfe\x78\xe0", "Is the baud");

    let mut framed = Vec::new();
    let recipient = Recipient { node: BoardId(7) };
    let query = packet::encode(&recipient, &downlink::Query { report: true });
    frame::write(&query, |piece| framed.extend(piece));
    sketch.previewed(&scratch, "", &framed, "runs Tacit's firmware");
    assert_eq!(public_text(&scratch.folder()), files);
}
