//! Testing models that the sink runs whole, on all that a zone's nodes send.

use rayon::prelude::*;
use tacit_learn::features::Features;
use tacit_learn::fusion::SinkFit;
use tacit_learn::{Kind, Scheme, cost_of_packets, evenly_spread};
use tacit_protocol::Label;
use tacit_recording::{Dataset, Recording};

use super::testing::{Fold, Scored};
use super::{Wanted, ZoneCandidate, ZoneData, fallbacks};
use crate::forward::Inputs;
use crate::progress::ProgressCounter;
use crate::sink_traffic::{ExperimentPlan, SinkExperiment, SinkFold};
use crate::thresholds::threshold_sets;
use crate::{Cost, Error, Options};

/// A fold is asked on this many rows, and its label holds between them.
const MAX_TESTED_ROWS: usize = 8_000;

struct Tested<'a> {
    experiment: &'a SinkExperiment,
    cost: Cost,
    scored: Scored,
}

/// One for each scheme and kind. Of several sets of thresholds, each kind takes its best.
pub(super) fn candidates(
    zone: &ZoneData,
    wanted: &Wanted,
    inputs: &Inputs,
    recording: &Recording,
    options: &Options,
    progress: &ProgressCounter,
) -> Result<Vec<ZoneCandidate>, Error> {
    if wanted.at_sink.is_empty() {
        return Ok(Vec::new());
    }
    let dataset = &zone.dataset;
    let experiments: Vec<_> = plans(dataset, wanted, options)?
        .into_par_iter()
        .map(|plan| SinkExperiment::replay(plan, dataset, recording, options))
        .collect();
    let tested = test(
        zone,
        &wanted.at_sink,
        &experiments,
        inputs,
        options,
        progress,
    )?;

    let max_lag = options.max_lag(dataset.period);
    let fit = SinkFit::new(
        dataset,
        &dataset.target.labelled_rows(),
        inputs.features,
        max_lag,
    );
    let mut winners = Vec::new();
    for &scheme in &wanted.sink_schemes {
        for (&kind, tested) in wanted.at_sink.iter().zip(&tested) {
            winners.extend(best_under(scheme, tested).map(|best| (kind, best)));
        }
    }
    let candidate = |(kind, best): (Kind, &Tested)| {
        let mut model = fit.zone_model(kind, dataset, &best.experiment.programs);
        model.idle = zone.others(&model.member_names());
        fallbacks::add_to_sink(&mut model, &fit, dataset, best.scored.figure());
        let thresholds = best.experiment.plan.thresholds.as_ref();
        let Tested { scored, cost, .. } = best;
        ZoneCandidate {
            thresholds: thresholds.map(|set| set.named(dataset)),
            ..ZoneCandidate::of_model(kind, model, inputs.features, scored.clone(), cost.clone())
        }
    };
    Ok(winners.into_par_iter().map(candidate).collect())
}

/// Of one kind's experiments under `scheme`, that with the best F1 for its packets.
fn best_under<'a>(scheme: Scheme, tested: &'a [Tested<'a>]) -> Option<&'a Tested<'a>> {
    let merit = |own: &Tested| own.scored.figure() - cost_of_packets(own.cost.traffic.sent());
    let under_scheme = tested
        .iter()
        .filter(|own| own.experiment.plan.scheme() == scheme);
    under_scheme.max_by(|one, other| merit(one).total_cmp(&merit(other)))
}

fn plans(
    dataset: &Dataset,
    wanted: &Wanted,
    options: &Options,
) -> Result<Vec<ExperimentPlan>, Error> {
    let mut plans = Vec::new();
    if wanted.sink_schemes.contains(&Scheme::Full) {
        plans.push(ExperimentPlan::full());
    }
    if wanted.sink_schemes.contains(&Scheme::Shewhart) {
        let sets = threshold_sets(dataset, &options.thresholds, &options.features)?;
        plans.extend(ExperimentPlan::shewhart(&sets));
    }
    Ok(plans)
}

/// For each of `kinds`, one for each of `experiments`.
fn test<'a>(
    zone: &ZoneData,
    kinds: &[Kind],
    experiments: &'a [SinkExperiment],
    inputs: &Inputs,
    options: &Options,
    progress: &ProgressCounter,
) -> Result<Vec<Vec<Tested<'a>>>, Error> {
    let dataset = &zone.dataset;
    let folds = zone
        .folds()
        .into_par_iter()
        .map(|fold| train_fold(zone, fold, kinds, inputs.features, options, progress))
        .collect::<Result<Vec<_>, _>>()?;
    let risks: Vec<_> = kinds.par_iter().map(|&kind| inputs.risks(kind)).collect();

    let mut tested = Vec::from_iter(kinds.iter().map(|_| Vec::new()));
    for experiment in experiments {
        progress.check_cancelled()?;
        let held = experiment.held_readings(dataset);
        let mut by_fold: Vec<_> = folds
            .par_iter()
            .map(|fold| labels_of_every_row(fold, &held).into_iter())
            .collect();
        let costs = experiment
            .nodes
            .iter()
            .map(|node| (node.name.clone(), node.cost.clone()));
        let cost = zone.total_cost(costs, options);
        for (tested, &risks) in tested.iter_mut().zip(&risks) {
            let labels: Vec<_> = by_fold.iter_mut().filter_map(Iterator::next).collect();
            tested.push(Tested {
                experiment,
                cost: cost.clone(),
                scored: zone.score(&labels, inputs.features, risks),
            });
        }
    }
    Ok(tested)
}

fn train_fold(
    zone: &ZoneData,
    fold: Fold,
    kinds: &[Kind],
    features: Features,
    options: &Options,
    progress: &ProgressCounter,
) -> Result<SinkFold, Error> {
    let dataset = &zone.dataset;
    let max_lag = options.max_lag(dataset.period);
    let fit = SinkFit::new(dataset, &fold.training(dataset), features, max_lag);
    let mut answered = fold.answered(dataset);
    answered.retain(|&row| dataset.target.labels[row].is_some());
    let asked = evenly_spread(&answered, MAX_TESTED_ROWS);
    SinkFold::train(fit, kinds, asked, || progress.check_cancelled())
}

/// For each model, from the readings that the sink `held`.
fn labels_of_every_row(fold: &SinkFold, held: &Dataset) -> Vec<Vec<Label>> {
    let on_every_row = |answers: Vec<Label>| {
        let mut labels = Vec::with_capacity(held.times.len());
        let mut last = Label::NONE;
        for (&row, label) in fold.asked.iter().zip(answers) {
            labels.resize(row, last);
            last = label;
        }
        labels.resize(held.times.len(), last);
        labels
    };
    fold.answers(held).into_iter().map(on_every_row).collect()
}
