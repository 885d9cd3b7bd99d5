//! What a researcher takes away from a lab: its use, its beliefs, notes, and calibrated values.

#![cfg(unix)]

mod calibration;
#[path = "../common/mod.rs"]
mod common;
mod notes;
mod room_use;

use std::collections::HashMap;
use std::ops::Range;

use common::{Scratch, words};
use tacit_recording::time::{LabTime, MINUTE};

/// Monday, 2 March 2026.
const START: LabTime = LabTime(1_772_409_600_000);

/// A row every five minutes of these `days`, under `time,{channels},label`. Somebody is there from 9 to 12
/// and from 14 to 17. The light is so noisy that a model which misreads it answers otherwise.
fn desk_log(days: Range<i64>, channels: &[&str], read: impl Fn(f64) -> f64) -> String {
    let mut random = fastrand::Rng::with_seed(days.start as u64);
    let mut log = format!("time,{},label\n", channels.join(","));
    for minute in (days.start * 1_440..days.end * 1_440).step_by(5) {
        let is_occupied = matches!(minute / 60 % 24, 9..12 | 14..17);
        log += &(START + minute * MINUTE).timestamp().to_string();
        for _ in channels {
            let light = random.u16(100..300) + if is_occupied { 170 } else { 0 };
            log += &format!(",{}", read(light.into()));
        }
        log += if is_occupied {
            ",occupied\n"
        } else {
            ",empty\n"
        };
    }
    log
}

/// Three days of the node `desk` in the zone `window`.
fn imported_desk() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("log.csv", &desk_log(0..3, &["Light"], |light| light));
    scratch.run(&words("import log.csv --node-name desk --zone window"));
    scratch
}

fn table(csv: &str) -> Vec<HashMap<String, String>> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}
