//! Mending the labels of the past.

use std::fs;

use crossterm::event::KeyCode::{Down, F, Right};
use ratatui::layout::Size;
use tacit_recording::time::{HOUR, LabTime};
use tacit_recording::{Mark, Origin};

use super::fixture::{FIRST_LABEL, MISLABELLED, START};
use super::pictures::assert_both_sizes;
use super::rig::{LARGE, Rig, SMALL, assert_shows};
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

#[test]
fn a_proposal_at_the_start_of_the_log_has_samples_all_across_its_chart() {
    let mut rig = Rig::office();
    rig.press(F(6));
    let screen = rig.write("n1");
    assert_shows(&screen, "Mon 2 Mar 00:00:00 to");
    let lowest_light = screen.lines().rfind(|line| line.contains('┘')).unwrap();
    assert_shows(lowest_light, "┘⠤");
}

/// The first `count` desks stand in one zone.
fn shared_zone(count: usize) -> Rig {
    let mut rig = Rig::office();
    for node in &mut rig.snapshot().nodes[..count] {
        node.entry.zone = Some("door".to_owned());
    }
    rig.press(F(2));
    rig
}

#[test]
fn a_zones_nodes_are_side_by_side_until_one_is_asked_for() {
    let mut rig = shared_zone(4);
    assert_both_sizes("side_by_side", &mut rig);

    rig.size = SMALL;
    assert_eq!(rig.write("yy").matches("│ light").count(), 4);
    assert_shows(&rig.press(Down), "▸ middle");
    let alone = rig.write("v");
    assert_shows(&alone, "╭─ middle");
    assert_eq!(alone.matches("│ light").count(), 1);
    assert_shows(&alone, "humidity");
}

#[test]
fn a_zone_that_does_not_fit_shows_the_selected_node_and_counts_the_rest() {
    let mut rig = shared_zone(3);
    rig.size = Size::new(60, 19);
    rig.press(Down);
    let screen = rig.press(Down);
    assert_shows(&screen, "▸ window");
    assert_shows(&screen, "↑↓ +1");
}

/// Windows does not rename a folder whose files are open.
#[cfg(unix)]
#[test]
fn a_lab_that_has_moved_is_read_from_its_new_folder() {
    let elsewhere = tempfile::tempdir().unwrap();
    let mut rig = Rig::office();
    let mut snapshot = rig.snapshot().clone();
    snapshot.folder = elsewhere.path().join("lab");
    fs::rename(rig.lab().folder(), &snapshot.folder).unwrap();
    rig.app.shared.apply_snapshot(Ok(snapshot));

    assert_eq!(rig.press(F(2)), Rig::office().press(F(2)));
}
