//! What format 1 stored opens, whole, in every later version. The files in `format-1/` never change.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use common::Scratch;
use tacit::sim::{SimBoard, SimInference};
use tacit_lab::Lab;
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
        from.read_dir()
            .unwrap()
            .flatten()
            .for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())));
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
    let sum = |values: &[f64]| values.iter().filter(|value| !value.is_nan()).sum::<f64>();
    let channels = node.channels.iter().map(|channel| {
        format!(
            "{} [{}] sums to {:.3}",
            channel.name,
            channel.unit,
            sum(&channel.values)
        )
    });
    let labels = lab.labels().unwrap();
    let stretches = labels.timeline("desk").stretches(LabTime::ALWAYS);
    let reports = lab.reports(LabTime::ALWAYS).unwrap();
    let lines = [format!(
        "{} has {} samples from {}",
        node.name,
        node.times.len(),
        node.times[0].0
    )]
    .into_iter()
    .chain(channels)
    .chain(stretches.map(|(span, mark)| {
        format!(
            "{:?} {}",
            span.start.0..span.end.0,
            mark.class().map_or("excluded", |class| class)
        )
    }))
    .chain(reports.iter().map(|row| {
        format!(
            "{} {} {} {}",
            row.time.0,
            row.event.name(),
            row.class,
            row.model
        )
    }));
    insta::assert_snapshot!(lines.collect::<Vec<_>>().join("\n"));
}

#[test]
fn every_model_gives_the_labels_and_scores_that_it_gave() {
    let lines = Lab::open(&fixture("lab"))
        .unwrap()
        .models()
        .unwrap()
        .into_iter()
        .map(|stored| {
            let mut runner = stored.model.runner().unwrap();
            let readings = (0..24).map(|step| {
                [
                    336 + step % 7 * 4,
                    420 + step % 5 * 9,
                    20 + step / 6 % 2 * 180,
                ]
            });
            let offsets = |readings: [i16; 3]| {
                readings
                    .iter()
                    .zip(&stored.model.inputs)
                    .map(|(&steps, input)| (i32::from(steps) - input.encoding.offset) as i16)
                    .collect::<Vec<_>>()
            };
            let labels: String = readings
                .map(|readings| {
                    runner
                        .step_on_time(&offsets(readings))
                        .answer
                        .label
                        .0
                        .to_string()
                })
                .collect();
            let (title, program) = (stored.title(), Program::new(stored.clone()).unwrap());
            let scores: Vec<_> = program
                .probes
                .iter()
                .take(4)
                .flat_map(|(_, scores)| scores.scores.clone())
                .collect();
            format!("{title}: {labels} {scores:?}")
        });
    insta::assert_snapshot!(lines.collect::<Vec<_>>().join("\n"));
}

#[test]
fn the_eeprom_gives_its_node_s_identity_settings_and_model() {
    let lab = Lab::open(&fixture("lab")).unwrap();
    let (entry, mut board) = (&lab.roster.nodes[0], SimBoard::new(Vec::new()));
    board
        .eeprom
        .copy_from_slice(&fs::read(fixture("node.eeprom")).unwrap());
    let mut node = Box::new(Node::<SimInference>::OFF);
    node.boot(&mut board, ResetCause::PowerOn, &Settings::FACTORY);
    assert_eq!(
        *node.settings(),
        entry
            .settings()
            .unwrap()
            .to_wire(entry.board.as_ref().unwrap().id)
    );
    let model = lab.model(entry.model.as_ref().unwrap()).unwrap();
    assert_eq!(node.program_id(), model.model.id());
}
