//! The format's bytes, and the faults in them that a node must refuse.

use tacit_learn::quantise::{QuantiseError, parse, quantise, with_rule};
use tacit_learn::{Fitted, Gaussian, Plane, Tree, TreeNode};
use tacit_node::Inference;
use tacit_node::model::Classifier;
use tacit_node::settle::{Form, Rule, Trace};
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::Outcome;
use tacit_protocol::{CLOCK_CHANNEL, Label};

fn bytes(spaced_hex: &str) -> Vec<u8> {
    hex::decode(spaced_hex.replace(' ', "")).unwrap()
}

fn winner_and_scores(program: &[u8], features: &[i16]) -> (u8, Vec<i32>) {
    let verdict = parse(program).unwrap().judge(features);
    (verdict.winner(), verdict.scores().to_vec())
}

/// For the channels 7 and 9.
fn program_of(fitted: &Fitted) -> Vec<u8> {
    quantise(fitted, &[7, 9], &[], &Rule::ON_CHANGE, &[0, 0, 100, 10]).unwrap()
}

fn one_plane() -> Fitted {
    let plane = Plane {
        weights: vec![0.5, -0.25],
        bias: 1.0,
    };
    Fitted::Pairwise {
        classes: 2,
        planes: vec![plane],
    }
}

#[test]
fn a_plane_has_these_bytes() {
    // Scores have 15 fractional bits, which is 7 extra, and are the first class's lead.
    let program = bytes("0102 12020000 0709  07  00 0080ffff 00c0 0020");
    assert_eq!(program_of(&one_plane()), program);
    assert_eq!(winner_and_scores(&program, &[4, 4]), (1, vec![-2 << 15]));
    assert_eq!(winner_and_scores(&program, &[0, 4]), (0, vec![0]));
    assert_eq!(parse(&program).unwrap().judge(&[4, 4]).margin(1, 0), 512);
}

#[test]
fn a_graded_weight_is_shifted_by_its_low_bits() {
    let program = bytes("0102 12020000 0709  00  81 00000000 0840 0240");
    let score = (0x4008 + 0x4002) >> 1;
    assert_eq!(winner_and_scores(&program, &[1, 16]), (0, vec![score]));
}

#[test]
fn a_sum_of_squares_has_these_bytes() {
    let gaussian = |precision: f64, bias| Gaussian {
        mean: vec![8.0, 0.0],
        precision: vec![precision, 1.0],
        bias,
    };
    let fitted = Fitted::Diagonal(vec![gaussian(1.0, 2.0), gaussian(0.5, 0.0)]);

    // The lead is 2 - (x - 8)^2 / 4. The second feature tells nothing, and has no row.
    let program = bytes("0102 22020000 0709  000200  40 80 80ff 000400");
    assert_eq!(program_of(&fitted), program);
    assert_eq!(winner_and_scores(&program, &[10, 99]), (0, vec![1 << 16]));
    assert_eq!(winner_and_scores(&program, &[4, 99]), (1, vec![-2 << 16]));
}

#[test]
fn a_tree_has_these_bytes() {
    let split = TreeNode::Split {
        feature: 1,
        threshold: 258.5,
        left: 1,
        right: 2,
    };
    let leaf = |counts| TreeNode::Leaf { counts };
    let nodes = vec![split, leaf(vec![9, 0, 0]), leaf(vec![0, 1, 3])];

    let program = bytes("0102 33020000 0709  1008 01  0b00  02 0102 0300  ff0000  80205f");
    assert_eq!(program_of(&Fitted::Trees(vec![Tree { nodes }])), program);
    assert_eq!(winner_and_scores(&program, &[0, 258]), (0, vec![127, 0, 0]));
    assert_eq!(winner_and_scores(&program, &[0, 259]), (2, vec![0, 32, 95]));
}

#[test]
fn boosted_trees_have_these_bytes_unless_a_leaf_has_too_many_points() {
    let with_points = |points| {
        let split = TreeNode::Split {
            feature: 1,
            threshold: 258.5,
            left: 1,
            right: 2,
        };
        let leaf = |counts| TreeNode::Leaf { counts };
        let stump = vec![split, leaf(vec![16, 0]), leaf(vec![0, points])];
        Fitted::Boosted(
            [stump, vec![leaf(vec![0, 2])]]
                .map(|nodes| Tree { nodes })
                .into(),
        )
    };

    let program = bytes("0102 32020000 0709  0010 02  0700 02 0102 0100 d0 81  0100 be");
    assert_eq!(program_of(&with_points(63)), program);
    assert_eq!(winner_and_scores(&program, &[0, 258]), (0, vec![14]));
    assert_eq!(winner_and_scores(&program, &[0, 259]), (1, vec![-65]));

    let refused = quantise(&with_points(64), &[7, 9], &[], &Rule::ON_CHANGE, &[]);
    assert_eq!(refused, Err(QuantiseError::Parameters));
}

#[test]
fn traces_and_the_rule_come_before_the_parameters() {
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
        quantise(&one_plane(), &[7], &[trace], &rule, &[]).unwrap(),
        program
    );
    assert_eq!(parse(&program).unwrap().rule(), rule);

    let without_rule = with_rule(&program, &Rule::ON_CHANGE).unwrap();
    assert_eq!(with_rule(&without_rule, &rule).unwrap(), program);
}

#[test]
fn lasting_traces_and_those_of_the_clock_take_format_2() {
    let cases = [
        (7, Form::Trend, "0102 12010100 07 40b23a02"),
        (7, Form::LastingTrend, "0202 12010100 07 10b23a02"),
        (7, Form::Rise, "0202 12010100 07 50b23a02"),
        (CLOCK_CHANNEL, Form::TimeOfDay, "0202 12010100 ff 20b23a02"),
        (CLOCK_CHANNEL, Form::TimeAway, "0202 12010100 ff 60b23a02"),
        (CLOCK_CHANNEL, Form::DayOfWeek, "0202 12010100 ff a0b23a02"),
    ];
    for (id, form, head) in cases {
        let trace = Trace {
            source: 0,
            form,
            rate: 11,
            gain: 2,
            pivot: 570,
        };
        let program = quantise(&one_plane(), &[id], &[trace], &Rule::ON_CHANGE, &[]).unwrap();
        assert_eq!(program[..11], bytes(head), "{form:?}");
    }
}

#[rustfmt::skip]
const UNSAFE_BODIES: [(&str, &str); 13] = [
    ("a sum that can overflow",      "12020000 0709  00  00 00000000 ff7f 0080"),
    ("a constant that can overflow", "12010000 07  00  00 ffffff7f 0100"),
    ("a shift of 32",                "12010000 07  00  20 00000000 0100"),
    ("a byte too many",              "12010000 07  00  00 00000000 0100 00"),
    ("nine classes",                 "39010000 07  0001 01 0900 800000000000000000"),
    ("a trace of no channel",        "32010100 07 01000000  0001 01 0100 c0"),
    ("a trace of no known form",     "32010100 07 30000000  0001 01 0100 c0"),
    ("a square of no feature",       "22010000 07  000000  41 80 0100 000000"),
    ("a sum without an end",         "22010000 07  000000  40 00 0100 000000"),
    ("a split on no feature",        "32010000 07  0001 01 0700 02 0000 0100 c0 80"),
    ("a skip past the end",          "32010000 07  0001 01 0700 00 0000 0200 c0 80"),
    ("a skip into a split",          "32010000 07  0001 01 0c00 00 0000 0100 00 0000 0100 c0 80"),
    ("no tree",                      "32010000 07  0001 00"),
];

#[test]
fn unsafe_models_are_refused() {
    for (fault, body) in UNSAFE_BODIES {
        assert!(parse(&bytes(&format!("0102 {body}"))).is_err(), "{fault}");
    }
}

fn load(node: &mut impl Inference, body: &[u8]) -> Result<(), Outcome> {
    let fill = |memory: &mut [u8]| memory.copy_from_slice(body);
    node.load(ProgramKind::Classifier, body.len(), fill)
}

#[test]
fn a_refused_model_leaves_nothing_loaded() {
    let sound = bytes("12010000 07  00  00 00000000 ffff");
    let refusals = [
        (&sound[..11], Outcome::Invalid),
        (&[0; 21][..], Outcome::TooLarge),
    ];
    let mut node = Classifier::<20>::EMPTY;
    for (body, outcome) in refusals {
        assert_eq!(load(&mut node, &sound), Ok(()));
        assert_eq!(node.step(&[5]).answer.label, Label(1));
        assert_eq!(node.step(&[]).answer.label, Label::NONE);

        assert_eq!(load(&mut node, body), Err(outcome));
        assert_eq!(node.step(&[5]).answer.label, Label::NONE);
        assert_eq!(node.step(&[]).answer.label, Label::NONE);
    }
}
