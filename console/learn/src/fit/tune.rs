//! Choosing an SVM's penalty or a tree's minimum split, on unshuffled folds of the training rows.

use tacit_protocol::Label;

use super::{Model, Setup, fit_with, linear_svm, rbf_svm, tree};
use crate::rows::PerClass;
use crate::score::Confusion;
use crate::{Fitted, Kind, Rows};

const FOLDS: usize = 3;
/// Multiples of the standard setting, in rising order.
const PENALTIES: [f64; 4] = [0.01, 0.1, 1.0, 10.0];
const MIN_SPLITS: [f64; 5] = [0.1, 0.4, 1.0, 4.0, 10.0];
/// Neighbouring rows are so alike that a smaller gain in F1 is luck.
const WORTH_A_CHANGE: f64 = 0.005;

/// The standard setup stays, unless another is better overall and no worse in any fold.
pub(crate) fn tuned(kind: Kind, rows: &Rows, standard: Setup) -> Setup {
    let with_penalty = |times| Setup {
        penalty: standard.penalty * times,
        ..standard
    };
    let with_min_split = |times| Setup {
        min_split: standard.min_split * times,
        ..standard
    };
    let (candidates, most_rows) = match kind {
        Kind::Svm => (PENALTIES.map(with_penalty).to_vec(), 900),
        Kind::SvmRbf => (PENALTIES.map(with_penalty)[1..].to_vec(), 600),
        Kind::Tree => (MIN_SPLITS.map(with_min_split).to_vec(), 3000),
        _ => return standard,
    };
    let sample = if kind == Kind::SvmRbf {
        rbf_svm::subsample(rows)
    } else {
        None
    };
    let rows = sample.as_ref().unwrap_or(rows).thinned(most_rows);
    let (counts, mut seen) = (rows.counts(), PerClass::<usize>::default());
    let fold_of_next = |(_, class): (_, usize)| {
        seen[class] += 1;
        (seen[class] - 1) * FOLDS / counts[class]
    };
    let folds: Vec<_> = rows.iter().map(fold_of_next).collect();
    let mut scores = vec![[0.0; FOLDS]; candidates.len()];
    for fold in 0..FOLDS {
        let tested = rows.filter(|at, _| folds[at] == fold);
        let models = fit_all(kind, &rows.filter(|at, _| folds[at] != fold), &candidates);
        for (scores, model) in scores.iter_mut().zip(models) {
            let mut confusion = Confusion::new(rows.classes());
            for (row, class) in tested.iter() {
                confusion.add(
                    Label(class as u8),
                    Label(model.predict(row)),
                    (rows.weights[class] * 16.0) as u64,
                );
            }
            scores[fold] = confusion.macro_f1();
        }
    }
    let to_beat = scores[candidates
        .iter()
        .position(|&setup| setup == standard)
        .unwrap_or(0)];
    let gains = scores.iter().map(|scores| {
        let gains = scores
            .iter()
            .zip(to_beat)
            .map(|(score, to_beat)| score - to_beat);
        if gains.clone().all(|gain| gain >= 0.0) {
            gains.sum::<f64>() / FOLDS as f64
        } else {
            0.0
        }
    });
    let better = candidates
        .into_iter()
        .zip(gains)
        .filter(|&(_, gain)| gain > WORTH_A_CHANGE);
    better
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(standard, |(setup, _)| setup)
}

fn fit_all(kind: Kind, rows: &Rows, candidates: &[Setup]) -> Vec<Model> {
    match kind {
        Kind::Svm => {
            let penalties: Vec<_> = candidates.iter().map(|setup| setup.penalty).collect();
            linear_svm::fit_roughly(rows, &penalties)
                .into_iter()
                .map(Model::Plain)
                .collect()
        }
        Kind::Tree => {
            let grown = tree::grow(rows, &candidates[0]);
            let cut = |setup: &Setup| Fitted::Trees(vec![tree::cut_back(&grown, setup.min_split)]);
            candidates.iter().map(cut).map(Model::Plain).collect()
        }
        _ => candidates
            .iter()
            .map(|setup| fit_with(kind, rows, setup))
            .collect(),
    }
}
