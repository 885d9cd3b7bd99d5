//! A zone's fused candidates.

use tacit_learn::Kind;

use super::columns::{self, Reach};
use super::fusing::Fusing;
use super::{ZoneCandidate, ZoneData, fallbacks};
use crate::attempts::{Attempts, add_new_notes, attempt_all};
use crate::forward::Inputs;
use crate::progress::ProgressCounter;
use crate::{Error, Options};

pub(super) fn candidates(
    zone: &ZoneData,
    kinds: &[Kind],
    inputs: &Inputs,
    options: &Options,
    progress: &ProgressCounter,
    notes: &mut Vec<String>,
) -> Result<Vec<ZoneCandidate>, Error> {
    let mut candidates = Vec::<ZoneCandidate>::new();
    if kinds.is_empty() {
        return Ok(candidates);
    }
    for &reach in reaches(zone, options) {
        let for_fewer =
            (reach == Reach::FewestKinds).then(|| inputs_for_fewest_kinds(zone, inputs, options));
        let inputs = for_fewer.as_ref().unwrap_or(inputs);
        let fusing = Fusing {
            zone,
            kinds,
            reach,
            features: inputs.features,
            options,
            progress,
        };
        let attempts = attempt_each_kind(&fusing, inputs)?;
        add_new_notes(notes, attempts.notes);
        for candidate in attempts.successes {
            if !candidates
                .iter()
                .any(|known| known.deployment == candidate.deployment)
            {
                candidates.push(candidate);
            }
        }
    }
    Ok(candidates)
}

/// Tests each kind in the zone's folds, and trains it on all rows.
fn attempt_each_kind(fusing: &Fusing, inputs: &Inputs) -> Result<Attempts<ZoneCandidate>, Error> {
    let &Fusing {
        zone,
        kinds,
        options,
        ..
    } = fusing;
    let (tested, models) = rayon::join(
        || fusing.test(&zone.folds(), zone.test()),
        || fusing.train_on_all_rows(),
    );
    let (tested, models) = (tested?, models?);
    attempt_all(kinds, 0, |&kind| {
        let place = kinds.iter().position(|&other| other == kind).unwrap_or(0);
        let tested = tested[place].as_ref().map_err(Clone::clone)?;
        let mut model = models[place].clone()?;
        let scored = match model.number {
            Some(_) => zone.score_numbers(&tested.numbers, inputs.features),
            None => zone.score(&tested.labels, inputs.features, inputs.risks(kind)),
        };
        fallbacks::add_to_fused(&mut model, &zone.dataset, scored.figure());
        let cost = zone.total_cost(tested.costs(zone, &model, options), options);
        Ok(ZoneCandidate {
            drops_channels: fusing.reach == Reach::FewestKinds && zone.has_days(),
            ..ZoneCandidate::of_model(kind, model, inputs.features, scored, cost)
        })
    })
}

/// Sensors that may drift are what calls for trends, and they may not be among those kinds.
pub(crate) fn inputs_for_fewest_kinds(
    zone: &ZoneData,
    on_all: &Inputs,
    options: &Options,
) -> Inputs {
    let dataset = &zone.dataset;
    let rows = dataset.target.labelled_rows();
    let columns = columns::choose(
        dataset,
        &rows,
        Reach::FewestKinds,
        on_all.features.senses,
        options,
    );
    Inputs::choose(&dataset.with_columns(&columns), options)
}

/// With few days, a model on every kind of sensor would mostly learn how they drifted.
fn reaches(zone: &ZoneData, options: &Options) -> &'static [Reach] {
    match (options.keep_channels, zone.has_days()) {
        (true, _) => &[Reach::AllKinds],
        (false, true) => &[Reach::AllKinds, Reach::FewestKinds],
        (false, false) => &[Reach::FewestKinds],
    }
}
