//! A zone whose truth is a number: labelling it, and its plots.

use crossterm::event::KeyCode::{Backspace, Down, Esc, F, Right, Up};
use tacit_lab::Scale;
use tacit_recording::time::HOUR;

use super::hall::{self, MISCOUNTED};
use super::pictures::assert_both_sizes;
use super::rig::{Rig, assert_lacks, assert_shows};
use crate::collector::{Request, When};
use crate::ui::screen::Screen;

#[test]
fn truth_and_belief_are_plotted() {
    let mut rig = Rig::hall();
    rig.write("<");
    for screen in [Screen::Collect, Screen::Review, Screen::Live] {
        rig.app.shared.screen = screen;
        let name = format!("numbers_{}", screen.name().to_lowercase());
        assert_both_sizes(&name, &mut rig);
    }
}

#[test]
fn plus_and_minus_label_only_where_the_footer_says_so() {
    let mut rig = Rig::hall();
    assert_shows(&rig.settled(), "+- step label");
    rig.write("++-");
    rig.press(F(2));
    assert_lacks(&rig.write("+"), "step label");
    assert_eq!(rig.labels(), ["+", "+", "-"].map(|sign| (sign, When::Now)));

    let mut office = Rig::office();
    office.write("+");
    assert_eq!(office.labels(), []);
}

#[test]
fn the_pad_takes_a_typed_or_stepped_number_and_nothing_else() {
    let mut rig = Rig::hall();
    rig.write("n31\n");
    rig.write("1++-\n");
    assert_shows(&rig.write("12.5\n"), "a count is whole");
    rig.press(Esc);

    rig.snapshot().zones[0].number = Some(Scale::default());
    rig.write("1-4,5");
    rig.press(Up);
    rig.write("\n");

    // There is nothing to step from, so it asks.
    rig.snapshot().zones[0].truth = None;
    assert_shows(&rig.write("+"), "Label hall");
    rig.write("78");
    rig.press(Backspace);
    rig.write("\n");

    let one_more = (hall::PRESENT + 1).to_string();
    let expected = ["31", &one_more, "-3.5", "7"].map(|number| (number, When::Now));
    assert_eq!(rig.labels(), expected);
}

#[test]
fn review_finds_a_miscount_and_relabels_it_until_that_is_undone() {
    let mut rig = Rig::hall();
    rig.press(F(2));
    assert_shows(&rig.write("n"), "Disagreement 1 of 1");
    assert_shows(&rig.write("\n24\n"), "0 disagreements");
    let span = When::Between(MISCOUNTED, MISCOUNTED + HOUR);
    assert_eq!(rig.labels(), [("24", span)]);
    assert_shows(&rig.write("z"), "1 disagreement");
}

#[test]
fn a_zone_becomes_a_count_in_its_form_or_when_its_classes_run_out() {
    let mut rig = Rig::office();
    rig.write("oayard");
    for key in [Down, Down, Down, Right] {
        rig.press(key);
    }
    assert_shows(&rig.write("\n"), "Zone yard holds a count.");

    rig.write("oaporch");
    rig.press(Down);
    rig.write("a,b");
    for key in [Down, Down, Right] {
        rig.press(key);
    }
    assert_shows(&rig.write("\n"), "has no classes");
    rig.press(Esc);

    rig.snapshot().zones[1].classes = ["0", "1", "2"].map(str::to_owned).to_vec();
    rig.write("2c");
    let Some(Request::SetZone(zone)) = rig.asked.last() else {
        panic!("{:?}", rig.asked);
    };
    assert_eq!(zone.name, "middle");
    assert_eq!(zone.number, Some(Scale::head_count()));
}
