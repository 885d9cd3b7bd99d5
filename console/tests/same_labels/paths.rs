//! The labels that each part of Tacit gives for the same rows.

use std::fs::{self, File};
use std::process::Command;

use tacit::collector::{Request, Session};
use tacit::review::Scan;
use tacit_lab::{Config, Lab, import};
use tacit_learn::{SavedModel, c_header};
use tacit_protocol::Label;
use tacit_recording::time::{LabTime, MINUTE};
use tacit_recording::{Mark, Timeline};
use tacit_sink::Traffic;

use crate::bench::{Bench, Console};
use crate::story::{self, CLASSES, Follows, PERIOD, Row};

/// A small count is its own label.
fn label_of(class: Option<&str>) -> Label {
    let position = CLASSES.iter().position(|&known| Some(known) == class);
    let position = position.or_else(|| class?.parse().ok());
    position.map_or(Label::NONE, |position| Label(position as u8))
}

fn labels_at(rows: &[Row], answers: &Timeline<Mark>) -> Vec<Label> {
    let label = |row: &Row| label_of(answers.at(row.time).truth());
    rows.iter().map(label).collect()
}

pub struct LiveRun {
    pub on_node: Vec<Label>,
    /// The id of the channel that the node blames in each row, or 0.
    pub failed_channels: Vec<u8>,
    pub believed_by_sink: Vec<Label>,
    pub traffic: Traffic,
}

impl LiveRun {
    pub fn assert_same(&self, path: &str, labels: &[Label]) {
        assert_eq!(labels.len(), self.on_node.len(), "{path}");
        let differing = (0..labels.len()).find(|&row| labels[row] != self.on_node[row]);
        assert_eq!(differing, None, "{path} differs from the node in this row");
    }
}

pub fn audited_node(model: &SavedModel, now: LabTime) -> Bench {
    let mut bench = Bench::new(model, now);
    bench.console.config.time_zone = story::time_zone();
    bench.audit(model);
    bench
}

/// The node's own state machine, which got the model by upload and is audited.
pub fn live(model: &SavedModel, rows: &[Row]) -> LiveRun {
    let mut bench = audited_node(model, rows[0].time - MINUTE);
    let mut on_node = Vec::new();
    let mut failed_channels = Vec::new();
    let mut believed_by_sink = Vec::new();
    for row in rows {
        if row.follows == Follows::AfterPowerCut {
            bench.reboot();
        }
        bench.sample(row.time, &row.readings);
        on_node.push(bench.node.answer().label);
        failed_channels.push(bench.node.answer().failed_channel);
        believed_by_sink.push(label_of(bench.console.view().belief.as_deref()));
    }
    LiveRun {
        on_node,
        failed_channels,
        believed_by_sink,
        traffic: bench.console.view().traffic,
    }
}

/// Panics unless the audit and every other part of Tacit that runs `model` agree with the node.
pub fn agreed(model: &SavedModel, rows: &[Row]) -> LiveRun {
    let live = live(model, rows);
    assert_eq!(live.traffic.audited, rows.len() as u64);
    assert_eq!(live.traffic.disagreements, 0);
    for (path, labels) in [
        ("the sink", live.believed_by_sink.clone()),
        ("a foreign device", foreign_device(model, rows)),
        ("Review", review(model, rows)),
        ("a saved model", saved_model(model, rows)),
        ("the C header", c_header(model, rows)),
    ] {
        live.assert_same(path, &labels);
    }
    live
}

/// The console, in the place of a device that only publishes values.
pub fn foreign_device(model: &SavedModel, rows: &[Row]) -> Vec<Label> {
    let mut console = Console::new(rows[0].time - MINUTE);
    console.config.time_zone = story::time_zone();
    console.hear_values(console.now, &rows[0].values());
    console.assign(model);
    let label = |row: &Row| {
        console.hear_values(row.time, &row.values());
        label_of(console.view().belief.as_deref())
    };
    rows.iter().map(label).collect()
}

/// The Review screen's reading of a lab's files.
pub fn review(model: &SavedModel, rows: &[Row]) -> Vec<Label> {
    let folder = tempfile::tempdir().unwrap();
    let recording = story::recording(rows);
    let config = Config {
        time_zone: recording.time_zone.clone(),
        ..Config::default()
    };
    let lab = Lab::create(folder.path(), config).unwrap();
    let mut session = Session::open(folder.path()).unwrap();
    let (staged, _files) = import::stage(&lab, &recording).unwrap();
    session.request(Request::Import(staged)).unwrap();
    drop(session);

    let lab = Lab::open(folder.path()).unwrap();
    let mut node = lab.roster.nodes[0].clone();
    node.model = Some(lab.store_model(model, serde_json::Value::Null).unwrap());
    let end: LabTime = rows[rows.len() - 1].time;
    let overview = Scan::default().update(&lab, &node, end, || true).unwrap();
    labels_at(rows, &overview.unwrap().answers)
}

pub fn saved_model(model: &SavedModel, rows: &[Row]) -> Vec<Label> {
    let recording = story::recording(rows);
    let answers = model
        .run(&recording.nodes[0], &recording.time_zone)
        .unwrap();
    labels_at(rows, &answers)
}

/// The exported header, compiled. Its caller tells it of pauses and sets its time, as its comments ask.
pub fn c_header(model: &SavedModel, rows: &[Row]) -> Vec<Label> {
    c_header_with_time_from(LabTime::MIN, model, rows)
}

/// The same for a caller that does not know the time before `start`.
pub fn c_header_with_time_from(start: LabTime, model: &SavedModel, rows: &[Row]) -> Vec<Label> {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let mut last_time = rows[0].time;
    let line = |row: &Row| {
        let elapsed = row.time - std::mem::replace(&mut last_time, row.time);
        let periods = match row.follows {
            Follows::AfterPowerCut => 0,
            _ => elapsed / PERIOD,
        };
        let [first, second] = row.readings;
        let time = if row.time < start {
            "-1 0 0".to_owned()
        } else {
            row.time.format(&story::time_zone(), "%w %H %M")
        };
        format!("{periods} {first} {second} {time}\n")
    };
    fs::write(
        path("desk.h"),
        c_header::export(model, "desk").unwrap().header,
    )
    .unwrap();
    fs::write(path("driver.c"), include_str!("driver.c")).unwrap();
    fs::write(path("rows.txt"), String::from_iter(rows.iter().map(line))).unwrap();

    let mut compiler = Command::new("gcc");
    compiler.args(["-std=c99", "driver.c", "-o", "driver"]);
    assert!(compiler.current_dir(&folder).status().unwrap().success());
    let mut driver = Command::new(path("driver"));
    let output = driver.stdin(File::open(path("rows.txt")).unwrap()).output();
    let printed = String::from_utf8(output.unwrap().stdout).unwrap();
    printed
        .lines()
        .map(|line| Label(line.parse().unwrap()))
        .collect()
}
