//! What a zone's model falls back on when it loses members.
//!
//! A lost node's part cannot just be left out, since the others' weights count on it. So the sink
//! has a small linear model over the parts, or the features, of each likely set of the rest.

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;
use tacit_learn::fusion::{Combination, Decider, FusedRun, SinkFit, ZoneModel};
use tacit_learn::{Lda, Rows, Trainer};

use super::{ZoneData, columns};
use crate::recommend::is_any_good;
use crate::sample_folds::SampleFolds;

/// A node's leads over several classes move together, and their rounding must not pass for a signal.
const TRAINER: Lda = Lda { shrinkage: 1e-3 };

/// A larger zone has fallbacks only for the loss of one or two, and for one or two that are left.
const MOST_MEMBERS_FOR_EVERY_SET: usize = 6;
const MOST_MEMBERS_FOR_PAIRS: usize = 12;

/// `whole_f1` is what the model scored with all its members.
pub(super) fn add_to_fused(model: &mut ZoneModel, zone: &ZoneData, whole_f1: f64) {
    let dataset = &zone.dataset;
    let run = FusedRun::of(model, dataset);
    let members = 0..model.members.len();
    let leads = model.classes.len() - 1;
    let parts = |rows: &[usize]| {
        let mut samples = Rows::new(members.len() * leads, leads + 1);
        for &row in rows {
            // A labelled row is complete, so every member has sent a part by then.
            let parts = members.clone().filter_map(|member| run.held(member, row));
            let label = dataset.target.labels[row].expect("samples have labels");
            samples.push(parts.flatten().copied().map(f64::from), label);
        }
        samples
    };
    add(model, zone, whole_f1, parts);
}

pub(super) fn add_to_sink(model: &mut ZoneModel, fit: &SinkFit, zone: &ZoneData, whole_f1: f64) {
    add(model, zone, whole_f1, |rows| {
        fit.features(&zone.dataset, rows)
    });
}

/// `features` gives what the first decider takes, on some labelled rows.
fn add(
    model: &mut ZoneModel,
    zone: &ZoneData,
    whole_f1: f64,
    features: impl FnOnce(&[usize]) -> Rows,
) {
    model.deciders[0].macro_f1 = Some(whole_f1);
    let dataset = &zone.dataset;
    let labelled = dataset.target.labelled_rows();
    let Some(folds) = SampleFolds::new(
        dataset,
        &labelled,
        columns::forward_folds(dataset, &labelled),
    ) else {
        return;
    };
    let samples = features(&folds.rows);
    let places = model.feature_places();

    let decider = |members: Vec<usize>| {
        let own = only(&samples, &places, &members);
        let f1 = folds.macro_f1(&own, |rows| TRAINER.fit(&rows));
        is_any_good(f1, model.classes.len()).then(|| Decider {
            members,
            combination: Combination::Model(TRAINER.fit(&own)),
            macro_f1: Some(f1),
            mae: None,
        })
    };
    let mut fallbacks: Vec<_> = member_sets(places.len())
        .into_par_iter()
        .filter_map(decider)
        .collect();
    fallbacks.sort_by(|one, other| {
        other
            .macro_f1
            .unwrap_or(0.0)
            .total_cmp(&one.macro_f1.unwrap_or(0.0))
    });
    for mut fallback in fallbacks {
        let is_ever_used = model
            .decider_with(|member| fallback.members.contains(&member))
            .is_none();
        if is_ever_used {
            // Its test is the rougher one, and must not promise more than the whole's.
            fallback.macro_f1 = fallback.macro_f1.map(|f1| f1.min(whole_f1));
            model.deciders.push(fallback);
        }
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
    rows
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
