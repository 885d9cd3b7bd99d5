//! The screens in a real terminal, with real keys.

#![cfg(unix)]

mod common;
#[path = "common/tmux.rs"]
mod tmux;

use common::{Scratch, wait_for};
use tacit::collector::Client;
use tacit_sink::{NodeState, Traffic};
use tmux::Tmux;

const SMALL: (u16, u16) = (80, 24);

/// A lab with the zone `desk` and no node, on the screen.
fn open_lab(launcher: &[&str]) -> (Scratch, Tmux) {
    let scratch = Scratch::new();
    scratch.run(&["init"]);
    scratch.run(&["zone", "set", "desk"]);
    let tmux = Tmux::start_under(&scratch, SMALL, launcher, &["run"]);
    tmux.wait_to_show("This lab has no node yet");
    (scratch, tmux)
}

/// The zone, class and action of each row of labels.csv.
fn label_rows(scratch: &Scratch) -> Vec<String> {
    let Ok(mut file) = csv::Reader::from_path(scratch.folder().join("labels.csv")) else {
        return Vec::new();
    };
    let rows = file
        .deserialize::<std::collections::HashMap<String, String>>()
        .map(Result::unwrap);
    rows.map(|row| {
        ["zone", "class", "action"]
            .map(|column| row[column].as_str())
            .join(",")
    })
    .collect()
}

#[track_caller]
fn assert_restored(tmux: &Tmux) {
    let screen = tmux.wait_to_show("ended with");
    assert!(screen.contains("ended with 0, modes restored"), "{screen}");
    assert_eq!(
        tmux.run(&["display", "-p", "#{alternate_on} #{cursor_flag}"])
            .trim(),
        "0 1"
    );
}

#[test]
fn a_key_becomes_a_label_and_pasted_text_does_not() {
    let (scratch, tmux) = open_lab(&[]);
    tmux.run(&["set-buffer", "11ew", ";", "paste-buffer", "-p"]);
    tmux.press(&["1"]);
    tmux.wait_to_show("✓ desk: occupied.");
    assert_eq!(label_rows(&scratch), ["desk,occupied,label"]);

    tmux.press(&["1", "1", "z", "q"]);
    tmux.wait_to_show("What of the labels of desk?");
    tmux.press(&["e"]);
    assert_restored(&tmux);
    assert_eq!(
        label_rows(&scratch)[1..],
        [
            "desk,empty,label",
            "desk,occupied,label",
            ",,undo",
            "desk,empty,away"
        ]
    );
    assert!(scratch.client().snapshot().unwrap().zones[0].is_away);
}

#[test]
fn the_demo_goes_from_its_first_screen_to_quiet_nodes_in_two_keys() {
    let scratch = Scratch::new();
    let tmux = Tmux::start(&scratch, SMALL, &["demo", "--keep", "lab"]);
    assert!(tmux.wait_to_show("Press t to train").contains("simulated"));
    tmux.press(&["t"]);
    tmux.wait_to_show("Press u to upload");
    tmux.press(&["u"]);
    wait_for("four quiet nodes", || {
        (tmux.screen().matches("● quiet").count() == 4).then_some(())
    });
    let nodes = scratch
        .wait_until("a while of silence", |it| {
            it.nodes.iter().all(|node| node.traffic.sampled > 30)
        })
        .nodes;
    assert!(
        nodes
            .iter()
            .all(|node| node.state == NodeState::Quiet && node.entry.verified),
        "{nodes:?}"
    );
    let total =
        |count: fn(&Traffic) -> u64| nodes.iter().map(|node| count(&node.traffic)).sum::<u64>();
    assert!(
        4 * total(Traffic::scheme_packets) < total(|traffic| traffic.sampled),
        "{nodes:?}"
    );
    tmux.press(&["q"]);
    assert_restored(&tmux);
    assert!(Client::attach(&scratch.folder()).unwrap().is_none());
}

#[test]
fn signals_restore_the_terminal_and_leave_the_collector() {
    for signal in ["TERM", "INT", "HUP"] {
        let (scratch, tmux) = open_lab(&[]);
        tmux.signal(signal);
        assert_restored(&tmux);
        tmux.wait_to_show("Still collecting");
        scratch.client().snapshot().unwrap();
    }
}

#[test]
fn a_closed_terminal_ends_the_screen_and_not_the_collector() {
    // In a session of its own, the screen is sent no hang-up and must notice by itself.
    let launchers: &[&[&str]] = if cfg!(target_os = "linux") {
        &[&[], &["setsid"]]
    } else {
        &[&[]]
    };
    for launcher in launchers {
        let (scratch, tmux) = open_lab(launcher);
        tmux.press(&["1"]);
        tmux.wait_to_show("✓ desk: occupied.");
        assert!(tmux.is_running());
        tmux.close();
        wait_for("the screen to end", || (!tmux.is_running()).then_some(()));
        assert_eq!(
            scratch.client().snapshot().unwrap().zones[0]
                .truth
                .as_deref(),
            Some("occupied")
        );
    }
}

#[test]
fn a_collector_that_stops_is_shown_and_can_be_started_again() {
    let (scratch, tmux) = open_lab(&[]);
    scratch.run(&["stop"]);
    tmux.wait_to_show("NOT COLLECTING");
    tmux.press(&["1"]);
    tmux.wait_to_show("NOT done");
    tmux.press(&["S"]);
    tmux.wait_to_show("Collecting again");
    assert_eq!(label_rows(&scratch), [""; 0]);

    scratch.run(&["stop"]);
    tmux.wait_to_show("NOT COLLECTING");
    scratch.run(&["run", "--detach"]);
    wait_for("the screen to attach", || {
        (!tmux.screen().contains("NOT COLLECTING")).then_some(())
    });
    tmux.press(&["C-c"]);
    tmux.wait_to_show("Stop collecting");
    tmux.press(&["s"]);
    assert_restored(&tmux);
    assert!(Client::attach(&scratch.folder()).unwrap().is_none());
}

#[test]
fn a_port_is_added_and_its_node_named_from_the_screen() {
    let (scratch, tmux) = open_lab(&[]);
    let _sim = scratch.sim("port", &[]);
    tmux.press(&["p"]);
    tmux.wait_to_show("Add another port");
    tmux.press(&["o", "missing", "Enter"]);
    tmux.wait_to_show("there is no port missing");
    tmux.press(&["C-u", "port", "Enter"]);
    tmux.wait_to_show("streaming");
    tmux.press(&["Enter", "by the door", "Enter"]);
    tmux.wait_to_show("Changed by the door.");
    assert!(scratch.lab().roster.node("by the door").is_ok());
}

#[test]
fn a_topic_is_chosen_among_those_that_a_broker_carries() {
    let ((scratch, tmux), broker) = (open_lab(&[]), common::broker::Mosquitto::start());
    let publish_until = |text: &str| {
        wait_for(text, || {
            broker.publish("hall/sensor", r#"{"temperature": 21.5}"#);
            tmux.screen().contains(text).then_some(())
        });
    };
    tmux.press(&["p"]);
    tmux.wait_to_show("Add an MQTT broker");
    tmux.press(&["b", &broker.url(), "Enter"]);
    tmux.wait_to_show("✓ Listening on");
    tmux.press(&["p"]);
    tmux.wait_to_show("t  Choose topics");
    tmux.press(&["t"]);
    publish_until("temperature 21.50");
    assert!(scratch.lab().roster.nodes.is_empty());
    tmux.press(&["Enter"]);
    tmux.wait_to_show("● on");
    tmux.press(&["Escape"]);
    publish_until("streaming");
    assert_eq!(
        scratch.lab().roster.nodes[0].channels[0].name,
        "temperature"
    );
}

#[test]
fn no_color_leaves_no_colour_and_keeps_the_open_tab_marked() {
    let styled = |launcher| open_lab(launcher).1.run(&["capture-pane", "-e", "-p"]);
    let has_colour = |screen: &str| screen.contains("\x1b[38;") || screen.contains("\x1b[36m");
    assert!(has_colour(&styled(&[])));
    let plain = styled(&["env", "NO_COLOR=1"]);
    assert!(
        !has_colour(&plain) && plain.starts_with("\x1b[1;7m Collect"),
        "{plain:?}"
    );
}
