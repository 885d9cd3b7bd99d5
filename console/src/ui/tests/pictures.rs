//! Every screen, small and large. `cargo insta review` shows what a change did to them.

use crossterm::event::KeyCode::F;
use insta::assert_snapshot;
use tacit_recording::time::HOUR;

use super::fixture::NOW;
use super::rig::{LARGE, Rig, SMALL};
use crate::ui::screen::Screen;

pub fn assert_both_sizes(name: &str, rig: &mut Rig) {
    for size in [SMALL, LARGE] {
        rig.size = size;
        let name = format!("{name}_{}x{}", size.width, size.height);
        assert_snapshot!(name, rig.settled());
    }
}

#[test]
fn every_screen() {
    let mut rig = Rig::office();
    rig.add_results(4);
    for screen in Screen::ALL {
        rig.app.shared.screen = screen;
        assert_both_sizes(&screen.name().to_lowercase(), &mut rig);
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
    let snapshot = rig.snapshot();
    snapshot.alerts = vec!["NOT SAVING: free some space or mend the permissions".to_owned()];
    snapshot.zones[0].is_doubtful = true;
    snapshot.zones[0].truth_since = Some(NOW - 5 * HOUR);
    snapshot.links[0].refused = 3;
    snapshot.links[0].last_refusal = Some("a frame with a bad checksum".to_owned());
    assert_snapshot!(rig.settled());
}

#[test]
fn a_disagreement_is_selected() {
    let mut rig = Rig::office();
    rig.press(F(2));
    assert_snapshot!(rig.write("n"));
}
