//! The node's integer code gives its parent's labels.

use rayon::prelude::*;
use tacit_learn::quantise::{QuantiseError, check_fits, parse, program_bytes};
use tacit_learn::{Fitted, Kind};
use tacit_node::settle::{MARGIN_UNIT, Rule};
use tacit_protocol::{BoardSpec, Label};

use crate::cases::{Case, PATIENT_RULE, Trained, corners, roomy_node, to_floats};

const LEAST_AGREEMENT: f64 = 0.995;
const ATMEGA_BYTES: usize = BoardSpec::ATMEGA328P.program_bytes;

/// Trains on two of every three stretches of 100 rows, and compares on all rows. The parent gets
/// the file's own values.
fn agreement(case: &Case, kind: Kind) -> f64 {
    let is_training = |row| row / 100 % 3 != 2;
    let Trained { parent, program } = case.train_with(kind, &Rule::ON_CHANGE, is_training);
    let mut node = roomy_node(&program);
    let mut agreed = 0.0;
    for (row, features) in case.features().iter().enumerate() {
        let on_node = node.step_on_time(&case.readings(row)).answer.label;
        if on_node == parent.predict(&case.unrounded(row, features)) {
            agreed += 1.0;
        }
    }
    agreed / case.rows() as f64
}

fn assert_faithful(cases: &[Case]) {
    let mut results: Vec<_> = cases
        .par_iter()
        .flat_map_iter(|case| {
            Kind::on_node().map(move |kind| (agreement(case, kind), kind, &case.name))
        })
        .collect();
    results.sort_by(|(a, ..), (b, ..)| a.total_cmp(b));
    println!("the worst of {} models: {:.4?}", results.len(), results[0]);

    results.retain(|&(agreement, ..)| agreement < LEAST_AGREEMENT);
    assert!(results.is_empty(), "{results:.4?}");
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn on_the_public_recordings() {
    let office = Case::office();
    let room = Case::room();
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
#[ignore = "needs the public recordings in TACIT_DATA"]
fn with_memory() {
    let room = Case::room();
    let few = room.only(&["S1", "CO2", "S7"]);
    let cases = [Case::office(), few.binary(), few, room.binary(), room];
    assert_faithful(&cases.map(|case| case.with_memory()));
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn on_a_real_boards_coarse_and_lopsided_readings() {
    let office = Case::office().on_a_board();
    let room = Case::room().on_a_board();
    let few = room.only(&["S3", "CO2", "S6"]);
    assert_faithful(&[
        office.with_memory(),
        office,
        few.binary().with_memory(),
        few.with_memory(),
        room.only(&["S1"]).binary(),
        room.only(&["Light"]),
        room.binary(),
        room,
    ]);
}

fn with_redundant_channels(case: Case) -> Case {
    case.with_channel("constant", |_, _| 3.7)
        .with_channel("duplicate", |_, first| first)
        .with_channel("nearly collinear", |row, first| {
            first * (1.8 + 1e-3 * (row as f64).sin())
        })
}

#[test]
fn with_redundant_simulated_channels() {
    let cases = [Case::simulated(2, 3, 3_000), Case::simulated(5, 3, 3_000)];
    assert_faithful(&cases.map(with_redundant_channels));
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn with_redundant_recorded_channels() {
    let few = Case::room().only(&["S1", "S6"]);
    let cases = [Case::office(), few.binary().on_a_board(), few];
    assert_faithful(&cases.map(with_redundant_channels));
}

#[test]
fn with_a_channel_that_gives_the_label_away() {
    assert_faithful(&[
        Case::simulated(2, 2, 1_000).with_leak(),
        Case::simulated(4, 2, 1_000).with_leak(),
    ]);
}

#[test]
fn at_the_formats_limits() {
    assert_faithful(&[
        Case::simulated(8, 16, 2_000).with_memory(),
        Case::simulated(8, 2, 4_000),
        Case::simulated(2, 1, 2_000),
    ]);
}

#[test]
fn a_class_without_training_rows_never_wins() {
    for (classes, absent) in [(2, 0), (2, 1), (3, 0), (4, 3)] {
        let case = Case::simulated(classes, 3, 600);
        let rows = [case.features(), corners(&[0; 3])].concat();
        for kind in Kind::on_node() {
            let trained =
                case.train_with(kind, &Rule::ON_CHANGE, |row| case.classes[row] != absent);
            let model = parse(&trained.program).unwrap();
            for row in &rows {
                assert_ne!(
                    model.judge(row).winner(),
                    absent,
                    "{kind}, {classes} classes"
                );
            }
        }
    }
}

fn assert_faithful_at_the_extremes(case: &Case) {
    for kind in Kind::on_node() {
        let Trained { parent, program } = case.train(kind);
        let model = parse(&program).unwrap();
        for corner in corners(&case.readings(0)) {
            let on_node = Label(model.judge(&corner).winner());
            let expected = parent.predict(&to_floats(&corner));
            assert_eq!(on_node, expected, "{kind}, {}: {corner:?}", case.name);
        }
    }
}

#[test]
fn extreme_readings_get_a_simulated_parents_label() {
    assert_faithful_at_the_extremes(&Case::simulated(2, 4, 1_000));
    assert_faithful_at_the_extremes(&Case::simulated(5, 4, 1_000));
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn extreme_readings_get_a_recorded_parents_label() {
    let few = Case::room().only(&["S1", "S6"]).on_a_board();
    assert_faithful_at_the_extremes(&Case::office().on_a_board());
    assert_faithful_at_the_extremes(&few.binary());
    assert_faithful_at_the_extremes(&few);
}

fn score_in_nats(parent: &Fitted, class: u8, features: &[i16]) -> f64 {
    let class = usize::from(class);
    let values = to_floats(features);
    match parent {
        Fitted::Linear(planes) => planes[class].score(&values),
        Fitted::Quadratic(gaussians) => gaussians[class].full_score(&values),
        Fitted::Diagonal(gaussians) => gaussians[class].diagonal_score(&values),
        _ => panic!("its scores are not in nats"),
    }
}

#[test]
fn margins_are_the_parents_nats() {
    let case = Case::simulated(3, 4, 900);
    for case in [case.binary(), case] {
        for kind in [Kind::Lda, Kind::Logistic, Kind::Qda, Kind::Gnb] {
            let Trained { parent, program } = case.train(kind);
            let model = parse(&program).unwrap();
            for features in case.features() {
                let score = |class| score_in_nats(&parent, class, &features);
                for (rival, held) in [(1, 0), (0, 1)] {
                    let expected = score(rival) - score(held);
                    let margin = model.judge(&features).margin(rival, held);
                    let found = f64::from(margin) / f64::from(MARGIN_UNIT);
                    let tolerance = 0.05 + expected.abs() / 75.0;
                    assert!(
                        (found - expected).abs() < tolerance,
                        "{kind}: {found} for {expected}"
                    );
                }
            }
        }
    }
}

#[test]
fn sizes_are_known_before_training() {
    for classes in [2, 4] {
        let case = Case::simulated(classes, 3, 900);
        for kind in Kind::on_node() {
            if let Some(expected) = program_bytes(kind, classes.into(), 3, 0) {
                assert_eq!(case.train(kind).program.len(), expected, "{kind}");
            }
        }
    }
}

fn assert_qda_with_two_traces_fits_an_atmega(sixteen_channels: &Case) {
    let mut case = sixteen_channels.with_memory();
    case.traces.truncate(2);
    let rule = Rule {
        weights: [128, 64, 0, 0, 0, 0, 0, 0],
        ..PATIENT_RULE
    };
    let program = case.train_with(Kind::Qda, &rule, |_| true).program;
    assert_eq!(parse(&program).unwrap().features(), 18);
    assert_eq!(check_fits(&program, ATMEGA_BYTES), Ok(()), "{}", case.name);
}

#[test]
fn a_binary_qda_of_18_simulated_features_fits_an_atmega() {
    assert_qda_with_two_traces_fits_an_atmega(&Case::simulated(2, 16, 2_000));
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn a_binary_qda_of_18_recorded_features_fits_an_atmega() {
    let presence = Case::room().binary();
    assert_qda_with_two_traces_fits_an_atmega(&presence);
    assert_qda_with_two_traces_fits_an_atmega(&presence.on_a_board());
}

#[test]
fn a_model_too_big_says_by_how_much() {
    let program = Case::simulated(4, 16, 900).train(Kind::Qda).program;
    let error = check_fits(&program, ATMEGA_BYTES).unwrap_err();
    assert_eq!(
        error,
        QuantiseError::TooBig {
            bytes: 1_442,
            limit: 478
        }
    );
    assert!(error.to_string().contains("fewer channels"));
}
