//! The format's bytes, and what a node does with bytes that are not quite right.

use tacit_learn::quantise::{parse, quantise, with_rule};
use tacit_learn::{Fitted, Gaussian, Kind, Plane, Tree, TreeNode};
use tacit_node::Inference;
use tacit_node::model::Classifier;
use tacit_node::settle::{Form, Rule, Trace};
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::Outcome;
use tacit_protocol::{Label, MISSING};

use crate::cases::{patient_rule, simulated};

fn bytes(spaced_hex: &str) -> Vec<u8> {
    hex::decode(spaced_hex.replace([' ', '\n'], "")).unwrap()
}

fn scores(program: &[u8], features: &[i16]) -> (u8, Vec<i32>) {
    let verdict = parse(program).unwrap().judge(features);
    (verdict.winner(), verdict.scores().to_vec())
}

fn on_change(fitted: &Fitted) -> Vec<u8> {
    quantise(fitted, &[7, 9], &[], &Rule::ON_CHANGE, &[0, 0, 100, 10]).unwrap()
}

/// The label and all the scores of a probe's pages.
fn probe(host: &crate::cases::Host, readings: &[i16]) -> (u8, Vec<i32>) {
    let pages = host.probe(readings);
    let scores = pages.iter().flat_map(|page| page.scores.iter().copied());
    (pages[0].label.0, scores.collect())
}

#[test]
fn a_plane_has_these_bytes() {
    let planes = vec![Plane {
        weights: vec![0.5, -0.25],
        bias: 1.0,
    }];
    // Scores have 15 fractional bits, which is 7 extra, and are the first class's lead.
    let program = bytes("0102 12020000 0709  07  00 0080ffff 00c0 0020");
    assert_eq!(on_change(&Fitted::Pairwise { classes: 2, planes }), program);
    assert_eq!(scores(&program, &[4, 4]), (1, vec![-2 << 15]));
    assert_eq!(scores(&program, &[0, 4]), (0, vec![0]));
    assert_eq!(parse(&program).unwrap().judge(&[4, 4]).margin(1, 0), 512);
}

#[test]
fn a_graded_weight_is_shifted_by_its_low_bits() {
    let program = bytes("0102 12020000 0709  00  81 00000000 0840 0240");
    assert_eq!(
        scores(&program, &[1, 16]),
        (0, vec![(0x4008 + 0x4002) >> 1])
    );
}

#[test]
fn a_sum_of_squares_has_these_bytes() {
    let gaussian = |precision: f64, bias| Gaussian {
        mean: vec![8.0, 0.0],
        precision: vec![precision, 1.0],
        bias,
    };
    // The lead is 2 - (x - 8)^2 / 4. The second feature tells nothing, and has no row.
    let program = bytes("0102 22020000 0709  000200  40 80 80ff 000400");
    assert_eq!(
        on_change(&Fitted::Diagonal(vec![
            gaussian(1.0, 2.0),
            gaussian(0.5, 0.0)
        ])),
        program
    );
    assert_eq!(scores(&program, &[10, 99]), (0, vec![1 << 16]));
    assert_eq!(scores(&program, &[4, 99]), (1, vec![-2 << 16]));
}

#[test]
fn a_tree_has_these_bytes() {
    let split = TreeNode::Split {
        feature: 1,
        threshold: 258.5,
        left: 1,
        right: 2,
    };
    let nodes = vec![
        split,
        TreeNode::Leaf {
            counts: vec![9, 0, 0],
        },
        TreeNode::Leaf {
            counts: vec![0, 1, 3],
        },
    ];
    let program = bytes("0102 33020000 0709  1008 01  0b00  02 0102 0300  ff0000  80205f");
    assert_eq!(on_change(&Fitted::Trees(vec![Tree { nodes }])), program);
    assert_eq!(scores(&program, &[0, 258]), (0, vec![127, 0, 0]));
    assert_eq!(scores(&program, &[0, 259]), (2, vec![0, 32, 95]));
}

#[test]
fn traces_and_the_rule_come_before_the_parameters() {
    let fitted = Fitted::Pairwise {
        classes: 2,
        planes: vec![Plane {
            weights: vec![0.5, -0.25],
            bias: 1.0,
        }],
    };
    let trace = Trace {
        source: 0,
        form: Form::Share,
        rate: 3,
        gain: 4,
        pivot: 300,
    };
    let rule = Rule {
        patience: 6,
        threshold: 600,
        cooling: 4,
        weights: [128, 64, 0, 0, 0, 0, 0, 0],
    };
    let program = bytes("0102 12010107 07 80342c01 0600 5802 04 8040  07  00 0080ffff 00c0 0020");
    assert_eq!(
        quantise(&fitted, &[7], &[trace], &rule, &[]).unwrap(),
        program
    );
    assert_eq!(parse(&program).unwrap().rule(), rule);
    assert_eq!(
        with_rule(&with_rule(&program, &Rule::ON_CHANGE).unwrap(), &rule).unwrap(),
        program
    );
}

#[test]
fn unsafe_models_are_refused() {
    for (fault, body) in [
        (
            "a sum that can overflow",
            "12020000 0709  00  00 00000000 ff7f 0080",
        ),
        (
            "a constant that can overflow",
            "12010000 07  00  00 ffffff7f 0100",
        ),
        ("a shift of 32", "12010000 07  00  20 00000000 0100"),
        ("a byte too many", "12010000 07  00  00 00000000 0100 00"),
        (
            "nine classes",
            "39010000 07  0001 01 0900 800000000000000000",
        ),
        (
            "a trace of no channel",
            "32010100 07 01000000  0001 01 0100 c0",
        ),
        (
            "a square of no feature",
            "22010000 07  000000  41 80 0100 000000",
        ),
        (
            "a sum without an end",
            "22010000 07  000000  40 00 0100 000000",
        ),
        (
            "a split on no feature",
            "32010000 07  0001 01 0700 02 0000 0100 c0 80",
        ),
        (
            "a skip past the end",
            "32010000 07  0001 01 0700 00 0000 0200 c0 80",
        ),
        (
            "a skip into a split",
            "32010000 07  0001 01 0c00 00 0000 0100 00 0000 0100 c0 80",
        ),
        ("no tree", "32010000 07  0001 00"),
    ] {
        assert!(parse(&bytes(&format!("0102 {body}"))).is_err(), "{fault}");
    }
}

#[test]
fn a_refused_model_leaves_nothing_loaded() {
    let mut node = Classifier::<20>::EMPTY;
    let mut load = |body: &[u8]| {
        let outcome = node.load(ProgramKind::Classifier, body.len(), |place| {
            place.copy_from_slice(body)
        });
        (
            outcome,
            node.step(&[5]).answer.label,
            node.step(&[]).answer.label,
        )
    };
    let sound = bytes("12010000 07  00  00 00000000 ffff");
    assert_eq!(load(&sound), (Ok(()), Label(1), Label::NONE));
    assert_eq!(
        load(&sound[..11]),
        (Err(Outcome::Invalid), Label::NONE, Label::NONE)
    );
    assert_eq!(
        load(&[0; 21]),
        (Err(Outcome::TooLarge), Label::NONE, Label::NONE)
    );
}

#[test]
fn a_probe_pages_through_all_scores_and_leaves_the_state_alone() {
    let case = simulated(8, 2, 800).remembering();
    let (_, program) = case.train(Kind::Svm, &patient_rule(), |_| true);
    let [mut probed, mut alone] = [(); 2].map(|()| crate::cases::host(&program));
    let (readings, model) = (case.readings(0), parse(&program).unwrap());
    let first = probe(&probed, &readings);
    assert_eq!(first.1.len(), 28);
    assert_ne!(
        first.1,
        model.judge(&case.features()[0]).scores(),
        "the traces have seen another sample"
    );
    for row in 0..case.labels.len() {
        assert_eq!(probe(&probed, &readings), first);
        assert_eq!(
            probed.step_on_time(&case.readings(row)).answer.label.0,
            alone.step_on_time(&case.readings(row)).answer.label.0
        );
    }
}

/// Tests run with overflow checks, and with the standard library's checks of unsafe calls.
#[test]
fn any_bytes_are_refused_or_run_on_any_readings() {
    let mut dice = fastrand::Rng::with_seed(4);
    let cases = [
        simulated(2, 3, 200),
        simulated(3, 2, 200),
        simulated(2, 1, 200).remembering(),
    ];
    let trained = cases
        .iter()
        .flat_map(|case| Kind::ON_NODE.map(|kind| case.train(kind, &Rule::ON_CHANGE, |_| true).1));
    let seeds: Vec<_> = trained
        .flat_map(|program| [with_rule(&program, &patient_rule()).unwrap(), program])
        .collect();
    let mut accepted = 0;
    for _ in 0..60_000 {
        let mut program = dice.choice(&seeds).unwrap().clone();
        for _ in 0..dice.usize(1..6) {
            let at = dice.usize(2..program.len());
            match dice.u8(..12) {
                0 => program.truncate(at + 1),
                1 => program.insert(at, dice.u8(..)),
                2 => dice.fill(&mut program[at..]),
                3..6 => program[at] = [0, 0x7F, 0x80, 0xFF][dice.usize(..4)],
                _ => program[at] ^= 1 << dice.u8(..8),
            }
        }
        let Ok(model) = parse(&program) else { continue };
        let mut node = crate::cases::host(&program);
        let is_stateless = model.traces().is_empty() && model.rule() == Rule::ON_CHANGE;
        for _ in 0..8 {
            let reading =
                |_| [MISSING + 1, i16::MAX, 0, dice.i16(..), dice.i16(..)][dice.usize(..5)];
            let readings: Vec<i16> = model.channels().iter().map(reading).collect();
            let (label, (probed, _)) = (
                node.step_on_time(&readings).answer.label.0,
                probe(&node, &readings),
            );
            assert!(
                label < model.classes() && (label == probed || !is_stateless),
                "{}",
                hex::encode(&program)
            );
        }
        accepted += 1;
    }
    assert!(accepted > 5_000, "{accepted}");
}
