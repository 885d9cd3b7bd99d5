//! A zone that holds a number: its best node alone or a fused model, unless a baseline does as well.

use tacit_learn::folds::ForwardFolds;

use super::advice::{about_idle_nodes, about_lost_nodes};
use super::voting::of_own_models;
use super::{Finalist, Way, ZoneCandidate, ZoneData, ZoneTraining};
use crate::number::{self, NumberContender, NumberVerdict};
use crate::progress::ProgressCounter;

use crate::{Error, Options};

/// Of the `finalists`, the one with the least error in the zone's `folds`.
pub(super) fn best_alone(
    zone: &ZoneData,
    folds: &ForwardFolds,
    finalists: &[&Finalist],
    options: &Options,
    progress: &ProgressCounter,
) -> Result<Option<ZoneCandidate>, Error> {
    let carry_on = |_| progress.check_cancelled().is_ok();
    let uncounted = ProgressCounter::new(&carry_on, 0);
    let mut tested = Vec::new();
    for &finalist in finalists {
        let Finalist {
            node,
            recipe,
            reading,
            candidate,
            ..
        } = finalist;
        let columns = reading.columns.in_other_folds(node, folds);
        let own = match number::evaluate(node, folds, recipe, &columns, options, &uncounted) {
            // Its model does not fit in one of the zone's folds, so nothing speaks for it.
            Err(Error::Train(_)) => continue,
            own => own?,
        };
        let numbers = zone.on_its_rows(&node.dataset, &own.beliefs, f64::NAN);
        let cost = own.cost.with_model_bytes(candidate.cost.model_bytes);
        tested.push((
            finalist,
            cost,
            zone.score_numbers(&numbers, candidate.features),
        ));
    }

    let best = tested
        .into_iter()
        .min_by(|(.., one), (.., other)| one.figure().total_cmp(&other.figure()));
    Ok(best.map(|(finalist, cost, scored)| {
        of_own_models(
            zone,
            &[finalist],
            [cost],
            finalist.candidate.features,
            scored,
            options,
        )
    }))
}

/// Fills in what is recommended, and the sentence.
pub(super) fn add_advice(
    training: &mut ZoneTraining,
    zone: &ZoneData,
    folds: &ForwardFolds,
    options: &Options,
) {
    let contenders = training.candidates.iter().filter_map(|candidate| {
        Some(NumberContender {
            errors: candidate.errors.as_ref()?,
            cost: &candidate.cost,
            drops_channels: candidate.drops_channels,
        })
    });
    let title = |index: usize| {
        let candidate = &training.candidates[index];
        let model = candidate.model.map_or("", |kind| kind.name());
        match candidate.way {
            Way::Single => format!("{model} on one node alone, from {}", candidate.reads()),
            _ => format!("{model}, fused, from {}", candidate.reads()),
        }
    };
    let verdict = NumberVerdict::among(
        &Vec::from_iter(contenders),
        title,
        &zone.dataset,
        folds,
        options,
    );

    training.sentence = verdict
        .sentence
        .unwrap_or_else(|| format!("No model fits {}.", zone.name));
    if let Some(winner) = verdict.recommended.map(|index| &training.candidates[index]) {
        training
            .sentence
            .extend(about_idle_nodes(winner).map(|idle| format!(" {idle}")));
        training.notes.extend(about_lost_nodes(winner));
    }
    training.recommended = verdict.recommended;
    training.best = verdict.best;
    training.number = Some(verdict.outlook);
}
