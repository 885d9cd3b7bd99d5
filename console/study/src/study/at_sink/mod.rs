//! The experiments in which the sink runs the model: on complete data, and on what Shewhart leaves
//! of it.

mod cross_validation;
mod forward;

use cross_validation::{CrossValidation, cross_validate};
use rayon::prelude::*;
use tacit_learn::{Kind, Scheme};

use super::context::StudyContext;
use super::result::SchemeResult;
use crate::channels::MAX_COLUMNS;
use crate::folds::PerFoldKind;
use crate::sink_traffic::{ExperimentPlan, SinkExperiment};
use crate::thresholds::ColumnThresholds;
use crate::{Error, Options, parallel, text};

/// The paper's seven, `boost`, and `logistic` if it is asked for. None if no scheme needs them.
pub(super) fn models(options: &Options) -> Vec<Kind> {
    if !options.allows_sink_scheme() {
        return Vec::new();
    }
    let mut kinds: Vec<_> = Kind::at_sink().collect();
    kinds.retain(|&kind| options.allows_model(kind));
    if options.models.contains(&Kind::Logistic) {
        kinds.push(Kind::Logistic);
    }
    kinds
}

/// A result for each of `models` in each experiment, one experiment after another.
pub(super) fn run(
    context: &StudyContext,
    models: &[Kind],
    threshold_sets: &[ColumnThresholds],
    node_results: &[SchemeResult],
    notes: &mut Vec<String>,
) -> Result<Vec<SchemeResult>, Error> {
    if models.is_empty() {
        return Ok(Vec::new());
    }
    let experiments: Vec<_> = plan_experiments(context, threshold_sets, node_results)
        .into_par_iter()
        .with_max_len(1)
        .map(|plan| {
            SinkExperiment::replay(plan, context.dataset, context.recording, context.options)
        })
        .collect();
    let tested = context
        .folds
        .try_map(|folds| cross_validate(context, folds, models, &experiments))?;
    let places = Vec::from_iter(models.iter().copied().enumerate());
    let mut results_of_model =
        parallel::map_jobs(&places, context.value_count(), |&(model, kind)| {
            results_of(context, &tested, model, kind, &experiments)
        })?;
    notes.extend(subsample_note(&results_of_model));
    notes.extend(columns_note(context.dataset.columns.len()));
    if let Some(test) = context.forward {
        let outlooks = forward::outlooks(context, test, models, &experiments)?;
        for (result, outlook) in results_of_model.iter_mut().flatten().zip(outlooks) {
            result.score.outlook = Some(outlook);
        }
    }

    let mut remaining: Vec<_> = results_of_model.into_iter().map(Vec::into_iter).collect();
    let mut results = Vec::new();
    for _ in &experiments {
        results.extend(remaining.iter_mut().filter_map(Iterator::next));
    }
    Ok(results)
}

/// Streaming, each set of thresholds, and the first set scaled to the packets of the best model of
/// `on-change` and of `settled`.
fn plan_experiments(
    context: &StudyContext,
    threshold_sets: &[ColumnThresholds],
    node_results: &[SchemeResult],
) -> Vec<ExperimentPlan> {
    let mut plans = Vec::new();
    if context.options.allows_scheme(Scheme::Full) {
        plans.push(ExperimentPlan::full());
    }
    if !context.options.allows_scheme(Scheme::Shewhart) {
        return plans;
    }

    plans.extend(ExperimentPlan::shewhart(threshold_sets));
    let rivals = SchemeResult::by_experiment(node_results).filter_map(SchemeResult::best);
    for rival in rivals.filter(|rival| rival.scheme != Scheme::Debounced) {
        let thresholds =
            threshold_sets[0].scaled_to_packets(context.dataset, rival.cost.traffic.packets);
        plans.push(ExperimentPlan {
            name: format!("shewhart as {}", rival.scheme),
            thresholds: Some(thresholds),
            equal_packets_to: Some(rival.title()),
        });
    }
    plans
}

/// One result for each of `experiments`, of the `model` at that place.
fn results_of(
    context: &StudyContext,
    tested: &PerFoldKind<CrossValidation>,
    model: usize,
    kind: Kind,
    experiments: &[SinkExperiment],
) -> Result<Vec<SchemeResult>, Error> {
    let mut results = Vec::new();
    for (index, experiment) in experiments.iter().enumerate() {
        let plan = &experiment.plan;
        let result = SchemeResult::new(
            plan.scheme(),
            kind,
            context.dataset,
            &tested.map(|tested| tested.labels(model, index)),
            experiment.nodes.clone(),
            Vec::new(),
            tested.paper.seconds(model, index),
        )?;
        results.push(SchemeResult {
            experiment: plan.name.clone(),
            thresholds: plan
                .thresholds
                .as_ref()
                .map(|set| set.named(context.dataset)),
            equal_packets_to: plan.equal_packets_to.clone(),
            subsampled_to: tested.paper.subsampled_to(model),
            ..result
        });
    }
    Ok(results)
}

fn subsample_note(results_of_model: &[Vec<SchemeResult>]) -> Option<String> {
    let mut subsampled = Vec::new();
    for result in results_of_model
        .iter()
        .filter_map(|results| results.first())
    {
        if let Some(rows) = result.subsampled_to {
            subsampled.push(format!("{} from {} rows", result.model, text::count(rows)));
        }
    }
    if subsampled.is_empty() {
        return None;
    }
    let models = text::list(&subsampled);
    Some(format!(
        "At the sink, models learned from a subsample: {models}."
    ))
}

fn columns_note(count: usize) -> Option<String> {
    (count > MAX_COLUMNS).then(|| {
        format!(
            "Of the {} channels, the sink's models read the {MAX_COLUMNS} that tell most on each fold's training rows.",
            text::count(count)
        )
    })
}
