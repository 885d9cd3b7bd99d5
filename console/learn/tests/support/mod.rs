//! What the tests and the examples share: made-up datasets, and the public recordings.

#![allow(dead_code, reason = "each program uses its own part")]

use std::f64::consts::TAU;
use std::path::PathBuf;

use fastrand::Rng;
use jiff::tz::TimeZone;
use tacit_node::Inference;
use tacit_protocol::Label;
use tacit_protocol::program::{HEADER_BYTES, ProgramKind};
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{
    Column, Dataset, Encoding, LabelNumber, Mark, ReadOptions, Target, Timeline, ZoneLog, read,
};

/// A draw from the standard normal distribution.
pub fn normal(random: &mut Rng) -> f64 {
    let radius = (-2.0 * (1.0 - random.f64()).ln()).sqrt();
    radius * (TAU * random.f64()).cos()
}

pub fn one_if(condition: bool) -> f64 {
    if condition { 1.0 } else { 0.0 }
}

/// With an encoding that just covers its values.
pub fn column(id: u8, name: &str, values: Vec<f64>) -> Column {
    Column {
        holds: None,
        node: "node".into(),
        name: name.into(),
        unit: String::new(),
        encoding: Encoding::fit(id, &values),
        simulated: false,
        values,
    }
}

/// A row every `period`.
pub fn unlabelled_dataset(period: Length, columns: Vec<Column>) -> Dataset {
    let rows = columns[0].values.len();
    let times = (0..rows as i64).map(|row| LabTime::default() + row * period);
    Dataset {
        times: times.collect(),
        columns,
        target: Target::unlabelled(rows),
        period,
        time_zone: TimeZone::UTC,
    }
}

/// A row every `period`, with classes named by their numbers.
pub fn labelled_dataset(period: Length, columns: Vec<Column>, classes: &[u8]) -> Dataset {
    let highest = classes.iter().copied().max().unwrap_or(0);
    let mut dataset = unlabelled_dataset(period, columns);
    dataset.target.labels = classes.iter().map(|&class| Some(Label(class))).collect();
    dataset.target.classes = (0..=highest).map(|class| class.to_string()).collect();
    dataset
}

/// A fresh node with a clustering's program.
pub fn boot_clusterer<I: Inference>(program: &[u8]) -> I {
    let mut node = I::EMPTY;
    load_clusters(&mut node, program);
    node
}

pub fn load_clusters(node: &mut impl Inference, program: &[u8]) {
    let body = &program[HEADER_BYTES..];
    let fill = |memory: &mut [u8]| memory.copy_from_slice(body);
    node.load(ProgramKind::Clusters, body.len(), fill).unwrap();
}

/// The office's occupancy, from all three of its files.
pub fn public_office() -> Dataset {
    public_office_files(&["datatest.txt", "datatraining.txt", "datatest2.txt"])
}

pub fn public_office_files(files: &[&str]) -> Dataset {
    read_public("office-occupancy", files, "Occupancy")
}

/// The room's head count.
pub fn public_room() -> Dataset {
    let files = ["Occupancy_Estimation.csv"];
    read_public("room-occupancy", &files, "Room_Occupancy_Count")
}

fn read_public(folder: &str, files: &[&str], label_column: &str) -> Dataset {
    let data = std::env::var_os("TACIT_DATA").expect("TACIT_DATA names the public recordings");
    let folder = PathBuf::from(data).join(folder);
    let paths: Vec<_> = files.iter().map(|file| folder.join(file)).collect();
    let options = ReadOptions {
        labels: vec![label_column.into()],
        one_node: true,
        ..ReadOptions::default()
    };
    let (recording, _) = read(&paths, &options).expect("TACIT_DATA holds both recordings");
    let (dataset, _) = Dataset::of_node(&recording, &recording.nodes[0]).unwrap();
    dataset
}

/// A row every `period`, each with one of `numbers` for its label.
pub fn number_dataset(period: Length, columns: Vec<Column>, numbers: &[f64]) -> Dataset {
    let mut dataset = unlabelled_dataset(period, columns);
    let mut labels = Timeline::default();
    for (&time, number) in dataset.times.iter().zip(numbers) {
        let text = LabelNumber::new(*number).unwrap().to_string();
        labels.paint(time..time + period, Mark::answer(&text));
    }
    let zone = ZoneLog {
        name: "hall".into(),
        spans: labels.spans(LabTime::ALWAYS),
        holds_numbers: true,
        empty: None,
    };
    dataset.label(&zone).unwrap();
    dataset
}

/// A hall that is mostly empty, with a row every five minutes. Its light and its sound follow the
/// people, and its labels are `label_of` them.
pub fn hall(days: usize, label_of: impl Fn(f64) -> f64) -> Dataset {
    let random = &mut Rng::with_seed(1);
    let mut people = Vec::new();
    while people.len() < days * 288 {
        let present = random.i32(-40..=20).max(0);
        people.extend(vec![f64::from(present); random.usize(6..30)]);
    }
    let mut follow = |gain: f64, noise: f64| {
        let reading = |people: &f64| (100.0 + gain * people + noise * normal(random)).round();
        people.iter().map(reading).collect()
    };
    let columns = vec![
        column(1, "light", follow(10.0, 8.0)),
        column(2, "sound", follow(3.0, 6.0)),
        column(3, "noise", follow(0.0, 20.0)),
    ];
    let numbers: Vec<_> = people.into_iter().map(label_of).collect();
    number_dataset(Length::minutes(5), columns, &numbers)
}

/// All of a file's channels as one node's, with the numbers in its column `label`.
pub fn read_numbers(file: &str, label: &str) -> Dataset {
    let options = ReadOptions {
        labels: vec![label.into()],
        one_node: true,
        ..ReadOptions::default()
    };
    let (mut recording, _) = read(&[file], &options).expect("a recording");
    recording.take_labels_as_numbers().expect("numbers");
    let (dataset, _) = Dataset::of_node(&recording, &recording.nodes[0]).expect("labels");
    dataset
}
