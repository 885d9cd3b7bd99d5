//! Mending the labels of the past.

use std::fs;

use crossterm::event::KeyCode::{F, Right};
use tacit_recording::time::{HOUR, LabTime};
use tacit_recording::{Mark, Origin};

use super::fixture::{FIRST_LABEL, MISLABELLED, START};
use super::rig::{LARGE, Rig, assert_shows};
use crate::collector::When;

#[test]
fn a_trained_model_finds_a_wrong_label_which_is_then_mended() {
    let mut rig = Rig::office();
    fs::remove_dir_all(rig.lab().folder().join("reports")).unwrap();
    assert_shows(&rig.write("t"), "Models for door");
    rig.press(F(2));
    assert_shows(&rig.write("n"), "Disagreement 1 of");

    rig.write("\n2");
    let [("occupied", When::Between(start, end))] = rig.labels()[..] else {
        panic!("{:?}", rig.asked)
    };
    assert!(start >= MISLABELLED.start);
    assert!(end <= MISLABELLED.end);
    assert!(end - start > HOUR / 2);
    assert_shows(&rig.write("n"), "agree wherever");
}

#[test]
fn a_selection_is_excluded_and_zone_keys_leave_it_alone() {
    let mut rig = Rig::office();
    rig.press(F(2));
    rig.write("g2026-03-03 09:00\n ");
    rig.press(Right);
    assert_shows(&rig.write("1"), "Zone keys label the present");

    rig.write("x");
    let labels = rig.lab().labels().unwrap();
    let stretches = labels.timeline("door").stretches(LabTime::ALWAYS);
    let excluded: Vec<_> = stretches
        .filter(|(_, mark)| **mark == Mark::Excluded)
        .collect();
    let two_cells = START + 33 * HOUR..START + 35 * HOUR;
    assert_eq!(excluded, [(two_cells, &Mark::Excluded)]);
}

#[test]
fn naming_a_cluster_labels_only_what_is_accepted() {
    let mut rig = Rig::office();
    rig.press(F(6));
    rig.write("---");
    rig.press(F(2));
    rig.write("g2026-03-02 10:00\n");
    assert_shows(&rig.write("k2"), "Proposal 1 of 2");

    rig.write("ra");
    let labels = rig.lab().labels().unwrap();
    let mut accepted = labels.timeline("door").spans(LabTime::ALWAYS);
    accepted.retain(|span| span.origin == Origin::Cluster);
    let [span] = &accepted[..] else {
        panic!("{accepted:?}")
    };
    assert_eq!(&*span.class, "occupied");
    assert!(span.start >= START + 12 * HOUR, "{span:?}");
    assert_eq!(span.end, FIRST_LABEL);
}

#[test]
fn a_proposal_is_brought_into_view_even_if_review_has_not_read_the_log_yet() {
    let mut rig = Rig::office();
    rig.size = LARGE;
    rig.press(F(6));
    let screen = rig.write("---n2");
    assert_shows(&screen, "Proposal 1 of");
    let selection_on_ruler = "▼━";
    assert_shows(&screen, selection_on_ruler);
}
