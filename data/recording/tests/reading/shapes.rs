//! The same six readings as different tools save them.

use std::io::Write;
use std::path::Path;

use flate2::write::GzEncoder;
use tacit_recording::time::MINUTE;
use tacit_recording::{ReadOptions, Recording, inspect, read};

use crate::support::*;

const CLEAN: &str = include_str!("../shapes/clean.csv");

fn values(recording: &Recording) -> Vec<&Vec<f64>> {
    recording
        .nodes
        .iter()
        .flat_map(|node| &node.channels)
        .map(|channel| &channel.values)
        .collect()
}

fn load_shape(file: &str, options: ReadOptions) -> Recording {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/shapes")
        .join(file);
    let options = ReadOptions {
        date: "2026-03-14".parse().ok(),
        ..options
    };
    let (recording, _) = read(&[path], &options).unwrap();
    recording
}

/// The first node's name, and those of its channels with their units.
fn names(recording: &Recording) -> String {
    let node = &recording.nodes[0];
    let mut names = node.name.clone();
    for channel in &node.channels {
        names += &format!(" {}{}", channel.name, channel.unit);
    }
    names
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

#[test]
fn every_shape_gives_the_clean_readings_at_the_clean_times() {
    let clean = load(CLEAN);
    assert_eq!(
        readings(&clean),
        "temperature=21.5,21.56,21.62,21.75,21.81,21.94 humidity=40.25,40.5,41,41.75,42.5,43"
    );
    assert_eq!(clean.nodes[0].times[0], instant("2026-03-14T12:58:00Z"));

    let shapes = [
        ("home-assistant.csv", "desk temperature humidity"),
        ("influxdb.csv", "desk temperature humidity"),
        ("logger-title-row.csv", "node Temp°C RH%"),
        ("mqtt.jsonl", "node AM2301.Temperature AM2301.Humidity"),
        ("no-header-epoch.csv", "node column2 column3"),
        ("serial-monitor.txt", "node Temperature°C Humidity%"),
        ("spreadsheet-de.csv", "node Temperatur°C Feuchte%"),
        ("thingspeak.csv", "node field1 field2"),
    ];
    for (file, expected_names) in shapes {
        let recording = load_shape(file, ReadOptions::default());
        assert_eq!(values(&recording), values(&clean), "{file}");
        assert_eq!(names(&recording), expected_names);
        assert_eq!(recording.nodes[0].times, clean.nodes[0].times, "{file}");
    }
}

#[test]
fn a_plotter_has_no_times_so_its_log_starts_at_midnight() {
    let clean = load(CLEAN);
    let recording = load_shape("serial-plotter.txt", every(MINUTE));

    assert_eq!(values(&recording), values(&clean));
    assert_eq!(names(&recording), "node temperature humidity");
    assert_eq!(recording.nodes[0].times[0], instant("2026-03-14T00:00:00Z"));
    assert_eq!(seconds(&recording), seconds(&clean));
}

#[test]
fn encodings_line_ends_and_gzip_change_nothing() {
    let marked = format!("\u{feff}{CLEAN}");
    let variants = [
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(CLEAN, u16::to_le_bytes),
        gzip(&utf16(&marked, u16::to_le_bytes)),
        [gzip(&CLEAN.as_bytes()[..70]), gzip(&CLEAN.as_bytes()[70..])].concat(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN.replace('\n', "\r\r\n").into(),
        format!("{marked}{marked}\0\0\0\0").into(),
    ];
    let expected = readings(&load(CLEAN));
    check_readings(&variants.map(|bytes| (bytes, &*expected)));
}

#[test]
fn inspection_says_what_was_understood_and_skipped() {
    let file = include_bytes!("../shapes/logger-title-row.csv");
    let (recording, findings) = load_with(file, &ReadOptions::default());
    let inspection = inspect(&recording, findings);

    let json = serde_json::to_value(&inspection).unwrap();
    let humidity = &json["nodes"][0]["channels"][1];
    assert_eq!(json["start"], "2026-03-14T12:58:00Z");
    assert_eq!(json["end"], "2026-03-14T13:03:00Z");
    assert_eq!(humidity["count"], 6);
    assert_eq!(humidity["mean"], 41.5);

    let expected = "\
2026-03-14 12:58:00 to 2026-03-14 13:03:00 UTC (5min)

node: 6 rows, every 1min
  channel    readings  missing        min       mean        max
  Temp (°C)         6        0      21.50      21.70      21.94
  RH (%)            6        0      40.25      41.50         43

No labels.

Understood
  Dates have the month first.
  Times are from \"Date Time, GMT+00:00\".

Skipped
  rows: above the table (1, at line 1)
  #: a row counter (7)
  Host Connected: text, which --label, --node or --features can use (1)
  rows: no reading (1, at 2026-03-14 12:59:30)
";
    assert_eq!(inspection.to_string(), expected);
}
