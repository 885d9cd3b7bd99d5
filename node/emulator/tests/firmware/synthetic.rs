//! Made-up readings, and programs that are trained on any readings.

use tacit_board::models::{self, Example};
use tacit_learn::{Kind, Recipe, SavedModel, Scheme, train};
use tacit_node::settle::{Form, Memory, Rule, Trace};
use tacit_protocol::{Label, Scale};
use tacit_recording::time::{DAY, LabTime, Length};
use tacit_recording::{Column, Dataset, Encoding, Target};

const ROWS: usize = 480;
const ROWS_PER_RUN: usize = 12;

const SETTLING_RULE: Rule = Rule {
    patience: 6,
    threshold: 400,
    cooling: 3,
    weights: [64; 8],
};

/// Runs of each class, which differ in mean and in spread. The channels differ in scale.
pub fn examples(channels: i16, classes: u8) -> Vec<Example> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut examples = Vec::new();
    for row in 0..ROWS {
        let class = (row / ROWS_PER_RUN) as u8 % classes;
        let mean = 150 * i16::from(class);
        let spread = 100 + 40 * i16::from(class);

        let mut features = Vec::new();
        for channel in 0..channels {
            let scale = 1 + 3 * (channel % 5);
            features.push((mean + rng.i16(-spread..spread)) * scale);
        }
        let label = Label(class);
        examples.push(Example { features, label });
    }
    examples
}

pub fn on_change_program(kind: Kind, examples: &[Example]) -> Vec<u8> {
    let ids = channel_ids(examples);
    models::train(kind, &ids, &[], &Rule::ON_CHANGE, examples)
}

/// It remembers two features: the first channel's trend, and the second's level.
pub fn settled_program(kind: Kind, examples: &[Example]) -> Vec<u8> {
    let ids = channel_ids(examples);
    let traces = [trace(0, Form::Trend), trace(1, Form::Level)];
    let trace_bytes: Vec<_> = traces.iter().flat_map(|trace| trace.to_bytes()).collect();

    let mut memory = Memory::EMPTY;
    let mut examples = examples.to_vec();
    for example in &mut examples {
        example.features.resize(ids.len() + traces.len(), 0);
        memory.step(&trace_bytes, ids.len(), &mut example.features);
    }
    models::train(kind, &ids, &traces, &SETTLING_RULE, &examples)
}

/// What training makes of `examples`, with these `features`. The rows are a quarter of an hour apart
/// from a Thursday on, and the weekend is all of the first class.
pub fn trained_model(kind: Kind, features: &str, examples: &[Example]) -> SavedModel {
    let period = Length::minutes(15);
    let times = Vec::from_iter((0..examples.len() as i64).map(|row| LabTime(0) + row * period));
    let weekend = LabTime(0) + 2 * DAY..LabTime(0) + 4 * DAY;
    let label = |(example, time): (&Example, _)| {
        Some(if weekend.contains(time) {
            Label(0)
        } else {
            example.label
        })
    };
    let whole_units = Scale {
        step: 1,
        exponent: 0,
        offset: 0,
    };
    let column = |(position, id): (usize, u8)| Column {
        holds: None,
        simulated: true,
        node: String::new(),
        name: id.to_string(),
        unit: String::new(),
        encoding: Encoding::new(id, whole_units),
        values: Vec::from_iter(examples.iter().map(|row| row.features[position].into())),
    };
    let dataset = Dataset {
        columns: Vec::from_iter(channel_ids(examples).into_iter().enumerate().map(column)),
        target: Target {
            labels: examples.iter().zip(&times).map(label).collect(),
            proposed: vec![false; examples.len()],
            weights: Vec::new(),
            classes: vec!["empty".into(), "occupied".into()],
            numbers: Vec::new(),
        },
        times,
        period,
        time_zone: jiff::tz::TimeZone::UTC,
    };
    let recipe = Recipe {
        features: features.parse().unwrap(),
        ..Recipe::new(kind, Scheme::Settled)
    };
    train(&dataset, &recipe).unwrap()
}

fn trace(source: u8, form: Form) -> Trace {
    Trace {
        source,
        form,
        rate: 2,
        gain: 1,
        pivot: 90,
    }
}

fn channel_ids(examples: &[Example]) -> Vec<u8> {
    let channels = examples[0].features.len() as u8;
    (1..=channels).collect()
}
