//! Every part of Tacit gives the same labels for the same readings.

#[path = "../common/bench.rs"]
mod bench;
mod interruptions;
mod night_shift;
mod paths;
mod story;
mod telling_time;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tacit_learn::folds::Folds;
use tacit_learn::{Kind, Recipe, SavedModel, Scheme, out_of_fold, train};
use tacit_protocol::Label;
use tacit_recording::{Dataset, Recording};
use tacit_study::Options;

/// The model of the first fold, and the labels that cross-validation gives when it answers for every row.
fn trained(dataset: &Dataset, recipe: &Recipe) -> (SavedModel, Vec<Label>) {
    let fold = Folds::paper(dataset).unwrap().only(&[0]);
    let validated = out_of_fold(dataset, recipe, &fold, &|| true).unwrap();

    let mut without_fold = dataset.clone();
    without_fold.target.labels.fill(None);
    for row in fold.training(0, &dataset.target.labels) {
        without_fold.target.labels[row] = dataset.target.labels[row];
    }
    (train(&without_fold, recipe).unwrap(), validated.labels)
}

/// A study shows no labels, but its packets and accuracy must be those of cross-validation's. A
/// node also speaks when another of its channels fails, whatever the model.
fn check_study(recording: &Recording, dataset: &Dataset, recipe: &Recipe, failed_channels: &[u8]) {
    let folds = Folds::paper(dataset).unwrap();
    let labels = out_of_fold(dataset, recipe, &folds, &|| true)
        .unwrap()
        .labels;
    let answers = Vec::from_iter(labels.iter().zip(failed_channels));
    let stretches = answers.chunk_by(|one, next| one == next).count();
    let labelled = dataset.target.labelled_rows();
    let is_right = |&&row: &&usize| Some(labels[row]) == dataset.target.labels[row];
    let accuracy = labelled.iter().filter(is_right).count() as f64 / labelled.len() as f64;

    let options = Options {
        models: vec![recipe.kind],
        schemes: vec![recipe.scheme],
        tune: recipe.tune,
        ..Options::default()
    };
    let study = tacit_study::study(recording, &options, &|_| true).unwrap();
    let result = &study.results[0];
    assert_eq!(result.cost.traffic.packets, stretches);
    assert!((result.score.accuracy - accuracy).abs() < 1e-9);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(11),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn gaps_missed_readings_and_restarts_mean_the_same_everywhere(
        seed: u64,
        kind in prop::sample::select(vec![Kind::Lda, Kind::Qda, Kind::Svm, Kind::Tree]),
        scheme in prop::sample::select(vec![Scheme::OnChange, Scheme::Settled, Scheme::Settled]),
    ) {
        check_every_path(seed, &Recipe::new(kind, scheme));
    }
}

fn check_every_path(seed: u64, recipe: &Recipe) {
    let rows = story::rows(seed);
    let recording = story::recording(&rows);
    let (dataset, _) = Dataset::of_node(&recording, &recording.nodes[0]).unwrap();
    let (model, validated) = trained(&dataset, recipe);

    let live = paths::live(&model, &rows);
    for label in [Label(0), Label(1), Label::NONE] {
        assert!(
            live.on_node.contains(&label),
            "the story never gives {label:?}"
        );
    }
    assert_eq!(live.traffic.audited, rows.len() as u64);
    assert_eq!(live.traffic.disagreements, 0);

    for (path, labels) in [
        ("the sink", live.believed_by_sink),
        ("a foreign device", paths::foreign_device(&model, &rows)),
        ("Review", paths::review(&model, &rows)),
        ("a saved model", paths::saved_model(&model, &rows)),
        ("the C header", paths::c_header(&model, &rows)),
        ("training", validated),
    ] {
        assert_eq!(labels.len(), rows.len(), "{path}");
        let differing = (0..rows.len()).find(|&row| labels[row] != live.on_node[row]);
        assert_eq!(differing, None, "{path} differs from the node in this row");
    }
    check_study(&recording, &dataset, recipe, &live.failed_channels);
}
