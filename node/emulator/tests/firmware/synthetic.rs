//! Made-up readings, and programs that are trained on any readings.

use tacit_board::models::{self, Example};
use tacit_learn::Kind;
use tacit_node::settle::{Form, Memory, Rule, Trace};
use tacit_protocol::Label;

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
