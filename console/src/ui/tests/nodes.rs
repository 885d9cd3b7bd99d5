//! Finding nodes, setting them up, and what is said of them.

use crossterm::event::KeyCode::{Down, Enter, Esc, F, Home, Left, Right, Up};
use tacit_lab::{NodeNumber, XbeeMode};
use tacit_recording::time::{HOUR, SECOND};
use tacit_sink::{NodeState, Upload};

use super::rig::{LARGE, Rig, SMALL, assert_lacks, assert_shows};
use crate::collector::{NodeEdit, Request, Since};

#[test]
fn a_form_sends_only_what_changed() {
    let mut rig = Rig::office();
    for key in [Enter, Down, Down, Down] {
        rig.press(key);
    }
    rig.write("10s\n");
    let Some(Request::EditNodes { edit, .. }) = rig.asked.last() else {
        panic!("{:?}", rig.asked)
    };
    let only_period = NodeEdit {
        period: Some(10 * SECOND),
        ..NodeEdit::default()
    };
    assert_eq!(*edit, only_period);
    assert!(rig.app.dialog.is_none());
}

#[test]
fn a_placement_is_corrected_for_all_time_only_if_that_is_asked_for() {
    for (typed, since) in [("", None), ("always", Some(Since::Always))] {
        let mut rig = Rig::office();
        rig.press(Enter);
        rig.press(Down);
        rig.write("hall");
        rig.press(Down);
        rig.write(&format!("{typed}\n"));
        let Some(Request::EditNodes { edit, .. }) = rig.asked.last() else {
            panic!("{:?}", rig.asked)
        };
        assert_eq!((edit.zone.as_deref(), edit.since), (Some("hall"), since));
    }
}

#[test]
fn review_relabels_the_zone_that_the_node_stood_in_at_the_cursor() {
    let mut rig = Rig::office();
    let snapshot = rig.snapshot();
    let [before, after] = [0, 1].map(|zone| snapshot.zones[zone].name.clone());
    snapshot.nodes[0]
        .entry
        .place(Some(&after), snapshot.now - HOUR);
    rig.press(F(2));
    assert_shows(&rig.press(Enter), &format!("Relabel {after}"));
    for key in [Esc, Esc, Home] {
        rig.press(key);
    }
    assert_shows(&rig.press(Enter), &format!("Relabel {before}"));
}

#[test]
fn a_form_keeps_what_was_refused() {
    let screen = Rig::office().write("oa=hall\n");
    assert_shows(&screen, "cannot name a zone");
    assert_shows(&screen, "name     =hall");
}

#[test]
fn a_search_finds_one_node_among_a_thousand() {
    let mut rig = Rig::office();
    let mut snapshot = rig.snapshot().clone();
    for number in 5..=1_000 {
        let mut node = snapshot.nodes[1].clone();
        node.entry.number = NodeNumber(number);
        node.entry.name = format!("desk-{number}");
        snapshot.nodes.push(node);
    }
    rig.app.shared.apply_snapshot(Ok(snapshot));

    assert_shows(&rig.write("/K-777\nb"), "1 of 1 matching K-777");
    assert!(matches!(rig.asked.last(), Some(Request::Blink(node)) if node == "desk-777"));
    assert_shows(&rig.press(Esc), "777 of 1,000");
}

#[test]
fn all_nodes_that_a_search_finds_are_removed_at_once() {
    let mut rig = Rig::office();
    for node in &mut rig.snapshot().nodes[1..3] {
        node.entry.name.insert_str(0, "junk/");
    }
    assert_lacks(&rig.write("x"), "Remove all");
    rig.press(Esc);

    assert_shows(&rig.write("/junk\nx"), "Remove all 2 nodes matching junk");
    rig.write("A");
    let Some(Request::RemoveNodes(nodes)) = rig.asked.last() else {
        panic!("{:?}", rig.asked)
    };
    assert_eq!(*nodes, [2, 3].map(NodeNumber));
}

#[test]
fn a_suspended_audit_says_why_and_claims_no_agreement() {
    let mut rig = Rig::office();
    assert_shows(&rig.settled(), "audit: 300 labels as computed");

    rig.snapshot().nodes[0].traffic.is_audit_suspended = true;
    for collect_or_live in [F(4), F(1)] {
        for size in [LARGE, SMALL] {
            rig.size = size;
            let screen = rig.press(collect_or_live);
            assert_shows(&screen, "» suspended");
            assert_shows(&screen, "audit suspended: sample lost");
            assert_lacks(&screen, "auditing");
            assert_lacks(&screen, "as computed");
        }
    }
    assert_shows(&rig.press(Enter), "off and on again");
}

#[test]
fn a_suspended_audit_still_shows_its_disagreements() {
    let mut rig = Rig::office();
    rig.size = LARGE;
    let traffic = &mut rig.snapshot().nodes[0].traffic;
    traffic.is_audit_suspended = true;
    traffic.disagreements = 2;
    assert_shows(
        &rig.press(F(4)),
        "2 of 300 labels differ; suspended: sample lost",
    );
}

#[test]
fn an_audit_that_was_turned_off_is_not_suspended() {
    let mut rig = Rig::office();
    let node = &mut rig.snapshot().nodes[0];
    node.traffic.is_audit_suspended = true;
    node.state = NodeState::Quiet;
    assert_lacks(&rig.settled(), "suspended");
}

#[test]
fn a_retired_node_is_only_seen_by_a_search() {
    let mut rig = Rig::office();
    rig.size = LARGE;
    let mut snapshot = rig.snapshot().clone();
    let node = &mut snapshot.nodes[1];
    node.entry.name = "old-board".to_owned();
    node.state = NodeState::Retired;
    node.trouble = Some("no reading from light".to_owned());
    node.upload = Upload::Failed {
        why: "it did not answer".to_owned(),
    };
    rig.app.shared.apply_snapshot(Ok(snapshot));

    for screen in 1..=6 {
        assert_lacks(&rig.press(F(screen)), "old-board");
    }
    assert_shows(&rig.press(F(1)), "Nothing needs you");
    rig.press(F(2));
    let found = rig.write("/retired\n");
    assert_shows(&found, "old-board");
    assert_shows(&found, "temperature");
}

#[test]
fn a_form_sets_a_node_up_for_a_battery_and_scrolls_to_its_last_field() {
    let mut rig = Rig::office();
    assert_shows(&rig.press(Enter), "ATmega328P");
    for key in [Down; 6].into_iter().chain([Right, Down, Left]) {
        rig.press(key);
    }
    rig.press(Enter);
    let Some(Request::EditNodes { edit, .. }) = rig.asked.last() else {
        panic!("{:?}", rig.asked)
    };
    let on_battery = NodeEdit {
        sleep: Some(true),
        xbee: Some(XbeeMode::Ap2),
        ..NodeEdit::default()
    };
    assert_eq!(*edit, on_battery);

    rig.size.height = 18;
    assert_shows(&rig.press(Enter), "↓ more");
    assert_shows(&rig.press(Up), "▸ history       auto");
}
