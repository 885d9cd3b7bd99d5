//! An exported header gives the node's labels.

use rayon::prelude::*;
use tacit_learn::c_header::{ExportError, export};
use tacit_learn::cluster::{ClusterOptions, Clustering};
use tacit_learn::quantise::with_rule;
use tacit_learn::{Input, Kind, Recipe, SavedModel, Scheme, train};
use tacit_node::Inference;
use tacit_node::cluster::Clusterer;
use tacit_node::settle::{Form, Rule, Trace};
use tacit_protocol::program::{self, MAX_BYTES};
use tacit_protocol::{BoardSpec, CLOCK_CHANNEL, Label, MISSING};

use crate::c_compilers::{Chip, Folder, STRICT, header_labels};
use crate::cases::{Case, PATIENT_RULE, corners, node_labels};
use crate::support::boot_clusterer;

fn saved_model(case: &Case, kind: Kind, rule: &Rule) -> SavedModel {
    let dataset = case.dataset();
    SavedModel {
        scheme: Scheme::Settled,
        model: kind.name().into(),
        classes: dataset.target.classes,
        number: None,
        period: dataset.period,
        program: case.train_with(kind, rule, |_| true).program,
        inputs: dataset.columns.iter().map(Input::from).collect(),
        probes: vec![case.readings(0)],
    }
}

/// On the first `rows` rows and some extreme ones. `on_node` gives a program's labels for a run of
/// readings, from a fresh start.
fn assert_same_labels(
    chip: Chip,
    model: &SavedModel,
    case: &Case,
    rows: usize,
    on_node: fn(&[u8], &[Vec<i16>]) -> Vec<Label>,
) {
    let context = format!("{chip:?}, {}, {}", model.model, case.name);
    let usual: Vec<_> = (0..rows).map(|row| case.readings(row)).collect();
    let raw = [usual.clone(), corners(&usual[0])].concat();
    let values: Vec<_> = (0..rows).map(|row| values_for(chip, case, row)).collect();

    let mut expected = on_node(&model.program, &raw);
    expected.extend(on_node(&model.program, &usual));
    let varies = expected.iter().any(|&label| label != expected[0]);
    assert!(varies, "{context}: one label");

    let found = header_labels(chip, model, &raw, &values);
    assert_eq!(found.len(), expected.len(), "{context}");
    let first_difference = (0..found.len()).find(|&row| found[row] != expected[row]);
    assert_eq!(first_difference, None, "{context}");
}

fn values_for(chip: Chip, case: &Case, row: usize) -> Vec<f64> {
    match chip {
        Chip::Host => case.values(row),
        // Its 32-bit floats can round a value that lies between two readings the other way.
        Chip::Atmega => {
            let readings = case.channels.iter().zip(case.readings(row));
            let values = readings.map(|(channel, reading)| channel.encoding.value(reading));
            values.collect()
        }
    }
}

/// Those of the clock are in `c_memory.rs`.
fn case_with_every_form_of_trace() -> Case {
    let trace = |source, form, rate, gain| Trace {
        source,
        form,
        rate,
        gain,
        pivot: -900,
    };
    let mut case = Case::simulated(4, 2, 400);
    case.traces = vec![
        trace(0, Form::Level, 1, 0),
        trace(1, Form::Trend, 2, 1),
        trace(0, Form::Share, 3, 12),
        trace(1, Form::Jitter, 4, 1),
        trace(0, Form::LastingTrend, 5, 1),
        trace(1, Form::Rise, 8, 0),
    ];
    case
}

#[test]
fn every_kind_gives_the_nodes_labels_on_both_chips() {
    let remembering = case_with_every_form_of_trace();
    let cases = [
        (Case::simulated(2, 2, 400).with_switch(), Rule::ON_CHANGE),
        (remembering.binary(), PATIENT_RULE),
        (remembering, PATIENT_RULE),
    ];
    Vec::from_iter(Kind::on_node())
        .par_iter()
        .for_each(|&kind| {
            for (case, rule) in &cases {
                let model = saved_model(case, kind, rule);
                assert_same_labels(Chip::Host, &model, case, 400, node_labels);
                assert_same_labels(Chip::Atmega, &model, case, 120, node_labels);
            }
        });
}

#[test]
fn memory_needs_no_rule() {
    let case = case_with_every_form_of_trace();
    let model = saved_model(&case, Kind::Lda, &Rule::ON_CHANGE);
    assert_same_labels(Chip::Host, &model, &case, 400, node_labels);
}

#[test]
fn a_debounced_model_gives_the_nodes_labels_on_both_chips() {
    let case = Case::simulated(2, 2, 400);
    let mut model = train(&case.dataset(), &Recipe::new(Kind::Lda, Scheme::Debounced)).unwrap();
    let hold_time = Rule {
        patience: 3,
        threshold: 1,
        ..Rule::ON_CHANGE
    };
    model.program = with_rule(&model.program, &hold_time).unwrap();
    assert_same_labels(Chip::Host, &model, &case, 400, node_labels);
    assert_same_labels(Chip::Atmega, &model, &case, 120, node_labels);
}

#[test]
#[ignore = "needs the public recordings in TACIT_DATA"]
fn trained_models_give_the_nodes_labels_on_every_row_of_a_recording() {
    let case = Case::room().only(&["S1", "Slope", "S7"]);
    Vec::from_iter(Kind::on_node())
        .par_iter()
        .for_each(|&kind| {
            let recipe = Recipe {
                max_bytes: MAX_BYTES,
                ..Recipe::new(kind, Scheme::Settled)
            };
            let model = train(&case.dataset(), &recipe).unwrap();
            assert_same_labels(Chip::Host, &model, &case, case.rows(), node_labels);
        });
}

/// For each row, what a node answers if that row is its first.
fn first_clusters(program: &[u8], rows: &[Vec<i16>]) -> Vec<Label> {
    let mut labels = Vec::new();
    for readings in rows {
        let mut node: Clusterer<4_096> = boot_clusterer(program);
        labels.push(node.step(readings).answer.label);
    }
    labels
}

#[test]
fn fixed_centres_give_the_label_of_a_node_that_starts_from_them() {
    for case in [Case::simulated(4, 2, 400), Case::simulated(4, 5, 400)] {
        let clustering = Clustering::of(&case.dataset(), &ClusterOptions::default()).unwrap();
        let model = clustering.saved_model(BoardSpec::ESP32_C3).unwrap();
        for chip in [Chip::Host, Chip::Atmega] {
            assert_same_labels(chip, &model, &case, 200, first_clusters);
        }
    }
}

#[test]
fn one_missed_sample_keeps_the_label_and_two_forget_the_past() {
    let case = Case::simulated(2, 1, 400).with_leak();
    let model = saved_model(&case, Kind::Tree, &PATIENT_RULE);

    // Row 0 is of class 0, and row 20 of class 1.
    let rows = [None, Some(0), None, Some(20), None, None, Some(20)];
    let expected = [Label::NONE.0, 0, 0, 0, 0, Label::NONE.0, 1].map(Label);
    let raw = rows.map(|row| row.map_or(vec![0, MISSING], |row| case.readings(row)));
    let values = rows.map(|row| row.map_or(vec![f64::NAN; 2], |row| case.values(row)));
    for chip in [Chip::Host, Chip::Atmega] {
        let found = header_labels(chip, &model, &raw, &values);
        assert_eq!(found, expected.repeat(2));
    }
}

#[test]
fn the_period_is_in_milliseconds() {
    let model = saved_model(&Case::simulated(2, 2, 100), Kind::Lda, &Rule::ON_CHANGE);
    let header = export(&model, "room").unwrap().header;
    assert!(header.contains("#define ROOM_PERIOD_MS 30000UL\n"));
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
    let case = Case::simulated(2, 1, 400);
    let mut model = saved_model(&case.with_memory(), Kind::Qda, &PATIENT_RULE);
    model.model = awkward.into();
    model.classes = vec![awkward.into(); 2];
    model.inputs[0].name = awkward.into();
    model.inputs[0].unit = awkward.into();

    let exported = export(&model, &format!("../3 Küche{awkward}")).unwrap();
    assert_eq!(exported.name, "model_3_k_che_a_error_1_model_s");

    let other = export(&saved_model(&case, Kind::Qda, &Rule::ON_CHANGE), "other").unwrap();
    let folder = Folder::with(&[
        (&format!("{}.h", exported.name), &exported.header),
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
fn the_sketch_of_a_model_that_reads_the_clock_sets_the_time() {
    let mut model = saved_model(&Case::simulated(2, 1, 100), Kind::Lda, &Rule::ON_CHANGE);
    let other = export(&model, "other").unwrap();
    // One split: the second class after Monday 09:29.
    let tree = [0, 1, 1, 7, 0, 2, 0x02, 0x39, 1, 0, 0xE0, 0xA0];
    model.program = [&[2, 2, 0x32, 2, 0, 0, 1, CLOCK_CHANNEL][..], &tree].concat();
    model.inputs.truncate(1);

    let exported = export(&model, "room").unwrap();
    let folder = Folder::with(&[
        ("room.h", &exported.header),
        ("other.h", &other.header),
        ("sketch.ino", &exported.sketch),
        ("main.cpp", ARDUINO),
    ]);
    folder.run(&format!(
        "g++ -std=c++11 {STRICT} -Wconversion main.cpp -o sketch"
    ));
    assert_eq!(folder.run("./sketch").trim(), model.classes[1]);
    folder.run(&format!(
        "avr-g++ -std=gnu++11 {STRICT} -Os -mmcu=atmega328p main.cpp -o sketch.elf"
    ));
}

#[test]
fn what_cannot_be_exported_is_refused() {
    let sound = saved_model(&Case::simulated(2, 2, 100), Kind::Lda, &Rule::ON_CHANGE);

    let mut streaming = sound.clone();
    streaming.program = program::FULL.into();
    assert_eq!(export(&streaming, "room"), Err(ExportError::NoModel));

    let mut cut_short = sound.clone();
    cut_short.program.truncate(9);
    assert_eq!(export(&cut_short, "room"), Err(ExportError::Damaged));

    let mut without_inputs = sound;
    without_inputs.inputs.clear();
    assert_eq!(export(&without_inputs, "room"), Err(ExportError::Damaged));
}
