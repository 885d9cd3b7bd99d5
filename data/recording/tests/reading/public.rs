//! The two UCI recordings, as published.

use std::path::PathBuf;

use tacit_protocol::Label;
use tacit_recording::time::MINUTE;
use tacit_recording::{Dataset, Findings, ReadOptions, Recording, read};

use crate::support::*;

const ROOM: &str = "room-occupancy/Occupancy_Estimation.csv";

fn published(files: &[&str], options: &ReadOptions) -> (Recording, Findings) {
    let folder = PathBuf::from(std::env::var_os("TACIT_DATA").expect("TACIT_DATA is not set"));
    let paths: Vec<_> = files.iter().map(|file| folder.join(file)).collect();
    read(&paths, options).unwrap()
}

fn rows_with(label: Option<Label>, dataset: &Dataset) -> usize {
    let labels = dataset.target.labels.iter();
    labels.filter(|&&other| other == label).count()
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn the_room_has_seven_nodes_and_a_head_count() {
    let (room, findings) = published(&[ROOM], &ReadOptions::default());
    let names: Vec<_> = room.nodes.iter().map(|node| &node.name).collect();
    assert_eq!(names, ["S1", "S2", "S3", "S4", "S5", "S6", "S7"]);
    assert_eq!(findings.skipped, []);

    let (dataset, alignment) = Dataset::of_nodes(&room, &all_nodes(&room)).unwrap();
    assert_eq!(dataset.times.len(), 10_129);
    assert_eq!(dataset.columns.len(), 16);
    assert_eq!(dataset.target.classes, ["0", "1", "2", "3"]);
    assert_eq!(rows_with(Some(Label(0)), &dataset), 8228);
    assert_eq!(rows_with(None, &dataset), 0);
    assert!(alignment.notes().is_empty());
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn one_node_keeps_the_order_of_the_features() {
    let options = ReadOptions {
        features: strings(&["s2.light", "S1_Temp", "CO2"]),
        one_node: true,
        ..ReadOptions::default()
    };
    let (room, _) = published(&[ROOM], &options);
    let channels = room.nodes[0].channels.iter();
    let names: Vec<_> = channels.map(|channel| &channel.name).collect();
    assert_eq!(names, ["S2_Light", "S1_Temp", "S5_CO2"]);
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn the_office_files_make_one_recording_in_any_order() {
    let files = [
        "office-occupancy/datatest2.txt",
        "office-occupancy/datatest.txt",
        "office-occupancy/datatraining.txt",
    ];
    let (office, _) = published(&files, &ReadOptions::default());
    let (dataset, _) = Dataset::of_node(&office, &office.nodes[0]).unwrap();
    let names: Vec<_> = dataset.columns.iter().map(|column| &column.name).collect();

    assert_eq!(
        names,
        ["Temperature", "Humidity", "Light", "CO2", "HumidityRatio"]
    );
    assert_eq!(dataset.times.len(), 20_560);
    assert_eq!(dataset.runs().len(), 3);
    assert_eq!(dataset.period, MINUTE);
    assert_eq!(rows_with(Some(Label(1)), &dataset), 4750);
    assert_eq!(dataset.target.labels.chunk_by(Option::eq).count(), 115);
}
