//! People's files, into a lab.

mod common;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use common::Scratch;
use tacit_recording::time::LabTime;

const MORNING: &str = "time,temperature,light,label
2026-03-14T09:00:00Z,21.5,3,empty
2026-03-14T09:01:00Z,,250,occupied
2026-03-14T09:02:00Z,21.75,240,occupied
";

/// Every file of the lab, but for the lock's folder.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| !path.ends_with(".tacit"));
    entries
        .flat_map(|path| {
            if path.is_dir() {
                contents(&path)
            } else {
                [(path.clone(), fs::read(path).unwrap())].into()
            }
        })
        .collect()
}

fn with_morning() -> Scratch {
    let scratch = Scratch::new();
    fs::write(scratch.path("morning.csv"), MORNING).unwrap();
    scratch.run(&["import", "morning.csv", "--node-name", "desk"]);
    scratch
}

#[test]
fn importing_twice_adds_nothing_and_a_longer_file_adds_only_its_news() {
    let scratch = with_morning();
    let before = contents(&scratch.folder());
    assert!(
        scratch
            .run(&["import", "morning.csv", "--node-name", "desk"])
            .contains("already")
    );
    assert_eq!(contents(&scratch.folder()), before);

    let _collector = scratch.collect(&[]);
    fs::write(
        scratch.path("longer.csv"),
        MORNING.to_owned() + "2026-03-14T09:03:00Z,22,4,empty\n",
    )
    .unwrap();
    assert!(
        scratch
            .run(&["import", "longer.csv", "--node-name", "desk"])
            .contains("1 sample")
    );
    let recording = scratch.lab().recording(LabTime::ALWAYS).unwrap();
    assert_eq!(
        format!("{:?}", recording.nodes[0].channels[0].values),
        "[21.5, NaN, 21.75, 22.0]"
    );
    assert_eq!(
        recording.zones[0]
            .spans
            .iter()
            .map(|span| &*span.class)
            .collect::<Vec<_>>(),
        ["empty", "occupied", "empty"]
    );
}

#[test]
fn a_person_s_correction_outlives_a_second_import() {
    let scratch = with_morning();
    scratch.run(&[
        "label",
        "empty",
        "--from",
        "2026-03-14 09:01",
        "--to",
        "2026-03-14 09:02",
    ]);
    let corrected = scratch.json(&["label"]);
    scratch.run(&["import", "morning.csv", "--node-name", "desk"]);
    assert_eq!(scratch.json(&["label"]), corrected);
}

#[test]
fn a_failed_import_leaves_the_lab_as_it_was() {
    let scratch = with_morning();
    let before = contents(&scratch.folder());
    let nine_classes: String = (0..7)
        .map(|class| format!("2026-03-15T09:0{class}:00Z,20,c{class}\n"))
        .collect();
    for (text, name, expected) in [
        (MORNING.replace("21.75", "30"), "desk", "--node-name"),
        (MORNING.replace("occupied", "empty"), "other", "--zone"),
        (
            format!("time,temperature,label\n{nine_classes}"),
            "other",
            "the most is 8",
        ),
    ] {
        fs::write(scratch.path("bad.csv"), text).unwrap();
        let error = scratch.error(&["import", "bad.csv", "--node-name", name]);
        assert!(error.contains(expected), "{error}");
        assert_eq!(contents(&scratch.folder()), before);
    }

    // A file is in the way of the new node's folder, so the import fails after the roster has changed.
    fs::write(scratch.folder().join("samples/2-other"), "").unwrap();
    let before = contents(&scratch.folder());
    assert!(
        scratch
            .error(&["import", "morning.csv", "--node-name", "other"])
            .contains("nothing was imported")
    );
    assert_eq!(contents(&scratch.folder()), before);
}

#[test]
fn labels_go_to_the_zone_that_the_node_stands_in() {
    let scratch = Scratch::new();
    fs::write(scratch.path("morning.csv"), MORNING).unwrap();
    fs::write(scratch.path("next.csv"), MORNING.replace("03-14", "03-15")).unwrap();
    scratch.run(&["import", "morning.csv", "--zone", "hall"]);
    scratch.run(&["import", "next.csv"]);
    let zones = scratch.lab().recording(LabTime::ALWAYS).unwrap().zones;
    assert_eq!(
        zones
            .iter()
            .map(|zone| (zone.name.as_str(), zone.spans.len()))
            .collect::<Vec<_>>(),
        [("hall", 4)]
    );
}
