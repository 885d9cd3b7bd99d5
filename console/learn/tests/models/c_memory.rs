//! An exported header's traces are the node's, through faults, pauses and first getting the time.

use fastrand::Rng;
use rayon::prelude::*;
use tacit_learn::quantise::quantise;
use tacit_learn::{Fitted, Input, SavedModel, Scheme, Tree, TreeNode};
use tacit_node::settle::{Form, Rule, Trace};
use tacit_protocol::{CLOCK_CHANNEL, Label, MINUTES_PER_WEEK, MISSING, NO_TIME};
use tacit_recording::time::{LabTime, Length};

use crate::c_compilers::{Chip, c_array, driver_labels};
use crate::cases::{PATIENT_RULE, RoomyNode};
use crate::support::column;

/// Two hours are no whole number of them: 10 are a short pause, and 11 a long one.
const PERIOD: Length = Length::minutes(11);

/// Its label tells in which of some bands of `width` the trace is. They alternate around zero.
fn banded_model(trace: Trace, width: i16, rule: &Rule) -> SavedModel {
    let leaf = |band: i16| TreeNode::Leaf {
        counts: if band % 2 == 0 { [9, 0] } else { [0, 9] }.into(),
    };
    let mut nodes = Vec::new();
    for band in -12..12 {
        let split = TreeNode::Split {
            feature: 2,
            threshold: f64::from(band * width) + 0.5,
            left: nodes.len() + 1,
            right: nodes.len() + 2,
        };
        nodes.extend([split, leaf(band)]);
    }
    nodes.push(leaf(12));

    let tree = Fitted::Trees(vec![Tree { nodes }]);
    SavedModel {
        scheme: Scheme::Settled,
        model: "tree".into(),
        classes: vec!["even".into(), "odd".into()],
        number: None,
        period: PERIOD,
        program: quantise(&tree, &[1, CLOCK_CHANNEL], &[trace], rule, &[]).unwrap(),
        inputs: vec![Input::from(&column(1, "light", vec![0.0, 1.0]))],
        probes: Vec::new(),
    }
}

/// As `memory_driver.c` takes them.
fn rows() -> Vec<Vec<i16>> {
    let mut random = Rng::with_seed(1);
    let mut misses_left = 0;
    let row = |index| {
        let pause = random.i16(2..=12);
        let periods = if random.u8(..12) == 0 { pause } else { 1 };
        let minute = random.i16(0..MINUTES_PER_WEEK);
        if misses_left == 0 && random.u8(..20) == 0 {
            misses_left = random.u8(1..=11);
        }
        let reading = match misses_left {
            0 => random.i16(0..200),
            _ => MISSING,
        };
        misses_left = misses_left.saturating_sub(1);
        vec![periods, if index < 15 { NO_TIME } else { minute }, reading]
    };
    (0..1_500).map(row).collect()
}

fn labels_on_node(model: &SavedModel, rows: &[Vec<i16>]) -> Vec<Label> {
    let mut node = RoomyNode::load(&model.program, PERIOD).unwrap();
    let mut time = LabTime(0);
    let label = |row: &Vec<i16>| {
        time += i64::from(row[0]) * PERIOD;
        node.step_at_minute(time, &row[2..], row[1]).answer.label
    };
    rows.iter().map(label).collect()
}

#[test]
fn lasting_and_clock_forms_give_the_nodes_labels_on_both_chips() {
    let trace = |form: Form, rate, pivot| Trace {
        source: form.reads_clock().into(),
        form,
        rate,
        gain: 0,
        pivot,
    };
    let cases = [
        (trace(Form::Trend, 4, 100), 8, Rule::ON_CHANGE),
        (trace(Form::LastingTrend, 4, 100), 8, Rule::ON_CHANGE),
        (trace(Form::LastingTrend, 4, 100), 8, PATIENT_RULE),
        (trace(Form::Rise, 8, 100), 8, Rule::ON_CHANGE),
        (trace(Form::Rise, 3, 100), 8, Rule::ON_CHANGE),
        (trace(Form::TimeOfDay, 0, 1_300), 60, Rule::ON_CHANGE),
        (trace(Form::TimeAway, 0, 570), 60, Rule::ON_CHANGE),
        (trace(Form::DayOfWeek, 0, 0b110_0001), 1, Rule::ON_CHANGE),
    ];
    let rows = rows();
    let array = c_array("int16_t rows[][3]", &rows);
    cases.par_iter().for_each(|(trace, width, rule)| {
        let model = banded_model(*trace, *width, rule);
        let expected = labels_on_node(&model, &rows);
        assert!(expected.contains(&Label(0)) && expected.contains(&Label(1)));
        for chip in [Chip::Host, Chip::Atmega] {
            let found = driver_labels(chip, &model, include_str!("memory_driver.c"), &array);
            assert_eq!(found.len(), expected.len());
            let first_difference = (0..found.len()).find(|&row| found[row] != expected[row]);
            assert_eq!(first_difference, None, "{chip:?}, {trace:?}");
        }
    });
}
