//! What the commands make of a zone's model.

use std::fs;

use tacit_learn::Scheme;

use crate::common::{Scratch, assert_contains, words};
use crate::office::office;
use crate::replay::{Link, Replay};

#[test]
fn a_stored_model_is_listed_uploaded_in_part_or_whole_and_missed_by_the_doctor() {
    let scratch = office(Scheme::Fused, None);
    let mut replay = Replay::start(&scratch, Link::Serial, "--label state");
    replay.upload_and_finish();
    let id = scratch.lab().zone_models().unwrap().remove(0).id;
    assert_contains(&scratch.run(&["models"]), &id);
    assert_contains(&scratch.run(&["status"]), "adds nothing, can be moved");

    let notes = scratch.notes(&words("upload b --model full"));
    assert_contains(
        &notes,
        "without b (on another model): expect F1 0.80 at best",
    );
    scratch.run(&words("upload --model full"));
    assert_eq!(scratch.snapshot().zones[0].model, None);

    scratch.run(&words("node set b --name window"));
    let notes = scratch.notes(&["upload", "window", "--model", &id]);
    assert_contains(&notes, "without a (on another model): its label is unknown");
    let notes = scratch.notes(&["upload", "--model", &id]);
    assert!(!notes.contains("degraded"), "{notes}");
    let nodes = scratch.snapshot().nodes;
    assert!(nodes.iter().all(|node| node.role.is_some()));

    scratch.run(&["stop"]);
    fs::remove_file(scratch.path(format!("lab/models/{id}.json"))).unwrap();
    let doctor = scratch.command(&["doctor"]).output().unwrap();
    let findings = String::from_utf8(doctor.stdout).unwrap();
    assert_contains(&findings, &format!("{id}.json is missing"));
}

#[test]
fn a_moved_node_leaves_its_old_zones_choice_behind() {
    let scratch = office(Scheme::Fused, None);
    let mut replay = Replay::start(&scratch, Link::Serial, "--label state");
    scratch.run(&words("train --scheme fused --model lda"));
    replay.upload_and_finish();

    let said = scratch.run(&words("node set c --zone hall"));
    assert_contains(&said, "`tacit upload c --model full`");
    scratch.run(&words("upload c --model full"));
    scratch.run(&words("train --scheme fused --model lda"));
    scratch.run(&["upload"]);
    let roster = scratch.lab().roster;
    assert_eq!(roster.node("c").unwrap().model.as_deref(), Some("full"));
}

#[test]
fn going_back_to_a_vote_leaves_no_node_with_the_old_model() {
    let scratch = office(Scheme::Fused, None);
    // The third sensor reads noise, so it gets no model of its own.
    let mut random = fastrand::Rng::with_seed(1);
    for file in ["earlier.csv", "later.csv"] {
        let log = scratch.read(file);
        let (header, rows) = log.split_once('\n').unwrap();
        let mut noisy = format!("{header}\n");
        for row in rows.lines() {
            let mut cells: Vec<_> = row.split(',').map(str::to_owned).collect();
            cells[3] = random.u8(..=200).to_string();
            noisy += &format!("{}\n", cells.join(","));
        }
        scratch.write(file, &noisy);
    }
    let mut replay = Replay::start(&scratch, Link::Serial, "--label state");
    replay.upload_and_finish();

    let training = scratch.json(&words("train --scheme settled"));
    assert!(training["nodes"][2]["recommended"].is_null());
    let notes = scratch.notes(&["upload"]);
    assert!(!notes.contains("degraded"), "{notes}");
    assert_eq!(
        scratch.lab().roster.node("c").unwrap().model.as_deref(),
        Some("full")
    );
}

#[test]
fn a_kill_names_a_node_and_a_time() {
    let scratch = Scratch::new();
    let refusal = |kill| scratch.error(&["sim", "--kill", kill]);
    assert_contains(&refusal("door"), "as in door=2d");
    assert_contains(&refusal("door=2d..1d"), "come back later");
    assert_contains(&refusal("attic=2d"), "no node `attic`");
}
