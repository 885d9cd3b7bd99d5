//! Tests each kind of model of a number in the node's integers, for `scripts/bench numbers`:
//! `number_fits FILE LABEL INPUTS`.
//!
//! It prints JSON: the features and numbers of the labelled rows, where each fold starts among them,
//! and what each kind answers after that.

#[path = "../tests/support/mod.rs"]
mod support;

use std::time::Instant;

use serde_json::{Value, json};
use tacit_learn::features::FeatureMap;
use tacit_learn::folds::ForwardFolds;
use tacit_learn::quantise::{parse, quantise};
use tacit_learn::{Kind, Lasso, Model, NumberScale, Ridge, Rows, fit, fit_tuned, max_lag};
use tacit_node::settle::{Form, Rule, Trace};
use tacit_protocol::MAX_CHANNELS;

const TIMED_FITS: usize = 7;

/// Of the rows before a fold's start.
struct Past {
    rows: Rows,
    scale: NumberScale,
}

fn main() {
    let [_, file, label, inputs] = &Vec::from_iter(std::env::args())[..] else {
        panic!("usage: number_fits FILE LABEL INPUTS")
    };
    let dataset = support::read_numbers(file, label);
    let folds = ForwardFolds::of(&dataset).expect("enough rows");

    let labelled = dataset.target.labelled_rows();
    let inputs = inputs.parse().expect("a set of inputs");
    let lag = max_lag(None, dataset.period);
    let (map, table) = FeatureMap::choose(
        &dataset,
        &folds.training(0, &dataset),
        inputs,
        lag,
        &labelled,
    );
    let all = table.select_all().rows;
    let past = |fold: usize| {
        let table = map.table(&dataset, &folds.training(fold, &dataset));
        Past {
            rows: table.select_all().rows,
            scale: table.scale.expect("numbers"),
        }
    };
    let pasts: Vec<_> = (0..folds.count()).map(past).collect();

    let test = |train: &dyn Fn(&Rows) -> Model| {
        let answers = pasts
            .iter()
            .map(|past| later_answers(train(&past.rows), past, &all));
        json!({ "answers": Vec::from_iter(answers), "seconds": least_seconds(|| train(&all)) })
    };
    let results = Kind::FOR_NUMBERS.map(|kind| {
        let plain = test(&|rows| fit(kind, rows));
        let tuned = test(&|rows| fit_tuned(kind, rows));
        (kind.name(), json!({ "plain": plain, "tuned": tuned }))
    });
    let output = json!({
        "features": Vec::from_iter(all.labelled().map(|(row, _)| row)),
        "numbers": Vec::from_iter(labelled.iter().map(|&row| dataset.target.numbers[row])),
        "starts": Vec::from_iter(pasts.iter().map(|past| past.rows.len())),
        "penalties": { "ridge": Ridge::default().penalty, "lasso": Lasso::default().penalty },
        "kinds": Value::from_iter(results),
    });
    println!("{output}");
}

/// From the node's kernel, for the rows of `all` that follow `past`.
fn later_answers(model: Model, past: &Past, all: &Rows) -> Vec<f64> {
    let Model::Plain(fitted) = model else {
        unreachable!("a node runs every model of a number")
    };
    let whole = |row: usize| all.row(row).iter().map(|&value| value as i16);
    let learned: Vec<_> = (0..past.rows.len()).flat_map(whole).collect();

    // The features are worked out already, so any traces will do to make room for them.
    let ids = Vec::from_iter(1..=all.width().min(MAX_CHANNELS) as u8);
    let any_trace = Trace {
        source: 0,
        form: Form::Level,
        rate: 1,
        gain: 0,
        pivot: 0,
    };
    let traces = vec![any_trace; all.width() - ids.len()];
    let program = quantise(&fitted, &ids, &traces, &Rule::ON_CHANGE, &learned).expect("a program");
    let kernel = parse(&program).expect("it was checked");
    let answer = |row: usize| {
        let score = kernel.judge(&Vec::from_iter(whole(row))).part()[0];
        past.scale.number(score.into()).value()
    };
    (past.rows.len()..all.len()).map(answer).collect()
}

fn least_seconds(train: impl Fn() -> Model) -> f64 {
    let time = |_| {
        let start = Instant::now();
        std::hint::black_box(train());
        start.elapsed().as_secs_f64()
    };
    (0..TIMED_FITS).map(time).fold(f64::INFINITY, f64::min)
}
