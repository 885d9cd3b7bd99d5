//! What format 1 stored opens, whole, in every later version. The files in `format-1/` never change.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use common::{Scratch, words};
use tacit::sim::{SimBoard, SimInference};
use tacit_lab::Lab;
use tacit_learn::SavedModel;
use tacit_node::Node;
use tacit_protocol::Settings;
use tacit_protocol::uplink::ResetCause;
use tacit_recording::time::LabTime;
use tacit_sink::Program;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/format-1")
        .join(name)
}

fn copy(from: &Path, to: &Path) {
    if from.is_dir() {
        fs::create_dir_all(to).unwrap();
        for entry in from.read_dir().unwrap().flatten() {
            copy(&entry.path(), &to.join(entry.file_name()));
        }
    } else {
        fs::copy(from, to).unwrap();
    }
}

#[test]
fn the_lab_opens_whole() {
    let scratch = Scratch::new();
    copy(&fixture("lab"), &scratch.folder());
    assert!(scratch.run(&["status"]).contains("bench"));
    let lab = scratch.lab();
    let recording = lab.recording(LabTime::ALWAYS).unwrap();
    let node = &recording.nodes[0];

    let mut lines = vec![format!(
        "{} has {} samples from {}",
        node.name,
        node.times.len(),
        node.times[0].0
    )];
    for channel in &node.channels {
        let sum: f64 = channel.values.iter().filter(|value| !value.is_nan()).sum();
        lines.push(format!(
            "{} [{}] sums to {sum:.3}",
            channel.name, channel.unit
        ));
    }
    for (span, mark) in lab
        .labels()
        .unwrap()
        .timeline("desk")
        .stretches(LabTime::ALWAYS)
    {
        let class = mark.class().map_or("excluded", |class| class);
        lines.push(format!("{}..{} {class}", span.start.0, span.end.0));
    }
    for row in lab.reports(LabTime::ALWAYS).unwrap() {
        let event = row.event.name();
        lines.push(format!(
            "{} {event} {} {}",
            row.time.0, row.class, row.model
        ));
    }
    insta::assert_snapshot!(lines.join("\n"));
}

/// One digit for each of 24 samples, in which the lamp goes on twice.
fn labels_of(model: &SavedModel) -> String {
    let mut runner = model.runner(&jiff::tz::TimeZone::UTC).unwrap();
    let label = |step: i32| {
        let temperature = 336 + step % 7 * 4;
        let humidity = 420 + step % 5 * 9;
        let light = 20 + step / 6 % 2 * 180;
        let readings: Vec<_> = [temperature, humidity, light]
            .iter()
            .zip(&model.inputs)
            .map(|(steps, input)| (steps - input.encoding.offset) as i16)
            .collect();
        runner.step_on_time(&readings).answer.label.0.to_string()
    };
    (0..24).map(label).collect()
}

#[test]
fn every_model_gives_the_labels_and_scores_that_it_gave() {
    let lab = Lab::open(&fixture("lab")).unwrap();
    let mut lines = Vec::new();
    for stored in lab.models().unwrap() {
        let title = stored.title();
        let labels = labels_of(&stored.model);
        let probes = Program::new(stored).unwrap().probes.into_iter().take(4);
        let scores: Vec<_> = probes.flat_map(|case| case.expected.scores).collect();
        lines.push(format!("{title}: {labels} {scores:?}"));
    }
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn the_eeprom_gives_its_node_s_identity_settings_and_model() {
    let lab = Lab::open(&fixture("lab")).unwrap();
    let entry = &lab.roster.nodes[0];
    let mut board = SimBoard::new([]);
    board
        .eeprom
        .copy_from_slice(&fs::read(fixture("node.eeprom")).unwrap());
    let mut node = Box::new(Node::<SimInference>::OFF);
    node.boot(&mut board, ResetCause::PowerOn, &Settings::FACTORY);
    let id = entry.board.as_ref().unwrap().id;
    assert_eq!(*node.settings(), entry.settings().unwrap().to_wire(id));
    let model = lab.model(entry.model.as_ref().unwrap()).unwrap();
    assert_eq!(node.program_id(), model.model.id());
}

#[test]
fn its_labels_go_on_in_the_same_file() {
    let scratch = Scratch::new();
    copy(&fixture("lab"), &scratch.folder());
    let stretches = || scratch.json(&["label"]).as_array().unwrap().clone();
    let before = stretches();
    scratch.run(&words(
        "label desk occupied --from 2020-01-01 --to 2020-01-02 --by night-shift",
    ));

    assert_eq!(stretches()[1..], before);
    let file = scratch.read("lab/labels.csv");
    assert!(file.ends_with(",label,night-shift\n"), "{file}");
    assert!(file.lines().all(|row| row.split(',').count() == 10));
}

#[test]
fn its_model_answers_alike_once_all_that_it_learned_is_calibrated() {
    let scratch = Scratch::new();
    copy(&fixture("lab"), &scratch.folder());
    let predict = || scratch.run(&words("predict current -o -"));
    let before = predict();
    for channel in ["temperature", "humidity", "light"] {
        let calibrate = format!("calibration set bench {channel} --gain 3 --offset 500");
        scratch.run(&words(&calibrate));
    }
    assert!(predict() == before);
}
