//! A program's body. Whatever is accepted then runs on extreme and arbitrary readings.

#![no_main]

use tacit_node::Inference;
use tacit_node::cluster::{Clusterer, memory_bytes};
use tacit_node::model::Classifier;
use tacit_protocol::program::ProgramKind;
use tacit_protocol::uplink::Scores;
use tacit_protocol::wire::List;
use tacit_protocol::{BoardSpec, Label, MAX_CHANNELS, MAX_CLASSES, MAX_CLUSTERS, MISSING};

fn run<I: Inference>(scheme: ProgramKind, body: &[u8], labels: usize) {
    // On the heap, where the sanitiser sees a read past the end.
    let mut inference = Box::new(I::EMPTY);
    if inference
        .load(scheme, body.len(), |place| place.copy_from_slice(body))
        .is_err()
    {
        return;
    }
    let width = inference.channels().len();
    assert!((1..=MAX_CHANNELS).contains(&width));
    let arbitrary = body
        .windows(2)
        .map(|pair| i16::from_le_bytes([pair[0], pair[1]]).max(MISSING + 1));
    let mut values = [i16::MAX; 16]
        .into_iter()
        .chain([MISSING + 1; 16])
        .chain(arbitrary)
        .cycle();
    inference.restart();
    for round in 0..40 {
        let readings: Vec<_> = values.by_ref().take(width).collect();
        let label = inference.step(&readings).answer.label;
        assert!(label.index() < labels || label == Label::NONE);
        inference.probe(
            &readings,
            round,
            &mut Scores {
                nonce: 0,
                label: Label(0),
                total: 0,
                scores: List::new(),
            },
        );
        inference.centre(round);
    }
}

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    run::<Classifier<{ BoardSpec::ATMEGA328P.body_bytes() }>>(
        ProgramKind::Classifier,
        body,
        MAX_CLASSES,
    );
    run::<Clusterer<{ memory_bytes(BoardSpec::ESP32_C3) }>>(
        ProgramKind::Clusters,
        body,
        MAX_CLUSTERS,
    );
});
