//! Notes, calibrations and the room's use, by their keys.

use crossterm::event::KeyCode::{Down, End, F, Right, Tab, Up};

use super::pictures::assert_both_sizes;
use super::rig::{Rig, assert_lacks, assert_shows};

#[test]
fn a_note_is_written_at_the_cursor_found_again_and_removed() {
    let mut rig = Rig::office();
    rig.press(F(2));
    rig.write("[jmoved the lamp");
    rig.press(Tab);
    rig.press(Right);
    assert_shows(&rig.write("\n"), "◆moved the lamp");
    assert_lacks(&rig.press(Down), "◆");

    rig.press(Up);
    rig.press(End);
    assert_shows(&rig.write("J1j"), "moved the lamp (on door");
    assert_lacks(&rig.write("1"), "◆");
}

#[test]
fn a_calibration_shows_in_the_charts_at_once_and_can_be_taken_back() {
    let mut rig = Rig::office();
    assert_shows(&rig.settled(), "22.73 °C");
    rig.write("c");
    rig.press(Down);
    rig.press(Down);
    assert_shows(&rig.write("-10\n"), "12.73 °C");
    assert_shows(&rig.press(F(2)), "12.73 °C");

    rig.press(F(1));
    rig.write("c1");
    assert_shows(&rig.press(F(2)), "22.73 °C");
}

#[test]
fn use_of_one_zone_and_of_a_count() {
    let mut rig = Rig::office();
    rig.press(F(7));
    rig.press(Right);
    assert_shows(&rig.write("bb"), "by beliefs only");

    let mut hall = Rig::hall();
    hall.press(F(7));
    assert_both_sizes("use_of_a_count", &mut hall);
}
