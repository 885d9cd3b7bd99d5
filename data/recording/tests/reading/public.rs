//! The two UCI recordings, as published.

use std::path::PathBuf;

use tacit_protocol::Label;
use tacit_recording::time::MINUTE;
use tacit_recording::{Dataset, Findings, ReadOptions, Recording, read};

fn published(files: &[&str], options: &ReadOptions) -> Option<(Recording, Findings)> {
    let Some(folder) = std::env::var_os("TACIT_DATA").map(PathBuf::from) else {
        eprintln!("skipped: TACIT_DATA is not set");
        return None;
    };
    Some(
        read(
            &files
                .iter()
                .map(|file| folder.join(file))
                .collect::<Vec<_>>(),
            options,
        )
        .unwrap(),
    )
}

fn changes(dataset: &Dataset) -> usize {
    dataset.target.labels.chunk_by(|a, b| a == b).count()
}

const ROOM: &str = "room-occupancy/Occupancy_Estimation.csv";

#[test]
fn the_room_has_seven_nodes_and_a_head_count() {
    let Some((room, findings)) = published(&[ROOM], &ReadOptions::default()) else {
        return;
    };
    let names: Vec<_> = room.nodes.iter().map(|node| node.name.as_str()).collect();
    assert_eq!(names, ["S1", "S2", "S3", "S4", "S5", "S6", "S7"]);
    assert_eq!(findings.skipped, []);
    let (dataset, alignment) =
        Dataset::of_nodes(&room, &room.nodes.iter().collect::<Vec<_>>()).unwrap();
    assert_eq!((dataset.times.len(), dataset.columns.len()), (10_129, 16));
    assert_eq!(dataset.target.classes, ["0", "1", "2", "3"]);
    assert_eq!(
        dataset
            .target
            .labels
            .iter()
            .filter(|&&label| label == Some(Label(0)))
            .count(),
        8228
    );
    assert!(dataset.target.labels.iter().all(Option::is_some) && alignment.notes().is_empty());
}

#[test]
fn one_node_keeps_the_order_of_the_features() {
    let features = ["s2.light", "S1_Temp", "CO2"].map(String::from).to_vec();
    let Some((room, _)) = published(
        &[ROOM],
        &ReadOptions {
            features,
            one_node: true,
            ..Default::default()
        },
    ) else {
        return;
    };
    let names: Vec<_> = room.nodes[0]
        .channels
        .iter()
        .map(|channel| channel.name.as_str())
        .collect();
    assert_eq!(names, ["S2_Light", "S1_Temp", "S5_CO2"]);
}

#[test]
fn the_office_files_make_one_recording_in_any_order() {
    let files = [
        "office-occupancy/datatest2.txt",
        "office-occupancy/datatest.txt",
        "office-occupancy/datatraining.txt",
    ];
    let Some((office, _)) = published(&files, &ReadOptions::default()) else {
        return;
    };
    let (dataset, _) = Dataset::of_node(&office, &office.nodes[0]).unwrap();
    let names: Vec<_> = dataset
        .columns
        .iter()
        .map(|column| column.name.as_str())
        .collect();
    assert_eq!(
        names,
        ["Temperature", "Humidity", "Light", "CO2", "HumidityRatio"]
    );
    assert_eq!(
        (dataset.times.len(), dataset.runs().len(), dataset.period),
        (20_560, 3, MINUTE)
    );
    assert_eq!(
        dataset
            .target
            .labels
            .iter()
            .filter(|&&label| label == Some(Label(1)))
            .count(),
        4750
    );
    assert_eq!(changes(&dataset), 115);
}
