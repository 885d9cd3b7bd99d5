//! What Train and Study promise, on the smallest screen and without a key.

use super::rig::{Rig, SMALL, assert_lacks, assert_shows};
use crate::ui::results::Advice;
use crate::ui::screen::Screen;

/// Train's screen and Study's, with a sentence too long for either.
fn small_screens(edit: impl Fn(&mut Advice)) -> [String; 2] {
    let mut rig = Rig::office();
    rig.size = SMALL;
    rig.add_results(1);
    let of_train = rig
        .app
        .train
        .results
        .values_mut()
        .map(|results| &mut results.advice);
    let of_study = rig
        .app
        .study
        .results
        .iter_mut()
        .map(|results| &mut results.advice);
    for advice in of_train.chain(of_study) {
        advice.sentence = advice.sentence.repeat(5);
        edit(advice);
    }
    [Screen::Train, Screen::Study].map(|screen| {
        rig.app.shared.screen = screen;
        rig.settled()
    })
}

#[test]
fn the_range_and_the_baselines_outlast_a_long_sentence() {
    for screen in small_screens(|_| {}) {
        assert_shows(&screen, "expect an F1 of 0.93 to 0.99");
        assert_shows(&screen, "timetable 0.830");
    }
}

#[test]
fn too_few_days_promise_nothing_and_say_how_many_more() {
    let screens = small_screens(|advice| {
        advice.expected = None;
        advice.days_needed = 2;
    });
    for screen in screens {
        assert_shows(&screen, "needs 2 more days");
        assert_lacks(&screen, "expect an F1");
    }
}
