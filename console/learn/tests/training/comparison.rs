//! `settled` beside `on-change`, in the node's integer code.

use tacit_learn::folds::Folds;
use tacit_learn::score::{Score, change_packets};
use tacit_learn::{Kind, Recipe, Scheme, out_of_fold};
use tacit_protocol::Label;
use tacit_protocol::program::MAX_BYTES;
use tacit_recording::Dataset;

/// The kinds that scikit-learn has too, with the same settings.
pub const KINDS: [Kind; 5] = [Kind::Lda, Kind::Qda, Kind::Gnb, Kind::Svm, Kind::Tree];

/// With as many bytes as any program may take.
pub fn roomy_recipe(kind: Kind, scheme: Scheme) -> Recipe {
    Recipe {
        max_bytes: MAX_BYTES,
        ..Recipe::new(kind, scheme)
    }
}

pub fn out_of_fold_labels(dataset: &Dataset, recipe: &Recipe, folds: &Folds) -> Vec<Label> {
    match out_of_fold(dataset, &[*recipe], folds, &|_| true).remove(0) {
        Ok(result) => result.labels,
        Err(error) => panic!("{recipe:?}: {error}"),
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub packets: usize,
    pub f1: f64,
    pub missed: usize,
}

impl Outcome {
    fn of(dataset: &Dataset, recipe: &Recipe, folds: &Folds) -> Self {
        let labels = out_of_fold_labels(dataset, recipe, folds);
        let score = Score::by_rows(dataset, &labels);
        Self {
            packets: change_packets(&labels),
            f1: score.confusion.macro_f1(),
            missed: score.events.missed,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    pub on_change: Outcome,
    pub settled: Outcome,
}

impl Comparison {
    pub fn of(dataset: &Dataset, folds: &Folds, kind: Kind) -> Self {
        Self {
            on_change: Outcome::of(dataset, &roomy_recipe(kind, Scheme::OnChange), folds),
            settled: Outcome::of(dataset, &roomy_recipe(kind, Scheme::Settled), folds),
        }
    }
}
