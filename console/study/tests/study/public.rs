//! The public recordings, against what scikit-learn scores on the same folds without tuning.

use std::path::PathBuf;

use tacit_learn::{Kind, Scheme};
use tacit_recording::{ReadOptions, Recording};
use tacit_study::{Options, Row};

use crate::room::study;

const ROOM: &[&str] = &["room-occupancy/Occupancy_Estimation.csv"];
const OFFICE: &[&str] = &[
    "office-occupancy/datatest.txt",
    "office-occupancy/datatraining.txt",
    "office-occupancy/datatest2.txt",
];

fn read(files: &[&str], features: &[&str], one_node: bool) -> Option<Recording> {
    let Some(folder) = std::env::var_os("TACIT_DATA").map(PathBuf::from) else {
        println!("skipped: TACIT_DATA is not set");
        return None;
    };
    let paths: Vec<_> = files.iter().map(|file| folder.join(file)).collect();
    let features = features
        .iter()
        .map(|&name| name.to_owned())
        .collect::<Vec<_>>();
    let (mut recording, _) = tacit_recording::read(
        &paths,
        &ReadOptions {
            one_node,
            ..ReadOptions::default()
        },
    )
    .unwrap();
    recording.select(&features).unwrap();
    Some(recording)
}

fn assert_as_good(rows: &[Row], reference: &[f64]) {
    assert_eq!(rows.len(), reference.len());
    for (row, reference) in rows.iter().zip(reference) {
        let allowed = if matches!(row.model, Kind::Tree | Kind::Forest) {
            0.03
        } else {
            0.01
        };
        assert!(
            row.score.macro_f1 >= reference - allowed,
            "{}: {} against {reference}",
            row.title(),
            row.score.macro_f1
        );
    }
}

fn check_at_sink(
    recording: &Recording,
    thresholds: &[&str],
    ideal: usize,
    reference: &[(usize, [f64; 7])],
) {
    let thresholds = thresholds.iter().map(|set| set.parse().unwrap()).collect();
    let options = Options {
        schemes: vec![Scheme::Full, Scheme::Shewhart],
        thresholds,
        tune: false,
        ..Options::default()
    };
    let study = study(recording, &options);
    assert_eq!(
        (study.ideal_packets, study.experiments().count()),
        (ideal, reference.len())
    );
    for (rows, (packets, scores)) in study.experiments().zip(reference) {
        assert_eq!(rows[0].cost.traffic.packets, *packets);
        assert_as_good(rows, scores);
    }
}

fn check_on_node(recording: &Recording, reference: [f64; 5]) {
    let models = Kind::AT_SINK[..5].to_vec();
    let options = Options {
        schemes: vec![Scheme::OnChange],
        models,
        tune: false,
        ..Options::default()
    };
    assert_as_good(&study(recording, &options).results, &reference);
}

#[test]
fn the_room_at_the_sink() {
    let Some(room) = read(ROOM, &["Temp", "Light"], false) else {
        return;
    };
    check_at_sink(
        &room,
        &["0.5,1", "0.5,10"],
        29,
        &[
            (
                40_516,
                [0.9290, 0.9224, 0.7086, 0.9358, 0.8837, 0.9492, 0.9183],
            ),
            (
                1_602,
                [0.9290, 0.9163, 0.6859, 0.8518, 0.8400, 0.9498, 0.8974],
            ),
            (
                227,
                [0.9203, 0.8693, 0.7369, 0.8499, 0.7805, 0.9256, 0.8549],
            ),
        ],
    );
}

#[test]
fn the_office() {
    let Some(office) = read(OFFICE, &["Temperature", "Humidity", "Light"], false) else {
        return;
    };
    check_at_sink(
        &office,
        &["0.5,1,1", "0.5,2,1", "0.5,1,10", "0.5,2,10"],
        115,
        &[
            (
                20_560,
                [0.9710, 0.9691, 0.9510, 0.9833, 0.9289, 0.9652, 0.9525],
            ),
            (
                5_160,
                [0.9710, 0.9691, 0.9510, 0.9833, 0.9249, 0.9630, 0.9517],
            ),
            (
                5_092,
                [0.9710, 0.9691, 0.9510, 0.9833, 0.9263, 0.9630, 0.9513],
            ),
            (
                1_945,
                [0.9715, 0.9691, 0.9508, 0.9833, 0.9259, 0.9641, 0.9513],
            ),
            (
                1_855,
                [0.9715, 0.9691, 0.9508, 0.9833, 0.9307, 0.9636, 0.9505],
            ),
        ],
    );
    check_on_node(&office, [0.9710, 0.9691, 0.9510, 0.9833, 0.9289]);
}

#[test]
fn the_room_on_one_node() {
    let Some(room) = read(ROOM, &[], true) else {
        return;
    };
    check_on_node(&room, [0.9458, 0.9278, 0.8174, 0.9289, 0.8959]);
}

#[test]
fn presence_from_each_node() {
    for (node, reference) in [
        ("S1", [0.9684, 0.9604, 0.9603, 0.9671, 0.9439]),
        ("S2", [0.7890, 0.9124, 0.9156, 0.9271, 0.9254]),
        ("S3", [0.7991, 0.8284, 0.8329, 0.8729, 0.8317]),
    ] {
        let Some(mut room) = read(ROOM, &[node], false) else {
            return;
        };
        tacit_study::to_presence(&mut room).unwrap();
        check_on_node(&room, reference);
    }
}

#[test]
fn the_recommendation_for_the_office_drops_sensors_and_keeps_its_f1() {
    let Some(office) = read(OFFICE, &["Temperature", "Humidity", "Light"], false) else {
        return;
    };
    let options = Options {
        models: vec![Kind::Lda, Kind::Svm],
        ..Options::default()
    };
    let node = &tacit_study::train(&office, &options, &|_| true)
        .unwrap()
        .nodes[0];
    let chosen = &node.candidates[node.recommended.unwrap()];
    assert_eq!(chosen.channels, ["Light"]);
    assert!(chosen.score.as_ref().unwrap().deciding_f1() > 0.97);
    assert!(node.notes.is_empty(), "{:?}", node.notes);
}
