//! Logs and messages of an invented desk.

use jiff::tz::TimeZone;
use tacit_learn::{Kind, Recipe, SavedModel, Scheme};
use tacit_recording::time::{LabTime, MINUTE};
use tacit_recording::{Dataset, NamedValue, ReadOptions, Recording, read_bytes};

/// Monday, 16 March 2026, 09:00 UTC.
pub const START: LabTime = LabTime(1_773_651_600_000);

pub fn minute(count: usize) -> LabTime {
    START + MINUTE * count as i64
}

pub fn stamp(time: LabTime) -> String {
    time.format(&TimeZone::UTC, "%Y-%m-%dT%H:%M:%SZ")
}

pub struct Moment {
    pub row: usize,
    pub is_busy: bool,
    pub temperature: f64,
    pub light: f64,
    pub label: &'static str,
}

/// One a minute. Someone comes or goes every 20, and both sensors are noisy.
pub fn moments(rows: usize) -> Vec<Moment> {
    let mut random = fastrand::Rng::with_seed(16);
    let moment = |row| {
        let is_busy = row / 20 % 2 == 0;
        Moment {
            row,
            is_busy,
            temperature: f64::from(random.u32(200..220)) / 10.0,
            light: f64::from(random.u32(20..140) + if is_busy { 350 } else { 0 }),
            label: if is_busy { "occupied" } else { "empty" },
        }
    };
    (0..rows).map(moment).collect()
}

/// With a time before the `header` and before each row's `cells`.
pub fn table(header: &str, rows: usize, cells: impl Fn(&Moment) -> String) -> String {
    let line = |moment: &Moment| format!("{},{}\n", stamp(minute(moment.row)), cells(moment));
    format!("time,{header}\n") + &String::from_iter(moments(rows).iter().map(line))
}

/// Two hours of temperature, light and label, under this `header`.
pub fn desk(header: &str) -> String {
    table(header, 120, |now| {
        format!("{},{},{}", now.temperature, now.light, now.label)
    })
}

pub fn read(text: &str) -> Recording {
    let (recording, _) = read_bytes(text.as_bytes(), &ReadOptions::default()).unwrap();
    recording
}

pub fn model_of(text: &str) -> SavedModel {
    let recording = read(text);
    let (dataset, _) = Dataset::of_node(&recording, &recording.nodes[0]).unwrap();
    tacit_learn::train(&dataset, &Recipe::new(Kind::Tree, Scheme::OnChange)).unwrap()
}

pub fn message(values: &[(&str, f64)]) -> Vec<NamedValue> {
    let named = |&(name, value): &(&str, f64)| NamedValue {
        name: name.to_owned(),
        unit: String::new(),
        value,
    };
    values.iter().map(named).collect()
}
