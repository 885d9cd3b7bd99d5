//! The node's integer code gives its parent's labels.

use rayon::prelude::*;
use tacit_learn::quantise::{QuantiseError, check_fits, parse, program_bytes};
use tacit_learn::{Fitted, Kind};
use tacit_node::settle::Rule;
use tacit_protocol::BoardSpec;

use crate::cases::{Case, corners, patient_rule, public, simulated};

const LEAST_AGREEMENT: f64 = 0.995;

/// Trains on two of every three stretches of 100 rows, and compares on all rows. The parent gets the file's
/// own values.
fn agreement(case: &Case, kind: Kind) -> f64 {
    let (parent, program) = case.train(kind, &Rule::ON_CHANGE, |row| row / 100 % 3 != 2);
    let mut runner = crate::cases::host(&program);
    let features = case.features();
    let agrees = |&row: &usize| {
        runner.step_on_time(&case.readings(row)).answer.label.0
            == parent.predict(&case.unrounded(row, &features[row]))
    };
    (0..features.len()).filter(agrees).count() as f64 / features.len() as f64
}

fn assert_faithful(cases: &[Case]) {
    let pairs: Vec<_> = cases
        .iter()
        .flat_map(|case| Kind::ON_NODE.map(|kind| (case, kind)))
        .collect();
    let mut shares: Vec<_> = pairs
        .par_iter()
        .map(|&(case, kind)| (agreement(case, kind), kind, &case.name))
        .collect();
    shares.sort_by(|a, b| a.0.total_cmp(&b.0));
    println!("the worst of {} models: {:.4?}", shares.len(), shares[0]);
    shares.retain(|(share, ..)| *share < LEAST_AGREEMENT);
    assert!(shares.is_empty(), "{shares:.4?}");
}

#[test]
fn on_the_public_recordings() {
    let Some([office, room]) = public() else {
        return;
    };
    assert_faithful(&[
        office.only(&["Temperature", "Light", "CO2"]),
        office.only(&["Ratio"]),
        office.only(&["Temperature", "Humidity"]),
        office,
        room.binary(),
        room.only(&["S1"]),
        room.only(&["S2"]).binary(),
        room.only(&["Temp", "Light"]),
        room.only(&["Sound", "PIR"]),
        room.only(&["PIR"]).binary(),
        room,
    ]);
}

#[test]
fn with_memory() {
    let Some([office, room]) = public() else {
        return;
    };
    let few = room.only(&["S1", "CO2", "S7"]);
    assert_faithful(
        &[office, few.binary(), few, room.binary(), room].map(|case| case.remembering()),
    );
}

#[test]
fn on_a_real_boards_coarse_and_lopsided_readings() {
    let Some([office, room]) = public().map(|cases| cases.map(|case| case.on_a_board())) else {
        return;
    };
    let few = room.only(&["S3", "CO2", "S6"]);
    assert_faithful(&[
        office.remembering(),
        office,
        few.binary().remembering(),
        few.remembering(),
        room.only(&["S1"]).binary(),
        room.only(&["Light"]),
        room.binary(),
        room,
    ]);
}

#[test]
fn with_constant_duplicate_and_nearly_collinear_channels() {
    let awkward = |case: &Case| {
        case.with("constant", |_, _| 3.7)
            .with("duplicate", |_, first| first)
            .with("nearly collinear", |row, first| {
                first * (1.8 + 1e-3 * (row as f64).sin())
            })
    };
    let mut cases = vec![
        awkward(&simulated(2, 3, 3_000)),
        awkward(&simulated(5, 3, 3_000)),
    ];
    if let Some([office, room]) = public() {
        let few = room.only(&["S1", "S6"]);
        cases.extend([&office, &few, &few.binary().on_a_board()].map(awkward));
    }
    assert_faithful(&cases);
}

#[test]
fn with_a_channel_that_gives_the_label_away() {
    let leaky = |case: Case| case.with("leak", |row, _| case.labels[row].into());
    assert_faithful(&[simulated(2, 2, 1_000), simulated(4, 2, 1_000)].map(leaky));
}

#[test]
fn at_the_formats_limits() {
    assert_faithful(&[
        simulated(8, 16, 2_000).remembering(),
        simulated(8, 2, 4_000),
        simulated(2, 1, 2_000),
    ]);
}

#[test]
fn a_class_without_training_rows_never_wins() {
    for (classes, absent) in [(2, 0), (2, 1), (3, 0), (4, 3)] {
        let case = simulated(classes, 3, 600);
        for kind in Kind::ON_NODE {
            let (_, program) = case.train(kind, &Rule::ON_CHANGE, |row| case.labels[row] != absent);
            let model = parse(&program).unwrap();
            let mut rows = case.features().into_iter().chain(corners(&[0; 3]));
            assert!(
                rows.all(|row| model.judge(&row).winner() != absent),
                "{kind}, {absent} of {classes}"
            );
        }
    }
}

#[test]
fn extreme_readings_get_the_parents_label() {
    let mut cases = vec![simulated(2, 4, 1_000), simulated(5, 4, 1_000)];
    if let Some([office, room]) = public() {
        let few = room.only(&["S1", "S6"]).on_a_board();
        cases.extend([office.on_a_board(), few.binary(), few]);
    }
    for (case, kind) in cases
        .iter()
        .flat_map(|case| Kind::ON_NODE.map(|kind| (case, kind)))
    {
        let (parent, program) = case.train(kind, &Rule::ON_CHANGE, |_| true);
        let model = parse(&program).unwrap();
        for corner in corners(&case.readings(0)) {
            let values: Vec<f64> = corner.iter().copied().map(f64::from).collect();
            assert_eq!(
                model.judge(&corner).winner(),
                parent.predict(&values),
                "{kind}, {}: {corner:?}",
                case.name
            );
        }
    }
}

#[test]
fn margins_are_the_parents_nats() {
    let case = simulated(3, 4, 900);
    for case in [case.binary(), case] {
        for kind in [Kind::Lda, Kind::Logistic, Kind::Qda, Kind::Gnb] {
            let (parent, program) = case.train(kind, &Rule::ON_CHANGE, |_| true);
            let model = parse(&program).unwrap();
            for features in case.features() {
                let values: Vec<f64> = features.iter().copied().map(f64::from).collect();
                let score = |class: usize| match &parent {
                    Fitted::Linear(planes) => planes[class].score(&values),
                    Fitted::Quadratic(classes) => classes[class].full_score(&values),
                    Fitted::Diagonal(classes) => classes[class].diagonal_score(&values),
                    _ => unreachable!(),
                };
                let (verdict, nats) = (model.judge(&features), score(1) - score(0));
                for (margin, nats) in [(verdict.margin(1, 0), nats), (verdict.margin(0, 1), -nats)]
                {
                    assert!(
                        (f64::from(margin) / 256.0 - nats).abs() < 0.05 + nats.abs() / 75.0,
                        "{kind}: {margin} for {nats}"
                    );
                }
            }
        }
    }
}

#[test]
fn sizes_are_known_before_training() {
    for (classes, kind) in [2, 4]
        .into_iter()
        .flat_map(|classes| Kind::ON_NODE.map(|kind| (classes, kind)))
    {
        let (_, program) = simulated(classes, 3, 900).train(kind, &Rule::ON_CHANGE, |_| true);
        let expected = program_bytes(kind, classes.into(), 3, 0);
        assert!(
            expected.is_none_or(|bytes| bytes == program.len()),
            "{kind}: {expected:?}, {}",
            program.len()
        );
    }
}

#[test]
fn a_binary_qda_of_18_features_fits_an_atmega() {
    let mut cases = vec![simulated(2, 16, 2_000)];
    if let Some([_, room]) = public() {
        cases.extend([room.binary().on_a_board(), room.binary()]);
    }
    for mut case in cases.iter().map(Case::remembering) {
        case.traces.truncate(2);
        let rule = Rule {
            weights: [128, 64, 0, 0, 0, 0, 0, 0],
            ..patient_rule()
        };
        let (_, program) = case.train(Kind::Qda, &rule, |_| true);
        assert_eq!(parse(&program).unwrap().features(), 18);
        assert_eq!(
            check_fits(&program, BoardSpec::ATMEGA328P.program_bytes),
            Ok(()),
            "{}",
            case.name
        );
    }
}

#[test]
fn a_model_too_big_says_by_how_much() {
    let (_, program) = simulated(4, 16, 900).train(Kind::Qda, &Rule::ON_CHANGE, |_| true);
    let refusal = check_fits(&program, BoardSpec::ATMEGA328P.program_bytes).unwrap_err();
    assert_eq!(
        refusal,
        QuantiseError::TooBig {
            bytes: 1_442,
            limit: 478
        }
    );
    assert!(refusal.to_string().contains("fewer channels"));
}
