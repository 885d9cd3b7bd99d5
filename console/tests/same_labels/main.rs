//! Every part of Tacit gives the same labels for the same readings.

#[path = "../common/bench.rs"]
mod bench;
mod interruptions;
mod lasting;
mod night_shift;
mod numbers;
mod paths;
mod story;
mod telling_time;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tacit_learn::folds::{Folds, ForwardFolds};
use tacit_learn::quantise::has_lasting_trace;
use tacit_learn::{Kind, Recipe, SavedModel, Scheme, forward_runs, out_of_fold, train};
use tacit_protocol::Label;
use tacit_recording::{Dataset, Recording};
use tacit_study::Options;

const KINDS: [Kind; 5] = [Kind::Lda, Kind::Qda, Kind::Svm, Kind::Tree, Kind::Boost];

/// The model of the first forward fold, and the labels that validation has it give for every row.
fn trained(dataset: &Dataset, recipe: &Recipe) -> (SavedModel, Vec<Label>) {
    let folds = ForwardFolds::of(dataset).unwrap();
    let columns = vec![Vec::from_iter(0..dataset.columns.len()); folds.count()];
    let mut validated = forward_runs(dataset, &[*recipe], &folds, &columns, &|_| true)
        .remove(0)
        .unwrap();

    let mut past = dataset.clone();
    past.target.labels[folds.start(0, dataset)..].fill(None);
    let recipe = Recipe {
        firmness: Some(validated.firmness),
        ..*recipe
    };
    (train(&past, &recipe).unwrap(), validated.labels.remove(0))
}

/// A study shows no labels, but its packets and accuracy must be those of cross-validation's. A
/// node also speaks when another of its channels fails, whatever the model.
fn check_study(recording: &Recording, dataset: &Dataset, recipe: &Recipe, failed_channels: &[u8]) {
    let folds = Folds::paper(dataset).unwrap();
    let labels = out_of_fold(dataset, &[*recipe], &folds, &|_| true)
        .remove(0)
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
        cases: 12,
        rng_seed: RngSeed::Fixed(11),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn gaps_missed_readings_and_restarts_mean_the_same_everywhere(
        seed: u64,
        kind in prop::sample::select(&KINDS),
    ) {
        for scheme in Scheme::ON_NODE {
            let recipe = Recipe::new(kind, scheme);
            let run = check_every_path(seed, &recipe);
            check_study(&run.recording, &run.dataset, &recipe, &run.failed_channels);
        }
    }

    #[test]
    fn so_do_lasting_features_and_the_clock(
        seed: u64,
        kind in prop::sample::select(&KINDS),
        features in prop::sample::select(&["trends", "trends+week", "readings+trends+time"]),
    ) {
        let recipe = Recipe {
            features: features.parse().unwrap(),
            ..Recipe::new(kind, Scheme::Settled)
        };
        let model = check_every_path(seed, &recipe).model;
        assert!(has_lasting_trace(&model.program));
    }
}

struct CheckedRun {
    recording: Recording,
    dataset: Dataset,
    model: SavedModel,
    failed_channels: Vec<u8>,
}

fn check_every_path(seed: u64, recipe: &Recipe) -> CheckedRun {
    let rows = story::rows(seed);
    let recording = story::recording(&rows);
    let (dataset, _) = Dataset::of_node(&recording, &recording.nodes[0]).unwrap();
    let (model, validated) = trained(&dataset, recipe);

    let live = paths::agreed(&model, &rows);
    live.assert_same("training", &validated);
    for label in [Label(0), Label(1), Label::NONE] {
        assert!(
            live.on_node.contains(&label),
            "the story never gives {label:?}"
        );
    }
    CheckedRun {
        recording,
        dataset,
        model,
        failed_channels: live.failed_channels,
    }
}
