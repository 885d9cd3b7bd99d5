//! The chip's scores and answers against the host's, bit for bit.

use std::path::Path;

use tacit_board::models::Example;
use tacit_board::{Image, Probed, Session};
use tacit_learn::Kind;
use tacit_learn::quantise::has_lasting_trace;
use tacit_learn::run::{ConsoleInference, ModelRunner};
use tacit_protocol::uplink::Outcome;
use tacit_protocol::{MINUTES_PER_WEEK, MISSING};
use tacit_recording::{Dataset, ReadOptions};

use crate::{SECOND, answer_in, images, synthetic};

const EXTREMES: [i16; 5] = [i16::MAX, MISSING + 1, MISSING, 0, -1];

// How many sets of readings are probed, besides one for each extreme.
const MIXED_PROBES: usize = 6;
const USUAL_PROBES: usize = 13;

pub type Host = ModelRunner<ConsoleInference>;

pub fn load_on_host(program: &[u8]) -> Host {
    Host::load(program, SECOND.into()).unwrap()
}

fn probe_host(host: &Host, readings: &[i16]) -> Probed {
    let pages = host.probe(readings);
    Probed {
        label: pages[0].label,
        scores: pages.into_iter().flat_map(|page| page.scores).collect(),
    }
}

/// Each extreme on all channels, mixtures of them, and some of `examples`.
fn readings_to_probe(examples: &[Example]) -> Vec<Vec<i16>> {
    let channels = examples[0].features.len();
    let mut rng = fastrand::Rng::with_seed(2);
    let mut probes = Vec::new();
    for extreme in EXTREMES {
        probes.push(vec![extreme; channels]);
    }
    for _ in 0..MIXED_PROBES {
        let mixture = (0..channels).map(|_| EXTREMES[rng.usize(..EXTREMES.len())]);
        probes.push(mixture.collect());
    }
    for example in examples.iter().step_by(examples.len() / USUAL_PROBES) {
        probes.push(example.features.clone());
    }
    probes
}

/// A node that is given its readings.
pub struct FedNode {
    pub session: Session,
    static_bytes: usize,
}

impl FedNode {
    pub fn start() -> Self {
        let image = images::classifiers(8);
        Self {
            session: Session::start(&image, Session::FED),
            static_bytes: image.static_bytes,
        }
    }

    /// Uploads `program`, and probes it.
    pub fn assert_same_scores(&mut self, what: &str, program: &[u8], examples: &[Example]) {
        let outcome = self.session.upload(program);
        assert_eq!(outcome, Outcome::Running, "{what}, {} bytes", program.len());

        let host = load_on_host(program);
        for readings in readings_to_probe(examples) {
            let on_chip = self.session.probe(&readings);
            let on_host = probe_host(&host, &readings);
            assert_eq!(on_chip, on_host, "{what} on {readings:?}");
        }

        let ram = self.static_bytes + self.session.board.peak_stack_bytes();
        assert!(ram <= Image::RAM_BUDGET, "{what}");
    }

    /// Feeds `program`, which is already running, and compares the changes that it reports.
    fn assert_same_changes(&mut self, what: &str, program: &[u8], examples: &[Example]) {
        let mut host = load_on_host(program);
        let mut expected = Vec::new();
        self.session.heard.clear();
        for (number, example) in (0..).zip(examples) {
            expected.push(host.step_on_time(&example.features).answer.label);
            self.session.feed(number, &example.features);
        }
        self.session.listen(SECOND);
        expected.dedup();
        assert!(expected.len() > 1, "{what}");

        let answers = self.session.heard.iter().filter_map(answer_in);
        let reported: Vec<_> = answers.map(|answer| answer.label).collect();
        assert_eq!(reported, expected, "{what}");
    }
}

#[test]
fn every_kind_scores_and_answers_exactly_as_the_host() {
    let mut node = FedNode::start();
    for kind in Kind::on_node() {
        for classes in [2, 4] {
            let examples = synthetic::examples(3, classes);
            let programs = [
                ("on-change", synthetic::on_change_program(kind, &examples)),
                ("settled", synthetic::settled_program(kind, &examples)),
            ];
            for (scheme, program) in programs {
                let what = format!("{scheme} {kind} of {classes} classes");
                node.assert_same_scores(&what, &program, &examples);
                node.assert_same_changes(&what, &program, &examples[..36]);
            }
        }
    }
}

#[test]
fn trained_lasting_models_score_and_answer_exactly() {
    let examples = synthetic::examples(3, 2);
    let mut with_fault = examples[..72].to_vec();
    for example in &mut with_fault[30..34] {
        example.features[0] = MISSING;
    }
    let mut node = FedNode::start();
    for kind in [Kind::Logistic, Kind::Boost] {
        let program = synthetic::trained_model(kind, "readings+trends", &examples).program;
        assert!(has_lasting_trace(&program), "{kind}");
        node.assert_same_scores(kind.name(), &program, &examples);
        node.assert_same_changes(kind.name(), &program, &with_fault);
    }
}

#[test]
fn trained_clock_models_pass_the_probes_of_an_upload_and_score_exactly() {
    let mut node = FedNode::start();
    for kind in [Kind::Logistic, Kind::Boost] {
        let mut examples = synthetic::examples(3, 2);
        let model = synthetic::trained_model(kind, "trends+week", &examples);
        assert!(model.reads_clock(), "{kind}");
        let rows = examples.len() as i16;
        for (row, example) in (0..).zip(&mut examples) {
            example.features.push(MINUTES_PER_WEEK / rows * row);
        }
        node.assert_same_scores(kind.name(), &model.program, &examples);

        let host = load_on_host(&model.program);
        assert!(!model.probes.is_empty());
        for readings in &model.probes {
            assert_eq!(node.session.probe(readings), probe_host(&host, readings));
        }
    }
}

#[test]
fn eight_classes_and_sixteen_channels_score_exactly() {
    let cases = [
        (Kind::Svm, 3, 8),
        (Kind::Gnb, 3, 8),
        (Kind::Lda, 16, 4),
        (Kind::Qda, 16, 2),
    ];
    let mut node = FedNode::start();
    for (kind, channels, classes) in cases {
        let examples = synthetic::examples(channels, classes);
        let program = synthetic::on_change_program(kind, &examples);
        node.assert_same_scores(kind.name(), &program, &examples);
    }
}

#[test]
fn a_binary_qda_of_18_features_uploads_and_runs() {
    let examples = synthetic::examples(16, 2);
    let program = synthetic::settled_program(Kind::Qda, &examples);
    let mut node = FedNode::start();
    node.assert_same_scores("qda", &program, &examples);
    node.assert_same_changes("qda", &program, &examples[..60]);
}

/// One row a minute.
fn office_examples() -> Vec<Example> {
    let folder = std::env::var_os("TACIT_DATA").expect("TACIT_DATA names the public recordings");
    let path = Path::new(&folder).join("office-occupancy/datatraining.txt");
    let options = ReadOptions {
        labels: vec!["Occupancy".to_owned()],
        ..ReadOptions::default()
    };
    let (recording, _) = tacit_recording::read(&[path], &options).unwrap();
    let (dataset, _) = Dataset::of_node(&recording, &recording.nodes[0]).unwrap();

    let mut examples = Vec::new();
    for (row, label) in dataset.target.labels.iter().enumerate() {
        let columns = dataset.columns.iter();
        let readings = columns.map(|column| column.encoding.reading(column.values[row]));
        examples.push(Example {
            features: readings.collect(),
            label: label.unwrap(),
        });
    }
    examples
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn every_kind_scores_the_office_recording_exactly() {
    let examples = office_examples();
    let every_third_hour: Vec<_> = examples.iter().step_by(180).cloned().collect();
    let mut node = FedNode::start();
    for kind in Kind::on_node() {
        let program = synthetic::on_change_program(kind, &examples);
        node.assert_same_scores(kind.name(), &program, &examples);
        node.assert_same_changes(kind.name(), &program, &every_third_hour);
    }
}
