//! A lab whose nodes were trained on `earlier.csv`, and have then run through `later.csv`. The days
//! after that are in `to-come.csv`.

use std::fmt::Write;
use std::ops::Range;

use jiff::Timestamp;
use serde_json::Value;
use tacit_recording::time::{HOUR, LabTime, Length, MINUTE};

use crate::common::{Process, Scratch, words};

/// Monday 2 March 2026.
const START: LabTime = LabTime(1_772_409_600_000);
const LABELLED_DAYS: i64 = 3;

pub struct Story {
    pub scratch: Scratch,
    _processes: [Process; 2],
}

/// What follows the labelled days of an invented desk.
#[derive(Clone, Copy)]
pub struct Sequel {
    pub days: i64,
    pub lamp: f64,
    pub is_labelled: bool,
}

pub const SAME_LAMP: Sequel = Sequel {
    days: 1,
    lamp: 1.0,
    is_labelled: false,
};

pub fn desk_class(time: LabTime) -> &'static str {
    let day = (time - START) / Length::days(1);
    let hour = (time - START) / HOUR % 24;
    let is_in = (8..19).contains(&hour) && hour != 11 + day % 4;
    if is_in { "occupied" } else { "empty" }
}

/// The light tells who is there. So does the temperature, but for the late afternoon.
fn desk_csv(days: Range<i64>, sequel: Sequel) -> String {
    let mut csv = "time,light,temperature,desk\n".to_owned();
    let span = START + Length::days(days.start)..START + Length::days(days.end);
    for (row, time) in LabTime::every(5 * MINUTE, span).enumerate() {
        let class = desk_class(time);
        let is_in = f64::from(class == "occupied");
        let light = is_in * sequel.lamp * (400 + row % 7 * 5) as f64;
        let is_aired = (time - START) / HOUR % 24 >= 16;
        let temperature = 20.0 + 2.0 * is_in * f64::from(!is_aired) + (row % 5) as f64 / 10.0;
        let label = if sequel.is_labelled { class } else { "" };
        writeln!(
            csv,
            "{},{light:.0},{temperature:.1},{label}",
            time.timestamp()
        )
        .unwrap();
    }
    csv
}

impl Story {
    pub fn of_desk(sequel: Sequel, train: &str) -> Self {
        let scratch = Scratch::new();
        let labelled = Sequel {
            is_labelled: true,
            ..SAME_LAMP
        };
        scratch.write("earlier.csv", &desk_csv(0..LABELLED_DAYS, labelled));
        scratch.write(
            "later.csv",
            &desk_csv(LABELLED_DAYS..LABELLED_DAYS + sequel.days, sequel),
        );
        let with_labels = Sequel {
            is_labelled: true,
            ..sequel
        };
        scratch.write(
            "to-come.csv",
            &desk_csv(LABELLED_DAYS + sequel.days..14, with_labels),
        );
        Self::play(scratch, "desk", train)
    }

    /// `train` has the options of `tacit train`.
    pub fn play(scratch: Scratch, label: &str, train: &str) -> Self {
        let mut sim = scratch.sim(
            "port",
            &["earlier.csv", "--then", "later.csv", "--label", label],
        );
        let collector = scratch.collect(&["--serial", "port"]);
        sim.wait_to_print("Paused");
        scratch.run(&words(&format!("train {train}")));
        scratch.run(&["upload"]);
        sim.wait_to_print("Finished");
        Self {
            scratch,
            _processes: [sim, collector],
        }
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        self.scratch.run(&words(line))
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.scratch.json(&words(line))
    }

    /// The number and the time of each question that the command lists.
    pub fn listed(&self, line: &str) -> Vec<(u64, LabTime)> {
        let listed = self.json(line);
        let of_question = |question: &Value| {
            let time: Timestamp = question["time"].as_str().unwrap().parse().unwrap();
            (question["number"].as_u64().unwrap(), time.into())
        };
        listed["questions"]
            .as_array()
            .unwrap()
            .iter()
            .map(of_question)
            .collect()
    }

    /// Answers the day's questions, and then one round more.
    pub fn answer_a_dozen<'a>(&self, truth: impl Fn(LabTime) -> &'a str) {
        for line in ["questions", "questions more"] {
            for (number, time) in self.listed(line) {
                self.run(&format!("questions answer {number} {}", truth(time)));
            }
        }
    }
}
