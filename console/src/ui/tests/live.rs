//! What Live makes of models that are right, mute or unscored.

use crossterm::event::KeyCode::F;
use ratatui::style::Color;
use tacit_recording::time::{HOUR, Length, MINUTE};
use tacit_sink::Score;

use super::rig::{LARGE, Rig, SMALL, assert_lacks, assert_shows};
use crate::health;
use crate::ui::theme;

/// It always said empty, on a day when somebody came for an hour.
const MUTE: Score = Score {
    accuracy: 0.95,
    macro_f1: Some(0.487),
    constant_accuracy: 0.95,
    constant_f1: Some(0.487),
    judged: Length::hours(20),
};

fn live_with(score: Option<Score>) -> Rig {
    let mut rig = Rig::office();
    let snapshot = rig.snapshot();
    snapshot.room.score = score;
    snapshot
        .zones
        .iter_mut()
        .for_each(|zone| zone.score = score);
    snapshot
        .nodes
        .iter_mut()
        .for_each(|node| node.score = score);
    rig.press(F(4));
    rig
}

fn colour_of(rig: &mut Rig, words: &str) -> Color {
    let screen = rig.settled();
    let before = &screen[..screen.find(words).unwrap()];
    let column = before.rsplit('\n').next().unwrap().chars().count();
    let line = before.matches('\n').count();
    rig.draw()[(column as u16, line as u16)].fg
}

#[test]
fn one_mute_zone_is_named_and_spoils_the_saving() {
    let mut rig = Rig::office();
    rig.press(F(4));
    assert_eq!(colour_of(&mut rig, "packets saved"), theme::GREEN);

    rig.snapshot().zones[1].score = Some(MUTE);
    assert_shows(&rig.settled(), "F1 0.487 against 0.487");
    for size in [SMALL, LARGE] {
        rig.size = size;
        assert_shows(&rig.settled(), "middle is no better than a constant answer");
        assert_eq!(colour_of(&mut rig, "packets saved"), Color::Reset);
    }
    let alert = health::poor_score(&rig.snapshot().zones[1], &[]);
    assert_shows(&alert.unwrap(), "F1 0.49 over 20h");
}

#[test]
fn a_model_is_not_judged_before_the_truth_has_changed_for_a_while() {
    let one_class = Score {
        accuracy: 1.0,
        macro_f1: None,
        constant_accuracy: 1.0,
        constant_f1: None,
        judged: 9 * HOUR,
    };
    let just_arrived = Score {
        judged: 100 * MINUTE,
        ..MUTE
    };
    for (score, words) in [
        (None, "not scored"),
        (Some(one_class), "only one class so far"),
        (Some(just_arrived), "too early to tell"),
    ] {
        let mut rig = live_with(score);
        for size in [SMALL, LARGE] {
            rig.size = size;
            assert_shows(&rig.settled(), words);
            assert_lacks(&rig.settled(), "1.000");
            assert_eq!(colour_of(&mut rig, "packets saved"), Color::Reset);
        }
        assert_eq!(health::poor_score(&rig.snapshot().zones[0], &[]), None);
    }
}

#[test]
fn peoples_own_devices_save_nothing() {
    let mut rig = Rig::office();
    rig.press(F(4));
    rig.snapshot().nodes[0].entry.source = Some("mqtt:door".to_owned());
    assert_shows(&rig.settled(), "614 sent where streaming sends 1,200");

    for node in &mut rig.snapshot().nodes {
        node.entry.source = Some("mqtt:any".to_owned());
    }
    assert_shows(
        &rig.settled(),
        "1,200 packets: your own devices send every sample",
    );
    assert_lacks(&rig.settled(), "saved");
}
