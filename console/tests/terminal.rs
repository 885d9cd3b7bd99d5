//! The screens in a real terminal, with real keys.

#![cfg(unix)]

mod common;
#[path = "common/tmux.rs"]
mod tmux;

use std::collections::HashMap;

use common::{Scratch, wait_for};
use tacit::collector::Client;
use tacit_recording::time::HOUR;
use tacit_sink::NodeState;
use tmux::Tmux;

const SMALL: (u16, u16) = (80, 24);
const EMPTY_LAB: &str = "This lab has no node yet";

/// A lab with the zone `desk` and no node, on the screen.
fn open_lab() -> (Scratch, Tmux) {
    open_lab_under(&[])
}

fn open_lab_under(launcher: &[&str]) -> (Scratch, Tmux) {
    let scratch = Scratch::new();
    scratch.run(&["init"]);
    scratch.run(&["zone", "set", "desk"]);
    let tmux = Tmux::start_under(&scratch, SMALL, launcher, &["run"]);
    tmux.wait_to_show(EMPTY_LAB);
    (scratch, tmux)
}

/// The zone, class and action of each row of labels.csv.
fn label_rows(scratch: &Scratch) -> Vec<String> {
    let Ok(mut file) = csv::Reader::from_path(scratch.folder().join("labels.csv")) else {
        return Vec::new();
    };
    let mut rows = Vec::new();
    for row in file.deserialize() {
        let row: HashMap<String, String> = row.unwrap();
        rows.push(format!(
            "{},{},{}",
            row["zone"], row["class"], row["action"]
        ));
    }
    rows
}

fn is_collecting(scratch: &Scratch) -> bool {
    Client::attach(&scratch.folder()).unwrap().is_some()
}

#[track_caller]
fn assert_restored(tmux: &Tmux) {
    let screen = tmux.wait_to_show("ended with");
    assert!(screen.contains("ended with 0, modes restored"), "{screen}");
    assert_eq!(tmux.variable("alternate_on"), "0");
    assert_eq!(tmux.variable("cursor_flag"), "1");
}

#[test]
fn a_key_becomes_a_label_and_pasted_text_does_not() {
    let (scratch, tmux) = open_lab();
    tmux.paste("11ew");
    tmux.press(&["1"]);
    tmux.wait_to_show("✓ desk: occupied.");
    assert_eq!(label_rows(&scratch), ["desk,occupied,label"]);

    tmux.press(&["1", "1", "z", "q"]);
    tmux.wait_to_show("What of the labels of desk?");
    tmux.press(&["e"]);
    assert_restored(&tmux);
    let later_rows = [
        "desk,empty,label",
        "desk,occupied,label",
        ",,undo",
        "desk,empty,away",
    ];
    assert_eq!(label_rows(&scratch)[1..], later_rows);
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
    tmux.wait_until("four quiet nodes", |screen| {
        screen.matches("● quiet").count() == 4
    });

    let snapshot = scratch.wait_until("a while of silence", |snapshot| {
        snapshot.nodes.iter().all(|node| node.traffic.sampled > 30)
    });
    let mut packets = 0;
    let mut samples = 0;
    for node in &snapshot.nodes {
        assert_eq!(node.state, NodeState::Quiet, "{node:?}");
        assert!(node.entry.verified, "{node:?}");
        packets += node.traffic.scheme_packets();
        samples += node.traffic.sampled;
    }
    assert!(4 * packets < samples, "{:?}", snapshot.nodes);

    tmux.press(&["q"]);
    assert_restored(&tmux);
    assert!(!is_collecting(&scratch));
}

#[test]
fn the_demo_changes_a_lamp_and_a_few_answers_mend_its_model() {
    let scratch = Scratch::new();
    let args = ["demo", "--keep", "lab", "--speed", "400"];
    let tmux = Tmux::start(&scratch, (100, 32), &args);
    tmux.wait_to_show("Press t to train");
    tmux.press(&["t"]);
    tmux.wait_to_show("Press u to upload");
    tmux.press(&["u"]);
    tmux.wait_to_show("The door desk has a new lamp");
    tmux.wait_to_show("door: light has drifted");
    scratch.wait_until("the time-lapse's end", |now| {
        now.health[0].time + 12 * HOUR < now.now
    });
    let quiet = tmux.wait_to_show("Is the model still right?");
    assert!(!quiet.contains('▒') && !quiet.contains("sample"), "{quiet}");

    tmux.press(&["Q"]);
    answer_by_the_lamp(&tmux, 4);
    tmux.press(&["m"]);
    answer_by_the_lamp(&tmux, 8);
    tmux.press(&["r"]);
    tmux.wait_to_show("uploads what is better");
    tmux.press(&["u"]);
    scratch.wait_until("the door's new model to be right", |now| {
        let door = &now.zones[0];
        let is_seen = door.truth.as_deref() == Some("occupied") && door.belief == door.truth;
        is_seen && now.health.is_empty()
    });
}

/// The new lamp gives the door's desk 60 lx, and its neighbours' lamps give it less than 40.
fn answer_by_the_lamp(tmux: &Tmux, count: usize) {
    for number in 1..=count {
        let screen = tmux.wait_to_show(&format!("Question {number} of {count}"));
        let mut readings = screen.lines().filter_map(|line| {
            let (lux, _) = line.strip_prefix("│ ")?.split_once(" lx")?;
            lux.parse::<f64>().ok()
        });
        tmux.press(&[match readings.next() {
            _ if !screen.contains("Was the door zone") => "s",
            Some(50.0..) => "y",
            _ => "n",
        }]);
    }
    tmux.wait_to_show("That was all for today");
}

#[test]
fn ctrl_l_draws_again_what_was_printed_over() {
    let (_scratch, tmux) = open_lab();
    // It erases the screen first. Frames write only the cells that change, so none mends this.
    tmux.print("\x1b[2J\x1b[5;10Ha broadcast message");
    let spoiled = tmux.wait_to_show("a broadcast message");
    assert!(!spoiled.contains(EMPTY_LAB), "{spoiled}");

    tmux.press(&["C-l"]);
    let redrawn = tmux.wait_to_show(EMPTY_LAB);
    assert!(!redrawn.contains("broadcast"), "{redrawn}");
}

#[test]
fn signals_restore_the_terminal_and_leave_the_collector() {
    for signal in ["TERM", "INT", "HUP"] {
        let (scratch, tmux) = open_lab();
        tmux.signal(signal);
        assert_restored(&tmux);
        tmux.wait_to_show("Still collecting");
        scratch.client().snapshot().unwrap();
    }
}

#[test]
fn a_closed_terminal_ends_the_screen_and_not_the_collector() {
    close_terminal_under(&[]);
}

/// In a session of its own, the screen is sent no hang-up.
#[test]
#[cfg(target_os = "linux")]
fn a_closed_terminal_is_noticed_without_a_signal() {
    close_terminal_under(&["setsid"]);
}

fn close_terminal_under(launcher: &[&str]) {
    let (scratch, tmux) = open_lab_under(launcher);
    tmux.press(&["1"]);
    tmux.wait_to_show("✓ desk: occupied.");
    assert!(tmux.is_running());

    tmux.close();
    wait_for("the screen to end", || (!tmux.is_running()).then_some(()));
    let snapshot = scratch.client().snapshot().unwrap();
    assert_eq!(snapshot.zones[0].truth.as_deref(), Some("occupied"));
}

#[test]
fn a_collector_that_stops_is_shown_and_can_be_started_again() {
    let (scratch, tmux) = open_lab();
    scratch.run(&["stop"]);
    tmux.wait_to_show("NOT COLLECTING");
    tmux.press(&["1"]);
    tmux.wait_to_show("NOT done");
    tmux.press(&["S"]);
    tmux.wait_to_show("Collecting again");
    assert_eq!(label_rows(&scratch), Vec::<String>::new());

    scratch.run(&["stop"]);
    tmux.wait_to_show("NOT COLLECTING");
    scratch.run(&["run", "--detach"]);
    tmux.wait_until("the screen to attach", |screen| {
        !screen.contains("NOT COLLECTING")
    });

    tmux.press(&["C-c"]);
    tmux.wait_to_show("Stop collecting");
    tmux.press(&["s"]);
    assert_restored(&tmux);
    assert!(!is_collecting(&scratch));
}

#[test]
fn a_port_is_added_and_its_node_named_from_the_screen() {
    let (scratch, tmux) = open_lab();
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
fn no_color_leaves_no_colour_and_keeps_the_open_tab_marked() {
    let (_scratch, tmux) = open_lab();
    assert!(has_colour(&tmux.styled_screen()));

    let (_scratch, tmux) = open_lab_under(&["env", "NO_COLOR=1"]);
    let plain = tmux.styled_screen();
    let bold_and_reversed = "\x1b[1;7m";
    assert!(!has_colour(&plain), "{plain:?}");
    assert!(
        plain.starts_with(&format!("{bold_and_reversed} Collect")),
        "{plain:?}"
    );
}

fn has_colour(styled_screen: &str) -> bool {
    let from_palette = "\x1b[38;";
    let cyan = "\x1b[36m";
    styled_screen.contains(from_palette) || styled_screen.contains(cyan)
}
