//! Training, studying and clustering, and uploading what they give.

use crossterm::event::KeyCode::{Char, Enter, Esc, F, Up};
use tacit_lab::Lab;
use tacit_learn::Scheme;

use super::rig::{Rig, assert_shows};
use crate::collector::{Request, UploadOrder};
use crate::ui::screen::Screen;

#[test]
fn a_cancelled_training_leaves_nothing() {
    let mut rig = Rig::office();
    for key in [Char('t'), Char('u'), Esc] {
        rig.tap(key);
    }
    assert_shows(&rig.settled(), "Train a model for each node");
    assert!(rig.asked.is_empty(), "{:?}", rig.asked);
}

#[test]
fn after_relabelling_neither_training_nor_a_study_is_uploaded_unasked() {
    let mut rig = Rig::office_of_devices();
    rig.write("t");
    rig.press(F(5));
    rig.write("s");
    rig.press(F(2));
    assert_shows(&rig.write("x"), "door: excluded from");
    for key in [F(5), Up] {
        rig.press(key);
    }
    assert_shows(&rig.press(Enter), "Run the study again");
    for key in [Esc, F(3)] {
        rig.press(key);
    }
    assert_shows(&rig.press(Enter), "Outdated models");
    rig.press(Esc);
    assert_shows(&rig.write("u"), "Outdated models");
    let lab = Lab::open(rig.lab().folder()).unwrap();
    assert!(lab.roster.nodes.iter().all(|node| node.model.is_none()));

    assert_shows(&rig.write("tu"), "Uploading");
}

#[test]
fn a_clustering_is_stored_and_uploaded() {
    let mut rig = Rig::office();
    rig.press(F(6));
    rig.press(Enter);
    let Some(Request::Upload(UploadOrder::Model { model, .. })) = rig.asked.last() else {
        panic!("{}", rig.screen())
    };
    assert_eq!(
        rig.lab().model(model).unwrap().model.scheme,
        Scheme::Clusters
    );
}

#[test]
fn a_studys_result_is_uploaded_to_every_node() {
    let mut rig = Rig::office();
    rig.press(F(5));
    rig.write("s\n");
    let Some(Request::Upload(UploadOrder::Chosen(models))) = rig.asked.last() else {
        panic!("{}", rig.screen())
    };
    assert_eq!(models.len(), 4);
    assert_eq!(rig.app.shared.screen, Screen::Live);
}

#[test]
fn cancelling_a_studys_upload_uploads_nothing() {
    let mut rig = Rig::office();
    rig.press(F(5));
    rig.write("s");
    rig.tap(Enter);
    assert_shows(&rig.screen(), "on all rows");

    rig.tap(Esc);
    let screen = rig.settled();
    assert!(rig.asked.is_empty(), "{:?}", rig.asked);
    assert_shows(&screen, "Cancelled.");
    assert_shows(&screen, "best trade-off");
}
