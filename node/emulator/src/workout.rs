//! Takes an image down every path that it has, to find the deepest stack.

use std::time::Duration;

use tacit_learn::Kind;
use tacit_learn::cluster::{Clustering, Config, Forgetting, Method};
use tacit_node::settle::{Form, Rule, Trace};
use tacit_node::shewhart;
use tacit_protocol::downlink::{Blink, Describe};
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::{Outcome, Uplink};
use tacit_protocol::xbee::Mode;
use tacit_protocol::{BoardSpec, Channel, Label, Settings};
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Column, Dataset, Encoding, Target};
use tacit_sensors::{atmega, id};

use crate::{Image, Session, XbeePair, models};

const PERIOD: Duration = Duration::from_secs(20);
const ROWS: usize = 90;

/// The deepest that the stack gets, with the deepest interrupt on top.
///
/// # Panics
/// If the firmware fails any part of it.
pub fn peak_stack_bytes(image: &Image) -> usize {
    let settings = Settings {
        period_ms: PERIOD.as_millis() as u32,
        analog_pins: atmega::ANALOG_PINS,
        digital_pins: atmega::DIGITAL_PINS,
        ..Session::SETTINGS
    };
    let mut session = Session::start(image, settings);
    let dataset = dataset(&session.channels()[..2]);
    let mut programs = vec![
        [
            &ProgramKind::Shewhart.header()[..],
            &shewhart::entry(id::LIGHT, 5),
        ]
        .concat(),
    ];
    if session.status().limits.schemes & ProgramKind::Clusters.bit() == 0 {
        programs.extend(classifiers(&dataset));
    } else {
        programs.extend(clusterings(&dataset));
    }
    for program in &programs {
        exercise(&mut session, program, &dataset);
    }
    session.move_to_radio(XbeePair::new(Mode::Escaped, 0.0));
    session.channels();
    // A position past the last is answered from a deeper frame.
    session.ask(&Describe { position: u8::MAX }, |reply| {
        matches!(reply, Uplink::Status(_)).then_some(())
    });
    session.send(&Blink {});
    exercise(&mut session, &programs[1], &dataset);
    session.board.peak_stack_bytes()
}

fn exercise(session: &mut Session, program: &[u8], dataset: &Dataset) {
    let settings = session.settings;
    assert_eq!(session.upload(program), Outcome::Running);
    session.listen(2 * PERIOD);
    session.configure(Settings {
        audit: true,
        ..settings
    });
    session.listen(2 * PERIOD);
    session.configure(Settings {
        fed: true,
        ..settings
    });
    session.probe(&readings(dataset, 0));
    (0..ROWS).for_each(|row| session.feed(row as u16, &readings(dataset, row)));
    session.board.press_reset();
    session.configure(settings);
}

/// Three classes that overlap a little.
fn dataset(channels: &[Channel]) -> Dataset {
    let mut dice = fastrand::Rng::with_seed(1);
    let labels: Vec<u8> = (0..ROWS).map(|row| (row / 10 % 3) as u8).collect();
    let column = |channel: &Channel| Column {
        node: String::new(),
        name: channel.name.to_string(),
        unit: channel.unit.to_string(),
        encoding: Encoding::new(channel.id, channel.scale),
        values: labels
            .iter()
            .map(|&label| 20.0 + 4.0 * f64::from(label) + 5.0 * dice.f64())
            .collect(),
    };
    let period = Length::from(PERIOD);
    Dataset {
        times: (0..ROWS as i64)
            .map(|row| LabTime(0) + row * period)
            .collect(),
        columns: channels.iter().map(column).collect(),
        target: Target {
            labels: labels.iter().copied().map(Label).map(Some).collect(),
            proposed: vec![false; ROWS],
            classes: ["0", "1", "2"].map(String::from).into(),
        },
        period,
        time_zone: jiff::tz::TimeZone::UTC,
    }
}

fn readings(dataset: &Dataset, row: usize) -> Vec<i16> {
    dataset
        .columns
        .iter()
        .map(|column| column.encoding.reading(column.values[row]))
        .collect()
}

/// Every kind for two classes and for three, with remembered features and a rule.
fn classifiers(dataset: &Dataset) -> Vec<Vec<u8>> {
    let traces = [Form::Trend, Form::Jitter].map(|form| Trace {
        source: 0,
        form,
        rate: 2,
        gain: 2,
        pivot: 0,
    });
    let rule = Rule {
        patience: 4,
        threshold: 512,
        cooling: 3,
        weights: [64; 8],
    };
    let ids: Vec<u8> = dataset
        .columns
        .iter()
        .map(|column| column.encoding.id)
        .collect();
    let program = |(kind, classes): (Kind, u8)| {
        let example = |(row, label): (usize, &Label)| {
            // Features of very different sizes take the kernels' longest paths.
            let remembered = vec![row as i16 % 7, row as i16 % 5 * 4_000];
            (
                [readings(dataset, row), remembered].concat(),
                label.0 % classes,
            )
        };
        let examples: Vec<_> = dataset
            .target
            .labels
            .iter()
            .flatten()
            .enumerate()
            .map(example)
            .collect();
        models::train(kind, &ids, &traces, &rule, &examples)
    };
    Kind::ON_NODE
        .into_iter()
        .flat_map(|kind| [(kind, 2), (kind, 3)])
        .map(program)
        .collect()
}

fn clusterings(dataset: &Dataset) -> Vec<Vec<u8>> {
    let program = |&method| {
        let forgetting = if method == Method::Summary {
            Forgetting::HalfLife(40 * dataset.period)
        } else {
            Forgetting::Off
        };
        let drift_after = 10 * dataset.period;
        let config = Config {
            k: 3,
            method,
            forgetting,
            window: 24,
            evict: 8,
            drift_after,
            ..Config::default()
        };
        let model = Clustering::of(dataset, &config)
            .and_then(|found| found.saved_model(BoardSpec::ATMEGA328P));
        model.expect("a small clustering").program
    };
    Method::ALL.iter().map(program).collect()
}
