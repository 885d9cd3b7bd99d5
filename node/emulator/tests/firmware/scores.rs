use tacit_board::{Session, models};
use tacit_learn::Kind;
use tacit_learn::run::{ConsoleInference, ModelRunner};
use tacit_node::settle::{Form, Memory, Rule, Trace};
use tacit_protocol::uplink::{Outcome, Uplink};
use tacit_protocol::{MISSING, Settings};
use tacit_recording::{Dataset, ReadOptions};

use crate::common::public_data;
use crate::{SECOND, image};

type Examples = Vec<(Vec<i16>, u8)>;

const RULE: Rule = Rule {
    patience: 6,
    threshold: 400,
    cooling: 3,
    weights: [64; 8],
};
const RAM_LIMIT: usize = 1_792;

fn ids(channels: usize) -> Vec<u8> {
    (1..=channels as u8).collect()
}

/// Runs of each class, which differ in mean and in spread.
fn examples(channels: usize, classes: u8) -> Examples {
    let mut dice = fastrand::Rng::with_seed(1);
    let row = |row: usize| {
        let label = (row / 12) as u8 % classes;
        let (mean, spread) = (150 * i16::from(label), 100 + 40 * i16::from(label));
        (
            (0..channels as i16)
                .map(|channel| (mean + dice.i16(-spread..spread)) * (1 + 3 * (channel % 5)))
                .collect(),
            label,
        )
    };
    (0..480).map(row).collect()
}

pub fn synthetic(kind: Kind, channels: usize, classes: u8) -> (Vec<u8>, Examples) {
    let examples = examples(channels, classes);
    (
        models::train(kind, &ids(channels), &[], &Rule::ON_CHANGE, &examples),
        examples,
    )
}

/// A `settled` program with this many remembered features.
fn settled(kind: Kind, examples: &Examples, traces: usize) -> Vec<u8> {
    let channels = examples[0].0.len();
    let forms = [Form::Trend, Form::Level, Form::Jitter, Form::Share];
    let trace = |at: usize| Trace {
        source: (at % channels) as u8,
        form: forms[at % 4],
        rate: 2 + at as u8 / 4,
        gain: 1,
        pivot: 90,
    };
    let traces: Vec<_> = (0..traces).map(trace).collect();
    let (bytes, mut memory) = (
        traces
            .iter()
            .flat_map(|trace| trace.to_bytes())
            .collect::<Vec<_>>(),
        Memory::EMPTY,
    );
    let remembered = examples.iter().map(|(readings, label)| {
        let mut features = [readings.clone(), vec![0; traces.len()]].concat();
        memory.step(&bytes, channels, &mut features);
        (features, *label)
    });
    models::train(
        kind,
        &ids(channels),
        &traces,
        &RULE,
        &remembered.collect::<Vec<_>>(),
    )
}

fn fed_node() -> Session {
    Session::start(
        &image(8),
        Settings {
            fed: true,
            ..Session::SETTINGS
        },
    )
}

/// Uploads `program`, and compares the chip with the host on some of `examples` and on extreme values.
fn assert_exact(session: &mut Session, what: &str, program: &[u8], examples: &Examples) {
    assert_eq!(
        session.upload(program),
        Outcome::Running,
        "{what}, {} bytes",
        program.len()
    );
    let (host, channels) = (
        ModelRunner::<ConsoleInference>::load(program, SECOND.into()).unwrap(),
        examples[0].0.len(),
    );
    let mut dice = fastrand::Rng::with_seed(2);
    let extremes = [i16::MAX, MISSING + 1, MISSING, 0, -1];
    let mixed = (0..6).map(|_| {
        (0..channels)
            .map(|_| extremes[dice.usize(..extremes.len())])
            .collect()
    });
    let usual = examples
        .iter()
        .step_by(examples.len() / 13)
        .map(|(readings, _)| readings.clone());
    for readings in extremes
        .map(|reading| vec![reading; channels])
        .into_iter()
        .chain(mixed)
        .chain(usual)
    {
        let pages = host.probe(&readings);
        let scores = pages.iter().flat_map(|page| page.scores.iter().copied());
        assert_eq!(
            session.probe(&readings),
            (pages[0].label.0, scores.collect()),
            "{what} on {readings:?}"
        );
    }
    assert!(
        image(8).static_bytes + session.board.peak_stack_bytes() <= RAM_LIMIT,
        "{what}"
    );
}

/// Feeds the running `program`, and compares the changes that it reports with the host's.
fn assert_same_changes(
    session: &mut Session,
    what: &str,
    program: &[u8],
    examples: &[(Vec<i16>, u8)],
) {
    let mut host = ModelRunner::<ConsoleInference>::load(program, SECOND.into()).unwrap();
    let mut expected: Vec<_> = examples
        .iter()
        .map(|(readings, _)| host.step_on_time(readings).answer.label.0)
        .collect();
    expected.dedup();
    session.heard.clear();
    (0..)
        .zip(examples)
        .for_each(|(number, (readings, _))| session.feed(number, readings));
    session.listen(SECOND);
    let reported = session.heard.iter().filter_map(|packet| match packet {
        Uplink::Report(report) => Some(report.answer.label.0),
        _ => None,
    });
    assert!(expected.len() > 1, "{what}");
    assert_eq!(reported.collect::<Vec<_>>(), expected, "{what}");
}

#[test]
fn every_kind_scores_and_answers_exactly_as_the_host() {
    let session = &mut fed_node();
    for (kind, classes) in Kind::ON_NODE
        .into_iter()
        .flat_map(|kind| [(kind, 2), (kind, 4)])
    {
        let (plain, examples) = synthetic(kind, 3, classes);
        for (scheme, program) in [
            ("on-change", plain),
            ("settled", settled(kind, &examples, 2)),
        ] {
            let what = format!("{scheme} {kind} of {classes} classes");
            assert_exact(session, &what, &program, &examples);
            assert_same_changes(session, &what, &program, &examples[..36]);
        }
    }
}

#[test]
fn eight_classes_and_sixteen_channels_score_exactly() {
    let session = &mut fed_node();
    for (kind, channels, classes) in [
        (Kind::Svm, 3, 8),
        (Kind::Gnb, 3, 8),
        (Kind::Lda, 16, 4),
        (Kind::Qda, 16, 2),
    ] {
        let (program, examples) = synthetic(kind, channels, classes);
        assert_exact(session, kind.name(), &program, &examples);
    }
}

#[test]
fn a_binary_qda_of_18_features_uploads_and_runs() {
    let (session, examples) = (&mut fed_node(), examples(16, 2));
    let program = settled(Kind::Qda, &examples, 2);
    assert_exact(session, "qda", &program, &examples);
    assert_same_changes(session, "qda", &program, &examples[..60]);
}

#[test]
fn every_kind_scores_the_office_recording_exactly() {
    let Some(path) = public_data("office-occupancy/datatraining.txt") else {
        return;
    };
    let options = ReadOptions {
        labels: vec!["Occupancy".to_owned()],
        ..ReadOptions::default()
    };
    let (recording, _) = tacit_recording::read(&[path], &options).unwrap();
    let (dataset, _) = Dataset::of_node(&recording, &recording.nodes[0]).unwrap();
    let readings = |row| {
        dataset
            .columns
            .iter()
            .map(|column| column.encoding.reading(column.values[row]))
            .collect()
    };
    let examples: Examples = (0..)
        .zip(&dataset.target.labels)
        .map(|(row, label)| (readings(row), label.unwrap().0))
        .collect();
    let session = &mut fed_node();
    for kind in Kind::ON_NODE {
        let program = models::train(
            kind,
            &ids(dataset.columns.len()),
            &[],
            &Rule::ON_CHANGE,
            &examples,
        );
        assert_exact(session, kind.name(), &program, &examples);
        let every_third_hour: Examples = examples.iter().step_by(180).cloned().collect();
        assert_same_changes(session, kind.name(), &program, &every_third_hour);
    }
}
