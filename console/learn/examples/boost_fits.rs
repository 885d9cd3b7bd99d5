//! Trains boosted trees over and over, for `scripts/bench boost` to time.
//!
//! It reads a [`Job`] as JSON. It prints the splits of the model, and then its label for each row
//! that it did not train on.

use std::hint::black_box;

use serde::Deserialize;
use tacit_learn::{Boost, Fitted, Model, Rows, Trainer};
use tacit_protocol::Label;

#[derive(Deserialize)]
struct Job {
    /// A file of little-endian `i16`s. Each row has its label, and then its features.
    table: String,
    features: usize,
    classes: usize,
    training_rows: usize,
    repeats: usize,
    rounds: usize,
    depth: usize,
    rate: f64,
    min_leaf: f64,
    ridge: f64,
}

fn main() {
    let job: Job = serde_json::from_reader(std::io::stdin()).expect("a job");
    let bytes = std::fs::read(&job.table).expect("the table");
    let (pairs, _) = bytes.as_chunks();
    let numbers: Vec<_> = pairs.iter().copied().map(i16::from_le_bytes).collect();
    let width = 1 + job.features;
    let (training, tested) = numbers.split_at(job.training_rows * width);
    let [training, tested] = [training, tested].map(|numbers| {
        let mut rows = Rows::new(job.features, job.classes);
        for row in numbers.chunks_exact(width) {
            rows.push(row[1..].iter().copied().map(f64::from), Label(row[0] as u8));
        }
        rows
    });

    // As the peers do, every tree reads all the features and takes any split that gains.
    let trainer = Boost {
        rounds: job.rounds,
        depth: job.depth,
        rate: job.rate,
        hands: 1,
        min_leaf: job.min_leaf,
        ridge: job.ridge,
        min_gain: 0.0,
        max_bytes: usize::MAX,
    };
    let model = trainer.fit(&training);
    for _ in 1..job.repeats {
        black_box(trainer.fit(&training));
    }

    let Model::Plain(Fitted::Boosted(trees)) = &model else {
        unreachable!("boosting gives boosted trees")
    };
    let splits: usize = trees.iter().map(|tree| tree.nodes.len() / 2).sum();
    let labels = tested.labelled().map(|(row, _)| model.predict(row).0);
    println!(
        "{}",
        serde_json::json!({ "splits": splits, "labels": Vec::from_iter(labels) })
    );
}
