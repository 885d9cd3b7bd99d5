//! Every screen, small and large. `cargo insta review` shows what a change did to them.

use crossterm::event::KeyCode::F;
use insta::assert_snapshot;
use tacit_lab::NodeNumber;
use tacit_recording::time::HOUR;

use super::fixture;
use super::rig::{LARGE, Rig, SMALL};
use crate::ui::screens::Screen;

fn assert_both_sizes(name: &str, rig: &mut Rig) {
    for size in [SMALL, LARGE] {
        rig.size = size;
        assert_snapshot!(format!("{name}_{}x{}", size.0, size.1), rig.settled());
    }
}

#[test]
fn every_screen() {
    let mut rig = Rig::office();
    rig.app
        .train
        .results
        .extend((1..=4).map(|node| (NodeNumber(node), fixture::node_results())));
    rig.app.study.outcome = Some(fixture::study_outcome());
    for screen in Screen::ALL {
        rig.app.screen = screen;
        assert_both_sizes(&format!("{screen:?}").to_lowercase(), &mut rig);
    }
}

#[test]
fn help() {
    let mut rig = Rig::office();
    rig.write("?");
    assert_both_sizes("help", &mut rig);
}

#[test]
fn empty_lab() {
    assert_snapshot!(Rig::empty().settled());
}

#[test]
fn node_form() {
    assert_snapshot!(Rig::office().write("\n"));
}

#[test]
fn quitting() {
    assert_snapshot!(Rig::office().write("q"));
}

#[test]
fn alerts() {
    let mut rig = Rig::office();
    let snapshot = &mut rig.app.snapshot;
    snapshot
        .alerts
        .push("NOT SAVING: free some space or mend the permissions".to_owned());
    (snapshot.zones[0].is_doubtful, snapshot.zones[0].truth_since) =
        (true, Some(fixture::NOW - 5 * HOUR));
    (snapshot.links[0].refused, snapshot.links[0].last_refusal) =
        (3, Some("a frame with a bad checksum".to_owned()));
    assert_snapshot!(rig.settled());
}

#[test]
fn a_disagreement_is_selected() {
    let mut rig = Rig::office();
    rig.press(F(2));
    assert_snapshot!(rig.write("n"));
}
