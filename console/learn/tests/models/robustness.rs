//! Neither probes nor damaged programs upset a node.

use fastrand::Rng;
use tacit_learn::Kind;
use tacit_learn::quantise::{parse, with_rule};
use tacit_node::settle::Rule;
use tacit_protocol::program::HEADER_BYTES;
use tacit_protocol::{Label, MISSING};

use crate::cases::{Case, PATIENT_RULE, RoomyNode, roomy_node};

/// All the pages of a reply to a probe.
#[derive(Debug, PartialEq)]
struct Reply {
    label: Label,
    scores: Vec<i32>,
}

fn probe(node: &RoomyNode, readings: &[i16]) -> Reply {
    let pages = node.probe(readings);
    let scores = pages.iter().flat_map(|page| page.scores.iter().copied());
    Reply {
        label: pages[0].label,
        scores: scores.collect(),
    }
}

#[test]
fn a_probe_pages_through_all_scores_and_leaves_the_state_alone() {
    let case = Case::simulated(8, 2, 800).with_memory();
    let program = case.train_with(Kind::Svm, &PATIENT_RULE, |_| true).program;
    let mut probed = roomy_node(&program);
    let mut undisturbed = roomy_node(&program);

    let first_reply = probe(&probed, &case.readings(0));
    assert_eq!(first_reply.scores.len(), 28);
    let after_one_sample = parse(&program).unwrap().judge(&case.features()[0]);
    assert_ne!(
        first_reply.scores,
        after_one_sample.scores(),
        "the traces have seen another sample"
    );

    for row in 0..case.rows() {
        assert_eq!(probe(&probed, &case.readings(0)), first_reply);
        assert_eq!(
            probed.step_on_time(&case.readings(row)).answer.label,
            undisturbed.step_on_time(&case.readings(row)).answer.label
        );
    }
}

/// Of every kind, with a rule and without.
fn sound_programs() -> Vec<Vec<u8>> {
    let cases = [
        Case::simulated(2, 3, 200),
        Case::simulated(3, 2, 200),
        Case::simulated(2, 1, 200).with_memory(),
    ];
    let mut programs = Vec::new();
    for case in cases {
        for kind in Kind::on_node() {
            let program = case.train(kind).program;
            programs.push(with_rule(&program, &PATIENT_RULE).unwrap());
            programs.push(program);
        }
    }
    programs
}

fn damage(program: &mut Vec<u8>, random: &mut Rng) {
    let position = random.usize(HEADER_BYTES..program.len());
    match random.u8(..12) {
        0 => program.truncate(position + 1),
        1 => program.insert(position, random.u8(..)),
        2 => random.fill(&mut program[position..]),
        3..6 => program[position] = [0, 0x7F, 0x80, 0xFF][random.usize(..4)],
        _ => program[position] ^= 1 << random.u8(..8),
    }
}

fn any_reading(random: &mut Rng) -> i16 {
    let choices = [MISSING + 1, i16::MAX, 0, random.i16(..), random.i16(..)];
    choices[random.usize(..choices.len())]
}

/// Tests run with overflow checks, and with the standard library's checks of unsafe calls.
#[test]
fn any_bytes_are_refused_or_run_on_any_readings() {
    let random = &mut Rng::with_seed(4);
    let sound = sound_programs();
    let mut accepted = 0;
    for _ in 0..60_000 {
        let mut program = random.choice(&sound).unwrap().clone();
        for _ in 0..random.usize(1..6) {
            damage(&mut program, random);
        }
        let Ok(model) = parse(&program) else {
            continue;
        };
        accepted += 1;

        let mut node = roomy_node(&program);
        let is_stateless = model.traces().is_empty() && model.rule() == Rule::ON_CHANGE;
        for _ in 0..8 {
            let readings: Vec<_> = model
                .channels()
                .iter()
                .map(|_| any_reading(random))
                .collect();
            let label = node.step_on_time(&readings).answer.label;
            let reply = probe(&node, &readings);
            assert!(label < Label(model.classes()), "{}", hex::encode(&program));
            if is_stateless {
                assert_eq!(reply.label, label, "{}", hex::encode(&program));
            }
        }
    }
    assert!(accepted > 5_000, "{accepted}");
}
