//! Questions, the score by day, and retraining.

use crossterm::event::KeyCode::{Char, Esc};
use insta::assert_snapshot;
use tacit_recording::time::{HOUR, Length};
use tacit_study::upkeep::{Change, Comparison, Showing, Verdict};

use super::fixture::NOW;
use super::pictures::assert_both_sizes;
use super::rig::{Rig, SMALL, assert_lacks, assert_shows};
use crate::collector::{ModelChoice, Request, UploadOrder};
use crate::ui::command::DialogEvent;
use crate::ui::screen::Screen;
use crate::workflow::retrain::{Contest, Retrained};

/// On Live, with models that were trained and uploaded.
fn running_models(rig: Rig) -> Rig {
    let mut rig = Rig::of_devices(rig);
    rig.write("tu");
    assert_eq!(rig.app.shared.screen, Screen::Live);
    rig.app.notices.clear();
    rig
}

fn answers(rig: &Rig) -> Vec<Option<&str>> {
    let answers = rig.asked.iter().filter_map(|request| match request {
        Request::Answer { answer, .. } => Some(answer.as_deref()),
        _ => None,
    });
    answers.collect()
}

#[test]
fn one_key_answers_or_skips_and_live_shows_what_the_answers_say() {
    let mut rig = running_models(Rig::office());
    assert_shows(&rig.settled(), "A few questions wait");

    // A key that comes before the question does is no answer to it.
    rig.tap(Char('Q'));
    rig.tap(Char('y'));
    assert_both_sizes("question", &mut rig);
    rig.size = SMALL;
    assert_shows(&rig.write("yn"), "Question 3 of 4");
    assert_shows(&rig.write("z"), "Question 1 of 3");
    assert_snapshot!("questions_done", rig.write("1ysy"));
    assert_eq!(
        answers(&rig),
        [
            Some("occupied"),
            Some("empty"),
            Some("occupied"),
            None,
            Some("occupied")
        ]
    );

    assert_shows(&rig.write("m"), "Question 1 of 8");
    rig.press(Esc);
    rig.app.shared.upkeep = Default::default();
    assert_both_sizes("live_by_day", &mut rig);
}

#[test]
fn a_number_of_two_digits_is_typed_and_checked() {
    let mut rig = running_models(Rig::hall());
    assert_shows(&rig.write("Q"), "How many were in the hall zone");
    assert_shows(&rig.write("1.5\n"), "Question 1 of 4");
    assert_shows(&rig.write("s23\n"), "Question 3 of 4");
    assert_eq!(answers(&rig), [None, Some("23")]);
    assert_shows(&rig.write("r"), "Nothing better was found");
}

#[test]
fn retraining_shows_both_models_and_offers_only_a_better_one() {
    let mut rig = Rig::office();
    let refusal = rig.write("R");
    assert_shows(&refusal, "no node runs a trained model");
    assert_lacks(&refusal, "uploads what is better");

    let showing = |accuracy, macro_f1| Showing {
        accuracy,
        macro_f1: Some(macro_f1),
        mae: None,
    };
    let since = NOW - 4 * HOUR;
    let contest = |zone: &str, running, verdict, change| Contest {
        zone: zone.to_owned(),
        running: format!("lda on {zone}, shown readings"),
        new: format!("lda on {zone}, shown readings"),
        comparison: Some(Comparison {
            since,
            answers: 8,
            labelled: Length::ZERO,
            running,
            new: showing(1.0, 1.0),
            lead: 0.0,
            verdict,
        }),
        change,
    };
    let stored = vec![ModelChoice {
        node: "window".to_owned(),
        model: "m2".to_owned(),
    }];
    let lamp = Some(Change::Gain(since.timestamp()));
    let retrained = Retrained {
        contests: vec![
            contest("door", showing(1.0, 1.0), Verdict::Unclear, None),
            contest("window", showing(0.25, 0.2), Verdict::Better, lamp),
        ],
        stored: stored.clone(),
    };
    let dialog = rig.app.dialog.as_mut().unwrap();
    dialog.handle(DialogEvent::Retrained(Ok(retrained)), &rig.app.shared);
    assert_snapshot!("retraining", rig.settled());

    rig.write("u");
    let order = UploadOrder::Chosen(stored);
    assert!(matches!(&rig.asked[..], [Request::Upload(asked)] if *asked == order));
}
