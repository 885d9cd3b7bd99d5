//! What keys do.

use std::collections::HashSet;

use crossterm::event::KeyCode::{self, Char, Down, Enter, Esc, F, Right};
use crossterm::event::{Event, KeyEvent, KeyEventKind, KeyModifiers};
use tacit_lab::NodeNumber;
use tacit_recording::time::{HOUR, LabTime, Length, MINUTE};
use tacit_recording::{Mark, Origin};

use super::fixture::{FIRST_LABEL, MISLABELLED, NOW, START};
use super::rig::{LARGE, Rig};
use crate::collector::{NodeEdit, Request, UploadOrder, When};
use crate::ui::Message;
use crate::ui::keys::GROUPS;
use crate::ui::screens::Screen;

/// The class and the time of each label that was asked for.
fn labels(rig: &Rig) -> Vec<(&str, When)> {
    let labels = rig.asked.iter().filter_map(|it| {
        if let Request::Label(label) = it {
            Some(label)
        } else {
            None
        }
    });
    labels
        .map(|label| (label.class.as_deref().unwrap_or_default(), label.when))
        .collect()
}

#[test]
fn a_label_is_shown_as_saving_until_the_reply_and_quick_presses_alternate() {
    let mut rig = Rig::office();
    (0..3).for_each(|_| rig.tap(Char('1')));
    let before = rig.screen();
    assert!(
        before.contains("1 door: saving…") && !before.contains("✓ Noted"),
        "{before}"
    );
    assert!(rig.settled().contains("✓ Noted"));
    assert_eq!(
        labels(&rig),
        ["empty", "occupied", "empty"].map(|class| (class, When::Now))
    );
}

#[test]
fn releases_and_chords_label_nothing() {
    let mut rig = Rig::office();
    let release = KeyEvent::new_with_kind(Char('1'), KeyModifiers::NONE, KeyEventKind::Release);
    for key in [release, KeyEvent::new(Char('1'), KeyModifiers::ALT)] {
        rig.app.take(Message::Input(Event::Key(key))).unwrap();
    }
    rig.settled();
    assert_eq!(labels(&rig), []);
}

#[test]
fn only_the_next_label_is_backdated() {
    let mut rig = Rig::office();
    assert!(rig.write("msoon\n").contains("give minutes"));
    rig.press(Esc);
    rig.write("m7\n11m12:30\n1");
    let times: Vec<_> = labels(&rig).into_iter().map(|label| label.1).collect();
    assert_eq!(
        times,
        [
            When::Since(NOW - 7 * MINUTE),
            When::Now,
            When::Since(NOW - 30 * MINUTE)
        ]
    );
}

#[test]
fn a_count_is_typed_as_itself_and_a_long_label_is_confirmed_as_it_stands() {
    let mut rig = Rig::office();
    rig.app.snapshot.zones[1].classes = ["0", "1", "2", "3"].map(str::to_owned).to_vec();
    rig.app.snapshot.zones[0].is_doubtful = true;
    rig.write("2023Y");
    assert_eq!(
        labels(&rig),
        ["0", "3", "occupied"].map(|class| (class, When::Now))
    );
}

#[test]
fn a_form_sends_only_what_changed_and_keeps_what_was_refused() {
    let mut rig = Rig::office();
    [Enter, Down, Down].into_iter().for_each(|key| rig.tap(key));
    rig.write("10s\n");
    let Some(Request::EditNodes { edit, .. }) = rig.asked.last() else {
        panic!("{:?}", rig.asked)
    };
    assert_eq!(
        *edit,
        NodeEdit {
            period: Some(Length(10_000)),
            ..NodeEdit::default()
        }
    );

    let refused = rig.write("oa=hall\n");
    assert!(
        refused.contains("cannot name a zone") && refused.contains("name     =hall"),
        "{refused}"
    );
}

#[test]
fn a_search_finds_one_node_among_a_thousand() {
    let mut rig = Rig::office();
    let mut snapshot = rig.app.snapshot.clone();
    for number in 5..=1_000 {
        let mut node = snapshot.nodes[1].clone();
        (node.entry.number, node.entry.name) = (NodeNumber(number), format!("desk-{number}"));
        snapshot.nodes.push(node);
    }
    rig.app.see(Ok(snapshot));
    assert!(rig.write("/K-777\nb").contains("1 of 1 matching K-777"));
    assert!(matches!(rig.asked.last(), Some(Request::Blink(node)) if node == "desk-777"));
    assert!(rig.press(Esc).contains("777 of 1,000"));
}

#[test]
fn a_trained_model_finds_a_wrong_label_which_is_then_mended() {
    let mut rig = Rig::office();
    std::fs::remove_dir_all(rig.app.lab.folder().join("reports")).unwrap();
    assert!(rig.write("t").contains("Models for door"));
    rig.press(F(2));
    assert!(rig.write("n").contains("Disagreement 1 of"));
    rig.write("\n2");
    let [("occupied", When::Between(start, end))] = labels(&rig)[..] else {
        panic!("{:?}", rig.asked)
    };
    assert!(start >= MISLABELLED.start && end <= MISLABELLED.end && end - start > HOUR / 2);
    assert!(rig.write("n").contains("agree everywhere"));
}

#[test]
fn a_cancelled_training_leaves_nothing() {
    let mut rig = Rig::office();
    [Char('t'), Char('u'), Esc]
        .into_iter()
        .for_each(|key| rig.tap(key));
    assert!(rig.settled().contains("Train a model for each node"));
    assert!(rig.asked.is_empty());
}

#[test]
fn a_selection_is_excluded_and_zone_keys_leave_it_alone() {
    let mut rig = Rig::office();
    rig.press(F(2));
    rig.write("g2026-03-03 09:00\n ");
    rig.press(Right);
    assert!(rig.write("1").contains("Zone keys label the present"));
    rig.write("x");
    let labels = rig.app.lab.labels().unwrap();
    let stretches = labels.timeline("door").stretches(LabTime::ALWAYS);
    let excluded: Vec<_> = stretches
        .into_iter()
        .filter(|(_, mark)| **mark == Mark::Excluded)
        .map(|(span, _)| span)
        .collect();
    assert_eq!(
        excluded,
        Vec::from_iter(Some(START + 33 * HOUR..START + 35 * HOUR))
    );
}

#[test]
fn naming_a_cluster_labels_only_what_is_accepted() {
    let mut rig = Rig::office();
    rig.press(F(6));
    rig.write("---");
    rig.press(F(2));
    assert!(
        rig.write("g2026-03-02 10:00\nk2")
            .contains("Proposal 1 of 2")
    );
    rig.write("ra");
    let spans = rig
        .app
        .lab
        .labels()
        .unwrap()
        .timeline("door")
        .spans(LabTime::ALWAYS);
    let accepted: Vec<_> = spans
        .iter()
        .filter(|span| span.origin == Origin::Cluster)
        .collect();
    let [span] = accepted[..] else {
        panic!("{accepted:?}")
    };
    assert!(
        &*span.class == "occupied" && span.start >= START + 12 * HOUR && span.end == FIRST_LABEL,
        "{span:?}"
    );
}

#[test]
fn a_clustering_and_a_studys_result_are_stored_and_uploaded() {
    let mut rig = Rig::office();
    rig.press(F(6));
    rig.press(Enter);
    let Some(Request::Upload(UploadOrder::Model { model, .. })) = rig.asked.last() else {
        panic!("{}", rig.screen())
    };
    assert_eq!(
        rig.app.lab.model(model).unwrap().model.scheme.name(),
        "clusters"
    );

    rig.press(F(5));
    rig.write("s\n");
    let [.., Request::Upload(UploadOrder::Chosen(models))] = &rig.asked[..] else {
        panic!("{}", rig.screen())
    };
    assert_eq!((models.len(), rig.app.screen), (4, Screen::Live));
}

#[test]
fn no_key_at_any_size_breaks_a_screen() {
    // Training and studying take long, and ports belong to the machine.
    let keys = GROUPS
        .iter()
        .flat_map(|group| group.bindings)
        .flat_map(|binding| binding.keys)
        .copied();
    let keys: Vec<_> = keys
        .filter(|key| !matches!(key, Char('t' | 's' | 'o' | 'p')))
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for (mut rig, presses) in [(Rig::office(), 600), (Rig::empty(), 150)] {
        rig.app
            .train
            .results
            .insert(NodeNumber(1), super::fixture::node_results());
        rig.app.study.outcome = Some(super::fixture::study_outcome());
        for _ in 0..presses {
            let key = keys[random.usize(..keys.len())];
            rig.size = (random.u16(50..=LARGE.0), random.u16(12..=LARGE.1));
            rig.tap(if key == Enter && rig.app.screen == Screen::Study {
                Esc
            } else {
                key
            });
            let screen = rig.settled();
            assert!(
                screen.contains("? help") || screen.contains("too small"),
                "{screen}"
            );
            rig.app.dialog.take_if(|_| random.u8(..4) == 0);
        }
    }
}

#[test]
fn no_key_has_two_meanings_on_one_screen() {
    let mut rig = Rig::empty();
    for screen in Screen::ALL {
        rig.app.screen = screen;
        let mut seen = HashSet::<KeyCode>::new();
        for binding in crate::ui::keys::active(&rig.app).flat_map(|group| group.bindings) {
            assert!(
                binding.keys.iter().all(|&key| seen.insert(key)),
                "{} on {screen:?}",
                binding.name
            );
        }
    }
}

#[test]
fn the_manual_lists_every_key() {
    // A packaged crate has no manual beside it.
    let docs = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs");
    if !docs.exists() {
        return;
    }
    let manual = std::fs::read_to_string(docs.join("keys.md")).unwrap();
    for group in GROUPS {
        let rows = group
            .bindings
            .iter()
            .map(|it| format!("| `{}` | {} |\n", it.name.replace(' ', "` `"), it.help));
        let table = format!(
            "# {}\n\n| Key | Action |\n|---|---|\n{}",
            group.title,
            String::from_iter(rows)
        );
        assert!(manual.contains(&table), "docs/keys.md needs this:\n{table}");
    }
}
