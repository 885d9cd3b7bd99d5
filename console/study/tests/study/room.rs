//! An invented room, four days at five minutes a sample, and short ways to study it.

use std::collections::BTreeMap;
use std::fs;

use jiff::tz::TimeZone;
use tacit_learn::{Kind, Scheme};
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Channel, NodeLog, Origin, Recording, Span, ZoneLog};
use tacit_study::report::{self, Report};
use tacit_study::{Candidate, NodeTraining, Options, SchemeResult, Study, ZoneTraining};

pub const PERIOD: Length = Length::minutes(5);
pub const ROWS_PER_DAY: usize = 288;
pub const ROWS: usize = 4 * ROWS_PER_DAY;

/// In a zone with [`visits`].
pub const EVENTS: usize = 17;
pub const FLICKERS: usize = 12;

/// From a node that follows its light: a flicker is two packets.
pub const ON_CHANGE_PACKETS: usize = EVENTS + 2 * FLICKERS;

/// For each row, whether someone is there. There are two visits a day, `delay` rows late.
pub fn visits(delay: usize) -> Vec<bool> {
    let is_visit = |row: usize| {
        let row_of_day = (row + ROWS_PER_DAY - delay) % ROWS_PER_DAY;
        matches!(row_of_day, 100..140 | 170..215)
    };
    (0..ROWS).map(is_visit).collect()
}

pub fn no_visits() -> Vec<bool> {
    vec![false; ROWS]
}

/// Whether the lights say the opposite of the truth.
pub fn is_flicker(row: usize) -> bool {
    row % 97 == 50
}

pub fn channel(name: &str, values: impl Iterator<Item = f64>) -> Channel {
    Channel {
        name: name.to_owned(),
        values: values.collect(),
        ..Channel::default()
    }
}

/// A node for each zone, with `Temp`, `Humidity` and `Light`. The light shows presence, but for a
/// rare flicker. The others are noise.
pub fn recording(zones: &[Vec<bool>]) -> Recording {
    let times: Vec<_> = LabTime::every(PERIOD, LabTime(0)..LabTime::MAX)
        .take(ROWS)
        .collect();
    let mut random = fastrand::Rng::with_seed(7);
    let mut recording = Recording {
        nodes: Vec::new(),
        zones: Vec::new(),
        time_zone: TimeZone::UTC,
        simulated: true,
    };
    for (number, presence) in (1..).zip(zones) {
        let zone = zone_log(format!("zone {number}"), &times, presence);
        let light = light(presence, &mut random);
        let temperature = noise("Temp", 20.0, &mut random);
        let humidity = noise("Humidity", 40.0, &mut random);
        recording.nodes.push(NodeLog {
            name: format!("S{number}"),
            zone: Some(zone.name.clone()),
            earlier_zones: Vec::new(),
            times: times.clone(),
            channels: vec![temperature, humidity, light],
        });
        recording.zones.push(zone);
    }
    recording
}

/// One node with these `channels`, from the row `first_row` of all time on.
pub fn of_channels(first_row: usize, presence: &[bool], channels: Vec<Channel>) -> Recording {
    let all_times = LabTime::every(PERIOD, LabTime(0)..LabTime::MAX);
    let times: Vec<_> = all_times.skip(first_row).take(presence.len()).collect();
    let mut room = recording(&[no_visits()]);
    room.zones[0] = zone_log(room.zones[0].name.clone(), &times, presence);
    room.nodes[0].times = times;
    room.nodes[0].channels = channels;
    room
}

fn light(presence: &[bool], random: &mut fastrand::Rng) -> Channel {
    let values = (0..ROWS).map(|row| {
        let is_lit = presence[row] != is_flicker(row);
        let level = if is_lit { 200.0 } else { 10.0 };
        level + f64::from(random.u8(..30))
    });
    channel("Light", values)
}

fn noise(name: &str, base: f64, random: &mut fastrand::Rng) -> Channel {
    channel(
        name,
        (0..ROWS).map(|_| base + f64::from(random.u8(..20)) / 10.0),
    )
}

/// With a span for each row.
fn zone_log(name: String, times: &[LabTime], presence: &[bool]) -> ZoneLog {
    let spans = times
        .iter()
        .zip(presence)
        .map(|(&start, &is_present)| Span {
            start,
            end: start + PERIOD,
            class: if is_present { "occupied" } else { "empty" }.into(),
            origin: Origin::Simulated,
        });
    ZoneLog {
        name,
        spans: spans.collect(),
        holds_numbers: false,
        empty: None,
    }
}

/// No `schemes` means the default ones.
pub fn only_lda(schemes: &[Scheme]) -> Options {
    Options {
        models: vec![Kind::Lda],
        schemes: schemes.to_vec(),
        ..Options::default()
    }
}

/// LDA under one set of thresholds.
pub fn shewhart(thresholds: &str) -> Options {
    Options {
        thresholds: vec![thresholds.parse().unwrap()],
        ..only_lda(&[Scheme::Shewhart])
    }
}

pub fn study(recording: &Recording, options: &Options) -> Study {
    tacit_study::study(recording, options, &|_| true).unwrap()
}

pub fn train(recording: &Recording, options: &Options) -> Vec<NodeTraining> {
    tacit_study::train(recording, options, &|_| true)
        .unwrap()
        .nodes
}

pub fn train_zones(recording: &Recording, options: &Options) -> Vec<ZoneTraining> {
    tacit_study::train(recording, options, &|_| true)
        .unwrap()
        .zones
}

pub fn result<'a>(study: &'a Study, title: &str) -> &'a SchemeResult {
    let found = study.results.iter().find(|result| result.title() == title);
    found.unwrap_or_else(|| panic!("no result is called {title}"))
}

pub fn recommended(node: &NodeTraining) -> &Candidate {
    &node.candidates[node.recommended.unwrap()]
}

/// Each row of the predictions file, by column.
pub fn prediction_rows(study: &Study) -> Vec<BTreeMap<String, String>> {
    let mut text = Vec::new();
    report::write_predictions(study, &mut text).unwrap();
    let mut reader = csv::Reader::from_reader(text.as_slice());
    reader.deserialize().map(Result::unwrap).collect()
}

/// What `report` writes into a new folder, by file name.
pub fn written_files(report: &Report) -> BTreeMap<String, String> {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("new");
    let page = report.write(&folder).unwrap();
    assert!(page.exists());

    let mut files = BTreeMap::new();
    for file in fs::read_dir(folder).unwrap().flatten() {
        let name = file.file_name().into_string().unwrap();
        files.insert(name, fs::read_to_string(file.path()).unwrap());
    }
    files
}

#[track_caller]
pub fn assert_starts_with(text: &str, start: &str) {
    assert!(text.starts_with(start), "{text}");
}
