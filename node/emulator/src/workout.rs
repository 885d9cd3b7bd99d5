//! Takes an image down every path that it has, to find the deepest stack.

use std::time::Duration;

use tacit_learn::Kind;
use tacit_learn::cluster::{ClusterOptions, Clustering, Forgetting, Method};
use tacit_learn::quantise::as_part;
use tacit_node::settle::{Form, Rule, Trace};
use tacit_node::shewhart;
use tacit_protocol::downlink::{Blink, Describe};
use tacit_protocol::history::Grid;
use tacit_protocol::program::{self, ProgramKind};
use tacit_protocol::uplink::{Outcome, Uplink};
use tacit_protocol::xbee::Mode;
use tacit_protocol::{BoardSpec, CLOCK_CHANNEL, Channel, Label, Settings, TimeOfWeek};
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Column, Dataset, Encoding, Target};
use tacit_sensors::{atmega, id};

use crate::models::{self, Example};
use crate::{Image, Session, XbeePair};

const PERIOD: Duration = Duration::from_secs(20);
const ROWS: usize = 90;
const CLASSES: u8 = 3;
const ROWS_PER_RUN: usize = 10;

/// It uses every part of the settling code.
const RULE: Rule = Rule {
    patience: 4,
    threshold: 512,
    cooling: 3,
    weights: [64; 8],
};

/// The deepest that the stack gets, with the deepest interrupt on top.
///
/// # Panics
///
/// If the firmware fails any part of it.
pub fn peak_stack_bytes(image: &Image) -> usize {
    let settings = Settings {
        period_ms: PERIOD.as_millis() as u32,
        analog_pins: atmega::ANALOG_PINS,
        digital_pins: atmega::DIGITAL_PINS | Settings::PULSE_BITS,
        ..Session::SETTINGS
    };
    let mut session = Session::start(image, settings);
    let dataset = overlapping_classes(&session.channels()[..2]);
    let runs_clusters = session.status().limits.schemes & ProgramKind::Clusters.bit() != 0;
    let programs = if runs_clusters {
        clusterings(&dataset)
    } else {
        classifiers(&dataset)
    };

    exercise(&mut session, &shewhart_program(), &dataset);
    for program in &programs {
        exercise(&mut session, program, &dataset);
    }
    if !runs_clusters {
        session.time = Some(TimeOfWeek {
            minute: 0,
            ms_into_minute: 0,
        });
        let with_clock = clock_classifier(&dataset);
        exercise(&mut session, &with_clock, &dataset);
        keep_history(&mut session);
        exercise(&mut session, &part_of(&with_clock), &dataset);
        session.time = None;
        for kind in [Kind::Logistic, Kind::Boost] {
            let whole = classifier(&dataset, kind, CLASSES);
            exercise(&mut session, &part_of(&whole), &dataset);
        }
    }
    keep_history(&mut session);
    assert_eq!(session.upload(&program::IDLE), Outcome::Running);
    session.listen(2 * PERIOD);

    session.move_to_radio(XbeePair::new(Mode::Escaped, 0.0));
    send_rare_commands(&mut session);
    exercise(&mut session, &programs[0], &dataset);
    keep_history(&mut session);
    if !runs_clusters {
        exercise(&mut session, &part_of(&programs[0]), &dataset);
        keep_history(&mut session);
    }

    session.board.peak_stack_bytes()
}

/// Runs `program` on the sensors, under audit, on fed readings, and after a reset.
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
    for row in 0..ROWS {
        session.feed(row as u16, &readings(dataset, row));
    }

    session.board.press_reset();
    session.configure(settings);
}

/// Has blocks go with a report and by themselves, be lost, and be ended by a plan and by settings.
fn keep_history(session: &mut Session) {
    let settings = session.settings;
    session.configure(Settings {
        heartbeat_s: 3 * PERIOD.as_secs() as u16,
        ..settings
    });
    let channels = session.status().channels.into();
    let heard_before = session.heard.len();

    session.record(&vec![Grid::sampled(Grid::MAX_STEP); channels]);
    session.listen(4 * PERIOD);

    let mut fine_grids = vec![Grid::sampled(1); channels];
    fine_grids[2..4].fill(Grid::resting(1));
    session.record(&fine_grids);
    for (level, acks_to_lose) in [(1_000, 0), (0, usize::MAX), (1_000, usize::MAX), (0, 0)] {
        session.board.room.analog.fill(level);
        session.acks_to_lose = acks_to_lose;
        session.listen(PERIOD);
    }
    session.configure(settings);

    let heard = &session.heard[heard_before..];
    assert!(
        heard
            .iter()
            .any(|packet| matches!(packet, Uplink::BriefReport(_)))
    );
    assert!(
        heard
            .iter()
            .any(|packet| matches!(packet, Uplink::History(_)))
    );
}

fn send_rare_commands(session: &mut Session) {
    session.channels();
    // A position past the last is answered from a deeper frame.
    session.ask(&Describe { position: u8::MAX }, |reply| match reply {
        Uplink::Status(_) => Some(()),
        _ => None,
    });
    session.send(&Blink {});
}

fn class_of(row: usize) -> u8 {
    (row / ROWS_PER_RUN) as u8 % CLASSES
}

fn overlapping_classes(channels: &[Channel]) -> Dataset {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut columns = Vec::new();
    for channel in channels {
        // The classes lie 4 apart, and each is 5 wide.
        let values = (0..ROWS).map(|row| 20.0 + 4.0 * f64::from(class_of(row)) + 5.0 * rng.f64());
        columns.push(Column {
            holds: None,
            simulated: true,
            node: String::new(),
            name: channel.name.to_string(),
            unit: channel.unit.to_string(),
            encoding: Encoding::new(channel.id, channel.scale),
            values: values.collect(),
        });
    }

    let period = Length::from(PERIOD);
    let start = LabTime(0);
    Dataset {
        times: (0..ROWS as i64).map(|row| start + row * period).collect(),
        columns,
        target: Target {
            labels: (0..ROWS).map(|row| Some(Label(class_of(row)))).collect(),
            proposed: vec![false; ROWS],
            weights: Vec::new(),
            classes: (0..CLASSES).map(|class| class.to_string()).collect(),
            numbers: Vec::new(),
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

fn shewhart_program() -> Vec<u8> {
    let mut program = ProgramKind::Shewhart.header().to_vec();
    program.extend(shewhart::entry(id::LIGHT, 5));
    program
}

/// Every kind for two classes and for three.
fn classifiers(dataset: &Dataset) -> Vec<Vec<u8>> {
    let mut programs = Vec::new();
    for kind in Kind::on_node() {
        programs.extend([2, CLASSES].map(|classes| classifier(dataset, kind, classes)));
    }
    programs
}

/// With remembered features and a rule.
fn classifier(dataset: &Dataset, kind: Kind, classes: u8) -> Vec<u8> {
    let columns = dataset.columns.iter();
    let ids: Vec<u8> = columns.map(|column| column.encoding.id).collect();
    let traces = [Form::Rise, Form::Jitter].map(|form| trace(0, form));
    let examples = Vec::from_iter((0..ROWS).map(|row| example(dataset, row, classes)));
    models::train(kind, &ids, &traces, &RULE, &examples)
}

fn part_of(classifier: &[u8]) -> Vec<u8> {
    as_part(classifier, &Rule::dead_band(64, 1)).expect("a classifier")
}

/// It takes the paths of a model that reads the clock.
fn clock_classifier(dataset: &Dataset) -> Vec<u8> {
    let columns = dataset.columns.iter();
    let ids = Vec::from_iter(
        columns
            .map(|column| column.encoding.id)
            .chain([CLOCK_CHANNEL]),
    );
    let clock = dataset.columns.len() as u8;
    let traces = [
        (0, Form::LastingTrend),
        (clock, Form::TimeAway),
        (clock, Form::DayOfWeek),
    ]
    .map(|(source, form)| trace(source, form));
    let with_all_features = |row| {
        let mut example = example(dataset, row, CLASSES);
        example.features.extend([row as i16 % 11, row as i16 % 2]);
        example
    };
    let examples = Vec::from_iter((0..ROWS).map(with_all_features));
    models::train(Kind::Qda, &ids, &traces, &RULE, &examples)
}

fn trace(source: u8, form: Form) -> Trace {
    Trace {
        source,
        form,
        rate: 2,
        gain: 2,
        pivot: 0,
    }
}

fn example(dataset: &Dataset, row: usize, classes: u8) -> Example {
    let mut features = readings(dataset, row);
    // These stand for the traces. Features of very different sizes take the kernels' longest paths.
    features.push(row as i16 % 7);
    features.push(row as i16 % 5 * 4_000);
    Example {
        features,
        label: Label(class_of(row) % classes),
    }
}

/// A program for three clusters of `channels`.
pub fn small_clustering(channels: &[Channel]) -> Vec<u8> {
    clustering(&overlapping_classes(channels), Method::Summary)
}

fn clusterings(dataset: &Dataset) -> Vec<Vec<u8>> {
    let methods = Method::ALL.iter();
    methods.map(|&method| clustering(dataset, method)).collect()
}

fn clustering(dataset: &Dataset, method: Method) -> Vec<u8> {
    let forgetting = match method {
        Method::Summary => Forgetting::HalfLife(40 * dataset.period),
        _ => Forgetting::Off,
    };
    let options = ClusterOptions {
        k: CLASSES.into(),
        method,
        forgetting,
        window: 24,
        evict: 8,
        drift_after: 10 * dataset.period,
        ..ClusterOptions::default()
    };
    let clustering = Clustering::of(dataset, &options).expect("the rows can be clustered");
    let model = clustering.saved_model(BoardSpec::ATMEGA328P);
    model.expect("a small clustering fits").program
}
