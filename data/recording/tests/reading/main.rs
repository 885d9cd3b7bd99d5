//! The reader and what is made from its recordings, through the public interface.

mod bulk;
mod cleaning;
mod dialects;
mod exports;
mod labels;
mod limits;
mod loggers;
mod nodes;
mod payloads;
mod properties;
mod public;
mod shapes;
mod tables;
mod times;

use std::path::PathBuf;

use jiff::Timestamp;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Findings, ReadError, ReadOptions, Recording, read, read_bytes};

fn with(text: impl AsRef<[u8]>, options: &ReadOptions) -> (Recording, Findings) {
    let text = text.as_ref();
    read_bytes(text, options)
        .unwrap_or_else(|error| panic!("{error}\n{}", String::from_utf8_lossy(text)))
}

fn load(text: impl AsRef<[u8]>) -> Recording {
    with(text, &ReadOptions::default()).0
}

fn refusal(text: impl AsRef<[u8]>, options: &ReadOptions) -> String {
    match read_bytes(text.as_ref(), options) {
        Ok((recording, _)) => panic!("read as {}", readings(&recording)),
        Err(error) => error.to_string(),
    }
}

/// Reads files of these names and texts. One called `truth.csv` is the file of intervals.
fn from_files(
    files: &[(&str, &str)],
    mut options: ReadOptions,
) -> Result<(Recording, Findings), ReadError> {
    let folder = tempfile::tempdir().unwrap();
    let mut paths: Vec<PathBuf> = Vec::new();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text).unwrap();
        if *name == "truth.csv" {
            options.truth = Some(path)
        } else {
            paths.push(path)
        }
    }
    read(&paths, &options)
}

fn every(period: Length) -> ReadOptions {
    ReadOptions {
        period: Some(period.0),
        ..ReadOptions::default()
    }
}

fn strings(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

fn at(time: &str) -> LabTime {
    LabTime(time.parse::<Timestamp>().unwrap().as_millisecond())
}

/// Every channel, as in `desk.temp=21.5,NaN desk.hum=40,41`. The name of an unnamed node is left out.
fn readings(recording: &Recording) -> String {
    let mut channels = Vec::new();
    for node in &recording.nodes {
        let prefix = if node.name == "node" {
            String::new()
        } else {
            format!("{}.", node.name)
        };
        for channel in &node.channels {
            let values: Vec<_> = channel.values.iter().map(f64::to_string).collect();
            channels.push(format!("{prefix}{}={}", channel.name, values.join(",")));
        }
    }
    channels.join(" ")
}

/// The first node's times, in seconds after its first.
fn seconds(recording: &Recording) -> Vec<f64> {
    let times = &recording.nodes[0].times;
    times
        .iter()
        .map(|time| (time - times[0]).as_seconds())
        .collect()
}

/// Puts a header above `rows`, and a time before each, a minute apart from 12:00.
fn timed(header: &str, rows: &[&str]) -> String {
    let row = |(minute, row): (usize, &&str)| {
        format!(
            "2026-03-14 {}:{:02}:00,{row}\n",
            12 + minute / 60,
            minute % 60
        )
    };
    format!(
        "time,{header}\n{}",
        rows.iter().enumerate().map(row).collect::<String>()
    )
}

/// Asserts on every case before failing, so that one run shows all that are wrong.
fn check_all<T: AsRef<[u8]>>(
    cases: &[(T, &str)],
    options: &ReadOptions,
    outcome: impl Fn(&Recording) -> String,
) {
    let mut wrong = String::new();
    for (text, expected) in cases {
        let got = read_bytes(text.as_ref(), options)
            .map_or_else(|error| error.to_string(), |(it, _)| outcome(&it));
        if got != *expected {
            wrong += &format!(
                "\n{}\n  gave {got}\n  not  {expected}\n",
                String::from_utf8_lossy(text.as_ref())
            );
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}
