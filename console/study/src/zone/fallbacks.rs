//! What a zone's model falls back on when it loses members.
//!
//! A lost node's part cannot just be left out, since the others' weights count on it. So the sink
//! has a small linear model over the parts, or the features, of each likely set of the rest.

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;
use tacit_learn::fusion::{Combination, Decider, FusedRun, SinkFit, ZoneModel};
use tacit_learn::{Lda, Model, Ridge, Rows, Trainer};
use tacit_recording::Dataset;

use super::columns;
use crate::recommend::is_any_good;
use crate::sample_folds::SampleFolds;

/// A node's leads over several classes move together, and their rounding must not pass for a
/// signal.
const TRAINER: Lda = Lda { shrinkage: 1e-3 };

/// A larger zone has fallbacks only for the loss of one or two, and for one or two that are left.
const MOST_MEMBERS_FOR_EVERY_SET: usize = 6;
const MOST_MEMBERS_FOR_PAIRS: usize = 12;

/// `of_whole` is what the model scored with all its members: an F1, or the error of a number.
pub(crate) fn add_to_fused(model: &mut ZoneModel, dataset: &Dataset, of_whole: f64) {
    let run = FusedRun::of(model, dataset);
    let members = 0..model.members.len();
    let leads = model.part_len();
    let scale = model.number;
    let parts = |rows: &[usize]| {
        let mut samples = Rows::new(members.len() * leads, leads + 1);
        for &row in rows {
            // A labelled row is complete, so every member has sent a part by then.
            let parts = members.clone().filter_map(|member| run.held(member, row));
            let label = dataset.target.labels[row].expect("samples have labels");
            samples.push(parts.flatten().copied().map(f64::from), label);
        }
        match scale {
            Some(scale) => samples.with_leads(
                rows.iter()
                    .map(|&row| scale.lead_of(dataset.target.numbers[row]))
                    .collect(),
            ),
            None => samples,
        }
    };
    add(model, dataset, of_whole, parts);
}

pub(crate) fn add_to_sink(model: &mut ZoneModel, fit: &SinkFit, dataset: &Dataset, of_whole: f64) {
    add(model, dataset, of_whole, |rows| fit.features(dataset, rows));
}

/// `features` gives what the first decider takes, on some labelled rows.
fn add(
    model: &mut ZoneModel,
    dataset: &Dataset,
    of_whole: f64,
    features: impl FnOnce(&[usize]) -> Rows,
) {
    let is_number = model.number.is_some();
    let as_scores = |figure| ((!is_number).then_some(figure), is_number.then_some(figure));
    let whole = &mut model.deciders[0];
    (whole.macro_f1, whole.mae) = as_scores(of_whole);
    let labelled = dataset.target.labelled_rows();
    let forward = columns::forward_folds(dataset, &labelled);
    let Some(folds) = SampleFolds::new(dataset, &labelled, forward) else {
        return;
    };
    let samples = features(&folds.rows);
    let places = model.feature_places();

    let test = |members: Vec<usize>| {
        let own = only(&samples, &places, &members);
        Fallback::test(members, own, &folds, model)
    };
    let member_sets = member_sets(places.len()).into_par_iter();
    let mut fallbacks: Vec<_> = member_sets.filter_map(test).collect();
    // The better figure is the lesser: the higher F1, or the lower error.
    let by_merit = |one: &f64, other: &f64| {
        if is_number {
            one.total_cmp(other)
        } else {
            other.total_cmp(one)
        }
    };
    fallbacks.sort_by(|one, other| by_merit(&one.figure, &other.figure));
    for fallback in fallbacks {
        let better = model.decider_with(|member| fallback.members.contains(&member));
        if better.is_none() {
            // Its test is the rougher one, and must not promise more than the whole's.
            let (macro_f1, mae) = as_scores(std::cmp::max_by(fallback.figure, of_whole, by_merit));
            model.deciders.push(Decider {
                members: fallback.members,
                combination: Combination::Model(fallback.model),
                macro_f1,
                mae,
            });
        }
    }
}

/// A model over some of a zone's members.
struct Fallback {
    members: Vec<usize>,
    model: Model,
    /// Its F1, or the error of a number.
    figure: f64,
}

impl Fallback {
    /// `samples` have only the features of `members`. `None` if those tell too little.
    fn test(
        members: Vec<usize>,
        samples: Rows,
        folds: &SampleFolds,
        whole: &ZoneModel,
    ) -> Option<Self> {
        let (model, figure) = match whole.number {
            Some(scale) => {
                let fit = |rows: Rows| Ridge::default().fit_tuned(&rows);
                let errors = folds.errors(&samples, scale, fit)?;
                (errors.of_model < errors.of_constant).then(|| (fit(samples), errors.of_model))?
            }
            None => {
                let f1 = folds.macro_f1(&samples, |rows| TRAINER.fit(&rows));
                is_any_good(f1, whole.classes.len()).then(|| (TRAINER.fit(&samples), f1))?
            }
        };
        Some(Self {
            members,
            model,
            figure,
        })
    }
}

/// With the features of the clock and of `members`.
fn only(samples: &Rows, places: &[Range<usize>], members: &[usize]) -> Rows {
    let of_members = members.iter().flat_map(|&member| places[member].clone());
    let kept: Vec<_> = (0..places[0].start).chain(of_members).collect();
    let mut rows = Rows::new(kept.len(), samples.classes());
    for (values, label) in samples.labelled() {
        rows.push(kept.iter().map(|&feature| values[feature]), label);
    }
    rows.with_leads(samples.leads().to_vec())
}

/// The smallest first.
fn member_sets(count: usize) -> Vec<Vec<usize>> {
    let most_apart = match count {
        ..=MOST_MEMBERS_FOR_EVERY_SET => count,
        _ if count <= MOST_MEMBERS_FOR_PAIRS => 2,
        _ => 1,
    };
    let sizes = (1..count).filter(|&size| size.min(count - size) <= most_apart);
    sizes
        .flat_map(|size| (0..count).combinations(size))
        .collect()
}
