//! An exported header gives the node's numbers, and moves when the node would send.

use fastrand::Rng;
use rayon::prelude::*;
use tacit_learn::c_header::{ExportError, export};
use tacit_learn::{Kind, Recipe, SavedModel, Scheme, train};
use tacit_node::Inference;
use tacit_protocol::MISSING;
use tacit_recording::Dataset;
use tacit_recording::time::LabTime;

use crate::c_compilers::{Chip, c_array, driver_output};
use crate::cases::RoomyNode;
use crate::support::hall;

/// As `number_driver.c` takes them, with pauses, faults and readings at the ends of their range.
fn rows(dataset: &Dataset) -> Vec<Vec<i16>> {
    let mut random = Rng::with_seed(1);
    let row = |row: usize| {
        let periods = *random
            .choice(&[[1; 60].as_slice(), &[8, 40]].concat())
            .unwrap();
        let columns = dataset.columns.iter();
        let readings = columns.map(|column| match row % 97 {
            20 | 50..54 => MISSING,
            80..84 => i16::MAX,
            84..88 => MISSING + 1,
            _ => column.encoding.reading(column.values[row]),
        });
        [periods].into_iter().chain(readings).collect()
    };
    (0..500).map(row).collect()
}

fn on_node(model: &SavedModel, rows: &[Vec<i16>]) -> Vec<String> {
    let mut node = RoomyNode::load(&model.program, model.period).unwrap();
    let mut time = LabTime(0);
    let answer = |row: &Vec<i16>| {
        time += i64::from(row[0]) * model.period;
        let step = node.step(time, &row[1..]);
        let number = node
            .inference()
            .part()
            .and_then(|part| model.number_in(part));
        match (number, step.answer.failed_channel, step.part_moved) {
            (Some(number), 0, true) => format!("{number}*"),
            (Some(number), 0, false) => number.to_string(),
            _ => String::new(),
        }
    };
    rows.iter().map(answer).collect()
}

#[test]
fn counts_decimals_and_large_numbers_are_the_nodes_on_both_chips() {
    let cases = [
        (Kind::Boost, "trends", hall(3, |people| people)),
        (
            Kind::Ridge,
            "readings",
            hall(3, |people| 0.07 * people - 0.5),
        ),
        (
            Kind::Lasso,
            "readings+trends",
            hall(3, |people| 1e6 * people),
        ),
    ];
    cases.par_iter().for_each(|(kind, features, dataset)| {
        let recipe = Recipe {
            features: features.parse().unwrap(),
            ..Recipe::new(*kind, Scheme::DeadBand)
        };
        let model = train(dataset, &recipe).unwrap();
        let rows = rows(dataset);
        let expected = on_node(&model, &rows);
        let moves = expected.iter().filter(|answer| answer.ends_with('*'));
        assert!((20..250).contains(&moves.count()), "{kind}: {expected:?}");

        let array = c_array("int16_t rows[][4]", &rows);
        for chip in [Chip::Host, Chip::Atmega] {
            let printed = driver_output(chip, &model, include_str!("number_driver.c"), &array);
            let found = printed
                .split('<')
                .filter_map(|rest| Some(rest.split_once('>')?.0));
            assert_eq!(Vec::from_iter(found), expected, "{chip:?}, {kind}");
        }
    });
}

#[test]
fn a_scale_that_training_could_not_have_made_is_refused() {
    let recipe = Recipe::new(Kind::Ridge, Scheme::DeadBand);
    let mut model = train(&hall(1, |people| people), &recipe).unwrap();
    model.number.as_mut().unwrap().reach = 0;
    assert_eq!(export(&model, "room"), Err(ExportError::Damaged));
}
