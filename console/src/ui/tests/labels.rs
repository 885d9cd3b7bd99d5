//! Labelling the present.

use crossterm::event::KeyCode::{Char, Esc};
use crossterm::event::{KeyEvent, KeyEventKind, KeyModifiers};
use tacit_recording::time::MINUTE;

use super::fixture::NOW;
use super::rig::{Rig, assert_lacks, assert_shows, noted};
use crate::collector::When;

#[test]
fn a_label_is_shown_as_saving_until_the_reply_and_quick_presses_alternate() {
    let mut rig = Rig::office();
    let confirmation = format!("✓ {}", noted());
    for _ in 0..3 {
        rig.tap(Char('1'));
    }
    let before = rig.screen();
    assert_shows(&before, "1 door: saving…");
    assert_lacks(&before, &confirmation);

    assert_shows(&rig.settled(), &confirmation);
    let expected = ["empty", "occupied", "empty"].map(|class| (class, When::Now));
    assert_eq!(rig.labels(), expected);
}

#[test]
fn releases_and_chords_label_nothing() {
    let mut rig = Rig::office();
    rig.tap(KeyEvent::new_with_kind(
        Char('1'),
        KeyModifiers::NONE,
        KeyEventKind::Release,
    ));
    rig.tap(KeyEvent::new(Char('1'), KeyModifiers::ALT));
    rig.settled();
    assert_eq!(rig.labels(), []);
}

#[test]
fn only_the_next_label_is_backdated() {
    let mut rig = Rig::office();
    assert_shows(&rig.write("msoon\n"), "give minutes");
    rig.press(Esc);

    rig.write("m7\n11");
    rig.write("m12:30\n1");
    let times: Vec<_> = rig.labels().into_iter().map(|(_, when)| when).collect();
    let expected = [
        When::Since(NOW - 7 * MINUTE),
        When::Now,
        When::Since(NOW - 30 * MINUTE),
    ];
    assert_eq!(times, expected);
}

#[test]
fn a_count_is_typed_as_itself_and_a_long_label_is_confirmed_as_it_stands() {
    let mut rig = Rig::office();
    rig.snapshot().zones[1].classes = ["0", "1", "2", "3"].map(str::to_owned).to_vec();
    rig.snapshot().zones[0].is_doubtful = true;
    rig.write("20");
    rig.write("23");
    rig.write("Y");
    let expected = ["0", "3", "occupied"].map(|class| (class, When::Now));
    assert_eq!(rig.labels(), expected);
}
