//! The same six readings as different tools save them.

use std::io::Write;
use std::path::Path;

use flate2::write::GzEncoder;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{ReadOptions, Recording, inspect, read};

use crate::{at, check_all, every, load, readings};

const CLEAN: &str = include_str!("../shapes/clean.csv");

fn values(recording: &Recording) -> Vec<&Vec<f64>> {
    recording
        .nodes
        .iter()
        .flat_map(|node| &node.channels)
        .map(|channel| &channel.values)
        .collect()
}

#[test]
fn every_shape_gives_the_clean_readings_at_the_clean_times() {
    let clean = load(CLEAN);
    assert_eq!(
        readings(&clean),
        "temperature=21.5,21.56,21.62,21.75,21.81,21.94 humidity=40.25,40.5,41,41.75,42.5,43"
    );
    assert_eq!(clean.nodes[0].times[0], at("2026-03-14T12:58:00Z"));
    let shapes = [
        ("home-assistant.csv", "desk temperature humidity"),
        ("influxdb.csv", "desk temperature humidity"),
        ("logger-title-row.csv", "node Temp°C RH%"),
        ("mqtt.jsonl", "node AM2301.Temperature AM2301.Humidity"),
        ("no-header-epoch.csv", "node column2 column3"),
        ("serial-monitor.txt", "node Temperature°C Humidity%"),
        ("serial-plotter.txt", "node temperature humidity"),
        ("spreadsheet-de.csv", "node Temperatur°C Feuchte%"),
        ("thingspeak.csv", "node field1 field2"),
    ];
    for (file, names) in shapes {
        let options = if file.contains("plotter") {
            every(Length(60_000))
        } else {
            ReadOptions::default()
        };
        let options = ReadOptions {
            date: "2026-03-14".parse().ok(),
            ..options
        };
        let (recording, _) = read(
            &[Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("tests/shapes")
                .join(file)],
            &options,
        )
        .unwrap();
        assert_eq!(values(&recording), values(&clean), "{file}");
        let node = &recording.nodes[0];
        assert_eq!(
            node.channels
                .iter()
                .fold(node.name.clone(), |all, it| format!(
                    "{all} {}{}",
                    it.name, it.unit
                )),
            names
        );
        let shift = if file.contains("plotter") {
            at("1970-01-01T12:58:00Z") - LabTime(0)
        } else {
            Length::ZERO
        };
        assert_eq!(
            node.times
                .iter()
                .map(|time| time + shift)
                .collect::<Vec<_>>(),
            clean.nodes[0].times,
            "{file}"
        );
    }
}

#[test]
fn encodings_line_ends_and_gzip_change_nothing() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    let gzip = |bytes: &[u8]| {
        let mut packer = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(bytes).unwrap();
        packer.finish().unwrap()
    };
    let (marked, expected) = (format!("\u{feff}{CLEAN}"), readings(&load(CLEAN)));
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
    check_all(
        &variants.map(|bytes| (bytes, &*expected)),
        &ReadOptions::default(),
        readings,
    );
}

#[test]
fn inspection_says_what_was_understood_and_skipped() {
    let (recording, findings) = crate::with(
        include_bytes!("../shapes/logger-title-row.csv"),
        &ReadOptions::default(),
    );
    let inspection = inspect(&recording, findings);
    let json = serde_json::to_value(&inspection).unwrap();
    assert_eq!(
        [&json["start"], &json["end"]],
        ["2026-03-14T12:58:00Z", "2026-03-14T13:03:00Z"]
    );
    assert_eq!(
        (
            &json["nodes"][0]["channels"][1]["count"],
            &json["nodes"][0]["channels"][1]["mean"]
        ),
        (&6.into(), &41.5.into())
    );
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
  Host Connected: text, which --label or --node can use (1)
  rows: no reading (1, at 2026-03-14 12:59:30)
";
    assert_eq!(inspection.to_string(), expected);
}
