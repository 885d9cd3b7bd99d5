//! `settled` beside `on-change`, in the node's integer code, on the paper's folds.

use tacit_learn::folds::Folds;
use tacit_learn::score::{Confusion, Events, change_packets};
use tacit_learn::{Kind, Recipe, Scheme, out_of_fold};
use tacit_protocol::program::MAX_BYTES;
use tacit_recording::Dataset;

/// The kinds that scikit-learn has too, with the same settings.
pub const KINDS: [Kind; 5] = [Kind::Lda, Kind::Qda, Kind::Gnb, Kind::Svm, Kind::Tree];

#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub packets: usize,
    pub f1: f64,
    pub missed: usize,
}

pub fn recipe(kind: Kind, scheme: Scheme) -> Recipe {
    Recipe {
        kind,
        scheme,
        max_bytes: MAX_BYTES,
        max_delay: None,
        tune: false,
    }
}

/// Under `on-change`, and under `settled`.
pub fn both_schemes(dataset: &Dataset, folds: &Folds, kind: Kind) -> [Outcome; 2] {
    [Scheme::OnChange, Scheme::Settled].map(|scheme| {
        let labels = out_of_fold(dataset, &recipe(kind, scheme), folds, &|| true)
            .unwrap()
            .labels;
        Outcome {
            packets: change_packets(&labels),
            f1: Confusion::of(&dataset.target.labels, &labels).macro_f1(),
            missed: Events::of(
                &dataset.times,
                dataset.period,
                &dataset.target.labels,
                &labels,
            )
            .missed,
        }
    })
}
