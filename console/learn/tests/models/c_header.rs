//! An exported header gives the node's labels.

use rayon::prelude::*;
use tacit_learn::c_header::{ExportError, export};
use tacit_learn::cluster::{Clustering, Config};
use tacit_learn::{Input, Kind, Recipe, SavedModel, Scheme, train};
use tacit_node::Inference;
use tacit_node::cluster::Clusterer;
use tacit_node::settle::{Form, Rule, Trace};
use tacit_protocol::program::{self, HEADER_BYTES, MAX_BYTES};
use tacit_protocol::{BoardSpec, Label, MISSING};

use crate::c_compilers::{Chip, Folder, STRICT, labels};
use crate::cases::{Case, corners, patient_rule, public, simulated};

fn saved_model(case: &Case, kind: Kind, rule: &Rule) -> SavedModel {
    let dataset = case.dataset();

    SavedModel {
        scheme: Scheme::Settled,
        model: kind.name().into(),
        classes: dataset.target.classes,
        period: dataset.period,
        program: case.train(kind, rule, |_| true).1,
        inputs: dataset.columns.iter().map(Input::from).collect(),
        probes: vec![case.readings(0)],
    }
}

/// The first `rows` rows and some extreme ones. `node` gives the labels of a run of readings from a fresh start.
fn assert_same(
    chip: Chip,
    model: &SavedModel,
    case: &Case,
    rows: usize,
    node: impl Fn(&[Vec<i16>]) -> Vec<u8>,
) {
    let usual: Vec<_> = (0..rows.min(case.labels.len()))
        .map(|row| case.readings(row))
        .collect();
    let raw = [usual.clone(), corners(&usual[0])].concat();
    let value = |row: usize, at: usize| match chip {
        Chip::Host => case.channels[at].values[row],
        // Its 32-bit floats can round a value that lies between two readings the other way.
        Chip::Atmega => case.channels[at].encoding.value(usual[row][at]),
    };
    let values: Vec<Vec<f64>> = (0..usual.len())
        .map(|row| (0..case.channels.len()).map(|at| value(row, at)).collect())
        .collect();
    let expected = [node(&raw), node(&usual)].concat();
    assert!(
        expected.iter().any(|&label| label != expected[0]),
        "{}, {}: one label",
        model.model,
        case.name
    );
    let found = labels(chip, model, &raw, &values);
    let first_fault = found
        .iter()
        .zip(&expected)
        .position(|(found, expected)| found != expected);
    assert_eq!(
        (first_fault, found.len()),
        (None, expected.len()),
        "{chip:?}, {}, {}",
        model.model,
        case.name
    );
}

fn assert_same_classes(chip: Chip, model: &SavedModel, case: &Case, rows: usize) {
    assert_same(chip, model, case, rows, |rows| {
        let mut node = crate::cases::host(&model.program);
        rows.iter()
            .map(|row| node.step_on_time(row).answer.label.0)
            .collect()
    });
}

#[test]
fn every_kind_gives_the_nodes_labels_on_both_chips() {
    let mut remembering = simulated(4, 2, 400);
    for (at, form) in (0..).zip([Form::Level, Form::Trend, Form::Share, Form::Jitter]) {
        let gain = if form == Form::Share { 12 } else { at % 2 };
        remembering.traces.push(Trace {
            source: at % 2,
            form,
            rate: 1 + at,
            gain,
            pivot: -900,
        });
    }
    let cases = [
        (simulated(2, 2, 400).with_switch(), Rule::ON_CHANGE),
        (remembering.binary(), patient_rule()),
        (remembering, patient_rule()),
    ];
    let pairs: Vec<_> = cases
        .iter()
        .flat_map(|case| Kind::ON_NODE.map(|kind| (case, kind)))
        .collect();
    pairs.par_iter().for_each(|&((case, rule), kind)| {
        let model = saved_model(case, kind, rule);
        assert_same_classes(Chip::Host, &model, case, 400);
        assert_same_classes(Chip::Atmega, &model, case, 120);
    });
}

#[test]
fn trained_models_give_the_nodes_labels_on_every_row_of_a_recording() {
    let Some([_, room]) = public() else { return };
    let case = room.only(&["S1", "Slope", "S7"]);
    Kind::ON_NODE.par_iter().for_each(|&kind| {
        let recipe = Recipe {
            kind,
            scheme: Scheme::Settled,
            max_bytes: MAX_BYTES,
            max_delay: None,
            tune: false,
        };
        assert_same_classes(
            Chip::Host,
            &train(&case.dataset(), &recipe).unwrap(),
            &case,
            usize::MAX,
        );
    });
}

#[test]
fn fixed_centres_give_the_label_of_a_node_that_starts_from_them() {
    for case in [simulated(4, 2, 400), simulated(4, 5, 400)] {
        let model = Clustering::of(&case.dataset(), &Config::default())
            .unwrap()
            .saved_model(BoardSpec::ESP32_C3)
            .unwrap();
        let body = &model.program[HEADER_BYTES..];
        let first_label = |row: &Vec<i16>| {
            let mut node = Clusterer::<4_096>::EMPTY;
            node.load(program::ProgramKind::Clusters, body.len(), |place| {
                place.copy_from_slice(body)
            })
            .unwrap();
            node.step(row).answer.label.0
        };
        for chip in [Chip::Host, Chip::Atmega] {
            assert_same(chip, &model, &case, 200, |rows| {
                rows.iter().map(first_label).collect()
            });
        }
    }
}

#[test]
fn one_missed_sample_keeps_the_label_and_two_forget_the_past() {
    let case = simulated(2, 1, 400).with("leak", |row, _| (row / 20 % 2) as f64);
    let model = saved_model(&case, Kind::Tree, &patient_rule());
    let rows = [None, Some(0), None, Some(20), None, None, Some(20)];
    let raw = rows.map(|row| row.map_or(vec![0, MISSING], |row| case.readings(row)));
    let values = rows.map(|row| {
        case.channels
            .iter()
            .map(|channel| row.map_or(f64::NAN, |row| channel.values[row]))
            .collect()
    });
    for chip in [Chip::Host, Chip::Atmega] {
        assert_eq!(
            labels(chip, &model, &raw, &values),
            [Label::NONE.0, 0, 0, 0, 0, Label::NONE.0, 1].repeat(2)
        );
    }
}

/// As much of the Arduino core as the sketch uses, on a clock that leaps.
const ARDUINO: &str = r#"
#include <stdio.h>
static unsigned long now;
static unsigned long millis() { return now; }
static struct { void begin(long) {} void println(const char *text) { puts(text); } } Serial;
#include "sketch.ino"
#include "other.h"
int main() { setup(); for (; now < 200000; now += 100) loop(); }
"#;

#[test]
fn the_sketch_prints_an_awkward_name_as_it_is_beside_another_model() {
    let awkward = "*/ \"a\\\" ??/\n#error é1 /* \u{202e} model_ %s \\";
    let case = simulated(2, 1, 400);
    let mut model = saved_model(&case.remembering(), Kind::Qda, &patient_rule());
    model.classes = vec![awkward.into(); 2];
    (model.inputs[0].name, model.inputs[0].unit, model.model) =
        (awkward.into(), awkward.into(), awkward.into());
    let exported = export(&model, &format!("../3 Küche{awkward}")).unwrap();
    assert_eq!(exported.name, "model_3_k_che_a_error_1_model_s");
    let other = export(&saved_model(&case, Kind::Qda, &Rule::ON_CHANGE), "other").unwrap();
    let header = format!("{}.h", exported.name);
    let folder = Folder::with(&[
        (&header, &exported.header),
        ("other.h", &other.header),
        ("sketch.ino", &exported.sketch),
        ("main.cpp", ARDUINO),
    ]);
    folder.run(&format!("g++ -std=c++11 {STRICT} main.cpp -o sketch"));
    assert_eq!(folder.run("./sketch"), format!("{awkward}\n"));
    folder.run(&format!(
        "avr-g++ -std=gnu++11 {STRICT} -Os -mmcu=atmega328p main.cpp -o sketch.elf"
    ));
}

#[test]
fn what_cannot_be_exported_is_refused() {
    let model = saved_model(&simulated(2, 2, 100), Kind::Lda, &Rule::ON_CHANGE);
    let refusal = |model: SavedModel| export(&model, "room").unwrap_err();
    assert_eq!(
        refusal(SavedModel {
            program: program::FULL.into(),
            ..model.clone()
        }),
        ExportError::NoModel
    );
    assert_eq!(
        refusal(SavedModel {
            program: model.program[..9].into(),
            ..model.clone()
        }),
        ExportError::Damaged
    );
    assert_eq!(
        refusal(SavedModel {
            inputs: Vec::new(),
            ..model
        }),
        ExportError::Damaged
    );
}
