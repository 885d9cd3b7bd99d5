//! A program's body. Whatever is accepted then runs on extreme and arbitrary readings.

#![no_main]

use std::iter::repeat_n;

use tacit_node::Inference;
use tacit_node::cluster::{Clusterer, memory_bytes};
use tacit_node::model::Classifier;
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::Scores;
use tacit_protocol::wire::List;
use tacit_protocol::{BoardSpec, Label, MAX_CHANNELS, MAX_CLASSES, MAX_CLUSTERS, MISSING};

const SAMPLES: u8 = 40;
const LOWEST_READING: i16 = MISSING + 1;

type AtmegaClassifier = Classifier<{ BoardSpec::ATMEGA328P.body_bytes() }>;
type Esp32Clusterer = Clusterer<{ memory_bytes(BoardSpec::ESP32_C3) }>;

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    load_and_run::<AtmegaClassifier>(ProgramKind::Classifier, body, MAX_CLASSES);
    load_and_run::<AtmegaClassifier>(ProgramKind::Part, body, 0);
    load_and_run::<Esp32Clusterer>(ProgramKind::Clusters, body, MAX_CLUSTERS);
});

fn load_and_run<I: Inference>(kind: ProgramKind, body: &[u8], label_count: usize) {
    // On the heap, where the sanitiser sees a read past the end.
    let mut inference = Box::new(I::EMPTY);
    let loaded = inference.load(kind, body.len(), |memory| memory.copy_from_slice(body));
    if loaded.is_err() {
        return;
    }
    let channel_count = inference.channels().len();
    assert!((1..=MAX_CHANNELS).contains(&channel_count));

    let mut values = endless_readings(body);
    inference.restart();
    for sample in 0..SAMPLES {
        if sample == SAMPLES / 2 {
            inference.resume();
        }
        let readings: Vec<_> = values.by_ref().take(channel_count).collect();
        let label = inference.step(&readings).answer.label;
        assert!(label.index() < label_count || label == Label::NONE);
        let has_scores = inference.part().is_some_and(|part| !part.is_empty());
        assert_eq!(has_scores, kind == ProgramKind::Part);

        // The count serves as every first score and every cluster, those past the last too.
        inference.probe(&readings, sample, &mut empty_scores());
        inference.centre(sample);
    }
}

/// The highest reading, the lowest, and then the body's own bytes.
fn endless_readings(body: &[u8]) -> impl Iterator<Item = i16> {
    let arbitrary = body
        .array_windows()
        .map(|&pair| i16::from_le_bytes(pair).max(LOWEST_READING));
    repeat_n(i16::MAX, MAX_CHANNELS)
        .chain(repeat_n(LOWEST_READING, MAX_CHANNELS))
        .chain(arbitrary)
        .cycle()
}

fn empty_scores() -> Scores {
    Scores {
        nonce: 0,
        label: Label(0),
        total: 0,
        scores: List::new(),
    }
}
