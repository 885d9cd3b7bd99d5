//! On every path, what comes after a time changes nothing up to that time.

use std::collections::BTreeMap;
use std::fs;

use tacit::collector::{Request, Session};
use tacit_lab::{Config, Lab, import};
use tacit_learn::SavedModel;
use tacit_learn::run::{Pacing, Replay};
use tacit_recording::time::{LabTime, Length, SECOND};
use tacit_recording::{Dataset, ReadOptions, Recording, write_table};
use tacit_sink::Sink;

use crate::bench::Console;
use crate::common::Scratch;
use crate::logs::{self, START, message, minute, stamp};

#[derive(Clone, Copy)]
pub struct Report {
    pub time: LabTime,
    pub channel: &'static str,
    pub value: f64,
}

/// A temperature every minute, a humidity a moment after it, and a door whenever it moves.
fn story(random: &mut fastrand::Rng) -> Vec<Report> {
    let mut reports = Vec::new();
    let mut report = |time, channel, value| {
        reports.push(Report {
            time,
            channel,
            value,
        })
    };
    let lag = SECOND * random.i64(0..4);
    for row in (0..60).filter(|&row| row < 10 || random.u8(..12) > 0) {
        report(minute(row), "temperature", 20.0 + row as f64 / 8.0);
        report(minute(row) + lag, "humidity", 30.0 + row as f64 / 2.0);
    }
    let mut time = START + 5 * SECOND;
    let longest_rest = [90, 1_200][random.usize(..2)];
    for is_open in [0.0, 1.0].into_iter().cycle() {
        report(time, "door", is_open);
        time += SECOND * random.i64(3..longest_rest);
        // A sample is known only once its last part has come, so the door does not move within one.
        if (time - START) % Length::minutes(1) < lag {
            time += lag;
        }
        if time > minute(60) {
            break;
        }
    }
    reports.sort_by_key(|report| report.time);
    reports
}

/// The story without what follows `cut`, and with that changed.
fn other_endings(reports: &[Report], cut: LabTime) -> [Vec<Report>; 2] {
    let (past, future) = reports.split_at(reports.partition_point(|report| report.time <= cut));
    let changed = future.iter().map(|report| Report {
        time: report.time + 11 * SECOND,
        value: if report.channel == "door" {
            1.0 - report.value
        } else {
            report.value + 0.0625
        },
        ..*report
    });
    [past.to_vec(), past.iter().copied().chain(changed).collect()]
}

pub const SHAPES: [&str; 5] = ["wide", "long", "mqtt", "assistant", "assistant and logger"];

/// The texts of the files that hold `reports` in this shape.
pub fn files(shape: &str, reports: &[Report]) -> Vec<String> {
    let text = |header: &str, line: &dyn Fn(String, &str, f64) -> Option<String>| {
        let lines = reports
            .iter()
            .filter_map(|report| line(stamp(report.time), report.channel, report.value));
        header.to_owned() + &String::from_iter(lines.map(|line| line + "\n"))
    };
    let wide = |time, channel: &str, value| match channel {
        "temperature" => Some(format!("{time},{value},,")),
        "humidity" => Some(format!("{time},,{value},")),
        _ => Some(format!("{time},,,{value}")),
    };
    let entity = |time, channel: &str, value| Some(format!("sensor.{channel},{value},{time}"));
    let entities = "entity_id,state,last_changed\n";
    match shape {
        "wide" => vec![text("time,temperature,humidity,door\n", &wide)],
        "long" => vec![text("time,sensor,value\n", &|time, channel, value| {
            Some(format!("{time},{channel},{value}"))
        })],
        "mqtt" => vec![text("", &|time, channel, value| {
            let device = if channel == "door" { "porch" } else { "study" };
            Some(format!(
                "{time} zigbee2mqtt/{device} {{\"{channel}\":{value}}}"
            ))
        })],
        "assistant" => vec![text(entities, &entity)],
        _ => vec![
            text(entities, &|time, channel, value| {
                entity(time, channel, value).filter(|_| channel == "door")
            }),
            text("time,temperature\n", &|time, channel, value| {
                (channel == "temperature").then(|| format!("{time},{value}"))
            }),
        ],
    }
}

fn read(texts: &[String]) -> Recording {
    let folder = tempfile::tempdir().unwrap();
    let mut paths = Vec::new();
    for (number, text) in texts.iter().enumerate() {
        let path = paths.push_mut(folder.path().join(format!("{number}.log")));
        fs::write(path, text).unwrap();
    }
    let (recording, _) = tacit_recording::read(&paths, &ReadOptions::default()).unwrap();
    recording
}

fn through_a_lab(recording: &Recording) -> Recording {
    let folder = tempfile::tempdir().unwrap();
    let lab = Lab::create(folder.path(), Config::default()).unwrap();
    let mut session = Session::open(folder.path()).unwrap();
    let (staged, _files) = import::stage(&lab, recording).unwrap();
    session.request(Request::Import(staged)).unwrap();
    Lab::open(folder.path())
        .unwrap()
        .recording(LabTime::ALWAYS)
        .unwrap()
}

/// What the rows of one path hold, by time and column. A missing value has no entry.
type Cells = BTreeMap<(LabTime, String), String>;

pub fn cells_of_csv(text: &str) -> Cells {
    let mut lines = text.lines().map(|line| line.split(','));
    let header = lines.next().unwrap().skip(1);
    let mut cells = Cells::new();
    for mut row in lines {
        let time: jiff::Timestamp = row.next().unwrap().parse().unwrap();
        for (name, cell) in header.clone().zip(row).filter(|(_, cell)| !cell.is_empty()) {
            let channel = name.rsplit('_').next().unwrap();
            cells.insert((time.into(), channel.to_owned()), cell.to_owned());
        }
    }
    cells
}

fn exported(recording: &Recording) -> Cells {
    let mut bytes = Vec::new();
    write_table(recording, &mut bytes).unwrap();
    cells_of_csv(&String::from_utf8(bytes).unwrap())
}

fn as_one_node(recording: &Recording) -> Cells {
    let mut joined = recording.clone();
    joined.join_nodes();
    exported(&joined)
}

fn for_training(recording: &Recording) -> Cells {
    let (dataset, _) = Dataset::unlabelled(recording, &Vec::from_iter(&recording.nodes)).unwrap();
    let mut cells = Cells::new();
    for column in &dataset.columns {
        for (&time, value) in dataset.times.iter().zip(&column.values) {
            if !value.is_nan() {
                cells.insert((time, column.name.clone()), value.to_string());
            }
        }
    }
    cells
}

/// Compares the `cells` of each seed's story with those of its other endings.
fn check(path: &str, seeds: u64, cells: impl Fn(&[Report]) -> Cells) {
    let mut compared = 0;
    for seed in 0..seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let reports = story(&mut random);
        let cut = minute(25) + SECOND * random.i64(..).rem_euclid(1_800);
        let whole = cells(&reports);
        for ending in other_endings(&reports, cut) {
            for (place, value) in cells(&ending).iter().filter(|((time, _), _)| *time <= cut) {
                if let Some(original) = whole.get(place) {
                    assert_eq!(value, original, "{path}, seed {seed}, {place:?}");
                    compared += 1;
                }
            }
        }
    }
    assert!(
        compared > 20 * seeds,
        "{path}: only {compared} were compared"
    );
}

/// The same, and each value must be its channel's latest.
fn check_readings(path: &str, seeds: u64, cells: impl Fn(&[Report]) -> Cells) {
    check(path, seeds, |reports| {
        let cells = cells(reports);
        for ((time, channel), value) in &cells {
            let latest = reports
                .iter()
                .rfind(|report| report.time <= *time && report.channel == channel);
            let latest = latest.map(|report| report.value);
            assert_eq!(
                value.parse().ok(),
                latest,
                "{path}: {channel} at {}",
                stamp(*time)
            );
        }
        cells
    });
}

#[test]
fn files_of_every_shape_in_tables_and_datasets() {
    for shape in SHAPES {
        for cells in [exported, as_one_node, for_training] {
            check_readings(shape, 20, |reports| cells(&read(&files(shape, reports))));
        }
    }
}

#[test]
fn the_same_after_an_import() {
    for shape in SHAPES {
        check_readings(shape, 2, |reports| {
            exported(&through_a_lab(&read(&files(shape, reports))))
        });
    }
}

#[test]
fn rows_that_are_spread_over_a_tick_never_move_before_it() {
    check("spread", 20, |reports| {
        let mut text = "time,tick\n".to_owned();
        for report in reports
            .iter()
            .filter(|report| report.channel == "temperature")
        {
            let tick = (report.time - START) / Length::minutes(1);
            for part in 0..2 + report.value as i64 % 3 {
                text += &format!(
                    "{},{tick}.{part}\n",
                    minute(tick as usize).format(&jiff::tz::TimeZone::UTC, "%F %R")
                );
            }
        }
        let cells = exported(&logs::read(&text));
        for ((time, _), value) in &cells {
            assert!(minute(value.parse::<f64>().unwrap() as usize) <= *time);
        }
        cells
    });
}

/// A log in which the room is occupied while its door is open.
pub fn log_of_a_door() -> String {
    let mut text = "time,temperature,door,label\n".to_owned();
    let mut is_open = false;
    for row in 0..240 {
        let label = |is_open| if is_open { "occupied" } else { "empty" };
        if [0, 17, 41, 52, 88, 101, 150, 163, 199, 222].contains(&row) {
            is_open = row > 0 && !is_open;
            let time = stamp(minute(row) - SECOND * (20 + row as i64 % 9));
            text += &format!("{time},,{},{}\n", u8::from(is_open), label(is_open));
        }
        text += &format!(
            "{},{},,{}\n",
            stamp(minute(row)),
            20 + row % 7,
            label(is_open)
        );
    }
    text
}

fn every_ten_seconds(class_at: impl Fn(LabTime) -> Option<String>) -> Cells {
    let times = LabTime::every(10 * SECOND, START..minute(60));
    times
        .filter_map(|time| Some(((time, String::new()), class_at(time)?)))
        .collect()
}

#[test]
fn a_model_s_answers_along_a_device_s_messages() {
    let model = logs::model_of(&log_of_a_door());
    check("Review", 20, |reports| {
        let recording = read(&files("wide", reports));
        let mut replay =
            Replay::new(model.clone(), Pacing::Messages, &recording.time_zone).unwrap();
        replay.extend(&recording.nodes[0]);
        // Time does not pass in a log that has ended.
        let last = reports
            .iter()
            .rfind(|report| report.channel == "temperature")
            .unwrap()
            .time;
        every_ten_seconds(|time| {
            Some(
                replay
                    .answers()
                    .at(time)
                    .class()
                    .filter(|_| time <= last)?
                    .to_string(),
            )
        })
    });
}

#[test]
fn a_prediction() {
    let scratch = Scratch::new();
    scratch.write("past.csv", &log_of_a_door());
    scratch.run(&[
        "train",
        "past.csv",
        "--model",
        "tree",
        "--keep-channels",
        "--save",
        "door.json",
    ]);
    check("predict", 4, |reports| {
        scratch.write("new.csv", &files("wide", reports)[0]);
        let _ = fs::remove_file(scratch.path("out.csv"));
        scratch.run(&["predict", "door.json", "new.csv", "-o", "out.csv"]);
        cells_of_csv(&scratch.read("out.csv"))
    });
}

/// The answers that the sink logs, at the times that it gives them.
fn live(model: &SavedModel, reports: &[Report]) -> Cells {
    let mut console = Console::new(START);
    console.hear_values(START, &message(&[("temperature", 20.0), ("door", 0.0)]));
    console.assign(model);
    let mut answers = BTreeMap::new();
    for report in reports {
        console.hear_values(report.time, &message(&[(report.channel, report.value)]));
        console.with_sink(Sink::tick);
        let view = console.view();
        answers.extend(view.belief_since.zip(view.belief));
    }
    every_ten_seconds(|time| Some(answers.range(..=time).next_back()?.1.clone()))
}

#[test]
fn a_live_device_through_the_sink() {
    let model = logs::model_of(&log_of_a_door());
    check("live", 20, |reports| live(&model, reports));
}
