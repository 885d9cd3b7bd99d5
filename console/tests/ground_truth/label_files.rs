//! A lab's files as people copy, save and edit them.

use std::fs;

use crate::common::{Scratch, assert_contains, words};
use crate::{doctor, lab_with_two_zones, run};

const MORNING: &str = "--from 2026-03-14T09:00 --to 10:00";

fn labelled_lab(zone: &str) -> Scratch {
    let scratch = Scratch::new();
    run(&scratch, &format!("init --zones {zone}"));
    run(&scratch, &format!("label {zone} occupied {MORNING}"));
    scratch
}

/// Adds a label of `room` for ten minutes from that hour.
fn add_by_hand(scratch: &Scratch, edit: u32, hour: u32, class: &str) {
    let hour = format!("2026-03-14T{hour}");
    let row =
        format!("{edit},{hour}:30:00Z,room,{hour}:00:00Z,{hour}:10:00Z,{class},person,,label\n");
    scratch.write("lab/labels.csv", &(scratch.read("lab/labels.csv") + &row));
}

fn save_as_windows_1252(scratch: &Scratch, name: &str) {
    let text = scratch.read(name);
    let bytes: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
    fs::write(scratch.path(name), bytes).unwrap();
}

#[test]
fn copies_beside_the_labels_are_not_read_and_doctor_names_them() {
    let scratch = labelled_lab("room");
    let other = scratch.read("lab/labels.csv").replace("occupied", "empty");
    let copies = ["labels.old.csv", "labels.2026.csv", "labels (1).csv"];
    for name in copies {
        scratch.write(format!("lab/{name}"), &other);
    }
    scratch.write("lab/labels.export.csv", "time,light\n09:00,3\n");

    let _collector = scratch.collect(&[]);
    assert_eq!(scratch.labelled_classes(), ["occupied"]);
    let findings = doctor(&scratch);
    for name in copies {
        assert_contains(&findings, name);
    }
}

#[test]
fn copies_among_samples_reports_and_models_are_not_read_and_doctor_names_them() {
    let scratch = lab_with_two_zones();
    let export = run(&scratch, "export");
    let copies = [
        "samples/1-desk/2026-03-14.bak.csv",
        "samples/1-desk/20260314.csv",
        "reports/2026-03-14.old.csv",
        "models/m01234567 copy.json",
    ];
    for name in copies {
        let path = scratch.folder().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "time,light\n2026-03-14T08:00:30Z,999\n").unwrap();
    }

    assert_eq!(run(&scratch, "export"), export);
    assert_eq!(scratch.lab().last_report().unwrap(), None);
    assert_eq!(scratch.lab().models().unwrap(), []);
    let findings = doctor(&scratch);
    for name in copies {
        assert_contains(&findings, name);
    }
}

#[test]
fn files_saved_as_windows_1252_keep_their_names_and_get_no_utf_8_added() {
    let scratch = labelled_lab("Büro");
    scratch.write(
        "log.csv",
        "time,Wärme\n2026-03-14T09:00Z,1\n2026-03-14T09:01Z,2\n",
    );
    run(&scratch, "import log.csv --node-name Tür --zone Büro");
    let export = run(&scratch, "export");

    let samples = scratch.path("lab/samples").read_dir().unwrap().next();
    let day = samples.unwrap().unwrap().path().read_dir().unwrap().next();
    let day = day.unwrap().unwrap().path();
    for name in [
        "lab/labels.csv",
        "lab/lab.toml",
        "lab/nodes.toml",
        day.to_str().unwrap(),
    ] {
        save_as_windows_1252(&scratch, name);
    }
    assert_eq!(run(&scratch, "export"), export);

    let saved = fs::read(scratch.path("lab/labels.csv")).unwrap();
    run(
        &scratch,
        "label Büro empty --from 2026-03-14T11:00 --to 12:00",
    );
    assert_eq!(scratch.labelled_classes(), ["occupied", "empty"]);
    assert_eq!(fs::read(scratch.path("lab/labels.csv")).unwrap(), saved);
}

#[test]
fn doctor_names_labels_of_zones_and_classes_that_the_lab_lacks() {
    let scratch = labelled_lab("room");
    add_by_hand(&scratch, 2, 11, "ocupied");
    assert_contains(&doctor(&scratch), "`ocupied`");

    let renamed = scratch.read("lab/labels.csv").replace("room", "rom");
    scratch.write("lab/labels.csv", &renamed);
    assert_contains(&doctor(&scratch), "`rom`");
}

#[test]
fn a_class_typed_in_another_case_is_the_zones_own() {
    let scratch = labelled_lab("room");
    add_by_hand(&scratch, 2, 11, "Occupied");
    assert_eq!(scratch.labelled_classes(), ["occupied", "occupied"]);
}

#[test]
fn a_running_collector_takes_in_a_row_added_by_hand() {
    let scratch = labelled_lab("room");
    let _collector = scratch.collect(&[]);
    add_by_hand(&scratch, 2, 11, "empty");
    run(&scratch, "label room occupied");
    assert_eq!(scratch.lab().labels().unwrap().last_edit(), 3);

    run(&scratch, "label --undo");
    assert_eq!(scratch.labelled_classes(), ["occupied", "empty"]);
    run(&scratch, "label --undo");
    assert_eq!(scratch.labelled_classes(), ["occupied"]);
}

#[test]
fn a_row_added_under_a_number_that_is_taken_is_an_edit_of_its_own() {
    let scratch = labelled_lab("room");
    add_by_hand(&scratch, 1, 11, "empty");
    run(&scratch, "label --undo");
    assert_eq!(scratch.labelled_classes(), ["empty"]);
}

#[test]
fn a_mistake_in_a_last_row_without_a_line_end_is_told_from_a_cut() {
    let scratch = labelled_lab("room");
    add_by_hand(&scratch, 2, 11, "empty");
    let whole = scratch.read("lab/labels.csv");
    scratch.write("lab/labels.csv", &whole[..whole.len() - 3]);
    assert_eq!(scratch.labelled_classes(), ["occupied"]);

    scratch.write(
        "lab/labels.csv",
        &whole.trim_end().replace("11:10:00Z", "11:10"),
    );
    assert_contains(&scratch.error(&words("label")), "line 3");
}

#[test]
fn labels_are_still_taken_while_the_file_has_a_mistake() {
    let scratch = labelled_lab("room");
    let _collector = scratch.collect(&[]);
    add_by_hand(&scratch, 2, 99, "empty");
    run(&scratch, "label room occupied");
    assert_contains(&scratch.snapshot().alerts.concat(), "line 3");
    assert_contains(&scratch.error(&words("label")), "line 3");

    let mended = scratch.read("lab/labels.csv").replace("T99", "T11");
    scratch.write("lab/labels.csv", &mended);
    run(&scratch, "label --undo");
    assert_eq!(scratch.labelled_classes(), ["occupied", "empty"]);
    assert_eq!(scratch.snapshot().alerts, [""; 0]);
}
