//! A zone of numbers: its best node alone or a fused model, unless a baseline does as well.

use tacit_learn::folds::ForwardFolds;

use super::advice::{about_idle_nodes, about_lost_nodes};
use super::testing::Scored;
use super::voting::of_own_models;
use super::{Way, ZoneCandidate, ZoneData, ZoneTraining};
use crate::number::{self, NumberContender, NumberVerdict};
use crate::progress::ProgressCounter;
use crate::train::Finalist;
use crate::{Cost, Error, Options};

/// A finalist in the zone's folds.
struct Tested<'a> {
    finalist: &'a Finalist<'a>,
    cost: Cost,
    scored: Scored,
}

/// Of the `finalists`, the one with the least error in the zone's `folds`.
pub(super) fn best_alone(
    zone: &ZoneData,
    folds: &ForwardFolds,
    finalists: &[&Finalist],
    options: &Options,
    progress: &ProgressCounter,
) -> Result<Option<ZoneCandidate>, Error> {
    let mut tested = Vec::new();
    for &finalist in finalists {
        let Finalist {
            node,
            recipe,
            channel_set,
            candidate,
            ..
        } = finalist;
        let columns = channel_set.columns.in_other_folds(node, folds);
        let own = match number::evaluate(node, folds, recipe, &columns, options, progress) {
            // Its model does not fit in one of the zone's folds, so nothing speaks for it.
            Err(Error::Train(_)) => continue,
            own => own?,
        };
        let numbers = zone.on_its_rows(&node.dataset, &own.beliefs, f64::NAN);
        tested.push(Tested {
            finalist,
            cost: own.cost.with_model_bytes(candidate.cost.model_bytes),
            scored: zone.score_numbers(&numbers, candidate.features),
        });
    }

    let error = |tested: &Tested| tested.scored.figure();
    let best = tested
        .into_iter()
        .min_by(|a, b| error(a).total_cmp(&error(b)));
    Ok(best.map(|best| {
        let features = best.finalist.candidate.features;
        of_own_models(
            zone,
            &[best.finalist],
            [best.cost],
            features,
            best.scored,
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
