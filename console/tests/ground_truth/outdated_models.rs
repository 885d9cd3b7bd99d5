//! A model is not uploaded unawares once the labels that it learned have changed.

use crate::common::{Scratch, assert_contains, words};
use crate::{TRAIN, import_morning, lab_to_upload_in, run};

const RELABEL: &str = "label A occupied --from 2026-03-14T08:00 --to 08:05";

fn trained_model(scratch: &Scratch) -> String {
    scratch.lab().roster.nodes[0].trained.clone().unwrap()
}

#[track_caller]
fn assert_refused(scratch: &Scratch, upload: &str, why: &str) {
    let before = scratch.lab().roster;
    let error = scratch.error(&words(upload));
    assert_contains(&error, why);
    assert_contains(&error, "tacit train");
    assert_eq!(scratch.lab().roster, before);
}

#[test]
fn relabelling_stops_an_upload_until_it_is_undone_or_trained_on() {
    let scratch = lab_to_upload_in();
    run(&scratch, TRAIN);
    run(&scratch, RELABEL);
    assert_refused(&scratch, "upload", "labels that have changed");
    let by_id = format!("upload desk --model {}", trained_model(&scratch));
    assert_refused(&scratch, &by_id, "labels that have changed");
    assert_contains(&run(&scratch, "models"), "labels that have changed");
    assert_contains(
        &scratch.error(&words("export --c")),
        "labels that have changed",
    );

    run(&scratch, "label --undo");
    run(&scratch, "upload");
    run(&scratch, RELABEL);
    run(&scratch, TRAIN);
    run(&scratch, "upload");
}

#[test]
fn labels_of_later_times_and_other_zones_stop_nothing() {
    let scratch = lab_to_upload_in();
    run(
        &scratch,
        "label A --unwatch --from 2026-03-14T11:00 --to 12:00",
    );
    run(&scratch, TRAIN);
    run(&scratch, "label A empty --from 2026-03-14T11:00 --to 13:00");
    run(&scratch, "label B empty --from 2026-03-14T08:00 --to 12:00");
    import_morning(&scratch, "desk", "2026-03-15", 17, "");
    run(&scratch, "upload");
}

#[test]
fn a_move_stops_an_upload_that_is_not_forced() {
    let scratch = lab_to_upload_in();
    run(&scratch, TRAIN);
    run(&scratch, "node set desk --zone B");
    assert_refused(&scratch, "upload", "was made for the zone A");

    run(&scratch, "upload --force");
    assert_eq!(
        scratch.lab().roster.nodes[0].model,
        Some(trained_model(&scratch))
    );
}

#[test]
fn named_clusters_are_outdated_by_a_move_and_not_by_labels() {
    let scratch = lab_to_upload_in();
    run(
        &scratch,
        "cluster --node desk -k 2 --name 0=empty,1=occupied --store",
    );
    run(&scratch, RELABEL);
    run(&scratch, "upload");
    run(&scratch, "node set desk --zone B");
    assert_refused(&scratch, "upload", "was made for the zone A");
}

#[test]
fn a_rollback_goes_ahead_and_says_that_the_model_is_outdated() {
    let scratch = lab_to_upload_in();
    run(&scratch, TRAIN);
    let mut lab = scratch.lab();
    lab.roster.nodes[0].previous = Some(trained_model(&scratch));
    lab.save_roster().unwrap();
    run(&scratch, RELABEL);
    let said = scratch.notes(&words("upload desk --rollback"));
    assert_contains(&said, "labels that have changed");
}

#[test]
fn a_model_from_format_1_is_judged_by_when_it_was_stored() {
    let scratch = lab_to_upload_in();
    run(&scratch, TRAIN);
    std::fs::remove_dir_all(scratch.path("lab/models/learned")).unwrap();
    run(&scratch, "upload");
    run(&scratch, RELABEL);
    assert_refused(&scratch, "upload", "labels that have changed");
}
