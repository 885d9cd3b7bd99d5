//! Streams to cluster: seeded synthetic ones, and the public recordings.

// Each test file uses its own part of this.
#![allow(dead_code)]

use std::f64::consts::TAU;
use std::path::PathBuf;

use fastrand::Rng;
use jiff::tz::TimeZone;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Column, Dataset, Encoding, ReadOptions, Recording, Target, read};

pub const PERIOD: i64 = 60_000;
pub const SHAPES: [&str; 8] = [
    "uniform",
    "blobs",
    "sorted",
    "drifting",
    "walk",
    "heavy-tailed",
    "lognormal",
    "daily",
];

pub fn dataset(rows: &[Vec<f64>]) -> Dataset {
    let column = |position: usize| {
        let values: Vec<_> = rows.iter().map(|row| row[position]).collect();
        let encoding = Encoding::fit(position as u8 + 1, &values);
        Column {
            node: "node".into(),
            name: format!("c{position}"),
            unit: String::new(),
            encoding,
            values,
        }
    };
    Dataset {
        times: (0..rows.len() as i64)
            .map(|row| LabTime(row * PERIOD))
            .collect(),
        columns: (0..rows[0].len()).map(column).collect(),
        target: Target {
            labels: vec![None; rows.len()],
            proposed: vec![false; rows.len()],
            classes: Vec::new(),
        },
        period: Length(PERIOD),
        time_zone: TimeZone::UTC,
    }
}

pub fn normal(random: &mut Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos()
}

pub fn synthetic(shape: &str, count: usize, width: usize, seed: u64) -> Vec<Vec<f64>> {
    let random = &mut Rng::with_seed(seed);
    let homes: Vec<Vec<f64>> = (0..7)
        .map(|_| (0..width).map(|_| 20.0 * random.f64()).collect())
        .collect();
    let mut walker = vec![0.0; width];
    let mut row = |index: usize| {
        let (home, progress) = (
            &homes[random.usize(..7).min(random.usize(..7))],
            index as f64 / count as f64,
        );
        let value = |channel: usize| match shape {
            "uniform" => f64::from(random.u32(1..=10_000_000)),
            "blobs" | "sorted" => home[channel] + normal(random),
            "drifting" => home[channel] + normal(random) + 3.0 * homes[0][channel] * progress,
            "walk" => {
                walker[channel] += normal(random);
                walker[channel]
            }
            // Student's t with two degrees of freedom, whose variance is infinite.
            "heavy-tailed" => home[channel] + normal(random) / (-(1.0 - random.f64()).ln()).sqrt(),
            "lognormal" => (1.5 * normal(random)).exp(),
            "daily" => {
                (TAU * index as f64 / 1_440.0 + homes[0][channel])
                    .sin()
                    .max(0.0)
                    + 0.05 * normal(random)
            }
            other => panic!("no shape is called {other}"),
        };
        (0..width).map(value).collect()
    };
    let mut rows: Vec<Vec<f64>> = (0..count).map(&mut row).collect();
    if shape == "sorted" {
        rows.sort_by(|a, b| a[0].total_cmp(&b[0]));
    }
    rows
}

/// `office` or `room`, from the folder that TACIT_DATA names.
pub fn public(name: &str) -> Option<Recording> {
    let Some(folder) = std::env::var_os("TACIT_DATA").map(PathBuf::from) else {
        eprintln!("skipped: TACIT_DATA does not name the public recordings");
        return None;
    };
    let files: &[&str] = if name == "office" {
        &["datatest.txt", "datatraining.txt", "datatest2.txt"]
    } else {
        &["Occupancy_Estimation.csv"]
    };
    let paths: Vec<_> = files
        .iter()
        .map(|file| folder.join(format!("{name}-occupancy")).join(file))
        .collect();
    Some(
        read(
            &paths,
            &ReadOptions {
                one_node: true,
                ..ReadOptions::default()
            },
        )
        .unwrap()
        .0,
    )
}

pub fn select(recording: &Recording, features: &[String]) -> Dataset {
    let mut dataset = Dataset::unlabelled(recording, &[&recording.nodes[0]])
        .unwrap()
        .0;
    dataset.select(features).unwrap();
    dataset
}
